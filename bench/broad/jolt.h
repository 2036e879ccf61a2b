/* Jolt's four-way tree as a peer, driven as its own step drives it. A part of peers.cpp. */
#pragma once

#include <Jolt/Jolt.h>

#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Body/BodyPair.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>

namespace {

/* A box that has not changed is a sleeping body, and the pairs of two such carry over. */
class Jolt : public Peer, JPH::BodyPairCollector, JPH::BroadPhaseLayerInterface {
    using Ids = std::vector<JPH::BodyID>;

    JPH::BodyManager manager;
    JPH::BroadPhaseQuadTree tree;
    JPH::BodyCreationSettings settings;
    std::vector<JPH::Body *> bodies; /* Jolt numbers them as they are made. */
    std::vector<uint8_t> asks;
    Ids awake, listed, others;
    size_t moves_since_rebuild = 0;
    Frame *current = nullptr;

    JPH::uint GetNumBroadPhaseLayers() const override {
        return 1;
    }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer) const override {
        return JPH::BroadPhaseLayer(0);
    }
    const char *GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override {
        return "boxes";
    }
    void AddHit(const JPH::BodyPair &hit) override {
        current->pairs.push_back({hit.mBodyA.GetIndex(), hit.mBodyB.GetIndex()});
    }

    static int size_of(const Ids &ids) {
        return static_cast<int>(ids.size());
    }

    void list_others(size_t first, size_t end) {
        others.clear();
        for (size_t id = first; id < end; id++) {
            others.push_back(bodies[id]->GetID());
        }
    }

    /* The bounds are written directly, as no other peer has shapes to bound either. */
    void place(const graze_box &box) {
        if (box.id == bodies.size()) {
            bodies.push_back(manager.AllocateBody(settings));
            asks.push_back(0);
            if (!manager.AddBody(bodies.back())) {
                throw std::length_error("the trace outgrows Jolt's table of bodies");
            }
        }
        auto &bounds = const_cast<JPH::AABox &>(bodies[box.id]->GetWorldSpaceBounds());
        bounds.mMin = JPH::Vec3(box.min[0], box.min[1], box.min[2]);
        bounds.mMax = JPH::Vec3(box.max[0], box.max[1], box.max[2]);
        listed.push_back(bodies[box.id]->GetID());
        asks[box.id] = 1;
    }

    void wake_the_listed() {
        others.clear();
        std::copy_if(awake.begin(), awake.end(), std::back_inserter(others),
                     [&](JPH::BodyID id) { return !asks[id.GetIndex()]; });
        manager.DeactivateBodies(others.data(), size_of(others));
        manager.ActivateBodies(listed.data(), size_of(listed));
        awake = listed;
    }

    /* A move only widens nodes. Rebuilding this seldom is faster than in every frame. */
    void rebuild_if_due(size_t count) {
        if (2 * (moves_since_rebuild += listed.size()) >= count) {
            moves_since_rebuild = 0;
            tree.FrameSync();
            tree.LockModifications();
            tree.UpdateFinalize(tree.UpdatePrepare());
            tree.UnlockModifications();
        }
    }

  public:
    explicit Jolt(size_t count) {
        settings.SetShape(new JPH::SphereShape(1));
        manager.Init(static_cast<JPH::uint>(2 * count + 1024), 1, *this);
        tree.Init(&manager, *this);
    }

    void find_pairs(Frame &frame) override {
        const size_t count = frame.boxes.size();
        current = &frame;
        listed.clear();
        for (uint32_t id : frame.changed) {
            place(frame.boxes[id]);
        }
        for (size_t id = frame.last_count; id < count; id++) {
            place(frame.boxes[id]);
        }
        const auto is_old = [&](graze_pair pair) {
            return (asks[pair.a] | asks[pair.b]) || std::max(pair.a, pair.b) >= count;
        };
        frame.pairs.erase(std::remove_if(frame.pairs.begin(), frame.pairs.end(), is_old),
                          frame.pairs.end());
        wake_the_listed();
        list_others(std::min(count, frame.last_count), std::max(count, frame.last_count));
        if (count < frame.last_count) {
            tree.RemoveBodies(others.data(), size_of(others));
        } else if (count > frame.last_count) {
            tree.AddBodiesFinalize(others.data(), size_of(others),
                                   tree.AddBodiesPrepare(others.data(), size_of(others)));
        }
        if (!listed.empty()) {
            tree.NotifyBodiesAABBChanged(listed.data(), size_of(listed), true);
            rebuild_if_due(count);
            tree.FindCollidingPairs(listed.data(), size_of(listed), 0, {}, {}, *this);
        }
        for (JPH::BodyID id : listed) {
            asks[id.GetIndex()] = 0;
        }
    }
};

} // namespace
