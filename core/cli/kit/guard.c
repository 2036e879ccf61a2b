#include "cli/kit/guard.h"

#include <malloc.h>
#include <pthread.h>

enum {
    JUNK = 0xA5,
    CANARY = 0xC7,
    CANARY_SIZE = 128,
    IN_USE = 0x67756172
};

/* The plugin's bytes follow it, and then the second canary. */
typedef struct block {
    _Alignas(64) struct block *previous;
    struct block *next;
    size_t bytes;
    uint32_t mark;
    bool is_scratch;
    _Alignas(64) unsigned char canary[CANARY_SIZE];
} block;

static struct {
    pthread_mutex_t lock;
    block *latest;
    size_t bytes;
    graze_status (*create)(void *self, const graze_host *host);
    char misuse[GZ_CAUSE_SIZE]; /* The first. */
} guard = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *take(size_t count, size_t size, bool is_scratch) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) {
        return NULL;
    }
    block *made = gz_alloc_aligned(1, sizeof *made + bytes + CANARY_SIZE);
    if (!made) {
        return NULL;
    }
    *made = (block){.bytes = bytes, .mark = IN_USE, .is_scratch = is_scratch};
    memset(made->canary, CANARY, CANARY_SIZE);
    memset(made + 1, JUNK, bytes);
    memset((char *)(made + 1) + bytes, CANARY, CANARY_SIZE);
    pthread_mutex_lock(&guard.lock);
    made->previous = guard.latest;
    if (guard.latest) {
        guard.latest->next = made;
    }
    guard.latest = made;
    guard.bytes += bytes;
    pthread_mutex_unlock(&guard.lock);
    return made + 1;
}

static void inspect(const block *own) {
    const unsigned char *after = (const unsigned char *)(own + 1) + own->bytes;
    for (size_t i = 0; i < CANARY_SIZE && !*guard.misuse; i++) {
        if (after[i] != CANARY || own->canary[i] != CANARY) {
            snprintf(guard.misuse, sizeof guard.misuse,
                     "it wrote %s %zu bytes from the host's `%s`",
                     after[i] != CANARY ? "past the end of" : "before the start of", own->bytes,
                     own->is_scratch ? "scratch" : "allocate");
        }
    }
}

static void give_back(block *own) {
    inspect(own);
    *(own->next ? &own->next->previous : &guard.latest) = own->previous;
    if (own->previous) {
        own->previous->next = own->next;
    }
    guard.bytes -= own->bytes;
    own->mark = 0;
    memset(own + 1, JUNK, own->bytes);
    gz_free(own);
}

static void *allocate(const graze_host *host, size_t count, size_t size) {
    (void)host;
    return take(count, size, false);
}

static void *scratch(const graze_host *host, size_t count, size_t size) {
    (void)host;
    return take(count, size, true);
}

static void release(const graze_host *host, void *memory) {
    (void)host;
    block *own = memory ? (block *)memory - 1 : NULL;
    pthread_mutex_lock(&guard.lock);
    if (own && own->mark == IN_USE && !own->is_scratch) {
        give_back(own);
    } else if (own) {
        strcpy(guard.misuse, "it released memory twice, or memory that `allocate` did not give");
    }
    pthread_mutex_unlock(&guard.lock);
}

static graze_status create(void *self, const graze_host *host) {
    graze_host *own = (graze_host *)host;
    own->allocate = allocate;
    own->release = release;
    own->scratch = scratch;
    return guard.create ? guard.create(self, host) : GRAZE_OK;
}

void gz_guard_class(gz_class *class) {
    guard.create = class->about.create;
    class->about.create = create;
}

gz_fault gz_guard_end_pass(gz_finding *finding) {
    for (block *own = guard.latest, *previous; own; own = previous) {
        previous = own->previous;
        own->is_scratch ? give_back(own) : inspect(own);
    }
    return *guard.misuse ? gz_blame(finding, GZ_OVERRUN, "%s", guard.misuse) : GZ_NO_FAULT;
}

gz_fault gz_guard_conclude(gz_finding *finding) {
    GZ_PASS(gz_guard_end_pass(finding));
    return guard.latest
               ? gz_blame(finding, GZ_LEAK,
                          "it leaks: %zu bytes from the host's `allocate` were not released "
                          "by the end of `destroy`",
                          guard.bytes)
               : GZ_NO_FAULT;
}

size_t gz_heap_bytes(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}
