/* Memory that is freed all at once. A zeroed gz_arena is empty. Not for use by two threads. */
#pragma once

#include <stddef.h>

typedef struct gz_arena {
    struct gz_arena_block *blocks;
    char *next, *limit;
    size_t reserved;
} gz_arena;

enum {
    GZ_ALIGNED_SIZE = 256 /* From this many bytes on, an arena aligns to a cache line. */
};

/* Zeroed, and aligned for any type of that size. */
void *gz_arena_alloc(gz_arena *arena, size_t count, size_t size);
void *gz_arena_copy(gz_arena *arena, const void *items, size_t count, size_t size);
/* `length` bytes of `text`, and a terminator. */
char *gz_arena_text(gz_arena *arena, const char *text, size_t length);
char *gz_arena_format(gz_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Empties it, but keeps room for as much again. */
void gz_arena_reset(gz_arena *arena);
void gz_arena_free(gz_arena *arena);

#define GZ_NEW(arena, type, count) ((type *)gz_arena_alloc(arena, count, sizeof(type)))
