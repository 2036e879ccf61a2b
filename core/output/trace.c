/* Reads and writes box traces. */
#include "output/trace.h"

#include "base/hash.h"

#include <endian.h>
#include <errno.h>
#include <float.h>
#include <string.h>

#define MAGIC "BOXFRAME"

enum {
    MAGIC_SIZE = sizeof MAGIC - 1,
    VERSION = 1,
    BOXES_AT_ONCE = 512,
};

typedef struct stored_box {
    uint32_t min[3], max[3];
} stored_box;

static uint32_t stored_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return htole32(bits);
}

static float loaded_float(uint32_t stored) {
    const uint32_t bits = le32toh(stored);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value < -FLT_MAX ? -FLT_MAX : value > FLT_MAX ? FLT_MAX : value;
}

static bool write_number(FILE *file, uint32_t number) {
    const uint32_t stored = htole32(number);
    return fwrite(&stored, sizeof stored, 1, file) == 1;
}

bool gz_trace_write_header(FILE *file, uint32_t frames) {
    return fwrite(MAGIC, MAGIC_SIZE, 1, file) == 1 && write_number(file, VERSION) &&
           write_number(file, frames);
}

bool gz_trace_write_frame(FILE *file, const graze_box *boxes, size_t count) {
    bool written = write_number(file, (uint32_t)count);
    for (size_t i = 0; written && i < count; i++) {
        stored_box stored;
        for (int k = 0; k < 3; k++) {
            stored.min[k] = stored_float(boxes[i].min[k]);
            stored.max[k] = stored_float(boxes[i].max[k]);
        }
        written = fwrite_unlocked(&stored, sizeof stored, 1, file) == 1;
    }
    return written;
}

static gz_place place_at(const gz_trace_reader *reader, uint64_t offset) {
    return (gz_place){reader->name, offset};
}

static graze_status read_bytes(gz_trace_reader *reader, void *bytes, size_t size) {
    const size_t got = reader->file ? fread(bytes, 1, size, reader->file) : 0;
    reader->offset += got;
    if (got == size) {
        return GRAZE_OK;
    }
    if (!reader->file || ferror(reader->file)) {
        return gz_error(reader->report, place_at(reader, 0), "cannot read the trace: %s",
                        strerror(errno));
    }
    if (!reader->frames) {
        return gz_error(reader->report, place_at(reader, 0),
                        "this is not a box trace: it is shorter than a header");
    }
    return gz_error(reader->report, place_at(reader, reader->offset),
                    "the trace is cut short in frame %u of %u", reader->frames_read + 1,
                    reader->frames);
}

graze_status gz_trace_open(gz_trace_reader *reader, gz_report *report, FILE *file,
                           const char *name) {
    *reader = (gz_trace_reader){.file = file, .report = report, .name = name};
    struct {
        char magic[MAGIC_SIZE];
        uint32_t version, frames;
    } header;
    GZ_TRY(read_bytes(reader, &header, sizeof header));
    if (memcmp(header.magic, MAGIC, MAGIC_SIZE) != 0) {
        return gz_error(report, place_at(reader, 0),
                        "this is not a box trace: it does not begin with " MAGIC GZ_HINT
                        "graze run SCENE --trace FILE records one");
    }
    if (le32toh(header.version) != VERSION) {
        return gz_error(report, place_at(reader, MAGIC_SIZE),
                        "the trace has version %u, and this release reads version %d",
                        le32toh(header.version), VERSION);
    }
    reader->frames = le32toh(header.frames);
    return GRAZE_OK;
}

static graze_status read_boxes(gz_trace_reader *reader, size_t count) {
    stored_box stored[BOXES_AT_ONCE];
    const uint64_t start = reader->offset;
    const size_t first = reader->boxes.count;
    GZ_TRY(read_bytes(reader, stored, count * sizeof *stored));
    GZ_NEED(gz_array_resize(&reader->boxes, first + count));
    for (size_t i = 0; i < count; i++) {
        graze_box *box = &reader->boxes.items[first + i];
        box->id = (uint32_t)(first + i);
        box->flags = 0;
        for (int k = 0; k < 3; k++) {
            box->min[k] = loaded_float(stored[i].min[k]);
            box->max[k] = loaded_float(stored[i].max[k]);
            if (!(box->min[k] <= box->max[k])) {
                return gz_error(reader->report, place_at(reader, start + i * sizeof *stored),
                                "box %u of frame %u runs from %g to %g along %c", box->id,
                                reader->frames_read + 1, (double)box->min[k], (double)box->max[k],
                                "xyz"[k]);
            }
        }
    }
    return GRAZE_OK;
}

graze_status gz_trace_read_frame(gz_trace_reader *reader) {
    uint32_t stored;
    GZ_TRY(read_bytes(reader, &stored, sizeof stored));
    reader->boxes.count = 0;
    for (size_t left = le32toh(stored); left;) {
        const size_t count = left < BOXES_AT_ONCE ? left : BOXES_AT_ONCE;
        GZ_TRY(read_boxes(reader, count));
        left -= count;
    }
    reader->frames_read++;
    return GRAZE_OK;
}

void gz_trace_close(gz_trace_reader *reader) {
    if (reader->file) {
        fclose(reader->file);
    }
    gz_array_free(&reader->boxes);
}

uint64_t gz_pairs_checksum(const graze_pair *pairs, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += gz_splitmix64((uint64_t)pairs[i].a << 32 | pairs[i].b);
    }
    return sum;
}
