/* What the rest of the solver asks of the joints, in the order of a step. Until the world has had a
 * joint, `joints` is null and each of these returns at once. */
#pragma once

#include "base/status.h"

typedef struct solver solver;
typedef struct joint_solver joint_solver;

/* joint_edits.c: as note_edits and finish_edits. */
graze_status note_joint_edits(solver *self, int counted);
void finish_joint_edits(solver *self);
void free_joints(solver *self);
/* Before the bodies are predicted: wakes what a motor or a kinematic body is about to move. */
graze_status rouse_joints(solver *self);
/* After they have moved: writes each joint's history, and breaks those that bore too much. */
void report_joints(solver *self);

/* joint_batches.c: calls `tie` for each link of an active mechanism, with another of it, and for
 * each body that it hangs on. */
typedef graze_status tie_visitor(solver *self, uint32_t link, uint32_t other, void *context);
graze_status visit_ties(solver *self, tie_visitor *tie, void *context);
/* Starts the step, or another try at it: raises each island's least firmness to its joints' need.
 */
void begin_joints(solver *self);
/* Before the bounces of an interval: sorts its mechanisms into batches. */
graze_status batch_joints(solver *self);

/* The first link of its mechanism; or the ground, if that is a net. */
uint32_t batched_root_of(const solver *self, uint32_t link);

typedef enum joint_stage {
    FIRST_SUBSTEP, /* After the contacts' warm start. */
    NEXT_SUBSTEP,
    SOLVE_JOINTS, /* After a pass over the contacts. */
    SOLVE_AND_MOVE,
    RELAX_JOINTS,
    RELAX_AND_END, /* A batch that is watched for overshoot ends only in the next. */
    TRIM_AND_END,
} joint_stage;

/* For the mechanisms of a level that have contacts; then all the substeps of those with none. */
void step_joints(solver *self, uint32_t level, uint32_t substep, joint_stage stage);
void run_lone_joints(solver *self);
/* For overshoot.c: adds what the contacts did to the batches to the paces' sums. */
void add_joint_work(solver *self, uint32_t level);
/* joint_lanes.c: moves a jointed body's state to the end of its interval. */
void move_link(const solver *self, uint32_t body);
