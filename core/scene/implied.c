/* The one file of the core that knows plugins by name: SOFA's shorthands and libraries, and the
 * stages that a scene gets without naming them. */
#include "base/words.h"
#include "scene/expand/assembly.h"
#include "scene/language.h"

#include <string.h>

const char gz_default_broad_phase[] = "AutoBroadPhase";
const char gz_plugin_request_tag[] = "RequiredPlugin";

const char *const gz_robot_parts[GZ_ROBOT_PARTS] = {
    [GZ_ROBOT_BODY] = "RigidBody",
    [GZ_ROBOT_BOX] = "OBBCollisionModel",
    [GZ_ROBOT_SPHERE] = "SphereCollisionModel",
    [GZ_ROBOT_CYLINDER] = "CylinderCollisionModel",
    [GZ_ROBOT_HULL] = "ConvexHullCollisionModel",
    [GZ_ROBOT_HINGE] = "HingeJoint",
    [GZ_ROBOT_SLIDER] = "SliderJoint",
    [GZ_ROBOT_WELD] = "FixedJoint",
};

const gz_shorthand gz_shorthands[] = {
    {"BoxConstraint",
     {{"BoxROI", {{"name", "box_roi"}, {"box", "0 0 0 1 1 1"}}},
      {"FixedProjectiveConstraint", {{"indices", "@[-1].indices"}}}}},
    {"PlaneConstraint",
     {{.tag = "PlaneROI"}, {"FixedProjectiveConstraint", {{"indices", "@[-1].indices"}}}}},
    {"BoxConstantForceField",
     {{"BoxROI", {{"name", "box_roi"}, {"box", "0 0 0 1 1 1"}}},
      {"ConstantForceField", {{"indices", "@[-1].indices"}}}}},
    {"CGImplicit",
     {{"EulerImplicitSolver", {{"rayleighStiffness", "0.1"}, {"rayleighMass", "0.1"}}},
      {.tag = "CGLinearSolver"}}},
    {"CGImplicitSolver",
     {{"EulerImplicitSolver", {{"rayleighStiffness", "0.1"}, {"rayleighMass", "0.1"}}},
      {.tag = "CGLinearSolver"}}},
    {"PointSetTopology", {{"PointSetTopologyContainer", {{"name", "Container"}}}}},
    {"EdgeSetTopology", {{"EdgeSetTopologyContainer", {{"name", "Container"}}}}},
    {"TriangleSetTopology", {{"TriangleSetTopologyContainer", {{"name", "Container"}}}}},
    {"QuadSetTopology", {{"QuadSetTopologyContainer", {{"name", "Container"}}}}},
    {"TetrahedronSetTopology", {{"TetrahedronSetTopologyContainer", {{"name", "Container"}}}}},
    {"HexahedronSetTopology", {{"HexahedronSetTopologyContainer", {{"name", "Container"}}}}},
    {0},
};

const gz_shorthand *gz_find_shorthand(const char *tag) {
    const gz_shorthand *shorthand = gz_shorthands;
    while (shorthand->tag && strcmp(shorthand->tag, tag) != 0) {
        shorthand++;
    }
    return shorthand->tag ? shorthand : NULL;
}

bool gz_is_sofa_library(const char *name) {
    return gz_starts_with(name, "Sofa") ||
           gz_word_index(
               "BulletCollisionDetection CImgPlugin CollisionOBBCapsule Geomagic MultiThreading Sensable "
               "THMPGSpatialHashing",
               name) >= 0;
}

static bool has_class(const gz_loader *loader, const char *name) {
    for (const gz_component *at = NULL; (at = gz_next_component(loader->graph, at));) {
        if (gz_role_of(at) == GZ_ROLE_STATE && strcmp(at->class->about.name, name) == 0) {
            return true;
        }
    }
    return gz_name_map_get(&loader->state_classes, NULL, name, strlen(name));
}

bool gz_is_deformable_subtree(const gz_node *top) {
    bool found = false;
    for (const gz_node *node = top; node; node = gz_next_node(node, top)) {
        for (const gz_component *at = node->components; at; at = at->next) {
            const char *name = at->class ? at->class->about.name : "";
            if (strcmp(name, "RigidBody") == 0) {
                return false;
            }
            found |= strcmp(name, "MechanicalObject") == 0;
        }
    }
    return found;
}

static graze_status add_implied(gz_loader *loader, gz_node *node, gz_place place, gz_role role,
                                const char *name) {
    gz_component draft = {.place = place, .implied = true};
    GZ_TRY(gz_require_class(loader->context->registry, loader->report, place, name, &draft.class));
    draft.tag = draft.class->about.name;
    draft.builder = gz_class_builder(draft.class);
    if (!draft.builder || draft.builder->role != role) {
        return gz_error(loader->report, place, "%s is no %s", name, gz_role_name(role));
    }
    gz_open_node open = gz_reopen_node(node);
    node->roles |= GZ_ROLE_BIT(role);
    return gz_add_component(loader, &open, draft);
}

static graze_status imply(gz_loader *loader, gz_node *node, gz_place place, gz_role role,
                          const char *name) {
    return gz_peek(node, role, GZ_AT_OR_BELOW) ? GRAZE_OK
                                               : add_implied(loader, node, place, role, name);
}

static bool is_impulse_response(const gz_component *response) {
    return response && strcmp(response->class->about.name, "ImpulseResponse") == 0;
}

/* What a Spawn holds is taken to be dynamic. */
static bool has_dynamic_body(const gz_loader *loader) {
    for (const gz_component *at = NULL; (at = gz_next_component(loader->graph, at));) {
        if (gz_role_of(at) == GZ_ROLE_STATE && strcmp(at->class->about.name, "RigidBody") == 0) {
            const char *motion = gz_written(at, "motion");
            if (!motion || strstr(motion, "dynamic")) {
                return true;
            }
        }
    }
    return gz_name_map_get(&loader->state_classes, NULL, "RigidBody", strlen("RigidBody"));
}

/* A scene in SOFA's tags alone keeps SOFA's defaults, and so does one with a response of SOFA's.
 * Cloth among mere obstacles needs no more than the cloth solver, which is much the faster. */
static bool takes_impulses(const gz_loader *loader, const gz_component *pipeline) {
    const gz_component *named = gz_peek(pipeline->node, GZ_ROLE_RESPONSE, GZ_AT_OR_BELOW);
    const char *continuous = gz_written(pipeline, "continuous");
    if (!has_class(loader, "MechanicalObject") || named) {
        return !has_class(loader, "MechanicalObject") || is_impulse_response(named);
    }
    return continuous && gz_word_index("0 false", continuous) < 0 ? has_dynamic_body(loader)
                                                                  : has_class(loader, "RigidBody");
}

graze_status gz_imply_corrections(gz_loader *loader) {
    gz_graph *graph = loader->graph;
    const gz_component *response = NULL;
    for (const gz_component *at = NULL; (at = gz_next_added(graph, at));) {
        const gz_node *above = at->node->parent;
        if (gz_role_of(at) != GZ_ROLE_ODE_SOLVER ||
            (above && gz_peek(above, GZ_ROLE_ODE_SOLVER, GZ_AT_OR_ABOVE))) {
            continue;
        }
        response = response ? response : gz_peek(graph->root, GZ_ROLE_RESPONSE, GZ_AT_OR_BELOW);
        if (!is_impulse_response(response)) {
            break;
        }
        GZ_TRY(
            imply(loader, at->node, at->place, GZ_ROLE_CORRECTION, "GenericConstraintCorrection"));
    }
    return GRAZE_OK;
}

static graze_status imply_collision_stages(gz_loader *loader, const gz_component *pipeline) {
    gz_node *node = pipeline->node;
    const gz_place place = pipeline->place;
    const char *chosen = loader->context->broad_phase;
    const gz_component *broad = gz_peek(node, GZ_ROLE_BROAD_PHASE, GZ_AT_OR_BELOW);
    if (broad &&
        gz_word_index("BruteForceBroadPhase ParallelBruteForceBroadPhase", broad->tag) >= 0 &&
        !gz_peek(node, GZ_ROLE_NARROW_PHASE, GZ_AT_OR_BELOW) &&
        has_class(loader, "MechanicalObject")) {
        gz_warning(loader->report, place,
                   "the pipeline has no narrow phase, so it gets a BVHNarrowPhase; "
                   "in SOFA nothing would collide");
    }
    GZ_TRY(chosen ? add_implied(loader, node, place, GZ_ROLE_BROAD_PHASE, chosen)
                  : imply(loader, node, place, GZ_ROLE_BROAD_PHASE, gz_default_broad_phase));
    GZ_TRY(imply(loader, node, place, GZ_ROLE_NARROW_PHASE, "BVHNarrowPhase"));
    if (gz_written(pipeline, "continuous")) {
        GZ_TRY(imply(loader, node, place, GZ_ROLE_CLOTH_SOLVER, "ClothSolver"));
    }
    const gz_component *named = gz_peek(node, GZ_ROLE_RESPONSE, GZ_AT_OR_BELOW);
    if (!takes_impulses(loader, pipeline) && !(named && named->class->guest_interface)) {
        return imply(loader, node, place, GZ_ROLE_INTERSECTION, "DiscreteIntersection");
    }
    GZ_TRY(imply(loader, node, place, GZ_ROLE_INTERSECTION, "ConvexIntersection"));
    return imply(loader, node, place, GZ_ROLE_RESPONSE, "ImpulseResponse");
}

graze_status gz_imply_rigid_solver(gz_loader *loader, gz_place place) {
    return imply(loader, loader->graph->root, place, GZ_ROLE_RIGID_SOLVER, "RigidSolver");
}

graze_status gz_imply_stages(gz_loader *loader) {
    gz_node *root = loader->graph->root;
    if (!root->active) {
        return gz_error(loader->report, root->place, "the root node is not activated");
    }
    const gz_component *pipeline = gz_peek(root, GZ_ROLE_PIPELINE, GZ_AT_OR_BELOW);
    if (pipeline) {
        GZ_TRY(imply_collision_stages(loader, pipeline));
    }
    if (has_class(loader, "RigidBody") || (pipeline && !has_class(loader, "MechanicalObject"))) {
        GZ_TRY(gz_imply_rigid_solver(loader, pipeline ? pipeline->place : root->place));
    }
    return gz_peek(root, GZ_ROLE_LOOP, GZ_IN_NODE)
               ? GRAZE_OK
               : add_implied(loader, root, root->place, GZ_ROLE_LOOP, "DefaultAnimationLoop");
}
