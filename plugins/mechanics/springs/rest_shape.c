/* RestShapeSpringsForceField: pulls points or frames to their rest positions, or to other ones. */
#include "base/buckets.h"
#include "dynamics/force.h"
#include "dynamics/solver.h"

typedef struct rest_shape {
    gz_force force;
    gz_component *state, *target;
    graze_indices points, target_points;
    graze_reals stiffness, angular_stiffness, directions;
    gz_state *other;
    bool emptied; /* Its list has lost every point, and so does not mean all. */
} rest_shape;

/* For slot 0 or 1 of a spring, along each axis. */
static gz_vec3 stiffness_of(const rest_shape *self, size_t spring, size_t slot) {
    const graze_reals list =
        slot && self->force.state->kind == GZ_RIGID3 ? self->angular_stiffness : self->stiffness;
    const double k = list.count ? list.values[spring < list.count ? spring : 0] : 100;
    double along[3];
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t at = 3 * slot + axis;
        along[axis] = at >= self->directions.count || self->directions.values[at] != 0 ? k : 0;
    }
    return gz_load3(along);
}

static uint32_t nth_point(graze_indices list, uint32_t nth) {
    return list.count ? list.values[nth] : nth;
}

static void add_force(gz_force *force, double *f) {
    const rest_shape *self = (rest_shape *)force;
    const gz_state *state = force->state;
    const size_t width = gz_position_width(state);
    for (uint32_t i = 0; i < force->stencil.count; i++) {
        const uint32_t point = nth_point(self->points, i);
        const double *x = state->x + point * width;
        const double *goal = self->other
                                 ? self->other->x + nth_point(self->target_points, i) * width
                                 : state->rest + point * width;
        double *load = f + 3 * (size_t)gz_slot(state, point);
        gz_accumulate3(load,
                       gz_mul_each(gz_sub(gz_load3(goal), gz_load3(x)), stiffness_of(self, i, 0)));
        if (state->kind == GZ_RIGID3) {
            const gz_quat back =
                gz_quat_mul(gz_load_pose(goal).rotation, gz_quat_inverse(gz_load_pose(x).rotation));
            gz_accumulate3(load + 3,
                           gz_mul_each(gz_quat_rotation_vector(back), stiffness_of(self, i, 1)));
        } else if (state->kind == GZ_VEC6) {
            gz_accumulate3(load + 3, gz_mul_each(gz_sub(gz_load3(goal + 3), gz_load3(x + 3)),
                                                 stiffness_of(self, i, 1)));
        }
    }
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const size_t slots = gz_slots_per_point(force->state);
    for (size_t i = 0; i < force->stencil.count; i++) {
        for (size_t slot = 0; slot < slots; slot++) {
            gz_add_diagonal(blocks + force->stencil.places[(i * slots + slot) * slots + slot],
                            gz_scale(stiffness_of((rest_shape *)force, i, slot), -factor));
        }
    }
}

static graze_status find_target(rest_shape *self, gz_component *component, size_t count) {
    GZ_TRY(gz_require_state_of(component, self->target, self->force.state->kind, &self->other));
    GZ_TRY(gz_check_points(component, "external_points", self->target_points, self->other));
    const size_t targets =
        self->target_points.count ? self->target_points.count : self->other->size;
    if (targets != count) {
        return gz_refuse(component, "it has %zu points, but %zu external points", count, targets);
    }
    self->force.watched = self->other;
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    rest_shape *self = instance;
    gz_force *force = &self->force;
    force->source = component;
    GZ_TRY(gz_require_state(component, self->state, &force->state));
    force->add_force = add_force;
    force->add_stiffness = add_stiffness;
    return gz_add_force(engine, force);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    rest_shape *self = instance;
    gz_force *force = &self->force;
    GZ_TRY(gz_check_points(component, "points", self->points, force->state));
    const size_t count =
        self->points.count || self->emptied ? self->points.count : force->state->size;
    if (self->target && count) {
        GZ_TRY(find_target(self, component, count));
    }
    force->stencil =
        (gz_stencil){self->points.count ? self->points.values : NULL, (uint32_t)count, .width = 1};
    return GRAZE_OK;
}

/* SOFA's matrix takes a stiffness by the number of the point, not of the spring, and has it along
 * every axis that a point may move on. */
static bool has_sofas_matrix(const rest_shape *self) {
    const gz_state *state = self->force.state;
    for (size_t axis = 0; axis < 3 && axis < self->directions.count; axis++) {
        if (self->directions.values[axis] == 0 && self->force.stencil.count) {
            return false;
        }
    }
    for (uint32_t i = 0; i < self->force.stencil.count; i++) {
        for (size_t slot = 0; slot < gz_slots_per_point(state); slot++) {
            const gz_vec3 by_point = stiffness_of(self, nth_point(self->points, i), slot);
            if (gz_length_squared(gz_sub(stiffness_of(self, i, slot), by_point)) != 0) {
                return false;
            }
        }
    }
    return true;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const rest_shape *self = instance;
    const gz_group *group = self->force.state->group;
    if (gz_sofa_assembles(group) && group->ode_solver->implicit && !has_sofas_matrix(self)) {
        gz_warn_once(component,
                     "the matrix has each spring's own stiffness; SOFA's assembled one "
                     "ignores \"activeDirections\", and takes a stiffness by its point's number");
    }
    return GRAZE_OK;
}

/* A spring goes with its point or its target. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    rest_shape *self = instance;
    gz_arena *arena = &engine->arena;
    const gz_index_map *own = gz_point_map(remesh, self->force.state);
    if (!self->other && !self->points.count && !self->emptied) {
        GZ_TRY(gz_remap_values(arena, own, 1, 0, &self->stiffness));
        return gz_remap_values(arena, own, 1, 0, &self->angular_stiffness);
    }
    const uint32_t count = self->force.stencil.count;
    graze_indices *lists[] = {&self->points, &self->target_points};
    for (int side = 0; side < 2; side++) {
        GZ_NEED(lists[side]->count || (lists[side]->values = gz_index_range(arena, 0, count)));
        lists[side]->count = count;
    }
    for (int side = 0; side < (self->other ? 2 : 1); side++) {
        gz_index_map places;
        GZ_TRY(gz_remap_list(arena, side ? gz_point_map(remesh, self->other) : own, false,
                             lists[side], &places));
        GZ_NEED(lists[!side]->values = gz_remap_array(arena, &places, lists[!side]->values,
                                                      lists[!side]->count, sizeof(uint32_t)));
        lists[!side]->count = places.count;
        if (places.count < count && self->stiffness.count > 1) {
            gz_warn_in_remesh(
                remesh, component,
                "each point keeps its stiffness; SOFA mixes them up once one is removed");
        }
        GZ_TRY(gz_remap_values(arena, &places, 1, 0, &self->stiffness));
        GZ_TRY(gz_remap_values(arena, &places, 1, 0, &self->angular_stiffness));
    }
    self->emptied = !self->points.count;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(rest_shape, __VA_ARGS__)
static const graze_attribute attributes[] = {
    GZ_FORCE_ATTRIBUTES(rest_shape, force),
    ROW(points, "points", GRAZE_INDICES, NULL, "The points that it pulls. Without it: all."),
    ROW(stiffness, "stiffness", GRAZE_REALS, "100", "One value, or one for each point.",
        .unit = "N/m"),
    ROW(angular_stiffness, "angularStiffness", GRAZE_REALS, "100", "The same, for turning frames.",
        .unit = "N m"),
    ROW(directions, "activeDirections", GRAZE_REALS, NULL, "0 for each axis that it leaves free."),
    ROW(target, "external_rest_shape", GZ_LINK, NULL, "A state to pull towards instead.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(target_points, "external_points", GRAZE_INDICES, NULL,
        "That state's points. Without it: all."),
    GZ_STATE_LINK(rest_shape, state),
    GZ_LACKING("pivot_points", ""),
    GZ_INERT("recompute_indices springColor topology"),
};

GZ_COMPONENT(rest_shape_springs, rest_shape, "RestShapeSpringsForceField", NULL,
             "Pulls points or frames towards their rest positions, or towards another state.",
             attributes, .role = GZ_ROLE_FORCE, .flags = GZ_ANY_TEMPLATE, .build = build,
             .derive = derive, .prepare = prepare, .remesh = remesh,
             .changeable = "points stiffness angularStiffness activeDirections rayleighStiffness");
