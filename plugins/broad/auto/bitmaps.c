/* Keeps the bitmap index up to date, and gives it up where its bins are too coarse. */
#include "auto/bitmaps.h"

enum {
    LINE_WORDS = 16,
    MISSES_A_QUERY = 16, /* With more, kept columns are faster. */
    BACKOFF = 256,
};

graze_status bitmaps_build(bitmap_index *self, const intake *in) {
    self->current = false;
    if (in->count > MOST_IN_BITMAPS || self->backoff) {
        self->backoff -= self->backoff > 0;
        return GRAZE_OK;
    }
    self->words = parts_of(in->count, 32 * LINE_WORDS) * LINE_WORDS;
    const size_t row_words = BITMAP_BOUNDS * BITMAP_BINS * self->words, places = 32 * self->words;
    const size_t bytes = row_words * sizeof *self->rows + places * sizeof *self->entries;
    REQUIRE_MEMORY(self->rows = store_reserve(&self->memory, in->host, bytes, 0, 1));
    self->entries = (bitmap_entry *)(self->rows + row_words);
    memset(self->rows, 0, row_words * sizeof *self->rows);
    for (size_t place = in->count; place < places; place++) { /* In no row. */
        self->entries[place] = (bitmap_entry){BITMAP_BINS * UINT64_C(0x010101010101), UINT32_MAX};
    }
    AT_HOST_LEVEL(in->host, bitmaps_fill)(self, in);
    self->excess_misses = 0;
    self->current = true;
    return GRAZE_OK;
}

/* A box that has only changed its place does not count as changed. */
static void enter_displaced(const bitmap_index *self, const intake *in) {
    for (uint32_t place = 0; place < in->count; place++) {
        if (self->entries[place].id != in->boxes[place].id) {
            const uint32_t displaced = place;
            AT_HOST_LEVEL(in->host, bitmaps_enter)(self, in, &displaced, 1);
        }
    }
}

/* A place that is filled again may get its old id, with other bounds. */
static void forget_vacant(const bitmap_index *self, const intake *in) {
    for (size_t place = in->count; place < 32 * self->words; place++) {
        self->entries[place].id = UINT32_MAX;
    }
}

bool bitmaps_follow(bitmap_index *self, const intake *in) {
    if (!(self->current &= in->count <= 32 * self->words)) {
        return false;
    }
    if (!in->pass->same_ids) {
        enter_displaced(self, in);
        forget_vacant(self, in);
    }
    uint32_t places[MOST_IN_BITMAPS + LIST_PADDING];
    const size_t count = list_bits(in->pass->changed, 0, parts_of(in->count, 64), places);
    AT_HOST_LEVEL(in->host, bitmaps_enter)(self, in, places, count);
    self->excess_misses += AT_HOST_LEVEL(in->host, bitmaps_query)(self, in, places, count);
    self->excess_misses -= smaller(self->excess_misses, MISSES_A_QUERY * count);
    if (self->excess_misses > in->count) {
        self->current = false;
        self->backoff = BACKOFF;
    }
    return true;
}
