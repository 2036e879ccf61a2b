/* Bullet's broad phases, for C. Bullet allocates for itself. */
#pragma once

#include <graze/broad_phase.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bullet_world bullet_world;
typedef struct btBroadphaseProxy bullet_proxy;

typedef enum bullet_method {
    BULLET_TREE,
    BULLET_SWEEP,
    BULLET_SIMPLE
} bullet_method;

/* For up to `capacity` boxes, best if they stay in `bounds`. Null if memory runs out. */
bullet_world *bullet_create(bullet_method method, size_t capacity, const graze_box *bounds);
/* Frees its proxies too; a null one among them is passed over. */
void bullet_free(bullet_world *world, bullet_proxy *const *proxies, size_t count);

bullet_proxy *bullet_add(bullet_world *world, const graze_box *box);
void bullet_remove(bullet_world *world, bullet_proxy *proxy);
/* False if the box has become static or ceased to be, which needs a new proxy. */
bool bullet_move(bullet_world *world, bullet_proxy *proxy, const graze_box *box);
/* Bullet enlarges boxes and drops old pairs lazily, so there are extras. */
void bullet_find_pairs(bullet_world *world, graze_pair_sink *pairs);

#ifdef __cplusplus
}
#endif
