#include "base/memory.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static bool (*allocation_gate)(void);

void gz_set_allocation_gate(bool (*gate)(void)) {
    allocation_gate = gate;
}

bool gz_allocation_allowed(void) {
    return !allocation_gate || allocation_gate();
}

/* 0 if the request cannot be met. An empty request takes a byte, so that null means failure. */
static size_t bytes_for(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2 ||
        !gz_allocation_allowed()) {
        return 0;
    }
    return bytes ? bytes : 1;
}

void *gz_alloc(size_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return bytes ? calloc(1, bytes) : NULL;
}

void *gz_alloc_aligned(size_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return bytes ? aligned_alloc(64, (bytes + 63) & ~(size_t)63) : NULL;
}

void *gz_resize(void *memory, size_t count, size_t size) {
    const size_t bytes = bytes_for(count, size);
    return bytes ? realloc(memory, bytes) : NULL;
}

char *gz_copy_text(const char *text) {
    const size_t size = strlen(text) + 1;
    char *copy = gz_resize(NULL, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void gz_free(void *memory) {
    free(memory);
}

/* It lies just before the memory. */
typedef struct holders {
    _Alignas(64) atomic_size_t count;
} holders;

void *gz_alloc_held(size_t count, size_t size) {
    size_t bytes;
    holders *head = __builtin_mul_overflow(count, size, &bytes)
                        ? NULL
                        : gz_alloc_aligned(bytes / sizeof *head + 2, sizeof *head);
    if (!head) {
        return NULL;
    }
    atomic_init(&head->count, 1);
    return head + 1;
}

void *gz_hold_memory(void *memory) {
    if (memory) {
        ((holders *)memory)[-1].count++;
    }
    return memory;
}

void gz_drop_memory(void *memory) {
    if (memory && --((holders *)memory)[-1].count == 0) {
        gz_free((holders *)memory - 1);
    }
}
