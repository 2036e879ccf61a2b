#include "recent_searches.h"

#include "base/memory.h"

#include <string.h>

enum {
    MOST_PARTNERS = 24
};

struct recent_search {
    recent_search *earlier;
    search_key key;
    uint32_t count, capacity;
    gz_mesh_point points[];
};

/* Takes the partner's search out of the list; or else the oldest, if the list is full. The lock is
 * held for that walk alone. */
static recent_search *take(model_searches *self, uint64_t partner, bool or_oldest) {
    while (atomic_exchange_explicit(&self->locked, true, memory_order_acquire)) {
    }
    recent_search **place = &self->latest;
    for (int seen = 1; *place && (*place)->key.partner != partner &&
                       !(or_oldest && seen >= MOST_PARTNERS && !(*place)->earlier);
         seen++) {
        place = &(*place)->earlier;
    }
    recent_search *taken = *place;
    *place = taken ? taken->earlier : NULL;
    atomic_store_explicit(&self->locked, false, memory_order_release);
    return taken;
}

static void put_first(model_searches *self, recent_search *search) {
    while (atomic_exchange_explicit(&self->locked, true, memory_order_acquire)) {
    }
    search->earlier = self->latest;
    self->latest = search;
    atomic_store_explicit(&self->locked, false, memory_order_release);
}

static bool is_same(const gz_snapped_search *a, const gz_snapped_search *b) {
    const gz_quat p = a->pose.rotation, q = b->pose.rotation;
    const gz_vec3 u = a->pose.position, v = b->pose.position;
    return a->travel == b->travel && a->reach == b->reach && u.x == v.x && u.y == v.y &&
           u.z == v.z && p.x == q.x && p.y == q.y && p.z == q.z && p.w == q.w;
}

uint32_t recall_search(model_searches *self, const search_key *key, gz_mesh_point *points) {
    recent_search *kept = take(self, key->partner, false);
    if (!kept) {
        return GZ_NONE;
    }
    const uint32_t count = is_same(&kept->key.search, &key->search) ? kept->count : GZ_NONE;
    if (count != GZ_NONE) {
        memcpy(points, kept->points, count * sizeof *points);
    }
    put_first(self, kept);
    return count;
}

bool keep_search(model_searches *self, const search_key *key, const gz_mesh_point *points,
                 uint32_t count) {
    recent_search *kept = take(self, key->partner, true);
    if (!kept || kept->capacity < count) {
        gz_free(kept);
        if (!(kept = gz_alloc(1, sizeof *kept + count * sizeof *points))) {
            return false;
        }
        kept->capacity = count;
    }
    kept->key = *key;
    kept->count = count;
    memcpy(kept->points, points, count * sizeof *points);
    put_first(self, kept);
    return true;
}

void forget_searches(model_searches *self) {
    while (self->latest) {
        recent_search *earlier = self->latest->earlier;
        gz_free(self->latest);
        self->latest = earlier;
    }
}
