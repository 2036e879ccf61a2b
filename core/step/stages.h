/* What the step asks of its stages after detection; step.c shows when. Each struct is a component's
 * `product`. A stage returns to the step and never calls it, or another stage's function. */
#pragma once

#include "collision/stages.h"
#include "dynamics/constraint.h"
#include "step/coupling.h"

/* As a stage's `archive_version`: older releases wrote no such chunk, and an empty one stands in.
 */
enum {
    GZ_OPTIONAL_CHUNK = 0
};

/* Sets targets and velocities for the step that is about to be taken. */
typedef struct gz_controller gz_controller;
struct gz_controller {
    graze_status (*control)(gz_controller *self, gz_engine *engine);
};

/* An animation loop: it moves every MechanicalObject, and says how a step is divided. */
struct gz_loop {
    int32_t passes, solves;  /* Detections in a step, and solves after each; at least 1. */
    bool solves_constraints; /* Those of the scene's components and of the response. */
    gz_coupling *coupling;   /* Its constraints on bodies, once `solve` has run; or null. */
    /* Before each detection: the motion that there would be with no constraint. May be null. */
    graze_status (*predict)(gz_loop *self, gz_engine *engine);
    graze_status (*solve)(gz_loop *self, gz_engine *engine);
    /* Moves the states by the solution. Null if `solve` has done that. */
    graze_status (*integrate)(gz_loop *self, gz_engine *engine);
};

/* In the `prepare` of whatever makes constraints. */
static inline graze_status gz_require_constraint_loop(const gz_engine *engine,
                                                      const gz_component *asker) {
    return engine->loop->solves_constraints
               ? GRAZE_OK
               : gz_refuse(asker, "the scene's animation loop solves no constraints" GZ_HINT
                                  "put <FreeMotionAnimationLoop/> in the root node");
}

/* The detection that a rigid solver needs before it can go on. */
typedef enum gz_detection {
    GZ_DETECT_NOTHING, /* It has solved the step. */
    GZ_DETECT_ALL,     /* A body outran its look-ahead. All are back where the step began. */
    GZ_DETECT_PAIRS,   /* The narrow phase on its `pairs`, whose bodies are part of the way. */
} gz_detection;

/* Moves every RigidBody, once the loop has moved the rest. */
struct gz_rigid_solver {
    bool continuous; /* It lets no body tunnel. */
    /* Before detection: sets each model's `speculative` distance. */
    graze_status (*predict)(gz_rigid_solver *self, gz_engine *engine);
    /* Is called again after each detection that it asks for. */
    graze_status (*solve)(gz_rigid_solver *self, gz_engine *engine, gz_detection *needed);
    graze_status (*integrate)(gz_rigid_solver *self, gz_engine *engine);

    GZ_ARRAY(graze_pair) pairs; /* Some of the world's, in their order. */
    gz_contact_set fresh;       /* Their touches and contacts. */
};

/* Continuous collision between deforming meshes. */
struct gz_cloth_solver {
    /* Before anything moves: notes where the paths start. */
    graze_status (*begin)(gz_cloth_solver *self, gz_engine *engine);
    /* After everything has moved: corrects the motion so that no path crosses a mesh. */
    graze_status (*untangle)(gz_cloth_solver *self, gz_engine *engine);
    /* Last, as it moves the world's contacts: adds its impulses to them. */
    graze_status (*measure)(gz_cloth_solver *self, gz_engine *engine);
};

/* Under `rigid_contacts`, triangles with no volume behind them rest this share of a mean edge
 * apart, or they would lose their side. */
#define GZ_SKIN_SHARE 0.01

/* Any function may be null. */
struct gz_response {
    /* The rigid solver takes the contacts as found, but for those of a deformable model. */
    bool rigid_contacts;
    bool looks_ahead; /* Its `predict` covers the bodies too, so it needs no alarm distance. */
    gz_constraint *constraint; /* Its contacts, for a loop that solves constraints; or null. */
    gz_coupling *coupling;     /* Its rows on bodies, once `solve` has run; or null. */
    /* Before detection: sets the `speculative` distance of deformable models. */
    graze_status (*predict)(gz_response *self, gz_engine *engine);
    /* Turns the world's contacts into forces or constraints for this step. */
    graze_status (*respond)(gz_response *self, gz_engine *engine);
    /* For rows that the loop leaves to it: poses them once the loop has solved, and corrects the
     * deformable objects once the bodies have moved. */
    graze_status (*solve)(gz_response *self, gz_engine *engine);
    graze_status (*integrate)(gz_response *self, gz_engine *engine);
    /* After the solve, writes the forces of the world's contacts. */
    graze_status (*measure)(gz_response *self, gz_engine *engine);
    /* For messages: the name of the response that a pair gets, or null for none. */
    const char *(*name_for)(const gz_response *self, const gz_model *a, const gz_model *b);
    /* For `graze check`: the stiffness of a pair's contacts if no solver takes them implicitly, so
     * that they limit `dt`; else 0. */
    double (*explicit_stiffness)(const gz_response *self, const gz_model *a, const gz_model *b);
};
