/* Greedy colouring of the contact graph. No two manifolds of a colour share a dynamic body, so they
 * may be solved in any order, on any lanes and threads, with the same result. */
#include "kernels.h"

#include <string.h>

/* For any constraint between two bodies, a manifold or a joint; COLOURS if all are taken. */
static inline uint32_t take_colour(solver *self, uint32_t a, uint32_t b) {
    const uint64_t vacant = ~(self->islands[a].colours | self->islands[b].colours);
    const uint64_t lowest = vacant & -vacant;
    self->islands[a].colours |= is_dynamic(self, a) ? lowest : 0;
    self->islands[b].colours |= is_dynamic(self, b) ? lowest : 0;
    return vacant ? (uint32_t)__builtin_ctzll(vacant) : COLOURS;
}

/* Within a colour those with the most points come first, so that a block is seldom mixed. */
static graze_status list_manifolds(solver *self) {
    uint32_t *sizes = memset(self->bucket_starts, 0, sizeof self->bucket_starts);
    gz_touches *swept = &self->stage.swept_touches;
    GZ_NEED(gz_array_reserve(swept, self->links.count));
    self->manifolds.count = swept->count = 0;
    for (uint32_t i = 0; i < self->links.count; i++) {
        touch_link *link = &self->links.items[i];
        if (link->flags & LINK_SWEPT) {
            swept->items[swept->count++] = link->touch;
        }
        const body_notes *notes = &self->notes[is_dynamic(self, link->a) ? link->a : link->b];
        for (uint8_t number = 0; number < link->manifolds && notes->solved; number++) {
            manifold_ref next = {.link = i, .number = number};
            uint32_t contacts[MANIFOLD_POINTS];
            const uint32_t points =
                link->manifolds == 1 ? link->points : manifold_contacts(self, next, contacts);
            const uint32_t colour = take_colour(self, link->a, link->b);
            link->flags |= LINK_SOLVED;
            next.bucket = (uint16_t)(notes->level * BUCKETS_PER_LEVEL +
                                     (colour + 1) * MANIFOLD_POINTS - points);
            next.rank = sizes[next.bucket]++;
            GZ_NEED(gz_array_push(&self->manifolds, next));
        }
    }
    return GRAZE_OK;
}

/* Turns the sizes of a colour's buckets into their starts. */
static graze_status cut_blocks(solver *self, uint32_t *buckets, uint32_t width, size_t *rows) {
    const uint32_t total = buckets[0] + buckets[1] + buckets[2] + buckets[3];
    for (uint32_t i = 0, end = 0, covered = 0; i < MANIFOLD_POINTS && total; i++) {
        const uint32_t start = end, points = MANIFOLD_POINTS - i;
        end += buckets[i];
        buckets[i] = start;
        for (; covered < end; covered += width) {
            const uint32_t count = total - covered < width ? total - covered : width;
            GZ_NEED(gz_array_push(&self->blocks,
                                  (block){(uint32_t)*rows, (uint8_t)count, (uint8_t)points}));
            *rows += block_rows(points);
        }
    }
    return GRAZE_OK;
}

static graze_status reserve_rows(solver *self, size_t rows) {
    if (rows > self->row_capacity) {
        gz_free(self->rows);
        self->row_capacity = 0;
        GZ_NEED(self->rows = gz_alloc_aligned(rows + rows / 2, sizeof *self->rows));
        self->row_capacity = rows + rows / 2;
    }
    return GRAZE_OK;
}

graze_status colour_manifolds(solver *self) {
    GZ_TRY(list_manifolds(self));
    size_t rows = self->blocks.count = 0;
    uint32_t *buckets = self->bucket_starts;
    for (uint32_t level = 0; level < LEVELS; level++) {
        uint32_t *first_block = self->levels[level].first_block;
        for (uint32_t colour = 0; colour <= COLOURS; colour++, buckets += MANIFOLD_POINTS) {
            first_block[colour] = (uint32_t)self->blocks.count;
            GZ_TRY(cut_blocks(self, buckets, colour < COLOURS ? LANES : 1, &rows));
        }
        first_block[COLOURS + 1] = (uint32_t)self->blocks.count;
    }
    return reserve_rows(self, rows);
}
