/* A broad phase's case on disk. In JSON a box is [id, flags, min x y z, max x y z]. */
#include "base/cpu.h"
#include "base/pool.h"
#include "cli/kit/trial.h"
#include "collision/broad/driver.h"
#include "output/json.h"
#include "output/trace.h"

#include <errno.h>

static void write_trace(gz_output *output, const gz_case *trial) {
    bool written = gz_trace_write_header(output->stream, (uint32_t)trial->frame_ends.count);
    for (size_t frame = 0; written && frame < trial->frame_ends.count; frame++) {
        const size_t start = gz_frame_start(trial, frame);
        written = gz_trace_write_frame(output->stream, trial->boxes.items + start,
                                       trial->frame_ends.items[frame] - start);
    }
    if (!written) {
        gz_output_fail(output, errno);
    }
}

static json_t *case_as_json(const gz_case *trial) {
    json_t *frames = json_array(), *settings = json_array();
    for (size_t frame = 0; frame < trial->frame_ends.count; frame++) {
        json_t *boxes = json_array();
        for (size_t i = gz_frame_start(trial, frame); i < trial->frame_ends.items[frame]; i++) {
            const graze_box *box = &trial->boxes.items[i];
            boxes = gz_json_append(boxes,
                                   json_pack("[IIffffff]", (json_int_t)box->id,
                                             (json_int_t)box->flags, box->min[0], box->min[1],
                                             box->min[2], box->max[0], box->max[1], box->max[2]));
        }
        frames = gz_json_append(frames, boxes);
    }
    for (size_t i = 0; i < trial->setting_count; i++) {
        settings = gz_json_append(settings, json_pack("[oo]", gz_json_text(trial->settings[i].key),
                                                      gz_json_text(trial->settings[i].value)));
    }
    return json_pack("{si sI si so so}", "threads", (int)trial->threads, "batch",
                     (json_int_t)trial->batch, "simd", (int)trial->simd, "settings", settings,
                     "frames", frames);
}

graze_status gz_save_case(gz_report *report, const gz_case *trial, bool plain, const char *path) {
    gz_output output;
    graze_status status = gz_output_open(&output, report, path);
    if (status == GRAZE_OK && plain) {
        write_trace(&output, trial);
    } else if (status == GRAZE_OK) {
        status = gz_json_print(&output, case_as_json(trial));
    }
    return gz_output_close(&output, status);
}

static graze_status read_frames(gz_trace_reader *reader, gz_case *trial) {
    while (reader->frames_read < reader->frames) {
        GZ_TRY(gz_trace_read_frame(reader));
        for (size_t i = 0; i < reader->boxes.count; i++) {
            GZ_NEED(gz_array_push(&trial->boxes, reader->boxes.items[i]));
        }
        GZ_NEED(gz_array_push(&trial->frame_ends, trial->boxes.count));
    }
    return GRAZE_OK;
}

/* These give GRAZE_BAD_INPUT without a report. */

static graze_status unpack_frame(json_t *boxes, gz_case *trial) {
    for (size_t i = 0; i < json_array_size(boxes); i++) {
        json_int_t id, flags;
        double at[6];
        if (json_unpack(json_array_get(boxes, i), "[IIFFFFFF!]", &id, &flags, at, at + 1, at + 2,
                        at + 3, at + 4, at + 5) ||
            id < 0 || id >= GZ_BOX_ID_LIMIT) {
            return GRAZE_BAD_INPUT;
        }
        const graze_box box = {{(float)at[0], (float)at[1], (float)at[2]},
                               (uint32_t)id,
                               {(float)at[3], (float)at[4], (float)at[5]},
                               (uint32_t)flags};
        GZ_TRY(gz_check_box(&(gz_report){0}, &box));
        GZ_NEED(gz_array_push(&trial->boxes, box));
    }
    GZ_NEED(gz_array_push(&trial->frame_ends, trial->boxes.count));
    return json_is_array(boxes) ? GRAZE_OK : GRAZE_BAD_INPUT;
}

/* Those of the command line come last, and so win. */
static graze_status unpack_settings(json_t *saved, gz_arena *arena, gz_case *trial) {
    const size_t count = json_array_size(saved);
    gz_override *all = GZ_NEW(arena, gz_override, count + trial->setting_count);
    GZ_NEED(all);
    for (size_t i = 0; i < count; i++) {
        const char *key, *value;
        if (json_unpack(json_array_get(saved, i), "[ss!]", &key, &value)) {
            return GRAZE_BAD_INPUT;
        }
        all[i] = (gz_override){gz_arena_text(arena, key, strlen(key)),
                               gz_arena_text(arena, value, strlen(value))};
        GZ_NEED(all[i].key && all[i].value);
    }
    for (size_t i = 0; i < trial->setting_count; i++) {
        all[count + i] = trial->settings[i];
    }
    trial->settings = all;
    trial->setting_count += count;
    return GRAZE_OK;
}

static graze_status unpack_case(json_t *saved, gz_arena *arena, gz_case *trial) {
    json_t *settings, *frames;
    json_int_t threads, batch, simd;
    if (json_unpack(saved, "{sI sI sI so so}", "threads", &threads, "batch", &batch, "simd", &simd,
                    "settings", &settings, "frames", &frames) ||
        threads < 1 || threads > GZ_MOST_THREADS || batch < 0 || simd < 0 ||
        !json_is_array(frames)) {
        return GRAZE_BAD_INPUT;
    }
    trial->threads = (uint32_t)threads;
    trial->batch = (size_t)batch;
    trial->simd = simd < gz_widest_simd() ? (graze_simd)simd : gz_widest_simd();
    for (size_t i = 0; i < json_array_size(frames); i++) {
        GZ_TRY(unpack_frame(json_array_get(frames, i), trial));
    }
    return unpack_settings(settings, arena, trial);
}

graze_status gz_read_case(gz_report *report, gz_arena *arena, const char *path, gz_case *trial) {
    trial->boxes.count = trial->frame_ends.count = trial->batch = 0;
    trial->threads = 1;
    GZ_TRY(gz_choose_simd(report, &trial->simd));
    FILE *file = fopen(path, "rbe");
    if (file && ungetc(getc(file), file) == '{') {
        json_t *saved = json_loadf(file, 0, NULL);
        const graze_status status = unpack_case(saved, arena, trial);
        json_decref(saved);
        fclose(file);
        return status == GRAZE_BAD_INPUT ? gz_error(report, ((gz_place){path, 0}),
                                                    "it is no case that `verify` has saved")
                                         : status;
    }
    gz_trace_reader reader;
    graze_status status = gz_trace_open(&reader, report, file, path);
    status = status == GRAZE_OK ? read_frames(&reader, trial) : status;
    gz_trace_close(&reader);
    return status;
}
