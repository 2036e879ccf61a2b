/* Memory, messages and threads for a broad phase. */
#include "collision/broad/services.h"

#include "base/elementary.h"

#include <string.h>

enum {
    LINE = 64,
    SMALLEST_BLOCK = 1 << 14,
};

bool gz_reserve_bulk(void *memory, size_t *capacity, size_t wanted, size_t kept, size_t size) {
    void *old;
    memcpy(&old, memory, sizeof old);
    if (old && wanted <= *capacity) {
        return true;
    }
    const size_t room = wanted + wanted / (old ? 4 : 64);
    void *grown = gz_alloc_aligned(room, size);
    if (!grown) {
        return false;
    }
    if (old) {
        memcpy(grown, old, kept * size);
    }
    gz_free(old);
    memcpy(memory, &grown, sizeof grown);
    *capacity = room;
    return true;
}

static void *allocate(const graze_host *host, size_t count, size_t size) {
    (void)host;
    return gz_alloc_aligned(count, size);
}

static void release(const graze_host *host, void *memory) {
    (void)host;
    gz_free(memory);
}

/* The smallest, so that a few bytes do not tie up a large one. */
static gz_scratch_block *block_with_room(gz_broad_services *self, size_t bytes) {
    gz_scratch_block *best = NULL;
    for (size_t i = 0; i < self->scratch.count; i++) {
        gz_scratch_block *block = &self->scratch.items[i];
        if (block->size - block->used >= bytes && (!best || block->size < best->size)) {
            best = block;
        }
    }
    if (best) {
        return best;
    }
    gz_scratch_block block = {.size = bytes + bytes / 4 + SMALLEST_BLOCK};
    block.memory = gz_alloc_aligned(block.size, 1);
    if (!block.memory || !gz_array_push(&self->scratch, block)) {
        gz_free(block.memory);
        return NULL;
    }
    self->scratch_grew = true;
    return &self->scratch.items[self->scratch.count - 1];
}

static void *scratch(const graze_host *host, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        return NULL;
    }
    bytes = (bytes / LINE + 1) * LINE;
    gz_scratch_block *block = block_with_room((gz_broad_services *)host, bytes);
    if (!block) {
        return NULL;
    }
    block->used += bytes;
    return block->memory + block->used - bytes;
}

static void report(const graze_host *host, graze_severity severity, const char *text) {
    const gz_broad_services *self = (const gz_broad_services *)host;
    gz_say(&self->runtime->report, severity <= GRAZE_NOTE ? severity : GRAZE_NOTE, GZ_NOWHERE,
           "%s: %s", self->name, text ? text : "");
}

static void parallel_for(const graze_host *host, size_t count, graze_task *task, void *context) {
    gz_parallel_for(((const gz_broad_services *)host)->runtime->pool, count, task, context);
}

void gz_broad_services_open(gz_broad_services *services, gz_runtime *runtime, const char *name) {
    const graze_host host = {.size = sizeof host,
                             .threads = gz_pool_threads(runtime->pool),
                             .simd = runtime->simd,
                             .allocate = allocate,
                             .release = release,
                             .scratch = scratch,
                             .report = report,
                             .parallel_for = parallel_for,
                             .sine = gz_sin,
                             .cosine = gz_cos,
                             .exponential = gz_exp,
                             .logarithm = gz_log};
    *services = (gz_broad_services){.host = host, .runtime = runtime, .name = name};
}

void gz_broad_services_hold_blocks(gz_broad_services *services) {
    for (size_t i = 0; i < services->scratch.count; i++) {
        services->scratch.items[i].held = services->scratch.items[i].used > 0;
    }
}

void gz_broad_services_free_other_blocks(gz_broad_services *services) {
    size_t kept = 0;
    for (size_t i = 0; i < services->scratch.count; i++) {
        const gz_scratch_block block = services->scratch.items[i];
        if (block.held) {
            services->scratch.items[kept++] = block;
        } else {
            gz_free(block.memory);
        }
    }
    services->scratch.count = kept;
}

void gz_broad_services_end_pass(gz_broad_services *services) {
    if (services->scratch_grew) { /* So an idle block is outgrown. */
        gz_broad_services_hold_blocks(services);
        gz_broad_services_free_other_blocks(services);
    }
    for (size_t i = 0; i < services->scratch.count; i++) {
        services->scratch.items[i].used = 0;
    }
    services->scratch_grew = false;
}

void gz_broad_services_close(gz_broad_services *services) {
    for (size_t i = 0; i < services->scratch.count; i++) {
        gz_free(services->scratch.items[i].memory);
    }
    gz_array_free(&services->scratch);
}
