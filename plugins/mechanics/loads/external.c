/* Forces that the scene gives outright: constant, or by key times. */
#include "common.h"

typedef struct external_force {
    const graze_host *host;
    graze_indices points;
    graze_reals forces, total, times;
    double scale;
    bool from_end, warned;
    bool listed; /* It began with a list, so an empty one no longer means all points. */
} external_force;

/* The numbers that a scene gives for one point's force. */
static size_t axis_count(const graze_state_view *state) {
    return (size_t)__builtin_popcount(state->axes);
}

static graze_status check_points(const external_force *self, const char *attribute,
                                 const graze_state_view *state) {
    for (size_t i = 0; i < self->points.count; i++) {
        if (self->points.values[i] >= state->count) {
            return graze_refuse(
                self->host, "\"%s\" holds %u, but the state has %u points\nindices count from 0",
                attribute, self->points.values[i], state->count);
        }
    }
    return GRAZE_OK;
}

static void add_constant(const void *instance, const graze_state_view *state, double *f) {
    const external_force *self = instance;
    const size_t width = axis_count(state);
    const uint32_t count =
        self->points.count || self->listed ? (uint32_t)self->points.count : state->count;
    const graze_reals list = self->forces.count ? self->forces : self->total;
    const double share = self->forces.count ? 1 : 1.0 / count;
    for (uint32_t i = 0; list.count && i < count; i++) {
        const size_t index = self->points.count ? self->points.values[i] : i;
        double *load =
            f + (self->from_end ? state->count - 1 - index : index) * state->velocity_width;
        const double *each = list.values + (list.count > width ? i * width : 0);
        for (size_t k = 0; k < state->velocity_width; k++) {
            if (state->axes >> k & 1) {
                load[k] += *each++ * share;
            }
        }
    }
}

static graze_status check_constant(void *instance, const graze_state_view *state,
                                   graze_stencil *stencil) {
    (void)stencil;
    const external_force *self = instance;
    const size_t width = axis_count(state);
    const size_t count = self->points.count ? self->points.count : state->count;
    if (self->forces.count && self->forces.count != width &&
        (self->points.count || !self->listed) && self->forces.count != width * count) {
        return graze_refuse(self->host, "\"forces\" has %zu numbers for %zu points of %zu each",
                            self->forces.count, count, width);
    }
    if (self->total.count && self->total.count != width) {
        return graze_refuse(self->host, "\"totalForce\" has %zu numbers, but the state needs %zu",
                            self->total.count, width);
    }
    if (!self->forces.count && !self->total.count) {
        self->host->report(self->host, GRAZE_WARNING,
                           "it gives neither \"forces\" nor \"totalForce\", and does nothing");
    }
    return check_points(self, "indices", state);
}

/* After the last key its force stays, and SOFA no longer scales it. */
static void add_keyed(const void *instance, const graze_state_view *state, double *f) {
    const external_force *self = instance;
    const double *times = self->times.values;
    const size_t width = state->velocity_width;
    size_t after = 0;
    while (after < self->times.count && times[after] <= state->time) {
        after++;
    }
    if (!after) {
        return;
    }
    const bool ended = after == self->times.count;
    const double *from = self->forces.values + (after - 1) * width,
                 *to = ended ? from : from + width;
    const double share =
        ended ? 0 : (state->time - times[after - 1]) / (times[after] - times[after - 1]);
    for (size_t i = 0; i < self->points.count; i++) {
        for (size_t k = 0; k < width; k++) {
            f[self->points.values[i] * width + k] +=
                (from[k] + (to[k] - from[k]) * share) * (ended ? 1 : self->scale);
        }
    }
}

static graze_status check_keyed(void *instance, const graze_state_view *state,
                                graze_stencil *stencil) {
    (void)stencil;
    const external_force *self = instance;
    if (self->forces.count < self->times.count * state->velocity_width) {
        return graze_refuse(self->host,
                            "\"forces\" has %zu numbers, but %zu key times need %u each",
                            self->forces.count, self->times.count, state->velocity_width);
    }
    return check_points(self, "points", state);
}

static graze_status create_constant(void *instance, const graze_host *host) {
    external_force *self = instance;
    self->listed = self->points.count;
    if (host->was_written(host, "points")) {
        host->report(host, GRAZE_WARNING,
                     "\"points\" is read as \"indices\"; SOFA 25.12 ignores it");
    }
    if (host->was_written(host, "force")) {
        host->report(host, GRAZE_WARNING, "\"force\" is read as \"forces\"; SOFA 25.12 ignores it");
    }
    return keep_host(instance, host);
}

/* Returns the old place in the list of each point that stays; null if memory runs out. */
static const uint32_t *renumber_list(external_force *self, const graze_renumbering *points) {
    uint32_t *kept = graze_scratch(self->host, self->points.count, 2 * sizeof *kept), count = 0;
    if (!kept) {
        return NULL;
    }
    uint32_t *places = kept + self->points.count;
    for (uint32_t i = 0; i < self->points.count; i++) {
        const uint32_t listed = self->points.values[i];
        kept[count] = points->now[self->from_end ? points->old_count - 1 - listed : listed];
        places[count] = i;
        count += kept[count] != GRAZE_NONE;
    }
    self->points = (graze_indices){kept, count};
    self->from_end = false;
    return places;
}

static graze_status renumber_keyed(void *instance, const graze_state_view *state,
                                   const graze_renumbering *points) {
    (void)state;
    return renumber_list(instance, points) ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

/* Each point keeps its own force, and a total is shared among those that stay. */
static graze_status renumber_constant(void *instance, const graze_state_view *state,
                                      const graze_renumbering *points) {
    external_force *self = instance;
    const size_t listed = self->points.count;
    const bool from_end = self->from_end;
    const uint32_t *places = renumber_list(self, points);
    if (!places) {
        return GRAZE_OUT_OF_MEMORY;
    }
    const size_t count = listed ? self->points.count : points->count;
    if (self->forces.count && count && count < (listed ? listed : points->old_count)) {
        warn_once(
            self->host, &self->warned,
            "its \"forces\" go on without the removed points; SOFA reports an error, and stops them");
    } else if (from_end && listed && points->count != points->old_count) {
        warn_once(self->host, &self->warned,
                  "it follows its points to their new numbers; SOFA counts from the new end");
    }
    static const double nothing[6]; /* An emptied list must not hand the total to all points. */
    self->total.values = count ? self->total.values : nothing;
    self->forces.count = count ? self->forces.count : 0;
    return move_values(self->host, listed ? places : points->before, count, axis_count(state), 0,
                       &self->forces);
}

#define ROW(...) GRAZE_ATTRIBUTE(external_force, __VA_ARGS__, .flags = GRAZE_CHANGEABLE)
static const graze_attribute constant_attributes[] = {
    ROW(points, "indices", GRAZE_INDICES, NULL, "The points that it pushes. Without it: all.",
        .aliases = "points"),
    ROW(from_end, "indexFromEnd", GRAZE_BOOL, "0", "Count the indices from the last point."),
    ROW(forces, "forces", GRAZE_REALS, NULL, "One force for each point, or one for all.",
        .aliases = "force", .unit = "N"),
    ROW(total, "totalForce", GRAZE_REALS, NULL, "Without \"forces\": shared equally.", .unit = "N"),
    GRAZE_IGNORE("topology arrowSizeCoef"),
};

static const graze_attribute keyed_attributes[] = {
    ROW(points, "points", GRAZE_INDICES, NULL, "The points that it pushes."),
    ROW(times, "times", GRAZE_REALS, NULL, "The key times, rising.", .unit = "s"),
    ROW(forces, "forces", GRAZE_REALS, NULL, "The force at each key time.", .unit = "N"),
    ROW(scale, "force", GRAZE_REAL, "1", "Scales the forces until the last key time."),
    GRAZE_IGNORE("topology arrowSizeCoef"),
};

GRAZE_FORCE_FINDER(constant_finder, .traits = GRAZE_FORCE_ON_FRAMES | GRAZE_FORCE_ON_ANY_AXES,
                   .prepare = check_constant, .add_force = add_constant,
                   .renumber = renumber_constant)
GRAZE_FORCE_FINDER(keyed_finder, .traits = GRAZE_FORCE_ON_FRAMES, .prepare = check_keyed,
                   .add_force = add_keyed, .renumber = renumber_keyed)

LOAD_COMPONENT(constant_force, external_force, constant_finder, "ConstantForceField",
               "A constant force on some points.", constant_attributes, create_constant);
LOAD_COMPONENT(keyed_force, external_force, keyed_finder, "LinearForceField",
               "A force on some points that changes linearly between key times.", keyed_attributes,
               keep_host);
