/* Replays a box trace through another library's broad phase, and answers as `graze bench --json`.
 *
 *     peers NAME TRACE SECONDS
 *
 * Each peer is told, for free, which boxes have changed, and is timed until it has the exact pairs.
 */
extern "C" {
#include "base/clock.h"
#include "output/trace.h"
}

#include <CGAL/box_intersection_d.h>
#include <btBulletCollisionCommon.h>
#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <ode/ode.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Frame {
    std::vector<graze_box> boxes;
    std::vector<uint32_t> changed; /* Of the ids that the last frame had too. */
    size_t last_count = 0;
    std::vector<graze_pair> pairs; /* On entry, those of the last frame. */

    void add_if_overlapping(uint32_t a, uint32_t b) {
        if (graze_boxes_overlap(&boxes[a], &boxes[b])) {
            pairs.push_back({a, b});
        }
    }
};

struct Peer {
    virtual ~Peer() = default;
    virtual void find_pairs(Frame &frame) = 0;
};

void *pointer_for(size_t id) {
    return reinterpret_cast<void *>(id); /* NOLINT(performance-no-int-to-ptr) */
}

uint32_t id_in(const void *pointer) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
}

class Bullet : public Peer {
    btBroadphaseInterface *phase; /* Never freed: removing its proxies takes quadratic time. */
    std::vector<btBroadphaseProxy *> proxies;

    static btVector3 at(const float *xyz) {
        return {xyz[0], xyz[1], xyz[2]};
    }

  public:
    explicit Bullet(btBroadphaseInterface *chosen) : phase(chosen) {}

    void find_pairs(Frame &frame) override {
        while (proxies.size() > frame.boxes.size()) {
            phase->destroyProxy(proxies.back(), nullptr);
            proxies.pop_back();
        }
        for (uint32_t id : frame.changed) {
            phase->setAabb(proxies[id], at(frame.boxes[id].min), at(frame.boxes[id].max), nullptr);
        }
        while (proxies.size() < frame.boxes.size()) {
            const graze_box &box = frame.boxes[proxies.size()];
            proxies.push_back(phase->createProxy(at(box.min), at(box.max), 0, pointer_for(box.id),
                                                 1, 1, nullptr));
        }
        auto *tree = dynamic_cast<btDbvtBroadphase *>(phase);
        if (tree && !frame.last_count) {
            tree->optimize();
            tree->m_cupdates = 1; /* Sweeping out stale pairs less often is faster. */
        }
        phase->calculateOverlappingPairs(nullptr);
        btBroadphasePairArray &cached = phase->getOverlappingPairCache()->getOverlappingPairArray();
        frame.pairs.clear();
        for (int i = 0; i < cached.size(); i++) {
            /* The pair's spare word holds its ids, so that the proxies need not be read again. */
            void *&ids = cached[i].m_internalInfo1;
            if (!ids) {
                ids = pointer_for(id_in(cached[i].m_pProxy0->m_clientObject) |
                                  size_t{id_in(cached[i].m_pProxy1->m_clientObject)} << 32);
            }
            frame.add_if_overlapping(id_in(ids),
                                     static_cast<uint32_t>(reinterpret_cast<uintptr_t>(ids) >> 32));
        }
    }
};

class Fcl : public Peer {
    using Object = fcl::CollisionObjectf;
    struct Bounded : Object {
        using Object::aabb;
        using Object::Object;
    };
    using Visitor = std::function<void(uint32_t, uint32_t)>;

    bool rebuild;
    std::shared_ptr<fcl::CollisionGeometryf> shape = std::make_shared<fcl::Spheref>(1.0F);
    std::deque<Bounded> objects;
    fcl::DynamicAABBTreeCollisionManagerf tree;

    static bool visit(Object *a, Object *b, void *visitor) {
        (*static_cast<Visitor *>(visitor))(id_in(a->getUserData()), id_in(b->getUserData()));
        return false;
    }

    Object *placed(const graze_box &box) {
        objects[box.id].aabb.min_ = fcl::Vector3f(box.min);
        objects[box.id].aabb.max_ = fcl::Vector3f(box.max);
        return &objects[box.id];
    }

    /* The pairs of resting boxes carry over, and only the others ask. */
    void pair_the_changed(Frame &frame, const std::vector<Object *> &changed) {
        std::vector<bool> asks(frame.boxes.size());
        for (uint32_t id : frame.changed) {
            asks[id] = true;
        }
        const auto is_old = [&](graze_pair pair) { return asks[pair.a] || asks[pair.b]; };
        frame.pairs.erase(std::remove_if(frame.pairs.begin(), frame.pairs.end(), is_old),
                          frame.pairs.end());
        tree.update(changed);
        for (uint32_t id : frame.changed) {
            Visitor keep = [&](uint32_t a, uint32_t b) {
                const uint32_t other = a == id ? b : a;
                if (!asks[other] || id < other) {
                    frame.pairs.push_back({a, b});
                }
            };
            tree.collide(&objects[id], &keep, visit);
        }
    }

  public:
    explicit Fcl(bool each_frame) : rebuild(each_frame) {
        const int morton_order = 2;
        tree.tree_init_level = rebuild ? morton_order : tree.tree_init_level;
    }

    void find_pairs(Frame &frame) override {
        while (objects.size() < frame.boxes.size()) {
            objects.emplace_back(shape);
            objects.back().setUserData(pointer_for(objects.size() - 1));
        }
        const bool same_count = frame.boxes.size() == frame.last_count;
        std::vector<Object *> listed;
        if (same_count && 10 * frame.changed.size() < frame.boxes.size()) {
            for (uint32_t id : frame.changed) {
                listed.push_back(placed(frame.boxes[id]));
            }
            return pair_the_changed(frame, listed);
        }
        for (const graze_box &box : frame.boxes) {
            listed.push_back(placed(box));
        }
        if (same_count && !rebuild) {
            tree.update();
        } else {
            tree.clear();
            tree.registerObjects(listed);
        }
        frame.pairs.clear();
        Visitor keep = [&](uint32_t a, uint32_t b) { frame.pairs.push_back({a, b}); };
        tree.collide(&keep, visit);
    }
};

/* Geoms of a class of their own, whose data is the box itself. */
class Ode : public Peer {
    dSpaceID space;
    int box_class;
    std::vector<dGeomID> geoms;
    std::deque<graze_box> boxes;

    static const graze_box *box_of(dGeomID geom) {
        return static_cast<const graze_box *>(dGeomGetData(geom));
    }

  public:
    explicit Ode(bool hashed) {
        dInitODE();
        dGeomClass about{};
        about.collider = [](int) -> dColliderFn * { return nullptr; };
        about.aabb = [](dGeomID geom, dReal *bounds) {
            for (size_t k = 0; k < 6; k++) {
                bounds[k] = (k % 2 ? box_of(geom)->max : box_of(geom)->min)[k / 2];
            }
        };
        box_class = dCreateGeomClass(&about);
        space =
            hashed ? dHashSpaceCreate(nullptr) : dSweepAndPruneSpaceCreate(nullptr, dSAP_AXES_XZY);
        if (hashed) {
            dHashSpaceSetLevels(space, 1, 6);
        }
    }

    void find_pairs(Frame &frame) override {
        while (geoms.size() > frame.boxes.size()) {
            dGeomDestroy(geoms.back());
            geoms.pop_back();
            boxes.pop_back();
        }
        for (uint32_t id : frame.changed) {
            boxes[id] = frame.boxes[id];
            dGeomSetPosition(geoms[id], 0, 0, 0); /* Has ODE ask for the bounds again. */
        }
        while (geoms.size() < frame.boxes.size()) {
            boxes.push_back(frame.boxes[geoms.size()]);
            geoms.push_back(dCreateGeom(box_class));
            dGeomSetData(geoms.back(), &boxes.back());
            dSpaceAdd(space, geoms.back());
        }
        frame.pairs.clear();
        dSpaceCollide(space, &frame, [](void *to, dGeomID a, dGeomID b) {
            static_cast<Frame *>(to)->add_if_overlapping(box_of(a)->id, box_of(b)->id);
        });
    }
};

class Cgal : public Peer {
    struct Traits {
        using Box_parameter = const graze_box &;
        using NT = float;
        using ID = uint32_t;
        static NT min_coord(Box_parameter box, int axis) {
            return box.min[axis];
        }
        static NT max_coord(Box_parameter box, int axis) {
            return box.max[axis];
        }
        static ID id(Box_parameter box) {
            return box.id;
        }
        static int dimension() {
            return 3;
        }
    };
    std::vector<graze_box> shuffled;

  public:
    void find_pairs(Frame &frame) override {
        const std::ptrdiff_t scan_below = 500; /* Far faster than the default. */
        shuffled = frame.boxes;
        frame.pairs.clear();
        const auto keep = [&](const graze_box &a, const graze_box &b) {
            frame.pairs.push_back({a.id, b.id});
        };
        CGAL::box_self_intersection_d(shuffled.begin(), shuffled.end(), keep, Traits(), scan_below,
                                      CGAL::Box_intersection_d::CLOSED);
    }
};

Peer *bullet_sweep(size_t count) {
    const btVector3 reach(4e6, 4e6, 4e6);
    return new Bullet(
        new bt32BitAxisSweep3(-reach, reach, static_cast<unsigned>(2 * count + 2), nullptr, true));
}

} // namespace

#ifdef WITH_JOLT
#include "jolt.h"
#endif

namespace {

Peer *create(const std::string &name, size_t count) {
#ifdef WITH_JOLT
    if (name == "jolt") {
        JPH::RegisterDefaultAllocator();
        return new Jolt(count);
    }
#endif
    return name == "bullet-tree"    ? new Bullet(new btDbvtBroadphase)
           : name == "bullet-sweep" ? bullet_sweep(count)
           : name == "fcl-refit"    ? new Fcl(false)
           : name == "fcl-rebuild"  ? new Fcl(true)
           : name == "ode-hash"     ? new Ode(true)
           : name == "ode-sweep"    ? new Ode(false)
           : name == "cgal"         ? static_cast<Peer *>(new Cgal)
                                    : nullptr;
}

void take_boxes(Frame &frame, const gz_trace_reader &reader) {
    frame.last_count = frame.boxes.size();
    frame.changed.clear();
    for (uint32_t id = 0; id < std::min(frame.last_count, reader.boxes.count); id++) {
        const void *before = &frame.boxes[id], *now = &reader.boxes.items[id];
        if (memcmp(before, now, sizeof(graze_box)) != 0) {
            frame.changed.push_back(id);
        }
    }
    frame.boxes.assign(reader.boxes.items, reader.boxes.items + reader.boxes.count);
}

void print_frame(std::vector<graze_pair> pairs, bool first) {
    for (graze_pair &pair : pairs) {
        pair = {std::min(pair.a, pair.b), std::max(pair.a, pair.b)};
    }
    printf("%s{\"pairs\":%zu,\"checksum\":\"%016llx\"}", first ? "{\"frames\":[" : ",",
           pairs.size(),
           static_cast<unsigned long long>(gz_pairs_checksum(pairs.data(), pairs.size())));
}

/* Stops early once `seconds` are spent on frames after the first. */
bool replay(const char *name, gz_trace_reader &reader, double seconds) {
    std::unique_ptr<Peer> peer;
    Frame frame;
    std::vector<double> times;
    /* Bullet's tree takes a few slow frames to settle, which must not be all that is timed. */
    const size_t fewest_frames = 9;
    while (reader.frames_read < reader.frames && (seconds > 0 || times.size() < fewest_frames)) {
        if (gz_trace_read_frame(&reader) != GRAZE_OK) {
            return false;
        }
        take_boxes(frame, reader);
        const bool first = !peer;
        if (first && (peer.reset(create(name, frame.boxes.size())), !peer)) {
            return false;
        }
        /* Other programs must not slow a peer. */
        const double start = gz_seconds_on(CLOCK_PROCESS_CPUTIME_ID);
        peer->find_pairs(frame);
        if (!first) {
            times.push_back(gz_seconds_on(CLOCK_PROCESS_CPUTIME_ID) - start);
            seconds -= times.back();
        }
        print_frame(frame.pairs, first);
    }
    std::sort(times.begin(), times.end());
    return !times.empty() &&
           printf("],\"median_ms\":%g}\n", 1e3 * times[(times.size() - 1) / 2]) > 0;
}

} // namespace

int main(int argc, char **argv) try {
    gz_report silent{};
    gz_trace_reader reader{};
    FILE *file = argc == 4 ? fopen(argv[2], "rb") : nullptr;
    if (!file || gz_trace_open(&reader, &silent, file, argv[2]) != GRAZE_OK ||
        !replay(argv[1], reader, strtod(argv[3], nullptr))) {
        fputs("usage: peers NAME TRACE SECONDS, with a sound trace of two frames or more\n",
              stderr);
        return 2;
    }
    return 0;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
