/* The only C++ in Graze: one call into Bullet for each function of bridge.h. */
#include "bullet/bridge.h"

#include <btBulletCollisionCommon.h>

#include <new>

struct bullet_world {
    btBroadphaseInterface *phase;
    bullet_method method;
};

static btVector3 corner(const float xyz[3]) {
    return {xyz[0], xyz[1], xyz[2]};
}

static int group_of(const graze_box *box) {
    return box->flags & GRAZE_BOX_STATIC ? btBroadphaseProxy::StaticFilter
                                         : btBroadphaseProxy::DefaultFilter;
}

static uint32_t id_of(const btBroadphaseProxy *proxy) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(proxy->m_clientObject) - 1);
}

static btBroadphaseInterface *create_phase(bullet_method method, size_t capacity,
                                           const graze_box *bounds) {
    if (method == BULLET_SIMPLE) {
        return new (std::nothrow) btSimpleBroadphase(static_cast<int>(capacity));
    }
    if (method == BULLET_TREE) {
        return new (std::nothrow) btDbvtBroadphase;
    }
    const btVector3 low = corner(bounds->min), high = corner(bounds->max);
    const btVector3 slack = low.absolute() + high.absolute() + btVector3(1, 1, 1);
    const bool without_ray_tree = true;
    return new bt32BitAxisSweep3(low - slack, high + slack, static_cast<unsigned>(capacity),
                                 nullptr, without_ray_tree);
}

bullet_world *bullet_create(bullet_method method, size_t capacity, const graze_box *bounds) {
    bullet_world *world = new (std::nothrow) bullet_world{nullptr, method};
    if (world && !(world->phase = create_phase(method, capacity, bounds))) {
        delete world;
        return nullptr;
    }
    return world;
}

void bullet_free(bullet_world *world, bullet_proxy *const *proxies, size_t count) {
    /* Only the tree's proxies are not pooled. Its destroyProxy would search all pairs for each. */
    for (size_t i = 0; world->method == BULLET_TREE && i < count; i++) {
        btAlignedFree(proxies[i]);
    }
    delete world->phase;
    delete world;
}

bullet_proxy *bullet_add(bullet_world *world, const graze_box *box) {
    const int group = group_of(box);
    const int partners = group == btBroadphaseProxy::StaticFilter ? ~group : ~0;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it carries the id, and must not be null. */
    void *client = reinterpret_cast<void *>(uintptr_t{box->id} + 1);
    return world->phase->createProxy(corner(box->min), corner(box->max), BOX_SHAPE_PROXYTYPE,
                                     client, group, partners, nullptr);
}

void bullet_remove(bullet_world *world, bullet_proxy *proxy) {
    world->phase->destroyProxy(proxy, nullptr);
}

bool bullet_move(bullet_world *world, bullet_proxy *proxy, const graze_box *box) {
    if (proxy->m_collisionFilterGroup != group_of(box)) {
        return false;
    }
    world->phase->setAabb(proxy, corner(box->min), corner(box->max), nullptr);
    return true;
}

void bullet_find_pairs(bullet_world *world, graze_pair_sink *pairs) {
    world->phase->calculateOverlappingPairs(nullptr);
    const btBroadphasePairArray &found =
        world->phase->getOverlappingPairCache()->getOverlappingPairArray();
    for (int i = 0; i < found.size(); i++) {
        graze_pair_sink_append(pairs, id_of(found[i].m_pProxy0), id_of(found[i].m_pProxy1));
    }
}
