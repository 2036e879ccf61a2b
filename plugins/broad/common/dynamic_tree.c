/* Keeps a tree fit for moving boxes. When most move, it is refitted whole. When few do, each
 * widens its own leaf, or leaves for a small second tree if it has gone far. The large tree is
 * rebuilt when its leaves have stretched, or the small one has cost as much as a rebuild. */
#include "common/dynamic_tree.h"

#include "common/ids.h"

#include <math.h>

#define ABSENT UINT32_MAX
#define STRAY (UINT32_C(1) << 31) /* With the index in `strays`; else a slot of `settled`. */

enum {
    MOST_STRETCHED_LEAVES = 4, /* Any more, and a refitted tree is rebuilt. */
    AHEAD = 8,                 /* The distance of a prefetch, in boxes. */
    CHANGES_PER_TASK = 256,
    MOST_TASKS = 16,
};

typedef struct fat_box {
    float min[3], max[3];
} fat_box;

bool few_have_changed(const intake *in) {
    return (in->pass->unwanted & GRAZE_BOX_UNCHANGED) &&
           in->pass->changed_count <= in->count / FEW_CHANGED;
}

static inline graze_box box_in(float *slot) {
    graze_box box = {.id = *slot_word(slot, ROW_ID), .flags = *slot_word(slot, ROW_FLAGS)};
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        box.min[k] = slot[(ROW_MIN + k) * FANOUT];
        box.max[k] = slot[(ROW_MAX + k) * FANOUT];
    }
    return box;
}

static inline void put_box(float *slot, const graze_box *box) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        slot[(ROW_MIN + k) * FANOUT] = box->min[k];
        slot[(ROW_MAX + k) * FANOUT] = box->max[k];
    }
    *slot_word(slot, ROW_FLAGS) = box->flags;
}

static inline bool is_within(const graze_box *box, const float min[3], const float max[3]) {
    bool within = true;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        within &= (min[k] <= box->min[k]) & (box->max[k] <= max[k]);
    }
    return within;
}

/* A leaf's bounds, grown each way by a quarter of its mean width: a twelfth of the three. */
static fat_box fat_box_of(const tree *built, size_t leaf) {
    if (built->height == 1) {
        return (fat_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    }
    const graze_box bounds = box_in(slot_at(built->levels[1], leaf));
    float slack = 0;
    for (size_t k = 0; k < 3; k++) {
        slack += (bounds.max[k] - bounds.min[k]) / 12;
    }
    fat_box grown;
    for (size_t k = 0; k < 3; k++) {
        grown.min[k] = bounds.min[k] - slack;
        grown.max[k] = bounds.max[k] + slack;
    }
    return grown;
}

static bool cover_ids(dynamic_tree *self, const intake *in) {
    const size_t known = self->id_limit, limit = in->pass->id_limit;
    if (limit <= known) {
        return true;
    }
    uint32_t *slots = store_reserve(&self->slots, in->host, limit, known, sizeof *slots);
    uint64_t *marks = store_reserve(&self->marks, in->host, limit / 64 + 1, 0, sizeof *marks);
    if (slots && marks) {
        memset(slots + known, 0xff, (limit - known) * sizeof *slots);
        memset(marks, 0, (limit / 64 + 1) * sizeof *marks);
        self->id_limit = limit;
    }
    return slots && marks;
}

static graze_status rebuild(dynamic_tree *self, const intake *in) {
    tree *built = &self->settled;
    const graze_status status = tree_build(built, in->host, in->boxes, in->count);
    if (status != GRAZE_OK) {
        return status;
    }
    self->count = in->count;
    self->stray_count = self->rebuild_debt = self->id_limit = 0;
    fat_box *fat_boxes =
        store_reserve(&self->fat_boxes, in->host, built->widths[0], 0, sizeof *fat_boxes);
    REQUIRE_MEMORY(fat_boxes && cover_ids(self, in));
    for (size_t leaf = 0; leaf < built->widths[0]; leaf++) {
        fat_boxes[leaf] = fat_box_of(built, leaf);
    }
    uint32_t *slots = self->slots.items;
    for (uint32_t slot = 0; slot < in->count; slot++) {
        slots[*slot_word(slot_at(built->levels[0], slot), ROW_ID)] = slot;
    }
    self->same_places = true;
    return GRAZE_OK;
}

/* False if the tree is then no longer worth keeping. */
static bool refit(const dynamic_tree *self, const intake *in) {
    const tree *built = &self->settled;
    const fat_box *fat_boxes = self->fat_boxes.items;
    size_t stretched = 0;
    for (size_t leaf = 0; leaf < built->widths[0]; leaf += 1 + built->widths[0] / 64) {
        const graze_box *box = ticketed_box(in->boxes, built->tickets[leaf * FANOUT]);
        stretched += !is_within(box, fat_boxes[leaf].min, fat_boxes[leaf].max);
    }
    if (stretched > MOST_STRETCHED_LEAVES) {
        return false; /* A sample has shown it, for less than a refit costs. */
    }
    tree_refit(built, in->host, in->boxes);
    stretched = 0;
    for (size_t leaf = 0; built->height > 1 && leaf < built->widths[0]; leaf++) {
        const graze_box bounds = box_in(slot_at(built->levels[1], leaf));
        stretched += !is_within(&bounds, fat_boxes[leaf].min, fat_boxes[leaf].max);
    }
    return stretched <= MOST_STRETCHED_LEAVES;
}

static void take_out(dynamic_tree *self, uint32_t id) {
    uint32_t *slots = self->slots.items;
    if (slots[id] & STRAY) {
        graze_box *strays = self->strays.items;
        const graze_box last = strays[slots[id] - STRAY] = strays[--self->stray_count];
        slots[last.id] = slots[id];
        self->strays_changed = true;
    } else {
        const graze_box empty = {.min = {INFINITY, INFINITY, INFINITY},
                                 .max = {-INFINITY, -INFINITY, -INFINITY}};
        put_box(slot_at(self->settled.levels[0], slots[id]), &empty);
    }
    slots[id] = ABSENT;
    self->count--;
}

static void flip_marks(uint64_t *marks, const graze_box *boxes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        marks[boxes[i].id / 64] ^= UINT64_C(1) << boxes[i].id % 64;
    }
}

static void take_out_absent(dynamic_tree *self, const intake *in) {
    const uint32_t *slots = self->slots.items;
    uint64_t *marks = self->marks.items;
    const size_t full_words =
        AT_HOST_LEVEL(in->host, skip_same_ids)(in->boxes, NULL, 0, in->count) / 64;
    flip_marks(marks, in->boxes + 64 * full_words, in->count - 64 * full_words);
    for (size_t word = full_words; word <= self->id_limit / 64; word++) {
        for (uint64_t gaps = ~marks[word]; gaps; gaps &= gaps - 1) {
            const size_t id = 64 * word + (size_t)__builtin_ctzll(gaps);
            if (id < self->id_limit && slots[id] != ABSENT) {
                take_out(self, (uint32_t)id);
            }
        }
        marks[word] = 0;
    }
}

static void move_within(const tree *built, size_t slot, const graze_box *box) {
    put_box(slot_at(built->levels[0], slot), box);
    for (size_t level = 1; level < built->height; level++) {
        float *above = slot_at(built->levels[level], slot /= FANOUT);
        graze_box bounds = box_in(above);
        const uint32_t flags = shared_flags(bounds.flags, box->flags);
        if (is_within(box, bounds.min, bounds.max) && flags == bounds.flags) {
            return;
        }
        for (size_t k = 0; k < 3; k++) {
            bounds.min[k] = box->min[k] < bounds.min[k] ? box->min[k] : bounds.min[k];
            bounds.max[k] = box->max[k] > bounds.max[k] ? box->max[k] : bounds.max[k];
        }
        bounds.flags = flags;
        put_box(above, &bounds);
    }
}

static void move(dynamic_tree *self, const graze_box *box) {
    uint32_t *slot = (uint32_t *)self->slots.items + box->id;
    if (!(*slot & STRAY)) {
        const fat_box *bounds = (const fat_box *)self->fat_boxes.items + *slot / FANOUT;
        if (is_within(box, bounds->min, bounds->max)) {
            move_within(&self->settled, *slot, box);
            return;
        }
        take_out(self, box->id);
    }
    if (*slot == ABSENT) {
        *slot = STRAY | (uint32_t)self->stray_count++;
        self->count++;
    }
    ((graze_box *)self->strays.items)[*slot - STRAY] = *box;
    self->strays_changed = true;
}

static void prefetch_leaf(const dynamic_tree *self, uint32_t id) {
    const uint32_t slot = ((const uint32_t *)self->slots.items)[id];
    if (!(slot & STRAY)) {
        prefetch_node(&self->settled.levels[0][slot / FANOUT]);
    }
}

/* The changed boxes, in tasks that each take a range of the pass's words. */
typedef struct change_job {
    const dynamic_tree *self;
    const intake *in;
    graze_box *boxes;
    bool *settled; /* For each: it has been put in its leaf, and nothing else needs to change. */
    size_t tasks, starts[MOST_TASKS + 1];
} change_job;

static size_t first_word(const change_job *job, size_t task) {
    return parts_of(job->in->count, 64) * task / job->tasks;
}

/* It writes the box's own slot alone, so threads may do it side by side. */
static bool settle_in_leaf(const dynamic_tree *self, const graze_box *box) {
    const uint32_t slot = ((const uint32_t *)self->slots.items)[box->id];
    if (slot & STRAY || self->settled.height == 1) {
        return false;
    }
    const graze_box leaf = box_in(slot_at(self->settled.levels[1], slot / FANOUT));
    const bool fits =
        is_within(box, leaf.min, leaf.max) && shared_flags(leaf.flags, box->flags) == leaf.flags;
    if (fits) {
        put_box(slot_at(self->settled.levels[0], slot), box);
    }
    return fits;
}

static void take_changes(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const change_job *job = context;
    const size_t first = job->starts[task], end = job->starts[task + 1];
    graze_box *next = job->boxes + first;
    for (size_t word = first_word(job, task), limit = first_word(job, task + 1); word < limit;
         word++) {
        for (uint64_t bits = job->in->pass->changed[word]; bits; bits &= bits - 1) {
            *next++ = job->in->boxes[64 * word + (size_t)__builtin_ctzll(bits)];
        }
    }
    for (size_t i = first; job->settled && i < end; i++) {
        if (i + 2 * AHEAD < end) {
            __builtin_prefetch((uint32_t *)job->self->slots.items + job->boxes[i + 2 * AHEAD].id);
            prefetch_leaf(job->self, job->boxes[i + AHEAD].id);
        }
        job->settled[i] = settle_in_leaf(job->self, &job->boxes[i]);
    }
}

static void cut_changes(change_job *job) {
    const graze_broad_pass *pass = job->in->pass;
    job->tasks =
        smaller(task_count(pass->host, pass->changed_count, CHANGES_PER_TASK, 2), MOST_TASKS);
    for (size_t task = 1, count = 0; task < job->tasks; task++) {
        for (size_t word = first_word(job, task - 1), end = first_word(job, task); word < end;
             word++) {
            count += (size_t)__builtin_popcountll(pass->changed[word]);
        }
        job->starts[task] = count;
    }
    job->starts[job->tasks] = pass->changed_count;
}

static graze_status follow(dynamic_tree *self, const intake *in, const change_job *changes) {
    const size_t count = in->pass->changed_count;
    REQUIRE_MEMORY(store_reserve(&self->strays, in->host, self->stray_count + count,
                                 self->stray_count, sizeof(graze_box)));
    for (size_t i = 0; i < count; i++) {
        if (!changes->settled[i]) {
            move(self, &changes->boxes[i]);
        }
    }
    if (count && self->count > in->count) { /* Those that have gone can stay until one is sought. */
        take_out_absent(self, in);
    }
    self->same_places &= in->pass->same_ids && !self->stray_count;
    if (!self->strays_changed || !self->stray_count || !count) {
        return GRAZE_OK;
    }
    self->strays_changed = false;
    self->rebuild_debt += self->stray_count;
    return tree_build(&self->newcomers, in->host, self->strays.items, self->stray_count);
}

static graze_status pair_the_changed(dynamic_tree *self, const intake *in, bool current) {
    const size_t count = in->pass->changed_count;
    const bool keep = current && self->rebuild_debt <= 2 * in->count;
    change_job changes = {
        .self = self, .in = in, .boxes = graze_scratch(in->host, count, sizeof(graze_box))};
    REQUIRE_MEMORY(changes.boxes);
    if (keep) {
        REQUIRE_MEMORY(changes.settled = graze_scratch(in->host, count, sizeof(bool)));
        REQUIRE_MEMORY(cover_ids(self, in));
    }
    cut_changes(&changes);
    in->host->parallel_for(in->host, changes.tasks, take_changes, &changes);
    graze_status status = keep ? follow(self, in, &changes) : rebuild(self, in);
    if (status != GRAZE_OK) {
        return status;
    }
    const tree_query changed = {changes.boxes, count, self->marks.items};
    flip_marks(self->marks.items, changed.boxes, changed.count);
    status = tree_find_partners(&self->settled, in->pass, &changed);
    if (status == GRAZE_OK && self->stray_count && count) {
        status = tree_find_partners(&self->newcomers, in->pass, &changed);
    }
    flip_marks(self->marks.items, changed.boxes, changed.count);
    return status;
}

static graze_status pair_all(dynamic_tree *self, const intake *in, bool current) {
    const bool keep = current && self->same_places && in->pass->same_ids && refit(self, in);
    const graze_status status = keep ? GRAZE_OK : rebuild(self, in);
    return status == GRAZE_OK ? tree_find_pairs(&self->settled, in->pass) : status;
}

graze_status dynamic_tree_find_pairs(dynamic_tree *self, const intake *in) {
    const graze_status status =
        in->pass->unwanted & GRAZE_BOX_UNCHANGED && in->pass->changed_count <= in->count / 4
            ? pair_the_changed(self, in, self->current)
            : pair_all(self, in, self->current);
    self->current = status == GRAZE_OK;
    return status;
}

void dynamic_tree_release(dynamic_tree *self, const graze_host *host) {
    store *stores[] = {&self->settled.memory, &self->newcomers.memory,
                       &self->strays,         &self->fat_boxes,
                       &self->slots,          &self->marks};
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
        store_release(stores[i], host);
    }
    *self = (dynamic_tree){0};
}
