/* Degenerate, duplicate and inside-out triangles. */
#include "cli/inspect/inspect.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A triangle's corners, or an edge's ends and direction, then the triangle's index. */
typedef struct record {
    uint32_t key[3], triangle;
} record;

/* How many triangles have a fault, and the first of them. */
typedef struct tally {
    uint32_t count, first;
} tally;

static void count_in(tally *faulty, uint32_t triangle) {
    faulty->first = faulty->count ? MIN(faulty->first, triangle) : triangle;
    faulty->count++;
}

static int by_key(const void *first, const void *second) {
    const record *a = first, *b = second;
    const int order = memcmp(a->key, b->key, sizeof a->key);
    return order ? order : (a->triangle > b->triangle) - (a->triangle < b->triangle);
}

static tally find_duplicates(const gz_model *model, uint32_t count, record *records) {
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corner = model->mesh->corners + 3 * (size_t)i;
        const uint32_t low = MIN(corner[0], MIN(corner[1], corner[2]));
        const uint32_t high = MAX(corner[0], MAX(corner[1], corner[2]));
        records[i] = (record){{low, corner[0] + corner[1] + corner[2] - low - high, high}, i};
    }
    qsort(records, count, sizeof *records, by_key);
    tally duplicates = {0};
    for (uint32_t i = 1; i < count; i++) {
        if (memcmp(records[i].key, records[i - 1].key, sizeof records->key) == 0) {
            count_in(&duplicates, records[i].triangle);
        }
    }
    return duplicates;
}

/* Two neighbours face the same way if they run along their edge in opposite directions. */
static tally find_flipped(const gz_model *model, uint32_t count, record *records, bool *closed) {
    const size_t edges = 3 * (size_t)count;
    for (size_t i = 0; i < edges; i++) {
        const uint32_t from = model->mesh->corners[i],
                       to = model->mesh->corners[i - i % 3 + (i + 1) % 3];
        records[i] = (record){{MIN(from, to), MAX(from, to), from < to}, (uint32_t)(i / 3)};
    }
    qsort(records, edges, sizeof *records, by_key);
    tally flipped = {0};
    *closed = true;
    for (size_t start = 0, end = 0; start < edges; start = end) {
        while (end < edges &&
               memcmp(records[end].key, records[start].key, 2 * sizeof(uint32_t)) == 0) {
            end++;
        }
        *closed = *closed && end - start == 2;
        if (end - start == 2 && records[start].key[2] == records[start + 1].key[2]) {
            count_in(&flipped, records[start + 1].triangle);
        }
    }
    return flipped;
}

static tally find_degenerate(const gz_model *model, uint32_t count, double *volume) {
    const gz_vec3 origin = gz_model_vertex(model, model->mesh->corners[0]);
    tally degenerate = {0};
    *volume = 0;
    for (uint32_t i = 0; i < count; i++) {
        gz_vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            corners[k] =
                gz_sub(gz_model_vertex(model, model->mesh->corners[3 * (size_t)i + k]), origin);
        }
        const gz_convex triangle = gz_place_corners(corners, 3);
        if (gz_length_squared(gz_triangle_normal(&triangle)) == 0) {
            count_in(&degenerate, i);
        }
        *volume += gz_dot(corners[0], gz_cross(corners[1], corners[2])) / 6;
    }
    return degenerate;
}

graze_status gz_check_triangles(const gz_model *model) {
    if (model->kind != GZ_TRIANGLE || model->element_count == 0) {
        return GRAZE_OK;
    }
    /* A grid has each face twice by design, as triangles and as a quad: look at the first set. */
    const gz_topology *topology = model->mesh->topology;
    const uint32_t count = topology && topology->grid && topology->mesh.triangles.count
                               ? (uint32_t)(topology->mesh.triangles.count / 3)
                               : model->element_count;
    record *records = gz_alloc(3 * (size_t)count, sizeof *records);
    GZ_NEED(records);
    bool closed;
    double volume;
    const tally degenerate = find_degenerate(model, count, &volume);
    const tally duplicates = find_duplicates(model, count, records);
    const tally flipped = find_flipped(model, count, records, &closed);
    gz_free(records);
    if (degenerate.count) {
        gz_warn(model->source,
                "degenerate triangles, with no area: %u; the first is number %u" GZ_HINT
                "merge close vertices, or remove these faces",
                degenerate.count, degenerate.first);
    }
    if (duplicates.count) {
        gz_warn(model->source,
                "duplicate triangles: %u; the first is number %u" GZ_HINT
                "each copy makes contacts of its own",
                duplicates.count, duplicates.first);
    }
    if (flipped.count && !duplicates.count) {
        gz_warn(model->source,
                "triangles are inside-out against their neighbour at %u edges; the first is "
                "number %u" GZ_HINT "give all faces one winding",
                flipped.count, flipped.first);
    } else if (closed && volume < 0 && !duplicates.count) {
        gz_warn(model->source,
                "the closed mesh is inside-out: its triangles face inwards" GZ_HINT
                "unless it is a container, reverse the faces or set flipNormals on its loader");
    }
    return GRAZE_OK;
}
