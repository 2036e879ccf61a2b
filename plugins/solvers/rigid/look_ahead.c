/* How far each body's contacts are sought, and whether that was far enough. */
#include "free_motion.h"

#include "collision/index.h"

/* However far it turns, no point moves by more than twice its radius. */
static const double longest_chord = 2;
/* Parts of a body's thickness: how far it looks when it is still; and how much further than it
 * looked it may go, in a small island and in a large one. */
static const double skin = 0.01, least_slack = 0.25, most_slack = 0.5;
/* Of the skin: a model that looks ahead at all gets manifolds that are made for a solver. */
static const double least_sought = 1e-3;
/* A body looks this much further than it went, so that the next try seldom fails too. */
static const double margin = 1.25;
/* The same, on top of that, for a way that is only foreseen. */
static const double early_margin = 1.5;

enum {
    EARLY_TRIES = 3 /* Of a step, that may be given up before their end. */
};

static double skin_of(const solver *self, uint32_t body) {
    return is_dynamic(self, body) ? skin * self->notes[body].thickness : 0;
}

/* The alarm distance covers a slow body, whose box then need not change. Of a mesh it gives only
 * the nearest point, and within a divided step it is not used. */
void set_look_ahead(solver *self, uint32_t body, double distance) {
    const gz_state *state = state_of(self, body);
    const gz_intersection *method = self->engine->intersection;
    self->notes[body].look_ahead = (float)distance;
    double sought = self->stage.continuous ? self->notes[body].look_ahead : skin_of(self, body);
    if (self->now != &self->part && (state->asleep || !self->engine->index->mesh_count)) {
        const double covered = gz_max(method->alarm_distance - method->contact_distance, 0) / 2;
        sought = gz_max(sought - covered, least_sought * skin_of(self, body));
    }
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        if (self->colliders.items[i].body == body) {
            gz_model_at(self->world, i)->speculative = sought;
        }
    }
}

static double foreseen_way(const solver *self, uint32_t body, double seconds) {
    const gz_state *state = state_of(self, body);
    gz_vec3 velocity = gz_load3(state->v), spin = gz_load3(state->v + 3);
    double speed_squared = gz_length_squared(velocity), spin_squared = gz_length_squared(spin);
    if (is_dynamic(self, body)) {
        velocity = gz_add_scaled(velocity, acceleration_of(self, state), seconds);
        speed_squared = gz_max(speed_squared, gz_length_squared(velocity));
        if (self->world->applied) {
            spin = gz_add_scaled(spin, applied_turning(self, state), seconds);
            spin_squared = gz_max(spin_squared, gz_length_squared(spin));
        }
    }
    const double angle = gz_min(sqrt(spin_squared) * seconds, longest_chord);
    return sqrt(speed_squared) * seconds + angle * self->notes[body].spin_radius;
}

void look_ahead_for(solver *self, uint32_t body, double seconds) {
    const bool moves = !state_of(self, body)->asleep && self->notes[body].motion != GZ_STATIC;
    set_look_ahead(self, body,
                   skin_of(self, body) + (moves ? foreseen_way(self, body, seconds) : 0));
}

void look_beyond(solver *self, uint32_t body, double way) {
    set_look_ahead(self, body, margin * way);
}

static void predict_body(solver *self, uint32_t body, const gz_state *state) {
    body_notes *notes = &self->notes[body];
    const bool awake = !state->asleep, dynamic = is_dynamic(self, body);
    notes->disturbed = awake && (notes->slept || !dynamic || is_pushed(self->world, state));
    notes->slept = !awake || (notes->slept && dynamic);
    notes->steps_asleep = awake ? 0 : notes->steps_asleep + 1;
    if (self->impulses) {
        look_ahead_for(self, body, self->world->dt);
    }
}

__attribute__((flatten)) static void predict_range(solver *self, const void *context, size_t first,
                                                   size_t end) {
    (void)context;
    bool any_active = false;
    for (uint32_t body = (uint32_t)first; body < end; body++) {
        const gz_state *state = state_of(self, body);
        const body_notes *notes = &self->notes[body];
        if (state->body && (!state->asleep || notes->steps_asleep < DORMANT)) {
            predict_body(self, body, state);
        }
        if (notes->steps_asleep < DORMANT) {
            bool *active = &self->islands[self->islands[body].parent].active;
            if (!__atomic_load_n(active, __ATOMIC_RELAXED)) {
                __atomic_store_n(active, true, __ATOMIC_RELAXED);
            }
            any_active = true;
        }
    }
    if (any_active) {
        atomic_store_explicit(&self->any_active, true, memory_order_relaxed);
    }
}

void predict_bodies(solver *self) {
    self->any_active = false;
    for_ranges(self, GROUND + 1, self->body_count, BODY_GRAIN, predict_range, NULL);
}

bool outran(const solver *self, uint32_t body, double look_ahead, double way) {
    const bool small = pace_of(self, body)->bodies <= SMALL_ISLAND;
    const double slack = (small ? least_slack : most_slack) * self->notes[body].thickness;
    return self->impulses && self->stage.continuous && way > look_ahead + slack && isfinite(way);
}

static double way_by_end(const solver *self, const saved_body *saved) {
    return saved->farthest + foreseen_way(self, saved->body, pace_of(self, saved->body)->left);
}

/* A divided step that must be taken again had better be given up at once. That pays where such
 * islands are much of the work. Blows will go on, so all in them then look well ahead. */
bool will_outrun(solver *self) {
    if (self->attempts > EARLY_TRIES || 4 * self->saved.count < self->whole.moving.count) {
        return false;
    }
    bool any = false;
    for (size_t i = 0; i < self->saved.count && !any; i++) {
        const saved_body *saved = &self->saved.items[i];
        any = is_dynamic(self, saved->body) &&
              outran(self, saved->body, saved->look_ahead, way_by_end(self, saved));
    }
    for (size_t i = 0; i < self->saved.count && any; i++) {
        self->saved.items[i].farthest = early_margin * way_by_end(self, &self->saved.items[i]);
    }
    return any;
}

static double solved_way(const solver *self, uint32_t body) {
    const body_notes *notes = &self->notes[body];
    const double angle = gz_length(from_floats(self->bodies[body].turned)) * notes->substep;
    return gz_length(from_floats(self->bodies[body].moved)) * notes->substep +
           gz_min(angle, longest_chord) * notes->spin_radius;
}

static bool member_outran(const solver *self, uint32_t body) {
    return outran(self, body, self->notes[body].look_ahead, solved_way(self, body));
}

static void check_range(solver *self, const void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        if (member_outran(self, self->now->members.items[i])) {
            *(atomic_bool *)context = true;
        }
    }
}

uint32_t find_outrunner(solver *self) {
    const index_list *members = &self->now->members;
    atomic_bool any = false;
    for_ranges(self, 0, members->count, 4 * BODY_GRAIN, check_range, &any);
    uint32_t found = GROUND;
    for (size_t i = any ? members->count : 0; i--;) {
        if (member_outran(self, members->items[i])) {
            found = members->items[i];
            look_beyond(self, found, solved_way(self, found));
            pace_of(self, found)->again = true;
        }
    }
    return found;
}
