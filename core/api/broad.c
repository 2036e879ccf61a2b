/* graze.h: a broad phase on the caller's own boxes. */
#include "api/null.h"
#include "collision/broad/driver.h"
#include "scene/language.h"

#include <stdlib.h>

enum {
    /* Ids size the driver's tables, so those spread much wider than this are replaced by ranks. */
    IDS_PER_BOX = 8,
    SPARE_IDS = 1 << 16,
};

struct graze_broad {
    gz_runtime runtime;
    gz_broad_driver *driver;
    GZ_ARRAY(graze_box) copies; /* Only where the caller's boxes will not do as they are. */
    GZ_ARRAY(uint32_t) ids;     /* The caller's, by rank. */
    GZ_ARRAY(graze_pair) pairs;
};

static graze_status open_broad(graze_broad *broad, const graze_context *context, const char *name) {
    GZ_TRY(gz_runtime_open(&broad->runtime, context));
    name = name ? name : context->broad_phase;
    return gz_broad_driver_create_named(&broad->runtime, name ? name : gz_default_broad_phase,
                                        &broad->driver);
}

graze_status graze_broad_create(graze_context *context, const char *name, graze_broad **broad) {
    if (broad) {
        *broad = NULL;
    }
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, broad);
    *broad = gz_alloc(1, sizeof **broad);
    const graze_status status = *broad ? open_broad(*broad, context, name) : GRAZE_OUT_OF_MEMORY;
    if (status != GRAZE_OK) {
        graze_broad_free(*broad);
        *broad = NULL;
    }
    return gz_conclude(&report, GZ_NOWHERE, status);
}

void graze_broad_free(graze_broad *broad) {
    if (broad) {
        gz_broad_driver_free(broad->driver);
        gz_runtime_close(&broad->runtime);
        gz_array_free(&broad->copies);
        gz_array_free(&broad->ids);
        gz_array_free(&broad->pairs);
        gz_free(broad);
    }
}

static int by_id(const void *a, const void *b) {
    const uint32_t first = ((const graze_box *)a)->id, second = ((const graze_box *)b)->id;
    return (first > second) - (first < second);
}

static graze_status rank_ids(graze_broad *broad) {
    graze_box *boxes = broad->copies.items;
    GZ_NEED(gz_array_resize(&broad->ids, broad->copies.count));
    qsort(boxes, broad->copies.count, sizeof *boxes, by_id);
    for (uint32_t rank = 0; rank < broad->copies.count; rank++) {
        if (rank && boxes[rank].id == broad->ids.items[rank - 1]) {
            return gz_error(&broad->runtime.report, GZ_NOWHERE, "two boxes have the id %u",
                            boxes[rank].id);
        }
        GZ_TRY(gz_check_box(&broad->runtime.report, &boxes[rank]));
        broad->ids.items[rank] = boxes[rank].id;
        boxes[rank].id = rank;
    }
    return GRAZE_OK;
}

static graze_status restore_ids(graze_broad *broad, const graze_pair **pairs, size_t count) {
    GZ_NEED(gz_array_resize(&broad->pairs, count));
    for (size_t i = 0; i < count; i++) {
        broad->pairs.items[i] =
            (graze_pair){broad->ids.items[(*pairs)[i].a], broad->ids.items[(*pairs)[i].b]};
    }
    *pairs = broad->pairs.items;
    return GRAZE_OK;
}

static graze_status find_pairs(graze_broad *broad, const graze_box *boxes, size_t count,
                               const graze_pair **pairs, size_t *pair_count) {
    if (count > 0 && !boxes) {
        return gz_error(&broad->runtime.report, GZ_NOWHERE,
                        "%zu boxes are given, but their array is null", count);
    }
    if (count > GZ_BOX_ID_LIMIT / 2) {
        return gz_error(&broad->runtime.report, GZ_NOWHERE, "%zu boxes are given; the limit is %u",
                        count, GZ_BOX_ID_LIMIT / 2);
    }
    uint32_t ids = 0, flags = 0;
    for (size_t i = 0; i < count; i++) {
        ids |= boxes[i].id;
        flags |= boxes[i].flags;
    }
    const bool sparse = ids > IDS_PER_BOX * count + SPARE_IDS || ids >= GZ_BOX_ID_LIMIT;
    if (sparse || flags >> GRAZE_BOX_SET_SHIFT) {
        GZ_NEED(gz_array_resize(&broad->copies, count));
        for (size_t i = 0; i < count; i++) {
            broad->copies.items[i] = boxes[i];
            broad->copies.items[i].flags &= GRAZE_BOX_STATIC;
        }
        boxes = broad->copies.items;
    }
    GZ_TRY(sparse ? rank_ids(broad) : GRAZE_OK);
    GZ_TRY(gz_broad_driver_find_pairs(broad->driver, boxes, count, pairs, pair_count));
    return sparse ? restore_ids(broad, pairs, *pair_count) : GRAZE_OK;
}

graze_status graze_broad_find_pairs(graze_broad *broad, const graze_box *boxes, size_t count,
                                    const graze_pair **pairs, size_t *pair_count) {
    GZ_REQUIRE_HANDLE(broad);
    GZ_REQUIRE(&broad->runtime.report, pairs);
    GZ_REQUIRE(&broad->runtime.report, pair_count);
    const graze_status status = find_pairs(broad, boxes, count, pairs, pair_count);
    if (status != GRAZE_OK) {
        *pairs = NULL;
        *pair_count = 0;
    }
    return gz_conclude(&broad->runtime.report, GZ_NOWHERE, status);
}
