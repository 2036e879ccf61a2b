/* The kinds of plugin that the kit serves. Each has a folder in share/graze/kit, with its starter,
 * its example and, but for a broad phase, the scenes of its cases. */
#pragma once

#include "base/hash.h"
#include "cli/kit/child.h"
#include "scene/simulation.h"

#include <graze/vector.h>

/* Looks at one component of a loaded scene, and counts its comparisons in the finding. The scene
 * need not be fit to step afterwards. */
typedef gz_fault gz_inspection(graze_simulation *simulation, gz_component *component,
                               gz_finding *finding);

typedef struct gz_plugin_kind {
    const char *name, *noun;
    const char *id; /* Of its interface. */
    uint32_t version;
    gz_inspection *inspect; /* May be null. */
    const char *held_to;    /* What that shows, to follow "N cases". */
} gz_plugin_kind;

enum {
    GZ_PLUGIN_KINDS = 7
};

/* The first is the broad phase. */
extern const gz_plugin_kind gz_plugin_kinds[GZ_PLUGIN_KINDS];

gz_inspection gz_inspect_narrow_phase, gz_inspect_intersection, gz_inspect_response,
    gz_inspect_shape, gz_inspect_force;

/* The text of a file, in `arena`, with each of `count` keys replaced by its value. */
graze_status gz_read_template(gz_report *report, gz_arena *arena, const char *path,
                              const gz_override *words, size_t count, char **text);
/* Null if memory runs out. */
char *gz_kit_path(gz_arena *arena, const gz_plugin_kind *kind, const char *file);

/* In [-1, 1). */
static inline double gz_jitter(uint64_t *seed) {
    *seed = gz_splitmix64(*seed);
    return (double)(*seed >> 11) * 0x1p-52 - 1;
}

static inline graze_vec3 gz_any_direction(uint64_t *seed) {
    const double x = gz_jitter(seed), y = gz_jitter(seed), z = gz_jitter(seed);
    return graze_unit_or(graze_v3(x, y, z), graze_v3(0, 1, 0));
}
