/* AttachProjectiveConstraint: points of one state that follow those of another.
 *
 * As in SOFA, a frame copies its leader outright, while a point closes half of the gap in each
 * step and shares its velocity with its leader. */
#include "common.h"

#include <string.h>

typedef struct attachment {
    held_points held;
    gz_component *leader;
    graze_indices leading;
    graze_reals shares;
    double position_share, velocity_share, response_share;
    bool turns_freely, two_way;
} attachment;

static size_t numbers_held(const attachment *self, size_t width) {
    return self->turns_freely ? 3 : width;
}

static double half_share(const attachment *self, size_t pair, double share) {
    if (self->held.projection.state->kind == GZ_RIGID3) {
        return 0.5;
    }
    return 0.5 * share * (self->shares.count ? self->shares.values[pair] : 1);
}

static double *leading_motion(const attachment *self, size_t pair, double *vector) {
    return vector + 3 * (size_t)gz_slot(self->held.projection.watched, self->leading.values[pair]);
}

static void meet(const attachment *self, double share, double *vector) {
    const size_t count = numbers_held(self, gz_velocity_width(self->held.projection.state));
    for (size_t i = 0; i < self->leading.count; i++) {
        double *first = leading_motion(self, i, vector),
               *second = held_motion(&self->held, i, vector);
        for (size_t k = 0; k < count; k++) {
            const double correction = (second[k] - first[k]) * half_share(self, i, share);
            first[k] += correction;
            second[k] -= correction;
        }
    }
}

static void share_changes(const gz_projection *projection, double *vector) {
    meet((const attachment *)projection, ((const attachment *)projection)->response_share, vector);
}

static void follow_velocities(const gz_projection *projection, double *v) {
    const attachment *self = (const attachment *)projection;
    if (projection->state->kind == GZ_VEC3) {
        meet(self, self->velocity_share, v);
        return;
    }
    for (size_t i = 0; i < self->leading.count; i++) {
        memmove(held_motion(&self->held, i, v), leading_motion(self, i, v),
                numbers_held(self, 6) * sizeof *v);
    }
}

static void follow_positions(const gz_projection *projection, double *x) {
    const attachment *self = (const attachment *)projection;
    const size_t width = gz_position_width(projection->state);
    const double *leaders = x + gz_position_offset(self->held.world, projection->watched);
    for (size_t i = 0; i < self->leading.count; i++) {
        const double *leader = leaders + self->leading.values[i] * width;
        double *place = held_position(&self->held, i, x);
        if (projection->state->kind == GZ_VEC3) {
            gz_store3(place, gz_lerp(gz_load3(place), gz_load3(leader),
                                     half_share(self, i, self->position_share)));
        } else {
            memmove(place, leader, numbers_held(self, width) * sizeof *x);
        }
    }
}

static void stop_followers(const gz_projection *projection, double *vector) {
    clear_held((const held_points *)projection, LINEAR_AXES, vector);
}

/* The linear solver that has both states in one system, or null. */
static graze_status find_shared_solver(const gz_state *a, const gz_state *b,
                                       gz_component **solver) {
    const gz_component *stepper = gz_peek(a->source->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE);
    *solver = NULL;
    return stepper && a != b &&
                   stepper == gz_peek(b->source->node, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE)
               ? gz_find(stepper->node, GZ_ROLE_LINEAR_SOLVER, GZ_AT_OR_BELOW, solver)
               : GRAZE_OK;
}

/* For a one-way attachment. Where SOFA assembles a matrix, it takes only the followers' loads away,
 * and they still yield to their neighbours. */
static graze_status choose_hold(attachment *self) {
    gz_projection *projection = &self->held.projection;
    gz_component *solver;
    GZ_TRY(find_shared_solver(projection->state, projection->watched, &solver));
    const bool direct =
        solver && solver->product && ((const gz_linear_solver *)solver->product)->direct;
    if (direct || gz_has_matrix_template(solver)) {
        gz_warn(projection->source,
                "with an assembled matrix SOFA also fixes the points of \"object1\" that have the "
                "numbers of \"indices2\", and Graze does not");
    }
    projection->spares_matrix = direct && projection->state->kind == GZ_VEC3;
    if (projection->spares_matrix) {
        projection->project_change = stop_followers;
    } else {
        fix_held(&self->held, self->turns_freely ? LINEAR_AXES : ALL_AXES);
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    attachment *self = instance;
    gz_projection *projection = &self->held.projection;
    GZ_TRY(start_holding(&self->held, component, engine));
    GZ_TRY(gz_require_state_of(component, self->leader, projection->state->kind,
                               &projection->watched));
    GZ_TRY(gz_check_points(component, "indices1", self->leading, projection->watched));
    const size_t pairs = self->leading.count;
    if (pairs != self->held.indices.count || (self->shares.count && self->shares.count < pairs)) {
        return gz_refuse(component,
                         "\"indices2\" and \"constraintFactor\" need a value for each of "
                         "the %zu in \"indices1\"",
                         pairs);
    }
    projection->project_change = self->two_way ? share_changes : NULL;
    GZ_TRY(self->two_way ? GRAZE_OK : choose_hold(self));
    projection->project_velocity = follow_velocities;
    projection->project_position = follow_positions;
    projection->drives = !self->two_way;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    const attachment *self = instance;
    const gz_state *leader = self->held.projection.watched;
    (void)engine;
    if (self->two_way && (leader->mapped || leader->group != self->held.projection.state->group)) {
        return gz_refuse(component, "\"twoWay\" needs two unmapped states under one solver");
    }
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    attachment *self = instance;
    const gz_projection *projection = &self->held.projection;
    warn_if_renumbered(&self->held, remesh, true);
    gz_warn_if_renumbered(remesh, component, projection->watched, self->leading, true);
    const gz_index_map *maps[] = {gz_point_map(remesh, projection->watched),
                                  gz_point_map(remesh, projection->state)};
    gz_index_map places;
    GZ_TRY(gz_remap_pairs(&engine->arena, maps,
                          (graze_indices *[]){&self->leading, &self->held.indices}, &places));
    if (projection->fixed_axes) {
        fix_held(&self->held, projection->fixed_axes);
    }
    return self->shares.count ? gz_remap_values(&engine->arena, &places, 1, 0, &self->shares)
                              : GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(attachment, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(leader, "object1", GZ_LINK, NULL, "The state that leads.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(held.state, "object2", GZ_LINK, NULL, "The state that follows.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(leading, "indices1", GRAZE_INDICES, NULL, "The points that lead."),
    ROW(held.indices, "indices2", GRAZE_INDICES, NULL, "The point that follows each."),
    ROW(two_way, "twoWay", GRAZE_BOOL, "0", "Forces on a follower move its leader too."),
    ROW(turns_freely, "freeRotations", GRAZE_BOOL, "0", "Frames follow only with their centres."),
    ROW(position_share, "positionFactor", GRAZE_REAL, "1", "Scales how points meet in position."),
    ROW(velocity_share, "velocityFactor", GRAZE_REAL, "1", "Scales how points meet in velocity."),
    ROW(response_share, "responseFactor", GRAZE_REAL, "1", "Scales how points share forces."),
    ROW(shares, "constraintFactor", GRAZE_REALS, NULL, "Scales all three, for each pair."),
    GZ_LACKING("lastFreeRotation", "0"),
    GZ_LACKING("restRotations", "0"),
    GZ_LACKING("lastDir", "0 0 0"),
    GZ_LACKING("minDistance", "-1"),
    GZ_LACKING("radius", "-1"),
    GZ_LACKING("endTime", "-1"),
    GZ_INERT("group lastPos clamp"),
};

PROJECTION(attached, attachment, "Attach", "Makes points of one state follow those of another.",
           attributes, .build = build, .prepare = prepare, .remesh = remesh);
