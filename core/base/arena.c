#include "base/arena.h"

#include "base/memory.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct gz_arena_block {
    struct gz_arena_block *previous;
} gz_arena_block;

enum {
    SMALLEST_BLOCK = 1 << 10, /* Holds an added body with its shape. */
    LARGEST_BLOCK = 4 << 20,
    WIDEST_ALIGNMENT = 64,
#ifdef __SANITIZE_ADDRESS__
    GUARD_BYTES = 16,
#else
    GUARD_BYTES = 0,
#endif
};

static char *add_block(gz_arena *arena, size_t bytes) {
    gz_arena_block *block = gz_alloc(1, sizeof *block + bytes);
    if (!block) {
        return NULL;
    }
    block->previous = arena->blocks;
    arena->blocks = block;
    arena->reserved += bytes;
    ASAN_POISON_MEMORY_REGION(block + 1, bytes);
    return (char *)(block + 1);
}

static char *aligned(char *start, size_t alignment) {
    return start + (-(uintptr_t)start & (alignment - 1));
}

static char *take(gz_arena *arena, size_t bytes, size_t alignment) {
    const size_t padded = bytes + alignment + GUARD_BYTES;
    if (!arena->next || padded > (size_t)(arena->limit - arena->next)) {
        size_t block = arena->reserved < SMALLEST_BLOCK ? SMALLEST_BLOCK : arena->reserved;
        block = block > LARGEST_BLOCK ? LARGEST_BLOCK : block;
        /* A large request gets a block to itself, so the rest of the current one stays in use. */
        const bool alone = padded > block / 4;
        char *start = add_block(arena, alone ? padded : block);
        if (!start || alone) {
            return start ? aligned(start, alignment) : NULL;
        }
        arena->next = start;
        arena->limit = start + block;
    }
    char *start = aligned(arena->next, alignment);
    arena->next = start + bytes + GUARD_BYTES;
    return start;
}

void *gz_arena_alloc(gz_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2 ||
        !gz_allocation_allowed()) {
        return NULL;
    }
    const size_t lowest_bit = size & -size;
    const size_t natural = lowest_bit < 8 ? 8 : lowest_bit;
    const bool widest = bytes >= GZ_ALIGNED_SIZE || natural > WIDEST_ALIGNMENT;
    char *start = take(arena, bytes, widest ? WIDEST_ALIGNMENT : natural);
    if (start) {
        ASAN_UNPOISON_MEMORY_REGION(start, bytes);
    }
    return start;
}

void *gz_arena_copy(gz_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = gz_arena_alloc(arena, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

char *gz_arena_text(gz_arena *arena, const char *text, size_t length) {
    char *copy = gz_arena_alloc(arena, length + 1, 1);
    return copy && length ? memcpy(copy, text, length) : copy;
}

char *gz_arena_format(gz_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : gz_arena_alloc(arena, (size_t)length + 1, 1);
    if (text) {
        va_start(arguments, format);
        vsnprintf(text, (size_t)length + 1, format, arguments);
        va_end(arguments);
    }
    return text;
}

void gz_arena_reset(gz_arena *arena) {
    if (arena->blocks && (arena->blocks->previous || !arena->next)) {
        const size_t room = 2 * arena->reserved;
        gz_arena_free(arena);
        arena->next = add_block(arena, room);
        arena->limit = arena->next ? arena->next + room : NULL;
    } else if (arena->blocks) {
        char *start = (char *)(arena->blocks + 1);
        ASAN_UNPOISON_MEMORY_REGION(start, arena->reserved);
        arena->next = memset(start, 0, (size_t)(arena->next - start));
        ASAN_POISON_MEMORY_REGION(start, arena->reserved);
    }
}

void gz_arena_free(gz_arena *arena) {
    while (arena->blocks) {
        gz_arena_block *previous = arena->blocks->previous;
        gz_free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (gz_arena){0};
}
