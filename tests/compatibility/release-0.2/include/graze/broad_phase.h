/* The broad-phase interface: boxes in, overlapping pairs out.
 *
 * A pass is `begin`, any number of `add`, then `end`, all on one thread; the next pass may come on
 * another. If a call fails the host makes no more in that pass, and flags every box of the next as
 * new. It may leave out a pass in which nothing has changed.
 *
 * A plugin's one duty is to report every pair for which graze_pair_wanted and graze_boxes_overlap
 * both hold, in any order and either way round. The host drops extras and repeats and sorts the
 * rest, so the choice of broad phase never changes a result. */
#ifndef GRAZE_BROAD_PHASE_H
#define GRAZE_BROAD_PHASE_H

#include <graze/plugin.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_BROAD_PHASE_ID "graze.broad_phase"
#define GRAZE_BROAD_PHASE_VERSION 1

/* A box's flags. Bits 3 to 7 are reserved. */
enum {
    GRAZE_BOX_STATIC = 1,
    GRAZE_BOX_NEW = 2,       /* The last pass had no box with this id. */
    GRAZE_BOX_UNCHANGED = 4, /* The last pass had this very box. */
    /* The bits from here up number a set, such as one mesh, whose inner pairs are not wanted.
     * Zero is no set. */
    GRAZE_BOX_SET_SHIFT = 8,
};

/* Finite, with min <= max, and closed: boxes that touch overlap. An id stays with its object from
 * pass to pass, so ids have gaps. */
typedef struct graze_box {
    float min[3];
    uint32_t id;
    float max[3];
    uint32_t flags;
} graze_box;

/* Two ids. */
typedef struct graze_pair {
    uint32_t a, b;
} graze_pair;

static inline bool graze_boxes_overlap(const graze_box *a, const graze_box *b) {
    return a->min[0] <= b->max[0] && b->min[0] <= a->max[0] && a->min[1] <= b->max[1] &&
           b->min[1] <= a->max[1] && a->min[2] <= b->max[2] && b->min[2] <= a->max[2];
}

enum {
    GRAZE_PAIR_SINK_ROOM = 256
};

/* Where pairs go: write at `next`, below `limit`, and advance it. A sink that cannot grow goes on
 * taking pairs and the host fails the pass, so a plugin's loop needs no error path. */
typedef struct graze_pair_sink graze_pair_sink;
struct graze_pair_sink {
    graze_pair *next, *limit;
    /* Moves both, so that GRAZE_PAIR_SINK_ROOM pairs or more fit. */
    void (*grow)(graze_pair_sink *sink);
};

/* Makes room for `count` pairs, at most GRAZE_PAIR_SINK_ROOM, and returns `next`. */
static inline graze_pair *graze_pair_sink_reserve(graze_pair_sink *sink, size_t count) {
    if ((size_t)(sink->limit - sink->next) < count) {
        sink->grow(sink);
    }
    return sink->next;
}

static inline void graze_pair_sink_append(graze_pair_sink *sink, uint32_t a, uint32_t b) {
    graze_pair *pair = graze_pair_sink_reserve(sink, 1);
    pair->a = a;
    pair->b = b;
    sink->next = pair + 1;
}

/* This, what it points to and every batch of boxes stay valid and constant until `end` returns.
 * A box's place is its position among all that are added in the pass, from 0. */
typedef struct graze_broad_pass graze_broad_pass;
struct graze_broad_pass {
    uint32_t size;
    uint32_t id_limit; /* Above every id, and small enough to size a table by. */
    const graze_host *host;
    size_t count; /* Of all the boxes. */
    /* Bit (place % 64) of word (place / 64) is set for each box without GRAZE_BOX_UNCHANGED. */
    const uint64_t *changed;
    size_t changed_count;
    uint32_t same_ids;  /* Not 0 if the last pass had these ids, each in the same place. */
    uint32_t any_flags; /* The static and set bits of all the boxes, joined by OR. */
    uint32_t unwanted;  /* A pair is not wanted if both its boxes have one of these flags. */
    /* During `end`, a task of the host's parallel_for writes to sinks[worker]. */
    graze_pair_sink *const *sinks;
    /* Empties every sink, to start over by another method. Not from inside a task. */
    void (*discard_pairs)(const graze_broad_pass *pass);

    /* Release 0.1 ends here; see GRAZE_PASS_HAS. These are for `end`, and not from inside a task.
     */

    /* Makes room for any number of pairs in sinks[0], and returns its `next`; null if memory runs
     * out. Tasks may fill it side by side. If all of a pass's pairs are there in the host's order
     * (lower id first, by that id and then the other), an exact plugin's are not sorted again. */
    graze_pair *(*reserve_pairs)(const graze_broad_pass *pass, size_t count);
    /* Gathers the pairs reported so far in sinks[0], as the host would: checked and in order. An
     * exact plugin's are taken at its word, so it can have any pairs of ids sorted, copy them and
     * discard them. */
    graze_status (*sort_pairs)(const graze_broad_pass *pass, const graze_pair **pairs,
                               size_t *count);
    /* Null unless someone reads the counters. Call it through graze_count. */
    void (*add_to_counter)(const graze_broad_pass *pass, const char *name, double amount);
};

/* Whether the host is new enough to have this field. */
#define GRAZE_PASS_HAS(pass, field) ((pass)->size > offsetof(graze_broad_pass, field))

/* Adds to a counter of the plugin's own, such as "nodes_visited", which `graze bench` reports for
 * each frame. Not from inside a task. */
static inline void graze_count(const graze_broad_pass *pass, const char *name, double amount) {
    if (GRAZE_PASS_HAS(pass, add_to_counter) && pass->add_to_counter) {
        pass->add_to_counter(pass, name, amount);
    }
}

/* False for static with static, within a set, and for a pair that the host has kept. */
static inline bool graze_pair_wanted(const graze_broad_pass *pass, const graze_box *a,
                                     const graze_box *b) {
    const uint32_t set = a->flags >> GRAZE_BOX_SET_SHIFT;
    return !(a->flags & b->flags & pass->unwanted) &&
           (set == 0 || set != b->flags >> GRAZE_BOX_SET_SHIFT);
}

/* A broad phase's traits. */
enum {
    /* It reports no extras and no repeats, so the host need not look for them. */
    GRAZE_BROAD_EXACT = 1,
    /* It gains from leaving out the pairs of two unchanged boxes. In a pass where many boxes rest,
     * the host then keeps those pairs, and adds GRAZE_BOX_UNCHANGED to `unwanted`. */
    GRAZE_BROAD_SKIPS_UNCHANGED = 2,
    /* A second instance is to pair the elements of deforming meshes. */
    GRAZE_BROAD_ON_ELEMENTS = 4,
    /* Its attribute "box", six reals (min xyz, max xyz), is a region: while min x is below max x,
     * the host drops the pairs of a model outside it. */
    GRAZE_BROAD_HAS_REGION = 8,
    /* In a pass where nearly all boxes move, the host may hand it the caller's own array, and spare
     * a copy. All boxes then count as changed, in that pass and the next. */
    GRAZE_BROAD_TAKES_RAW_BOXES = 16,
};

typedef struct graze_broad_phase {
    uint32_t size;
    uint32_t traits;
    graze_status (*begin)(void *self, const graze_broad_pass *pass);
    graze_status (*add)(void *self, const graze_box *boxes, size_t count);
    /* `pairs` is the pass's sinks[0]. */
    graze_status (*end)(void *self, graze_pair_sink *pairs);
} graze_broad_phase;

/* Defines `finder`, the find_interface of a component that is a broad phase. The other arguments
 * are the fields of a graze_broad_phase after its size, by designator (in C++: in their order). */
#define GRAZE_BROAD_PHASE_FINDER(finder, ...)                                                      \
    static const void *finder(const char *id, uint32_t version) {                                  \
        static const graze_broad_phase table = {.size = sizeof(graze_broad_phase), __VA_ARGS__};   \
        const bool asked = version == GRAZE_BROAD_PHASE_VERSION;                                   \
        return asked && strcmp(id, GRAZE_BROAD_PHASE_ID) == 0 ? &table : NULL;                     \
    }

/* A whole library of one broad phase without attributes. `self` is a zeroed `instance`. One that
 * keeps memory between passes needs a `destroy`, and so spells out its graze_component. */
#define GRAZE_BROAD_PHASE_PLUGIN(instance, name_, summary_, ...)                                   \
    GRAZE_BROAD_PHASE_FINDER(graze_plugin_finder, __VA_ARGS__)                                     \
    static GRAZE_COMPONENT(graze_plugin_component, instance, graze_plugin_finder, .name = (name_), \
                           .summary = (summary_));                                                 \
    GRAZE_PLUGIN(&graze_plugin_component)

#ifdef __cplusplus
}
#endif
#endif
