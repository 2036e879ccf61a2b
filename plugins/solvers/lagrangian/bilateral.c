/* BilateralLagrangianConstraint: pairs of points, or of frames, that move as one. */
#include "joint.h"

#include <string.h>

typedef struct bilateral {
    joint joint;
    graze_indices first_points, second_points;
    graze_reals rest;
    bool active, keep_difference;
    bool sofa_follows[2]; /* The cuts of each state, if it is linked to the topology. */
    double load;
    size_t pairs;

    gz_pose *differences; /* Of frames, at the start. */
} bilateral;

/* The linear or the angular part of a pair's rest vector. */
static gz_vec3 rest_part(const bilateral *self, size_t pair, size_t part) {
    const size_t at = pair * gz_velocity_width(self->joint.first) + 3 * part;
    return at < self->rest.count && !self->differences ? gz_load3(self->rest.values + at)
                                                       : gz_v3(0, 0, 0);
}

static bool tie_rotations(const bilateral *self, gz_constraint_set *set, size_t pair) {
    const gz_state *first = self->joint.first, *second = self->joint.second;
    const uint32_t i = self->first_points.values[pair], j = self->second_points.values[pair];
    gz_quat target = frame_rotation(first->x, i);
    if (self->differences) {
        target = gz_quat_mul(target, self->differences[pair].rotation);
    }
    const gz_vec3 apart =
        turning_violation(set, frame_rotation(second->x, j), free_spin(set, second, j), target,
                          free_spin(set, first, i));
    const gz_vec3 rest = gz_violation(set, rest_part(self, pair, 1), gz_v3(0, 0, 0));
    const gz_constraint_block block = {
        .law = GZ_BILATERAL, .rows = 3, .violation = gz_sub(apart, rest), .gain = 1};
    return gz_constrain_slot(set, first, gz_slot(first, i) + 1, gz_mat3_scale(GZ_MAT3_IDENTITY, -1),
                             3) &&
           gz_constrain_slot(set, second, gz_slot(second, j) + 1, GZ_MAT3_IDENTITY, 3) &&
           gz_close_block(set, block);
}

static graze_status add(gz_constraint *constraint, gz_constraint_set *set) {
    const bilateral *self = (bilateral *)constraint;
    const bool frames = self->joint.first->kind == GZ_RIGID3;
    for (size_t pair = 0; pair < self->joint.impulse_count; pair++) {
        const gz_anchor a = gz_anchor_on(self->joint.first, self->first_points.values[pair]);
        const gz_anchor b = gz_anchor_on(self->joint.second, self->second_points.values[pair]);
        const gz_vec3 rest =
            self->differences ? self->differences[pair].position : rest_part(self, pair, 0);
        GZ_NEED(gz_constrain_offset(set, &a, &b, rest, self->joint.impulses[pair],
                                    frames ? 1 : self->load));
        GZ_NEED(!frames || tie_rotations(self, set, pair));
    }
    return GRAZE_OK;
}

static graze_status check_pairs(const bilateral *self, const gz_component *component) {
    if (self->first_points.count != self->second_points.count) {
        gz_warn(component,
                "\"first_point\" holds %zu indices and \"second_point\" %zu, so the "
                "surplus is left out",
                self->first_points.count, self->second_points.count);
    }
    if (self->rest.count % gz_velocity_width(self->joint.first)) {
        return gz_refuse(component,
                         "\"rest_vector\" holds %zu numbers, which is no multiple of %zu",
                         self->rest.count, gz_velocity_width(self->joint.first));
    }
    GZ_TRY(gz_check_points(component, "first_point", self->first_points, self->joint.first));
    return gz_check_points(component, "second_point", self->second_points, self->joint.second);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    bilateral *self = instance;
    const size_t first = self->first_points.count, second = self->second_points.count;
    self->pairs = first < second ? first : second;
    GZ_NEED(self->joint.impulses = GZ_NEW(&engine->arena, gz_vec3, self->pairs));
    self->sofa_follows[0] = gz_written(component, "topology1");
    self->sofa_follows[1] = gz_written(component, "topology2");
    GZ_TRY(link_joint(&self->joint, component));
    const bool points = self->joint.first->kind == GZ_VEC3; /* Frames start from no impulse. */
    self->joint.constraint = (gz_constraint){.add = add, .keep = points ? keep_impulses : NULL};
    return GRAZE_OK;
}

/* One that acts again starts from no impulse. */
static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    bilateral *self = instance;
    self->joint.impulse_count = self->active ? self->pairs : 0;
    if (!self->active) {
        GZ_TRY(gz_remember(engine, self->joint.impulses, self->pairs * sizeof(gz_vec3)));
        memset(self->joint.impulses, 0, self->pairs * sizeof(gz_vec3));
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    bilateral *self = instance;
    GZ_TRY(check_pairs(self, component));
    if (self->keep_difference && !self->differences && self->joint.first->kind == GZ_RIGID3) {
        GZ_NEED(self->differences = GZ_NEW(&engine->arena, gz_pose, self->pairs));
        for (size_t pair = 0; pair < self->pairs; pair++) {
            const gz_pose a =
                gz_load_pose(self->joint.first->x + 7 * (size_t)self->first_points.values[pair]);
            const gz_pose b =
                gz_load_pose(self->joint.second->x + 7 * (size_t)self->second_points.values[pair]);
            self->differences[pair] = (gz_pose){gz_sub(b.position, a.position),
                                                gz_quat_unit(gz_pose_relative(a, b).rotation)};
        }
    }
    self->joint.sofa_has_rows = self->active && self->pairs;
    self->joint.sofa_has_velocities = self->joint.first->kind == GZ_VEC3;
    for (size_t i = 0; i < self->rest.count; i++) { /* SOFA has its sign wrong. */
        self->joint.sofa_has_velocities &= self->rest.values[i] == 0;
    }
    if (self->joint.first->kind == GZ_RIGID3 && !self->active) {
        gz_warn_once(component, "it does not act; SOFA ignores \"activate\" between frames");
    } else {
        warn_if_sofa_lets_go(&self->joint, component, engine->world.dt);
    }
    return gz_require_constraint_loop(engine, component);
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    bilateral *self = instance;
    gz_arena *arena = &engine->arena;
    const gz_index_map *maps[] = {gz_point_map(remesh, self->joint.first),
                                  gz_point_map(remesh, self->joint.second)};
    graze_indices *lists[] = {&self->first_points, &self->second_points};
    for (int side = 0; side < 2; side++) {
        if (!self->sofa_follows[side]) {
            gz_warn_if_renumbered(remesh, component, side ? self->joint.second : self->joint.first,
                                  *lists[side], true);
        }
    }
    gz_index_map places;
    GZ_TRY(gz_remap_pairs(arena, maps, lists, &places));
    const size_t width = gz_velocity_width(self->joint.first);
    double *rest = GZ_NEW(arena, double, places.count *width);
    GZ_NEED(rest);
    for (size_t i = 0; i < places.count * width; i++) {
        const size_t old = places.before[i / width] * width + i % width;
        rest[i] = old < self->rest.count ? self->rest.values[old] : 0;
    }
    self->rest = (graze_reals){rest, places.count * width};
    GZ_NEED(self->joint.impulses =
                gz_remap_array(arena, &places, self->joint.impulses, self->pairs, sizeof(gz_vec3)));
    GZ_NEED(!self->differences ||
            (self->differences =
                 gz_remap_array(arena, &places, self->differences, self->pairs, sizeof(gz_pose))));
    self->pairs = places.count;
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    JOINT_ATTRIBUTES,
    GRAZE_ATTRIBUTE(bilateral, first_points, "first_point", GRAZE_INDICES, NULL,
                    "A point of the first state for each pair."),
    GRAZE_ATTRIBUTE(bilateral, second_points, "second_point", GRAZE_INDICES, NULL,
                    "A point of the second state for each pair."),
    GRAZE_ATTRIBUTE(bilateral, rest, "rest_vector", GRAZE_REALS, NULL,
                    "For each pair, the second point less the first; for frames, then the turn.",
                    .unit = "m"),
    GRAZE_ATTRIBUTE(bilateral, active, "activate", GRAZE_BOOL, "1", "Whether it acts."),
    GRAZE_ATTRIBUTE(bilateral, keep_difference, "keepOrientationDifference", GRAZE_BOOL, "0",
                    "Frames keep the offset and the turn that they start with."),
    GRAZE_ATTRIBUTE(bilateral, load, "load", GRAZE_REAL, "1",
                    "The share of its violation that a pair of points takes away in an iteration.",
                    .min = 0, .max = 1),
    GZ_LACKING("merge", "0"),
    GZ_LACKING("activateAtIteration", "0"),
    GZ_INERT("topology1 topology2 numericalTolerance derivative"),
    CONSTRAINT_ATTRIBUTES,
};

GZ_COMPONENT(bilateral_constraint, bilateral, "BilateralLagrangianConstraint",
             "BilateralInteractionConstraint", "Ties pairs of points, or of frames, together.",
             attributes, .role = GZ_ROLE_CONSTRAINT, .build = build, .derive = derive,
             .prepare = prepare, .remesh = remesh, .archive = archive_impulses,
             .archive_version = 1, .changeable = "activate load");
