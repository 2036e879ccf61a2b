/* Keeps track of the boxes that have left their places in the kept columns. */
#include "auto/resting.h"

#include "common/ids.h"

enum {
    DEBT_PER_BOX = 2, /* Keeping columns costs about as much as sweeping each box this often. */
    PROBE_BUDGET = 8, /* In the same measure. */
    FEW_CHANGES = 48, /* For so few, testing each moved box beats sweeping them. */
    MOST_SCANS = 48,  /* They take about as long as making columns. */
    SCANS_A_PASS = 3,
    FEW_MOVED = 64, /* So few are not worth a budget of their own. */
};

graze_status resting_start(resting_boxes *self, const intake *in, const survey *world) {
    uint32_t *ids = store_reserve(&self->ids, in->host, in->count, 0, sizeof *ids);
    uint8_t *in_place = store_reserve(&self->in_place, in->host, in->count, 0, sizeof *in_place);
    REQUIRE_MEMORY(ids && in_place &&
                   store_reserve(&self->moved, in->host, in->count, 0, sizeof(uint32_t)));
    for (size_t place = 0; place < in->count; place++) {
        ids[place] = in->boxes[place].id;
    }
    memset(in_place, 1, in->count);
    self->count = self->in_place_below = in->count;
    self->moved_count = self->debt = self->scans = self->planned_count = 0;
    self->world = *world;
    self->current = self->same_ids = true;
    return GRAZE_OK;
}

bool resting_is_stale(const resting_boxes *self) {
    return !self->current || self->debt > DEBT_PER_BOX * self->count;
}

/* After boxes have come, gone or changed places, lists the moved places anew. */
static graze_status follow_ids(resting_boxes *self, const intake *in) {
    const size_t places = in->count > self->count ? in->count : self->count;
    uint8_t *in_place = store_reserve(&self->in_place, in->host, places, self->count, 1);
    uint32_t *moved =
        store_reserve(&self->moved, in->host, places, self->moved_count, sizeof *moved);
    REQUIRE_MEMORY(in_place && moved);
    const uint32_t *ids = self->ids.items;
    const size_t shared = smaller(in->count, self->in_place_below);
    memset(in_place + shared, 0, places - shared);
    const graze_box *boxes = in->boxes;
    size_t count = 0;
    for (size_t i = 0, end = self->moved_count; i < end; i++) {
        moved[count] = moved[i];
        count += moved[i] < shared;
    }
    /* Where ids differ all over, the stretches taken one by one grow, and little is read twice. */
    for (size_t first = 0, stretch = 0; first < shared; first += stretch) {
        const size_t next = AT_HOST_LEVEL(in->host, skip_same_ids)(boxes, ids, first, shared);
        stretch = IDS_AT_ONCE + (next - first < 4 * IDS_AT_ONCE ? 2 * stretch : 0);
        first = next;
        const size_t end = smaller(first + stretch, shared);
#pragma GCC unroll 4
        for (size_t place = first; place < end; place++) {
            if (__builtin_expect(ids[place] != boxes[place].id, 0) && in_place[place]) {
                in_place[place] = 0;
                moved[count++] = (uint32_t)place;
            }
        }
    }
    for (size_t place = shared; place < in->count; place++) {
        moved[count++] = (uint32_t)place;
    }
    self->moved_count = count;
    self->in_place_below = shared;
    return GRAZE_OK;
}

/* Lists the changed places and then the others that have moved, and returns their number. */
static size_t list_moved(resting_boxes *self, const intake *in, uint32_t *restrict places) {
    const uint64_t *changed = in->pass->changed;
    uint8_t *restrict in_place = self->in_place.items;
    uint32_t *restrict moved = self->moved.items;
    size_t count = list_bits(changed, 0, parts_of(in->count, 64), places);
    for (size_t i = 0, end = self->moved_count; i < end; i++) {
        const uint32_t place = places[count] = moved[i];
        count += ~changed[place / 64] >> place % 64 & 1;
    }
    for (size_t i = 0, end = in->pass->changed_count; i < end; i++) {
        in_place[places[i]] = 0;
    }
    memcpy(moved, places, count * sizeof *moved);
    return self->moved_count = count;
}

static graze_status sweep_moved(resting_boxes *self, const intake *moved, double most_cycles,
                                bool *gave_up) {
    if (moved->pass->changed_count <= FEW_CHANGES) {
        AT_HOST_LEVEL(moved->host, scan_boxes)(moved, moved->boxes, moved->pass->changed_count);
        return GRAZE_OK;
    }
    if (moved->count > 2 * self->planned_count || 4 * moved->count < self->planned_count) {
        self->planned_count = moved->count + moved->count / 2;
        self->moved_layout = plan_grid(&self->world, self->planned_count, moved->host->simd, 1);
    }
    const double share = (double)(moved->count + FEW_MOVED) / (double)moved->count;
    return sweep_columns(moved, &self->moved_layout, share * most_cycles, NULL, gave_up);
}

graze_status resting_follow(resting_boxes *self, const intake *in, double most_cycles,
                            bool *gave_up) {
    const size_t changed = in->pass->changed_count;
    *gave_up = false;
    self->same_ids &= in->pass->same_ids != 0;
    if (!changed) { /* Boxes have only gone or changed places, which can wait for a probe. */
        return GRAZE_OK;
    }
    self->current = false;
    REQUIRE_MEMORY(self->same_ids || follow_ids(self, in) == GRAZE_OK);
    self->same_ids = true;
    uint32_t *places =
        graze_scratch(in->host, changed + self->moved_count + LIST_PADDING, sizeof *places);
    REQUIRE_MEMORY(places);
    const size_t count = list_moved(self, in, places);
    graze_box *boxes = graze_scratch(in->host, count, sizeof *boxes);
    REQUIRE_MEMORY(boxes);
    for (size_t i = 0; i < count; i++) {
        boxes[i] = in->boxes[places[i]];
    }
    self->debt += count - changed;
    const intake moved = with_boxes(in, boxes, count);
    const probe_set probes = {boxes, places, changed, self->in_place.items};
    REQUIRE_MEMORY(sweep_moved(self, &moved, most_cycles, gave_up) == GRAZE_OK);
    REQUIRE_MEMORY(*gave_up || probe_columns(in, &self->kept, &probes, PROBE_BUDGET * most_cycles,
                                             gave_up) == GRAZE_OK);
    self->current = !*gave_up;
    return GRAZE_OK;
}

bool resting_scan(resting_boxes *self, const intake *in) {
    const size_t changed = in->pass->changed_count;
    if (changed > SCANS_A_PASS || self->scans + changed > MOST_SCANS) {
        return false;
    }
    self->scans += changed;
    self->current = false;
    graze_box boxes[SCANS_A_PASS], *next = boxes;
    for (size_t word = 0; word < parts_of(in->count, 64); word++) {
        for (uint64_t bits = in->pass->changed[word]; bits; bits &= bits - 1) {
            *next++ = in->boxes[64 * word + (size_t)__builtin_ctzll(bits)];
        }
    }
    if (changed) {
        AT_HOST_LEVEL(in->host, scan_boxes)(in, boxes, changed);
    }
    return true;
}

void resting_release(resting_boxes *self, const graze_host *host) {
    store_release(&self->kept.memory, host);
    store_release(&self->ids, host);
    store_release(&self->in_place, host);
    store_release(&self->moved, host);
    *self = (resting_boxes){0};
}
