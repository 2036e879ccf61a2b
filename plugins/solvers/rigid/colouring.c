/* Greedy colouring of the contact graph. No two manifolds of a colour share a dynamic body, so they
 * may be solved in any order, on any lanes and threads, with the same result. */
#include "kernels.h"

#include "collision/broad/services.h"

#include <string.h>

static void clear_buckets(interval *now) {
    for (size_t level = 0; level < LEVELS; level++) {
        memset(now->bucket_starts + level * BUCKETS_PER_LEVEL, 0,
               sizeof *now->bucket_starts * BUCKETS_PER_COLOUR * now->levels[level].colours);
        now->levels[level].colours = 0;
    }
}

/* Within a colour those with the most points come first, so that a block is seldom mixed. */
static inline void give_colour(solver *self, manifold_ref *which, uint32_t points) {
    interval *now = self->now;
    const touch_link *link = &now->links.items[which->link];
    const uint32_t level = self->notes[dynamic_end(self, link)].level;
    const uint32_t colour = take_colour(self, link->a, link->b);
    uint32_t *colours = &now->levels[level].colours;
    *colours = colour < *colours ? *colours : colour + 1;
    which->bucket = (uint16_t)(level * BUCKETS_PER_LEVEL + colour * BUCKETS_PER_COLOUR +
                               (link->flags & LINK_EXTRA ? 2U : 1U) * MANIFOLD_POINTS - points);
    which->rank = now->bucket_starts[which->bucket]++;
}

/* Meshes and compounds have many manifolds that are open and bore nothing. */
static bool is_idle(const solver *self, const manifold_ref *which) {
    const touch_link *link = &self->now->links.items[which->link];
    if (link->manifolds == 1 && !self->notes[link->a].compound && !self->notes[link->b].compound) {
        return false;
    }
    uint32_t contacts[MANIFOLD_POINTS];
    bool idle = true;
    for (uint32_t i = manifold_contacts(self, *which, contacts); i-- && idle;) {
        idle = self->now->contacts[contacts[i]].distance > rest_gap_of(self, link) &&
               gz_length_squared(self->now->warm_forces.items[contacts[i]]) == 0;
    }
    return idle;
}

/* The idle are coloured last. They then fill blocks of their own, which the kernels mostly skip. */
static graze_status list_manifolds(solver *self) {
    interval *now = self->now;
    bool any_idle = false;
    clear_buckets(now);
    now->manifolds.count = 0;
    for (uint32_t i = 0; i < now->links.count; i++) {
        touch_link *link = &now->links.items[i];
        const body_notes *notes = &self->notes[dynamic_end(self, link)];
        for (uint8_t number = 0; number < link->manifolds && notes->solved; number++) {
            uint32_t contacts[MANIFOLD_POINTS];
            GZ_NEED(gz_array_reserve(&now->manifolds, now->manifolds.count + 1));
            /* Filled in place: a copy would wait for the stores of its fields. */
            manifold_ref *next = &now->manifolds.items[now->manifolds.count];
            *next = (manifold_ref){.link = i, .rank = GZ_NONE, .number = number};
            const uint32_t points =
                link->manifolds == 1 ? link->points : manifold_contacts(self, *next, contacts);
            if (!points) {
                continue;
            }
            now->manifolds.count++;
            link->flags |= LINK_SOLVED;
            if (is_idle(self, next)) {
                next->bucket = (uint16_t)points;
                any_idle = true;
            } else {
                give_colour(self, next, points);
            }
        }
    }
    for (size_t i = 0; i < now->manifolds.count && any_idle; i++) {
        manifold_ref *own = &now->manifolds.items[i];
        if (own->rank == GZ_NONE) {
            give_colour(self, own, own->bucket);
        }
    }
    return GRAZE_OK;
}

/* Turns the sizes of four buckets into their starts, from `lanes` on, which it moves past them. */
static graze_status cut_blocks(interval *now, uint32_t *buckets, bool extra, uint32_t width,
                               uint32_t *lanes, size_t *rows) {
    const uint32_t last = *lanes + buckets[0] + buckets[1] + buckets[2] + buckets[3];
    for (uint32_t i = 0, end = *lanes; i < MANIFOLD_POINTS; i++) {
        const uint32_t start = end, points = MANIFOLD_POINTS - i;
        end += buckets[i];
        buckets[i] = start;
        for (; *lanes < end; *lanes += width) {
            const uint32_t count = last - *lanes < width ? last - *lanes : width;
            GZ_NEED(gz_array_push(
                &now->blocks, (block){(uint32_t)*rows, (uint8_t)count, (uint8_t)points, extra}));
            *rows += block_rows(points, extra);
        }
    }
    return GRAZE_OK;
}

graze_status colour_manifolds(solver *self) {
    interval *now = self->now;
    GZ_TRY(list_manifolds(self));
    const size_t kept = now == &self->whole ? 0 : self->whole.row_end;
    size_t rows = kept;
    now->blocks.count = 0;
    for (size_t level = 0; level < LEVELS; level++) {
        substep_level *own = &now->levels[level];
        uint32_t *buckets = now->bucket_starts + level * BUCKETS_PER_LEVEL;
        for (uint32_t colour = 0; colour < own->colours; colour++, buckets += BUCKETS_PER_COLOUR) {
            const uint32_t width = colour < COLOURS ? LANES : 1;
            uint32_t lanes = 0;
            own->first_block[colour] = (uint32_t)now->blocks.count;
            GZ_TRY(cut_blocks(now, buckets, false, width, &lanes, &rows));
            GZ_TRY(cut_blocks(now, buckets + MANIFOLD_POINTS, true, width, &lanes, &rows));
        }
        own->first_block[own->colours] = (uint32_t)now->blocks.count;
    }
    now->row_end = rows;
    GZ_NEED(gz_reserve_bulk(&self->rows, &self->row_capacity, rows, kept, sizeof *self->rows));
    return GRAZE_OK;
}
