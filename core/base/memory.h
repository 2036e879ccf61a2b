/* Every heap allocation of the core and its plugins. A null result always means failure. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed. */
void *gz_alloc(size_t count, size_t size);
/* Aligned to 64 bytes and not zeroed. It cannot be resized. */
void *gz_alloc_aligned(size_t count, size_t size);
/* On failure the old block stays valid. New bytes are not zeroed. */
void *gz_resize(void *memory, size_t count, size_t size);
char *gz_copy_text(const char *text);
void gz_free(void *memory);

/* As gz_alloc_aligned, with a count of holders that starts at 1. The last to drop it frees it. Any
 * thread may hold or drop; both pass over null. */
void *gz_alloc_held(size_t count, size_t size);
void *gz_hold_memory(void *memory);
void gz_drop_memory(void *memory);

/* For fault tests: while a gate is set, an allocation fails if it returns false. */
void gz_set_allocation_gate(bool (*gate)(void));
bool gz_allocation_allowed(void);
