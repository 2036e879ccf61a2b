/* What the mappings share: their settings, and the two forms that every one of them takes. */
#pragma once

#include "base/cpu.h"
#include "dynamics/mapping.h"

/* Each output point is a weighted sum of `width` input points. */
typedef struct weighted_map {
    const uint32_t *parents;
    const double *weights; /* Null if `width` is 1. */
    uint32_t width;
} weighted_map;

typedef enum geometric_stiffness {
    NO_STIFFNESS,
    EXACT_STIFFNESS,
    STABILISED_STIFFNESS,
} geometric_stiffness;

/* Each output point or frame is fixed in one input frame. */
typedef struct rigid_map {
    const uint32_t *parents; /* Null if all are fixed in `frame`. */
    uint32_t frame;
    const double *local;       /* Like the output's positions. */
    gz_vec3 *arms;             /* From the frame's centre, in the world. */
    gz_mat3 *torque_stiffness; /* For each frame, the change of its torque as it turns. */
    int32_t stiffness;         /* A geometric_stiffness. */
} rigid_map;

typedef struct mapping_base {
    gz_mapping mapping;
    gz_component *input, *output;
    bool mechanical, maps_rest;
    bool keeps_rest;          /* An output that it resizes stays at rest at zero. */
    bool unassembled_in_sofa; /* There an assembled matrix gets nothing through it. */
    graze_simd simd;
    weighted_map weighted;
    rigid_map rigid;
    gz_mat3
        *material_axes; /* Of embedded frames: as columns, along the edges of their tetrahedra. */
} mapping_base;

#define MAPPING_ROW(instance, field, ...) GRAZE_ATTRIBUTE(instance, base.field, __VA_ARGS__)
/* The instance begins with a mapping_base named `base`. */
#define MAPPING_ATTRIBUTES(instance)                                                               \
    MAPPING_ROW(instance, input, "input", GZ_LINK, NULL, "Without it: the state above its node.",  \
                .aliases = "object1", .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                         \
        OUTPUT_ATTRIBUTES(instance)
#define OUTPUT_ATTRIBUTES(instance)                                                                \
    MAPPING_ROW(instance, output, "output", GZ_LINK, NULL, "Without it: its node's state.",        \
                .aliases = "object2", .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                         \
        MAPPING_ROW(instance, mapping.map_forces, "mapForces", GRAZE_BOOL, "1",                    \
                    "Pass forces up to the input."),                                               \
        MAPPING_ROW(instance, mapping.map_constraints, "mapConstraints", GRAZE_BOOL, "1",          \
                    "Pass constraints up to the input."),                                          \
        MAPPING_ROW(instance, mechanical, "isMechanical", GRAZE_BOOL, "1",                         \
                    "If false, pass neither forces nor constraints."),                             \
        MAPPING_ROW(instance, maps_rest, "applyRestPosition", GRAZE_BOOL, "0",                     \
                    "Map the rest positions too."),                                                \
        GZ_INERT("mapMasses mapMatrices")

graze_status find_mapped_states(mapping_base *self, gz_component *component, gz_engine *engine);
/* The same, and an error unless it maps from Rigid3 to Vec3. */
graze_status find_frames_and_points(mapping_base *self, gz_component *component, gz_engine *engine);
/* Each gives the output `count` points, and adds the mapping in that form to the engine. */
graze_status add_weighted_map(mapping_base *self, gz_engine *engine, size_t count);
graze_status add_rigid_map(mapping_base *self, gz_engine *engine, size_t count);
/* For `weighted` on tetrahedra, and the positions that it was taken from. */
graze_status add_embedded_frames(mapping_base *self, gz_engine *engine, const double *vertices,
                                 const double *frames);
graze_status finish_mapping(mapping_base *self, gz_engine *engine, size_t count);
/* The `prepare` of every mapping. */
graze_status prepare_mapping(void *instance, gz_component *component, gz_engine *engine);

/* Maps one array of points, or with `second_in` two at once. */
GZ_DECLARE_KERNEL(void, interpolate_points,
                  (const weighted_map *how, size_t count, const double *in, double *out,
                   const double *second_in, double *second_out));
/* Places points that are fixed in one frame, with their arms and velocities. */
GZ_DECLARE_KERNEL(void, transform_points,
                  (size_t count, const double *pose, const double *motion, const double *local,
                   double *arms, double *x, double *v));

/* From a multiple of eight, passes over runs of eight points that have no force: contacts load few
 * of a surface's points. */
static inline size_t skip_unloaded(const double *forces, size_t point, size_t count) {
    for (; point % 8 == 0 && point + 8 <= count; point += 8) {
        uint64_t __attribute__((vector_size(16))) two, any = {0};
#pragma GCC unroll 12
        for (size_t i = 0; i < 24; i += 2) {
            __builtin_memcpy(&two, forces + 3 * point + i, sizeof two);
            any |= two;
        }
        if (any[0] | any[1]) {
            break;
        }
    }
    return point;
}
