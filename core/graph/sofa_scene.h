/* Whether a difference from SOFA is worth a warning. */
#pragma once

#include "graph/graph.h"

/* Not with a RigidBody or with continuous detection. It visits every node, so ask it last. */
static inline bool gz_sofa_could_run(const gz_component *any) {
    const gz_node *root = any->node->graph->root;
    return !gz_peek(root, GZ_ROLE_RIGID_SOLVER, GZ_AT_OR_BELOW) &&
           !gz_peek(root, GZ_ROLE_CLOTH_SOLVER, GZ_AT_OR_BELOW);
}
