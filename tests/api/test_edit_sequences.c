/* Seeded sequences of good and bad calls. A twin gets only the calls that succeeded, and in place
 * of a restore it is loaded afresh and given those that led up to the checkpoint. */
#include "support/testing.h"

#include <stdlib.h>
#include <string.h>

#define pick(seed, list) (list)[below(seed, GZ_COUNT(list))]

#define PROXIMITY                                                                                  \
    "<CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.05'/>"
#define MESH_FLOOR                                                                                  \
    "<Node name='floor'><MeshTopology position='-20 0 -20  -20 0 40  40 0 -20' triangles='0 1 2'/>" \
    "<MechanicalObject/><TriangleCollisionModel name='shape' moving='0' simulated='0'/></Node>"
#define PLANE_FLOOR "<Node name='floor'><PlaneCollisionModel name='shape'/></Node>"

/* In each fragment, %1$s is a position. */
#define BODY(attributes, shapes) "<RigidBody name='state' position='%1$s' " attributes "/>" shapes
#define BALL BODY("", "<SphereCollisionModel name='shape' radius='0.3'/>")
#define CRATE BODY("", "<OBBCollisionModel name='shape' extents='0.3 0.2 0.3'/>")
#define JELLY(solvers)                                                                             \
    "<EulerImplicitSolver/><RegularGridTopology n='2 2 2' min='0 0 0' max='0.5 0.5 0.5'/>"         \
    "<MechanicalObject name='state' translation='%1$s'/><UniformMass name='mass' totalMass='1'/>"  \
    "<HexahedronFEMForceField name='force' youngModulus='300' poissonRatio='0.3'/>" solvers
#define CG "<CGLinearSolver iterations='10' tolerance='1e-9' threshold='1e-9' warmStart='1'/>"
#define LDL "<SparseLDLSolver/><LinearSolverConstraintCorrection/>"
#define POINTS "<PointCollisionModel name='shape'/>"
#define SURFACE POINTS "<LineCollisionModel/><TriangleCollisionModel/>"
#define SLAB(solvers)                                                                                  \
    "<EulerImplicitSolver/><MechanicalObject name='state' template='Rigid3' position='%1$s 0 0 0 1'/>" \
    "<UniformMass name='mass' totalMass='2'/>" solvers "<Node name='feet'>"                            \
    "<MechanicalObject position='-0.3 0 -0.3  0.3 0 -0.3  0 0 0.3'/>" POINTS                           \
    "<RigidMapping/></Node>"
#define CLOTH                                                                                      \
    "<EulerImplicitSolver/>" CG "<RegularGridTopology n='3 1 3' min='0 0 0' max='1 0 1'/>"         \
    "<MechanicalObject name='state' translation='%1$s'/><UniformMass name='mass' totalMass='1'/>"  \
    "<MeshSpringForceField name='force' linesStiffness='50'/>"                                     \
    "<TriangleCollisionModel name='shape' selfCollision='1'/>"
/* It is built from where the first node's state stands at that moment. */
#define MARKER                                                                                     \
    "<MechanicalObject name='state' position='%1$s'/><BarycentricMapping input='@/n0/state' output='@state'/>"

enum {
    NAMES = 8,
    CALLS = 150,
    CHECKPOINTS = 3,
    MOST_FRAGMENTS = 7,
    USUAL_SEEDS = 4 /* GRAZE_SEEDS asks for more. */
};

typedef struct setting {
    const char *stages;
    const char *fragments[MOST_FRAGMENTS]; /* The first is also loaded and spawned. */
} setting;

static const setting impulses = {
    "<CollisionPipeline/><RigidSolver/>" PLANE_FLOOR,
    {CRATE, BALL,
     BODY("", "<CapsuleCollisionModel radius='0.1' halfLength='0.3'/><Node name='feet'>"
              "<ConvexHullCollisionModel points='0 0 0  0.4 0 0  0 0.4 0  0 0 0.4'/></Node>"),
     BODY("motion='kinematic' velocity='0.5 0 0'",
          "<OBBCollisionModel name='shape' extents='0.2 0.2 0.2'/>"),
     "<TriangleCollisionModel name='shape' center='%1$s' position='-1 -0.3 -1  -1 -0.3 1  1 -0.3 0' triangles='0 1 2'/>",
     JELLY(CG)}};
static const setting penalties = {
    PROXIMITY "<CollisionResponse response='PenalityContactForceField'/>" MESH_FLOOR,
    {JELLY(CG SURFACE), JELLY("<SparseLDLSolver/>" POINTS), SLAB(CG), CLOTH, MARKER}};
static const setting penalties_on_bodies = {
    "<CollisionPipeline/><ConvexIntersection/><RigidSolver/>"
    "<CollisionResponse response='PenalityContactForceField'/>" PLANE_FLOOR,
    {BALL, CRATE, JELLY(CG "<TriangleCollisionModel name='shape'/>"), CLOTH}};
static const setting sticky_springs = {
    PROXIMITY "<CollisionResponse response='StickContactForceField'/>" MESH_FLOOR,
    {JELLY(CG SURFACE), SLAB(CG)}};
static const setting continuous_cloth = {
    "<CollisionPipeline continuous='true'/>" PLANE_FLOOR,
    {CLOTH, "<SphereCollisionModel name='shape' center='%1$s' radius='0.1'/>"}};

#define CONSTRAINTS(solver, response)                                                              \
    {                                                                                              \
        "<FreeMotionAnimationLoop/>" solver PROXIMITY "<CollisionResponse " response               \
        "/>" MESH_FLOOR,                                                                           \
        {                                                                                          \
            JELLY(LDL SURFACE), JELLY(LDL POINTS "<FixedLagrangianConstraint indices='0'/>"),      \
                SLAB("<SparseLDLSolver/><UncoupledConstraintCorrection/>"),                        \
                JELLY(LDL "<BilateralLagrangianConstraint object1='@/n0/state' object2='@state' "  \
                          "first_point='0' second_point='0'/>")                                    \
        }                                                                                          \
    }
#define GAUSS_SEIDEL "<BlockGaussSeidelConstraintSolver maxIterations='20' tolerance='1e-4'/>"

static const setting friction =
    CONSTRAINTS("<LCPConstraintSolver maxIt='20' tolerance='1e-3' mu='0.3'/>",
                "response='FrictionContactConstraint'");
static const setting augmented = CONSTRAINTS(
    GAUSS_SEIDEL, "response='AugmentedLagrangianResponseConstraint' responseParams='epsilon=1'");
static const setting sticky_constraints =
    CONSTRAINTS(GAUSS_SEIDEL, "response='StickContactConstraint'");

static const char *const bad_fragments[] = {
    "<RigidBody mass='-1'/>",
    BALL "<NoSuchTag/>",
    BODY("mass='1e40'", "<SphereCollisionModel radius='0.3'/>"),
    JELLY(CG "<FixedProjectiveConstraint indices='99'/>"),
    JELLY(CG POINTS) "<Node><MechanicalObject/><IdentityMapping input='@/nowhere'/></Node>",
    BALL "</Unbalanced>",
};

/* In each key, %s is a node's path. Which of them a scene takes is for the call to say. */
static const struct {
    const char *key, *value;
} attributes[] = {
    {"Node.gravity", "0 -4 0.5"},
    {"Node.gravity", "0 -10 0"},
    {"Node.dt", "0.005"},
    {"Node.dt", "0.02"},
    {"RigidSolver.sleep", "0"},
    {"RigidSolver.sleep", "1"},
    {"%s/state.mass", "3"},
    {"%s/state.linearDamping", "0.5"},
    {"%s/shape.contactFriction", "0.1"},
    {"%s/shape.contactStiffness", "30"},
    {"%s/shape.active", "0"},
    {"%s/shape.active", "1"},
    {"%s/mass.totalMass", "2.5"},
    {"%s/force.youngModulus", "500"},
    {"Node.dt", "-1"},
    {"Node.gravity", "down"},
    {"%s/state.mass", "1e40"},
    {"%s/state.nothing", "1"},
};

typedef enum call_kind {
    STEP,
    ADD,
    REMOVE,
    SET_ATTRIBUTE,
    SET_STATE,
    APPLY_FORCE,
    RESTORE,
    KINDS
} call_kind;

typedef struct call {
    call_kind kind;
    const char *subject, *text;
    size_t number;
    double values[7];
} call;

typedef struct history {
    call calls[CALLS];
    size_t count;
} history;

typedef struct checkpoint {
    void *bytes;
    size_t size;
} checkpoint;

typedef struct sequence {
    const setting *setting;
    const char *scene;
    uint64_t seed;
    trial *subject, *twin;
    history done, led_to[CHECKPOINTS];
    checkpoint kept[CHECKPOINTS];
    size_t succeeded[KINDS], refused[KINDS], contacts;
} sequence;

static size_t below(uint64_t *seed, size_t limit) {
    return (size_t)random_between(seed, 0, (double)limit);
}

static const char *random_position(uint64_t *seed) {
    const double x = random_between(seed, -1, 1), y = random_between(seed, 0.1, 0.9);
    return format_text("%.2f %.2f %.2f", x, y, random_between(seed, -1, 1));
}

static const char *random_path(uint64_t *seed) {
    static const char *const paths[] = {"/n%zu", "/n%zu",      "/n%zu",      "/n%zu",
                                        "/s%zu", "/n%zu/feet", "/group/n%zu"};
    const char *path = pick(seed, paths);
    return format_text(path, below(seed, NAMES));
}

static const char *random_fragment(sequence *self) {
    uint64_t *seed = &self->seed;
    const char *content = below(seed, 5) ? NULL : pick(seed, bad_fragments);
    while (!content) {
        content = pick(seed, self->setting->fragments);
    }
    content = format_text(content, random_position(seed));
    return format_text("<Node name='n%zu'>%s</Node>", below(seed, NAMES), content);
}

static call random_call(sequence *self) {
    static const call_kind kinds[] = {STEP,          STEP,      STEP,       ADD,
                                      ADD,           REMOVE,    REMOVE,     SET_ATTRIBUTE,
                                      SET_ATTRIBUTE, SET_STATE, APPLY_FORCE};
    static const char *const parents[] = {"/", "/", "/", "/", "/group", "/nowhere"};
    static const size_t steps[] = {1, 1, 2, 5, 40};
    uint64_t *seed = &self->seed;
    call made = {.kind = pick(seed, kinds), .values = {0, 0, 0, 0, 0, 0, 1}};
    made.subject = random_path(seed);
    made.number = made.kind == STEP ? pick(seed, steps)
                                    : below(seed, graze_state_count(self->subject->simulation) + 1);
    for (int i = 0; i < 3; i++) {
        made.values[i] = below(seed, 30) ? random_between(seed, 0.1, 1) : NAN;
    }
    if (made.kind == ADD) {
        made.subject = pick(seed, parents);
        made.text = random_fragment(self);
    } else if (made.kind == SET_ATTRIBUTE) {
        const size_t row = below(seed, GZ_COUNT(attributes));
        made.subject = format_text(attributes[row].key, made.subject);
        made.text = attributes[row].value;
    }
    return made;
}

static graze_status make_call(graze_simulation *simulation, const call *what) {
    switch (what->kind) {
    case STEP:
        return graze_step(simulation, what->number);
    case ADD:
        return graze_add(simulation, what->subject, what->text);
    case REMOVE:
        return graze_remove(simulation, what->subject);
    case SET_ATTRIBUTE:
        return graze_set_attribute(simulation, what->subject, what->text);
    case SET_STATE:
        return graze_set_state(simulation, what->number, 0, what->values, NULL);
    default:
        return graze_apply_force(simulation, what->number, 0, what->values);
    }
}

static checkpoint save(trial *run) {
    checkpoint made;
    assert_ok(graze_save(run->simulation, &made.bytes, &made.size));
    return made;
}

/* A checkpoint holds all that a simulation goes on from. Frees `expected`. */
static void assert_stands_at(trial *run, checkpoint expected) {
    const checkpoint found = save(run);
    assert_int_equal(found.size, expected.size);
    assert_memory_equal(found.bytes, expected.bytes, found.size);
    graze_checkpoint_free(found.bytes);
    graze_checkpoint_free(expected.bytes);
}

static size_t allowance;

static bool within_allowance(void) {
    return allowance-- != 0;
}

/* Now and then one allocation of the next call fails. */
static void risk_memory(uint64_t *seed) {
    allowance = below(seed, 1U << below(seed, 9));
    gz_set_allocation_gate(below(seed, 4) ? NULL : within_allowance);
}

static void restore(sequence *self, size_t slot) {
    const checkpoint kept = self->kept[slot], before = save(self->subject);
    const bool cut_short = below(&self->seed, 5) == 0;
    const size_t size = cut_short ? below(&self->seed, kept.size) : kept.size;
    risk_memory(&self->seed);
    const graze_status status = graze_restore(self->subject->simulation, kept.bytes, size);
    gz_set_allocation_gate(NULL);
    if (status != GRAZE_OK) {
        if (status != (cut_short ? GRAZE_BAD_INPUT : GRAZE_OUT_OF_MEMORY)) {
            fail_msg("%s", self->subject->messages);
        }
        self->refused[RESTORE]++;
        assert_stands_at(self->subject, before);
        return;
    }
    assert_false(cut_short);
    assert_string_equal(self->subject->messages, "");
    graze_checkpoint_free(before.bytes);
    self->succeeded[RESTORE]++;
    self->done = self->led_to[slot];
    assert_ok(try_scene(self->twin, self->scene));
    for (size_t i = 0; i < self->done.count; i++) {
        assert_ok(make_call(self->twin->simulation, &self->done.calls[i]));
    }
}

static void keep(sequence *self, size_t slot) {
    graze_checkpoint_free(self->kept[slot].bytes);
    self->kept[slot] = save(self->subject);
    self->led_to[slot] = self->done;
}

static void try_call(sequence *self, call what) {
    const checkpoint before = save(self->subject);
    if (what.kind != STEP) {
        risk_memory(&self->seed);
    }
    const graze_status status = make_call(self->subject->simulation, &what);
    gz_set_allocation_gate(NULL);
    if (status == GRAZE_OK) {
        self->succeeded[what.kind]++;
        self->done.calls[self->done.count++] = what;
        assert_ok(make_call(self->twin->simulation, &what));
    } else if (status == GRAZE_DIVERGED || (what.kind == REMOVE && status == GRAZE_OUT_OF_MEMORY)) {
        /* These two may leave a simulation that only a restore revives. */
        assert_ok(graze_restore(self->subject->simulation, before.bytes, before.size));
    } else {
        assert_int_not_equal(what.kind, STEP);
        assert_contains(self->subject->messages, "error: ");
        self->refused[what.kind]++;
    }
    if (status == GRAZE_OK) {
        graze_checkpoint_free(before.bytes);
    } else {
        assert_stands_at(self->subject, before);
    }
}

static void assert_twins_agree(sequence *self) {
    graze_simulation *subject = self->subject->simulation, *twin = self->twin->simulation;
    assert_int_equal(graze_hash(subject), graze_hash(twin));
    assert_int_equal(graze_state_count(subject), graze_state_count(twin));
    assert_int_equal(graze_contact_count(subject), graze_contact_count(twin));
    for (size_t i = 0; i < graze_contact_count(subject); i++) {
        graze_contact ours = {.size = sizeof ours}, theirs = ours;
        assert_ok(graze_read_contact(subject, i, &ours));
        assert_ok(graze_read_contact(twin, i, &theirs));
        assert_string_equal(ours.nodes[0], theirs.nodes[0]);
        assert_string_equal(ours.nodes[1], theirs.nodes[1]);
        assert_memory_equal(ours.force, theirs.force, sizeof ours.force);
        self->contacts++;
    }
}

/* Even seeds also have a Spawn and a Despawn. */
static void run_sequence(sequence *self, uint64_t seed) {
    const char *first = self->setting->fragments[0];
    const char *flow = format_text(
        "<Despawn box='-1.5 -1 -1.5  1.5 3 1.5'/><Spawn index='i' count='%d' every='0.3'><Node name='s{i}'>%s</Node></Spawn>",
        NAMES / 2, format_text(first, "{0.6 * i - 1} 1.5 -1"));
    self->scene = format_text(
        "<Node dt='0.01' gravity='0 -10 0'>%s<Node name='n0'>%s</Node><Node name='group'/>%s</Node>",
        self->setting->stages, format_text(first, "0 0.3 0"), seed % 2 ? "" : flow);
    self->seed = seed;
    self->subject = load_scene(self->scene);
    self->twin = load_scene(self->scene);
    self->done.count = 0;
    for (size_t slot = 0; slot < CHECKPOINTS; slot++) {
        keep(self, slot);
    }
    for (int i = 0; i < CALLS; i++) {
        const size_t luck = below(&self->seed, 12), slot = below(&self->seed, CHECKPOINTS);
        self->subject->messages[0] = '\0';
        if (luck < 2) {
            keep(self, slot);
        } else if (luck == 2) {
            restore(self, slot);
        } else {
            try_call(self, random_call(self));
        }
        assert_twins_agree(self);
    }
    close_trial(self->subject);
    close_trial(self->twin);
}

static void a_twin_with_only_the_good_calls_agrees(void **state) {
    sequence self = {.setting = *state};
    const char *wanted = getenv("GRAZE_SEEDS");
    for (uint64_t seed = 1; seed <= (wanted ? strtoull(wanted, NULL, 10) : USUAL_SEEDS); seed++) {
        run_sequence(&self, seed);
    }
    for (call_kind kind = ADD; kind < KINDS; kind++) {
        assert_true(self.succeeded[kind] > 0 && self.refused[kind] > 0);
    }
    assert_true(self.contacts > 0);
    for (size_t slot = 0; slot < CHECKPOINTS; slot++) {
        graze_checkpoint_free(self.kept[slot].bytes);
    }
}

#define UNDER(setting)                                                                             \
    { #setting, a_twin_with_only_the_good_calls_agrees, NULL, NULL, (void *)&(setting) }

int main(void) {
    const struct CMUnitTest tests[] = {
        UNDER(impulses),       UNDER(penalties),          UNDER(penalties_on_bodies),
        UNDER(sticky_springs), UNDER(continuous_cloth),   UNDER(friction),
        UNDER(augmented),      UNDER(sticky_constraints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
