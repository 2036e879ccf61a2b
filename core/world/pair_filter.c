/* SOFA's rules on pairs of models, and Graze's own on bodies and layers. */
#include "world/pair_filter.h"

static const struct {
    const char *cause, *remedy;
} wording[] = {
    [GZ_PAIR_INACTIVE] = {"a model is inactive", "set active=\"true\" on it"},
    [GZ_PAIR_EMPTY] = {"a model has no elements", "check its state and its topology"},
    [GZ_PAIR_ONE_BODY] = {"both are shapes of one body", "give each its own RigidBody"},
    [GZ_PAIR_BOTH_STATIC] = {"both are static",
                             "put one under a RigidBody that moves, or set simulated=\"true\""},
    [GZ_PAIR_BOTH_PLANES] = {"both are planes", "make one a box"},
    [GZ_PAIR_BOTH_SENSORS] = {"both are sensors", "take \"sensor\" off one"},
    [GZ_PAIR_NO_SELF_COLLISION] = {"they are in one node, without self collision",
                                   "set selfCollision=\"true\" on both"},
    [GZ_PAIR_SHARED_GROUP] = {"they share a group", "take the common number out of one \"group\""},
    [GZ_PAIR_LAYERS_APART] = {"one is in no layer that the other collides with",
                              "add the \"layer\" of each to the other's \"collidesWith\""},
};

static bool share_a_group(const gz_model *a, const gz_model *b) {
    for (size_t i = 0, j = 0; i < a->group_count && j < b->group_count;) {
        if (a->groups[i] == b->groups[j]) {
            return true;
        }
        if (a->groups[i] < b->groups[j]) {
            i++;
        } else {
            j++;
        }
    }
    return false;
}

gz_pair_verdict gz_judge_pair(const gz_model *a, const gz_model *b) {
    const uint32_t both = a->flags & b->flags;
    if (!(both & GZ_MODEL_ACTIVE)) {
        return GZ_PAIR_INACTIVE;
    }
    if (!a->element_count || !b->element_count) {
        return GZ_PAIR_EMPTY;
    }
    if ((both & GZ_MODEL_PLACED) && a->state && a->state == b->state) {
        return GZ_PAIR_ONE_BODY;
    }
    if (!((a->flags | b->flags) & GZ_MODEL_SIMULATED)) {
        return GZ_PAIR_BOTH_STATIC;
    }
    if (a->kind == GZ_PLANE && b->kind == GZ_PLANE) {
        return GZ_PAIR_BOTH_PLANES;
    }
    if (both & GZ_MODEL_SENSOR) {
        return GZ_PAIR_BOTH_SENSORS;
    }
    if (a->object == b->object && !(both & GZ_MODEL_SELF_COLLISION)) {
        return GZ_PAIR_NO_SELF_COLLISION;
    }
    if (a->object != b->object && share_a_group(a, b)) {
        return GZ_PAIR_SHARED_GROUP;
    }
    const bool layers_meet = (a->layers & b->collides_with) && (b->layers & a->collides_with);
    return layers_meet ? GZ_PAIR_KEPT : GZ_PAIR_LAYERS_APART;
}

const char *gz_verdict_cause(gz_pair_verdict verdict) {
    return wording[verdict].cause;
}

const char *gz_verdict_remedy(gz_pair_verdict verdict) {
    return wording[verdict].remedy;
}
