/* All that the solver carries from step to step. */
#include "solver.h"

static void archive_sleep(solver *self, uint32_t body, gz_archive *chunk) {
    body_notes *notes = &self->notes[body];
    uint8_t slept = notes->slept;
    gz_archive_field(chunk, notes->rest_time);
    gz_archive_field(chunk, slept);
    if (chunk->restoring) {
        notes->slept = slept;
        notes->steps_asleep = 0; /* So its island is active, and found again. */
        notes->held = 0;
        self->drifts[body] = (body_drift){0};
    }
}

static void archive_pace(solver *self, uint32_t body, gz_archive *chunk) {
    gz_archive_field(chunk, self->drifts[body]);
    gz_archive_field(chunk, self->notes[body].held);
}

static void archive_bodies(solver *self, gz_archive *chunk,
                           void (*archive)(solver *, uint32_t, gz_archive *)) {
    for (uint32_t body = GROUND + 1; body < self->body_count; body++) {
        if (state_of(self, body)->source) {
            archive(self, body, chunk);
        }
    }
}

static void archive_cache(solver *self, gz_archive *chunk) {
    gz_archive_array(chunk, &self->cache.touches);
    gz_archive_array(chunk, &self->cache.contacts);
    for (size_t i = 0; i < self->cache.touches.count && chunk->status == GRAZE_OK; i++) {
        const gz_touch touch = self->cache.touches.items[i];
        gz_archive_require(chunk,
                           touch.a < self->colliders.count && touch.b < self->colliders.count &&
                               (size_t)touch.first + touch.count <= self->cache.contacts.count);
    }
}

static void archive_torques(solver *self, gz_archive *chunk) {
    gz_archive_array(chunk, &self->cached_torques);
    for (size_t i = 0; i < self->cached_torques.count && chunk->status == GRAZE_OK; i++) {
        const cached_torque *own = &self->cached_torques.items[i];
        gz_archive_require(chunk, own->a < self->colliders.count && own->b < self->colliders.count);
    }
}

void archive_solver(void *instance, gz_archive *chunk) {
    solver *self = instance;
    finish_edits(self);
    archive_bodies(self, chunk, archive_sleep);
    archive_cache(self, chunk);
    if (chunk->restoring) {
        self->cached_torques.count = 0;
    }
    if (!chunk->restoring || chunk->unread < chunk->end) { /* Release 0.1 wrote no more. */
        archive_bodies(self, chunk, archive_pace);
        archive_torques(self, chunk);
    }
    if (chunk->restoring && chunk->status != GRAZE_OK) {
        self->cache.touches.count = self->cached_torques.count = 0;
    }
}
