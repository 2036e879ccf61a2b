/* Joins batches of boxes, and keeps memory between passes. */
#include "common/intake.h"

graze_status intake_begin(void *self, const graze_broad_pass *pass) {
    *(intake *)self = (intake){.pass = pass, .host = pass->host};
    return GRAZE_OK;
}

graze_status intake_add(void *self, const graze_box *boxes, size_t count) {
    intake *in = self;
    if (count == in->pass->count) {
        in->boxes = boxes;
    } else if (count) {
        if (!in->copy) {
            in->boxes = in->copy = graze_scratch(in->host, in->pass->count, sizeof *boxes);
            REQUIRE_MEMORY(in->copy);
        }
        memcpy(in->copy + in->count, boxes, count * sizeof *boxes);
    }
    in->count += count;
    return GRAZE_OK;
}

size_t task_count(const graze_host *host, size_t work, size_t least, size_t per_thread) {
    return host->threads == 1 || work < 2 * least
               ? 1
               : smaller(work / least, host->threads * per_thread);
}

/* Four at a time, whether or not there are so many: a branch on each would mispredict. */
size_t list_bits(const uint64_t *words, size_t first, size_t end, uint32_t *to) {
    size_t count = 0;
    for (size_t word = first; word < end; word++) {
        uint64_t bits = words[word];
        do {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++, bits &= bits - 1) {
                to[count] = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits | 1ULL << 63);
                count += bits != 0;
            }
        } while (bits);
    }
    return count;
}

void *store_resize(store *self, const graze_host *host, size_t count, size_t kept, size_t size) {
    if (!kept) {
        store_release(self, host);
    }
    void *items = host->allocate(host, count, size);
    if (items) {
        if (self->items) {
            memcpy(items, self->items, kept * size);
        }
        store_release(self, host);
        *self = (store){items, count * size};
    }
    return items;
}

void *store_reserve(store *self, const graze_host *host, size_t count, size_t kept, size_t size) {
    return self->items && count <= self->bytes / size
               ? self->items
               : store_resize(self, host, count + count / 8 + 1, kept, size);
}

void store_release(store *self, const graze_host *host) {
    if (self->items) {
        host->release(host, self->items);
    }
    *self = (store){0};
}
