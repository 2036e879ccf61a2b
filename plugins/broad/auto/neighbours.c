/* Keeps the neighbour lists: the pairs of the grown boxes, which have a pass of their own. */
#include "auto/neighbours.h"

enum {
    MOST_RENEWED = 4, /* One box in this many. Any more, and all are. */
    /* For each box. Beside more, kept columns would save little and take too much memory. */
    FEW_CANDIDATES = 4,
};

/* When one box leaves its margin, those that have used this share of theirs are renewed with it, so
 * that the next renewal is not soon. */
#define NEARLY_OUT 0.5F
#define MOST_SAVINGS 2.0 /* In whole renewals: old savings must not pay for new waste for long. */

/* The host's functions need its own pass, so one that stands in for it hands them that. */
typedef struct inner_pass {
    graze_broad_pass pass;
    const graze_broad_pass *outer;
} inner_pass;

static void discard_inner(const graze_broad_pass *pass) {
    const graze_broad_pass *outer = ((const inner_pass *)pass)->outer;
    outer->discard_pairs(outer);
}

/* Whether so many boxes are to look for their partners in kept columns. */
static bool is_by_probes(const neighbours *self, const intake *in, size_t renewed) {
    return renewed <= in->count / FEW_CHANGED &&
           (self->candidates.count <= FEW_CANDIDATES * in->count || in->count <= MOST_IN_BITMAPS);
}

/* Lists the pairs of the grown boxes that lack GRAZE_BOX_UNCHANGED. `movers` names them, or is null
 * to have all boxes swept. */
static graze_status add_candidates(neighbours *self, const intake *in, const uint64_t *movers,
                                   size_t mover_count) {
    inner_pass inner = {*in->pass, in->pass};
    inner.pass.changed = movers;
    inner.pass.changed_count = movers ? mover_count : in->count;
    inner.pass.unwanted |= GRAZE_BOX_UNCHANGED;
    inner.pass.discard_pairs = discard_inner;
    inner.pass.add_to_counter = NULL;
    intake grown = with_boxes(in, self->grown.boxes, in->count);
    grown.pass = &inner.pass;
    const graze_pair *sorted;
    size_t count;
    in->pass->discard_pairs(in->pass);
    REQUIRE_MEMORY(run_fallback_chain(&self->chain, &grown, false) == GRAZE_OK);
    REQUIRE_MEMORY(in->pass->sort_pairs(in->pass, &sorted, &count) == GRAZE_OK);
    if (!self->candidates.count && count > FEW_CANDIDATES * in->count) {
        store_release(in->room, in->host); /* It would lie idle beside the lists. */
    }
    graze_pair *fresh = in->pass->sinks[0]->next - count;
    mark_doubt(&self->grown, in, self->places, fresh, count);
    REQUIRE_MEMORY(candidates_add(&self->candidates, in->host, fresh, count) == GRAZE_OK);
    in->pass->discard_pairs(in->pass);
    return GRAZE_OK;
}

static graze_status renew_all(neighbours *self, const intake *in) {
    anchor_boxes(&self->grown, in, NULL, in->count);
    self->flagged = false;
    self->candidates.count = self->age = 0;
    return add_candidates(self, in, NULL, 0);
}

/* What a pass has to renew. */
typedef struct renewal {
    uint64_t *movers; /* A bit for each place. */
    size_t count;
    uint8_t *stays; /* By id: 0 if its candidates are stale, else 1. Null until one is. */
} renewal;

static bool open_stays(renewal *work, const intake *in) {
    if (!work->stays && (work->stays = graze_scratch(in->host, in->pass->id_limit, 1))) {
        memset(work->stays, 1, in->pass->id_limit);
    }
    return work->stays;
}

static graze_status renew_some(neighbours *self, const intake *in, renewal *work) {
    graze_box *grown = self->grown.boxes;
    const uint64_t *movers = work->movers;
    const size_t count = work->count;
    uint32_t *places = graze_scratch(in->host, count + LIST_PADDING, sizeof *places);
    REQUIRE_MEMORY(places && open_stays(work, in));
    for (size_t place = 0; !self->flagged && place < in->count; place++) {
        grown[place].flags |= GRAZE_BOX_UNCHANGED;
    }
    self->flagged = true;
    anchor_boxes(&self->grown, in, places, list_bits(movers, 0, parts_of(in->count, 64), places));
    for (size_t i = 0; i < count; i++) {
        work->stays[grown[places[i]].id] = 0;
    }
    candidates_sift(&self->candidates, work->stays);
    const graze_status status =
        add_candidates(self, in, is_by_probes(self, in, count) ? movers : NULL, count);
    for (size_t i = 0; i < count; i++) {
        grown[places[i]].flags |= GRAZE_BOX_UNCHANGED;
    }
    return status;
}

static graze_status report(neighbours *self, const intake *in, size_t renewed) {
    REQUIRE_MEMORY(candidates_report(&self->candidates, in, self->places) == GRAZE_OK);
    graze_count(in->pass, "renewed_boxes", (double)renewed);
    self->current = true;
    return GRAZE_OK;
}

static graze_status map_places(neighbours *self, const intake *in) {
    self->count = in->count;
    self->id_limit = in->pass->id_limit;
    self->places = (place_map){NULL, in->boxes->id};
    size_t in_a_row = 0;
    while (in_a_row < in->count && in->boxes[in_a_row].id == in->boxes->id + in_a_row) {
        in_a_row++;
    }
    if (in_a_row < in->count) {
        uint32_t *table =
            store_reserve(&self->table, in->host, in->pass->id_limit, 0, sizeof *table);
        REQUIRE_MEMORY(self->places.table = table);
        for (uint32_t place = 0; place < in->count; place++) {
            table[in->boxes[place].id] = place;
        }
    }
    return GRAZE_OK;
}

static double cost_to_renew(const neighbours *self, const intake *in, size_t boxes) {
    const double each = 1 / (double)in->count, share = each * (double)boxes;
    const double swept = is_by_probes(self, in, boxes) ? swept_share(share) : 1;
    return renewal_cost(swept * self->replaced.sweep, each * (double)self->candidates.count, share);
}

/* To the chain, the grown boxes are those that it knows, of which the same few have changed. */
static graze_status list_the_changed(neighbours *self, const intake *in) {
    anchor_boxes(&self->grown, in, NULL, in->count);
    for (size_t place = 0; place < in->count; place++) {
        self->grown.boxes[place].flags |= in->boxes[place].flags & GRAZE_BOX_UNCHANGED;
    }
    return add_candidates(self, in, in->pass->changed, in->pass->changed_count);
}

graze_status neighbours_start(neighbours *self, const intake *in, margin_rule rule,
                              fallback_chain *replaced) {
    neighbours_release(self, in->host);
    self->replaced = plain_search_of(replaced, in->host->simd);
    if (rule.own) { /* The grown boxes are much like the others. */
        hand_over_fallback_chain(replaced, &self->chain);
    }
    self->grown.rule = rule;
    REQUIRE_MEMORY(self->grown.boxes = store_resize(&self->grown.memory, in->host, in->count, 0,
                                                    sizeof(graze_box)));
    REQUIRE_MEMORY(map_places(self, in) == GRAZE_OK);
    self->partial = rule.own && few_have_changed(in);
    REQUIRE_MEMORY((self->partial ? list_the_changed(self, in) : renew_all(self, in)) == GRAZE_OK);
    if (replaced->current != COLUMNS) { /* Only the columns count their pairs. */
        const size_t among = self->partial ? 2 * in->pass->changed_count : in->count;
        replaced->pairs = self->replaced.pairs = (double)self->candidates.count / (double)among;
    }
    return report(self, in, in->count);
}

/* Books a pass in which so many boxes are to be renewed. False if the savings do not cover it. */
static bool can_afford(neighbours *self, const intake *in, size_t renewed, bool any) {
    const double each = 1 / (double)in->count;
    const bool own = self->grown.rule.own;
    const double share = own ? each * (double)in->pass->changed_count : 1;
    const double upkeep =
        upkeep_cost(each * (double)self->candidates.count, each * (double)self->candidates.doubtful,
                    share, own && in->pass->unwanted & GRAZE_BOX_UNCHANGED);
    const double renewing = any ? cost_to_renew(self, in, renewed) : 0;
    self->cost = upkeep + renewing;
    self->savings = fmin(self->savings + search_cost(self->replaced, share) - upkeep,
                         MOST_SAVINGS * cost_to_renew(self, in, in->count)) -
                    renewing;
    return self->savings >= 0;
}

/* After boxes have come, gone or changed places: anchors each that is new to its place, and returns
 * a bit for each such place. Null if memory runs out. */
static const uint64_t *follow_ids(neighbours *self, const intake *in, renewal *work) {
    const size_t words = parts_of(in->count, 64), old_count = self->count;
    uint64_t *displaced = graze_scratch(in->host, words, sizeof *displaced);
    graze_box *grown = self->grown.boxes =
        store_reserve(&self->grown.memory, in->host, in->count, old_count, sizeof *grown);
    if (!displaced || !grown || !open_stays(work, in) || map_places(self, in) != GRAZE_OK) {
        return NULL;
    }
    memset(displaced, 0, words * sizeof *displaced);
    for (size_t place = in->count; place < old_count; place++) {
        work->stays[grown[place].id] = 0;
    }
    for (size_t place = 0; place < in->count; place++) {
        if (place >= old_count || grown[place].id != in->boxes[place].id) {
            work->stays[place < old_count ? grown[place].id : in->boxes[place].id] = 0;
            displaced[place / 64] |= UINT64_C(1) << place % 64;
            anchor_boxes(&self->grown, in, &(uint32_t){(uint32_t)place}, 1);
        }
    }
    return displaced;
}

static graze_status plan_renewal(neighbours *self, const intake *in, renewal *work) {
    const size_t words = parts_of(in->count, 64), most = in->count / MOST_RENEWED;
    const uint64_t *displaced = NULL;
    REQUIRE_MEMORY(work->movers = graze_scratch(in->host, words, sizeof *work->movers));
    REQUIRE_MEMORY(in->pass->same_ids || (displaced = follow_ids(self, in, work)));
    size_t count = displaced ? 1 : mark_movers(&self->grown, in, 1, work->movers);
    if (count && count <= most) {
        count = mark_movers(&self->grown, in, NEARLY_OUT, work->movers);
    }
    for (size_t i = 0; displaced && i < words; i++) {
        count += (size_t)__builtin_popcountll(displaced[i] & ~work->movers[i]);
        work->movers[i] |= displaced[i];
    }
    work->count = count > most ? in->count : count;
    return GRAZE_OK;
}

bool neighbours_apply(const neighbours *self, const intake *in) {
    /* The ids' limit falls only if the host has started over. */
    return self->current && in->pass->id_limit >= self->id_limit &&
           (self->grown.rule.own ? !self->partial || in->pass->unwanted & GRAZE_BOX_UNCHANGED
                                 : !few_have_changed(in));
}

graze_status neighbours_follow(neighbours *self, const intake *in) {
    self->current = false;
    renewal work = {0};
    REQUIRE_MEMORY(plan_renewal(self, in, &work) == GRAZE_OK);
    const bool all = work.count == in->count, any = work.count || work.stays;
    self->age++;
    self->passes++;
    if (!can_afford(self, in, work.count, any) || (all && self->age < SHORTEST_LIFE)) {
        return GRAZE_OK;
    }
    REQUIRE_MEMORY(!any || (all ? renew_all(self, in) : renew_some(self, in, &work)) == GRAZE_OK);
    return report(self, in, work.count);
}

void neighbours_release(neighbours *self, const graze_host *host) {
    store_release(&self->grown.memory, host);
    store_release(&self->table, host);
    candidates_release(&self->candidates, host);
    release_fallback_chain(&self->chain, host);
    *self = (neighbours){0};
}
