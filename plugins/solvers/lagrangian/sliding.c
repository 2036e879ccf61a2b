/* SlidingLagrangianConstraint: a point that stays on a segment. */
#include "joint.h"

enum {
    MOST_ROWS = 4
};

/* One row: the point against a place on the segment. */
typedef struct sliding_row {
    gz_vec3 direction;
    double along;
    gz_constraint_law law;
} sliding_row;

typedef struct sliding {
    joint joint;
    int32_t point, ends[2];
    bool lost; /* A cut has taken one of them. */
} sliding;

/* Returns their number. */
static size_t choose_rows(const sliding *self, sliding_row rows[MOST_ROWS]) {
    const gz_vec3 start = gz_state_point(self->joint.second, (size_t)self->ends[0]);
    const gz_vec3 span = gz_sub(gz_state_point(self->joint.second, (size_t)self->ends[1]), start);
    const gz_vec3 offset = gz_sub(gz_state_point(self->joint.first, (size_t)self->point), start);
    const double length = gz_length(span);
    if (length < 1e-15) {
        for (int axis = 0; axis < 3; axis++) {
            rows[axis] = (sliding_row){GZ_MAT3_IDENTITY.row[axis], 0, GZ_BILATERAL};
        }
        return 3;
    }
    const gz_vec3 axis = gz_scale(span, 1 / length), round = gz_cross(offset, axis);
    const gz_vec3 on_axis = gz_cross(gz_cross(gz_v3(1, fabs(axis.x) > 0.999, 0), axis), axis);
    const gz_vec3 side = gz_unit_or(gz_length(round) > 1e-12 * length ? round : on_axis, on_axis);
    const double along = gz_clamp(gz_dot(offset, axis) / length, 0, 1);
    rows[0] = (sliding_row){gz_cross(axis, side), along, GZ_BILATERAL};
    rows[1] = (sliding_row){side, along, GZ_BILATERAL};
    rows[2] = (sliding_row){axis, 0, GZ_UNILATERAL};
    rows[3] = (sliding_row){gz_neg(axis), 1, GZ_UNILATERAL};
    return MOST_ROWS;
}

static bool add_row(const sliding *self, gz_constraint_set *set, const sliding_row *row) {
    const gz_world *world = set->world;
    const gz_anchor point = gz_anchor_on(self->joint.first, (uint32_t)self->point);
    double violation = 0;
    for (int end = 0; end < 2; end++) {
        const gz_anchor base = gz_anchor_on(self->joint.second, (uint32_t)self->ends[end]);
        const gz_vec3 share = gz_scale(row->direction, end ? row->along : 1 - row->along);
        const gz_vec3 apart = gz_anchor_offset(world, &base, &point);
        violation += gz_dot(share, gz_violation(set, apart, gz_free_approach(set, &base, &point)));
        if (!gz_constrain_anchor(set, &base, (gz_mat3){{gz_neg(share)}}, 1)) {
            return false;
        }
    }
    return gz_constrain_anchor(set, &point, (gz_mat3){{row->direction}}, 1) &&
           gz_close_block(
               set, (gz_constraint_block){.law = row->law, .rows = 1, .violation.x = violation});
}

static graze_status add(gz_constraint *constraint, gz_constraint_set *set) {
    const sliding *self = (sliding *)constraint;
    sliding_row rows[MOST_ROWS];
    for (size_t i = 0, count = self->lost ? 0 : choose_rows(self, rows); i < count; i++) {
        GZ_NEED(add_row(self, set, &rows[i]));
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    sliding *self = instance;
    self->joint.constraint = (gz_constraint){.add = add};
    self->joint.sofa_has_rows = true;
    return link_joint(&self->joint, component);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    const sliding *self = instance;
    if (self->lost) {
        return GRAZE_OK;
    }
    const uint32_t points[] = {(uint32_t)self->point, (uint32_t)self->ends[0],
                               (uint32_t)self->ends[1]};
    GZ_TRY(
        gz_check_points(component, "sliding_point", (graze_indices){points, 1}, self->joint.first));
    GZ_TRY(
        gz_check_points(component, "axis_1", (graze_indices){points + 1, 1}, self->joint.second));
    GZ_TRY(
        gz_check_points(component, "axis_2", (graze_indices){points + 2, 1}, self->joint.second));
    return gz_require_constraint_loop(engine, component);
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)engine;
    sliding *self = instance;
    int32_t *points[] = {&self->point, &self->ends[0], &self->ends[1]};
    for (size_t i = 0; i < GZ_COUNT(points) && !self->lost; i++) {
        const gz_state *state = i ? self->joint.second : self->joint.first;
        const gz_index_map *map = gz_point_map(remesh, state);
        const uint32_t old = (uint32_t)*points[i], now = map ? map->now[old] : old;
        gz_warn_if_renumbered(remesh, component, state, (graze_indices){&old, 1}, true);
        self->lost = now == GZ_NONE;
        *points[i] = self->lost ? 0 : (int32_t)now;
    }
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    JOINT_ATTRIBUTES,
    GRAZE_ATTRIBUTE(sliding, point, "sliding_point", GRAZE_INT, "0",
                    "The point of the first state.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(sliding, ends[0], "axis_1", GRAZE_INT, "0",
                    "One end of the segment, in the second state.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(sliding, ends[1], "axis_2", GRAZE_INT, "0", "Its other end.",
                    .flags = GRAZE_NOT_NEGATIVE),
    GZ_INERT("force"),
    CONSTRAINT_ATTRIBUTES,
};

GZ_COMPONENT(sliding_constraint, sliding, "SlidingLagrangianConstraint", "SlidingConstraint",
             "Keeps a point on the segment between two others.", attributes,
             .role = GZ_ROLE_CONSTRAINT, .build = build, .prepare = prepare, .remesh = remesh);
