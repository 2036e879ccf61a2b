/* When a body is at rest. Its speed cannot tell: a pile that stands may tremble faster than a ball
 * begins to roll. So its net drift is summed over each half of the time to sleep. That must be
 * small, and must not grow from one half to the next, as it does when the body starts to slide or
 * to topple. */
#include "solver.h"

/* At no moment may it be faster than this many times `sleepSpeed`. */
static const double tremble = 25;
/* A drift grows if it is this many times the last, plus this part of the most that is allowed. */
static const double growth = 1.1, noise = 0.04;
/* But not if it is less than this part of the path: that is trembling. */
static const double straight = 0.7;

void track_rest(solver *self, uint32_t body, gz_pose before) {
    const gz_state *state = state_of(self, body);
    body_notes *notes = &self->notes[body];
    const double dt = self->world->dt, slow = self->sleep_speed * notes->radius;
    /* What nothing holds drifts on, however slowly. Overlaps are parted without any velocity. */
    if (!(notes->pressed || notes->jointed) || !self->sleep) {
        const bool moves = has_velocity(state) ||
                           gz_length(gz_sub(gz_load3(state->x), before.position)) > slow * dt;
        notes->rest_time = moves ? 0 : notes->rest_time + (float)dt;
        return;
    }
    const double speed =
        gz_length(gz_load3(state->v)) + gz_length(gz_load3(state->v + 3)) * notes->radius;
    body_drift *drift = &self->drifts[body];
    if (notes->rest_time == 0) {
        *drift = (body_drift){.before = INFINITY};
    }
    const gz_pose now = gz_load_pose(state->x);
    const gz_quat turn = gz_quat_mul(now.rotation, gz_quat_inverse(before.rotation));
    gz_vec3 step = gz_sub(now.position, before.position);
    if (state->body->principal) {
        const gz_vec3 center = state->body->principal->position;
        step = gz_sub(gz_to_world(now, center), gz_to_world(before, center));
    }
    const gz_vec3 moved = gz_add(from_floats(drift->moved), step);
    const gz_vec3 turned =
        gz_add_scaled(from_floats(drift->turned), gz_v3(turn.x, turn.y, turn.z), 2);
    const double half = gz_max(self->sleep_time / 2, dt), allowed = slow * half;
    const double way = gz_length(moved) + gz_length(turned) * notes->radius;
    drift->path +=
        (float)(gz_length(step) + 2 * gz_length(gz_v3(turn.x, turn.y, turn.z)) * notes->radius);
    double time = notes->rest_time + dt;
    if (!(way <= allowed && speed <= tremble * slow)) {
        time = 0;
    } else if (floor(time / half) > floor(notes->rest_time / half)) {
        const bool grows =
            way > straight * drift->path && way > growth * drift->before + noise * allowed;
        /* A little more, so that rounding cannot put it back into the last half. */
        time = (grows || time < 2 * half ? 1.0001 : 2.0001) * half;
        *drift = (body_drift){.before = (float)way};
    } else {
        to_floats(drift->moved, moved);
        to_floats(drift->turned, turned);
    }
    notes->rest_time = (float)time;
}
