/* Finds which boxes are new, changed or gone. Ids that keep their places take a vectorised path;
 * the others are looked up one by one. */
#include "collision/broad/changes.h"

#include "base/hash.h"
#include "collision/broad/driver.h"
#include "collision/broad/kernels.h"
#include "collision/broad/services.h"

#include <stdatomic.h>

enum {
    BOXES_PER_TASK = 4096,
    SAMPLED_BOXES = 16,
    MOST_SAMPLES_AT_REST = 4, /* For the boxes to count as all moving. */
    FEWEST_BORROWED = 128,
};

typedef struct comparison {
    gz_box_history *history;
    const graze_box *boxes;
    const uint64_t *suspects;
    size_t shared, count; /* The places that both passes have, and those of the new one. */
    graze_simd simd;
    _Atomic size_t changed;
    _Atomic uint32_t any_flags;
    atomic_bool displaced, unsound;
} comparison;

static size_t words_for(size_t bits) {
    return bits / 64 + 1;
}

static void set_bit(uint64_t *words, size_t bit) {
    words[bit / 64] |= UINT64_C(1) << bit % 64;
}

static void add_tally(comparison *job, gz_box_tally tally) {
    job->changed += tally.changed;
    if (tally.any_flags) {
        job->any_flags |= tally.any_flags;
    }
    if (tally.displaced) {
        job->displaced = true;
    }
    if (tally.unsound) {
        job->unsound = true;
    }
}

static void compare_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    comparison *job = context;
    const size_t first = task * BOXES_PER_TASK, left = job->shared - first;
    add_tally(job, GZ_KERNEL_FOR(job->simd, gz_update_boxes)(
                       job->history->boxes + first, job->boxes + first,
                       left < BOXES_PER_TASK ? left : BOXES_PER_TASK,
                       job->history->changed.items + first / 64,
                       job->suspects ? job->suspects + first / 64 : NULL));
}

static void vet_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    comparison *job = context;
    const size_t first = task * BOXES_PER_TASK, left = job->count - first;
    add_tally(job, GZ_KERNEL_FOR(job->simd, gz_vet_boxes)(
                       job->boxes + first, left < BOXES_PER_TASK ? left : BOXES_PER_TASK,
                       job->history->first_id + (uint32_t)first));
}

static size_t tasks_for(size_t boxes) {
    return (boxes + BOXES_PER_TASK - 1) / BOXES_PER_TASK;
}

/* Evenly spread, and in step with no stride in the boxes' order. */
static size_t sample_place(size_t i, size_t count) {
    return (size_t)(((i + 1) * GZ_GOLDEN_RATIO >> 32) * count >> 32);
}

static bool nearly_all_move(const gz_box_history *self, const graze_box *boxes) {
    size_t at_rest = 0;
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        const size_t place = sample_place(i, self->count);
        at_rest += gz_same_box(&self->boxes[place], &boxes[place]);
    }
    return at_rest <= MOST_SAMPLES_AT_REST;
}

/* Where all boxes move, comparing and copying them gains nothing, so they are only checked. */
static bool try_to_borrow(gz_box_history *self, gz_runtime *runtime, gz_given_boxes given) {
    const size_t count = given.count;
    if (count != self->count || count < FEWEST_BORROWED || self->ids_in_a_row < count ||
        self->changed_count <= count / 2 || !nearly_all_move(self, given.items)) {
        return false;
    }
    comparison job = {.history = self, .boxes = given.items, .count = count, .simd = runtime->simd};
    gz_parallel_for(runtime->pool, tasks_for(count), vet_some, &job);
    if (job.displaced || job.unsound || job.any_flags & ~GZ_CALLER_FLAGS) {
        return false;
    }
    for (size_t i = 0; i < SAMPLED_BOXES; i++) {
        self->boxes[sample_place(i, count)] = given.items[sample_place(i, count)];
    }
    memset(self->changed.items, 0xff, count / 64 * sizeof(uint64_t));
    self->changed.items[count / 64] = (UINT64_C(1) << count % 64) - 1;
    self->current = given.items;
    self->changed_count = count;
    self->any_flags = job.any_flags;
    self->borrowed = self->same_ids = true;
    return true;
}

/* What the boxes were in the last pass is not known, so none may compare as the same. */
static void stop_borrowing(gz_box_history *self) {
    for (size_t i = 0; i < self->count; i++) {
        memset(self->boxes[i].min, 0xff, sizeof(float));
    }
    self->borrowed = false;
}

graze_status gz_check_box(gz_report *report, const graze_box *box) {
    if (gz_box_is_sound(box)) {
        return GRAZE_OK;
    }
    return gz_error(report, GZ_NOWHERE,
                    "the box with id %u runs from %g %g %g to %g %g %g" GZ_HINT
                    "a box must be finite, with min <= max on each axis",
                    box->id, (double)box->min[0], (double)box->min[1], (double)box->min[2],
                    (double)box->max[0], (double)box->max[1], (double)box->max[2]);
}

static graze_status check_boxes(gz_report *report, const graze_box *boxes, size_t first,
                                size_t end) {
    for (size_t i = first; i < end; i++) {
        GZ_TRY(gz_check_box(report, &boxes[i]));
    }
    return GRAZE_OK;
}

/* The first place from this one on that holds another id than before, or is in one pass alone. */
static size_t next_displaced(const comparison *job, size_t place) {
    const gz_box_history *self = job->history;
    while (place < job->shared) {
        const uint64_t changed = self->changed.items[place / 64] >> place % 64;
        if (changed & 1 && self->boxes[place].id != job->boxes[place].id) {
            break;
        }
        const size_t next = changed ? place + 1 : (place / 64 + 1) * 64;
        place = next < job->shared ? next : job->shared;
    }
    return place;
}

/* Makes the tables by id large enough. */
static graze_status cover_ids(const comparison *job, gz_report *report, size_t first) {
    gz_box_history *self = job->history;
    const size_t old_limit = self->place_of.count;
    size_t limit = old_limit;
    for (size_t i = first; i < job->count; i = next_displaced(job, i + 1)) {
        limit = job->boxes[i].id < limit ? limit : (size_t)job->boxes[i].id + 1;
    }
    if (limit > GZ_BOX_ID_LIMIT) {
        return gz_error(report, GZ_NOWHERE, "a box has id %zu, but ids must be below %u", limit - 1,
                        GZ_BOX_ID_LIMIT);
    }
    GZ_NEED(gz_array_resize(&self->stays, limit) && gz_array_resize(&self->place_of, limit));
    memset(self->place_of.items + old_limit, 0xff, (limit - old_limit) * sizeof(uint32_t));
    memset(self->stays.items + old_limit, 1, limit - old_limit);
    return GRAZE_OK;
}

/* Gives each displaced box its flags, while the old boxes are still there to compare. */
static void judge_displaced(comparison *job, size_t first) {
    gz_box_history *self = job->history;
    for (size_t i = first; i < job->count; i = next_displaced(job, i + 1)) {
        const graze_box *old = gz_box_history_find(self, job->boxes[i].id);
        self->verdicts.items[i] = !old                               ? GRAZE_BOX_NEW
                                  : gz_same_box(old, &job->boxes[i]) ? GRAZE_BOX_UNCHANGED
                                                                     : 0;
    }
}

static graze_status vacate_places(comparison *job, size_t first) {
    gz_box_history *self = job->history;
    for (size_t i = first; i < self->count; i = next_displaced(job, i + 1)) {
        self->place_of.items[self->boxes[i].id] = GZ_NONE;
        GZ_NEED(gz_array_push(&self->stale, self->boxes[i].id));
        self->stays.items[self->boxes[i].id] = 0;
    }
    return GRAZE_OK;
}

static graze_status fill_places(comparison *job, gz_report *report, size_t first) {
    gz_box_history *self = job->history;
    uint32_t any_flags = 0;
    for (size_t i = first; i < job->count; i = next_displaced(job, i + 1)) {
        const graze_box *box = &job->boxes[i];
        if (self->place_of.items[box->id] != GZ_NONE) {
            return gz_error(report, GZ_NOWHERE, "two boxes have the id %u", box->id);
        }
        self->place_of.items[box->id] = (uint32_t)i;
        self->boxes[i] = *box;
        self->boxes[i].flags = (box->flags & GZ_CALLER_FLAGS) | self->verdicts.items[i];
        any_flags |= box->flags;
        set_bit(self->changed.items, i);
        if (self->verdicts.items[i] == GRAZE_BOX_UNCHANGED) {
            self->changed.items[i / 64] ^= UINT64_C(1) << i % 64;
            self->stays.items[box->id] = 1;
            job->changed--;
        }
    }
    job->any_flags |= any_flags;
    size_t row = first < self->ids_in_a_row ? first : self->ids_in_a_row;
    self->first_id = job->count ? job->boxes[0].id : 0;
    while (row < job->count && job->boxes[row].id == self->first_id + row) {
        row++;
    }
    self->ids_in_a_row = row;
    return GRAZE_OK;
}

static graze_status move_displaced(comparison *job, gz_report *report) {
    gz_box_history *self = job->history;
    const size_t first = job->displaced ? next_displaced(job, 0) : job->shared,
                 added = job->count - job->shared;
    GZ_TRY(check_boxes(report, job->boxes, job->shared, job->count));
    GZ_TRY(cover_ids(job, report, first));
    GZ_NEED(gz_array_resize(&self->verdicts, job->count));
    job->changed += added;
    judge_displaced(job, first);
    GZ_TRY(vacate_places(job, first));
    return fill_places(job, report, first);
}

/* Those of the last pass's flags that some box still has, but for the `found` ones. */
static uint32_t flags_left(const gz_box_history *self, uint32_t found) {
    uint32_t missing = self->any_flags & ~found;
    for (size_t i = 0; missing && 2 * i < self->count; i++) { /* A floor is often first or last. */
        missing &= ~(self->boxes[i].flags | self->boxes[self->count - 1 - i].flags);
    }
    return self->any_flags & ~missing;
}

static graze_status compare(gz_box_history *self, gz_runtime *runtime, gz_given_boxes given) {
    const size_t count = given.count;
    comparison job = {.history = self,
                      .boxes = given.items,
                      .suspects = given.suspects,
                      .shared = count < self->count ? count : self->count,
                      .count = count,
                      .simd = runtime->simd};
    GZ_NEED(gz_reserve_bulk(&self->boxes, &self->capacity, count, self->count, sizeof(graze_box)));
    GZ_NEED(gz_array_resize(&self->changed, words_for(count)));
    self->current = self->boxes;
    for (size_t word = (job.shared + 63) / 64; word < self->changed.count; word++) {
        self->changed.items[word] = 0;
    }
    gz_parallel_for(runtime->pool, tasks_for(job.shared), compare_some, &job);
    if (job.unsound) {
        GZ_TRY(check_boxes(&runtime->report, given.items, 0, count));
    }
    self->same_ids = !job.displaced && count == self->count;
    if (!self->same_ids) {
        GZ_TRY(move_displaced(&job, &runtime->report));
    }
    self->count = count;
    self->changed_count = job.changed;
    /* The unchanged boxes still have their flags. */
    self->any_flags = (job.any_flags & GZ_CALLER_FLAGS) |
                      (given.suspects ? self->any_flags : flags_left(self, job.any_flags));
    return GRAZE_OK;
}

graze_status gz_box_history_update(gz_box_history *self, gz_runtime *runtime, gz_given_boxes given,
                                   bool may_borrow) {
    for (size_t i = 0; i < self->stale.count; i++) {
        self->stays.items[self->stale.items[i]] = 1;
    }
    self->stale.count = 0;
    if (may_borrow && try_to_borrow(self, runtime, given)) {
        return GRAZE_OK;
    }
    if (self->borrowed) {
        stop_borrowing(self);
        given.suspects = NULL;
    }
    return compare(self, runtime, given);
}

const uint8_t *gz_box_history_stays(gz_box_history *self) {
    if (!gz_array_reserve(&self->stale, self->stale.count + self->changed_count + 1)) {
        return NULL;
    }
    uint32_t *ids = self->stale.items + self->stale.count;
    const size_t count = gz_list_bits(self->changed.items, self->changed.count, ids);
    const size_t in_a_row = self->ids_in_a_row;
    for (size_t i = 0; i < count; i++) {
        ids[i] = ids[i] < in_a_row ? self->first_id + ids[i] : self->current[ids[i]].id;
    }
    uint8_t *stays = self->stays.items;
    for (size_t i = 0; i < count; i++) {
        stays[ids[i]] = 0;
    }
    self->stale.count += self->changed_count;
    return self->stays.items;
}

void gz_box_history_forget(gz_box_history *self) {
    self->count = self->place_of.count = self->stale.count = self->ids_in_a_row = 0;
    self->any_flags = 0;
}

void gz_box_history_free(gz_box_history *self) {
    gz_free(self->boxes);
    gz_array_free(&self->place_of);
    gz_array_free(&self->changed);
    gz_array_free(&self->stale);
    gz_array_free(&self->stays);
    gz_array_free(&self->verdicts);
}
