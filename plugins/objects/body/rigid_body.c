/* The RigidBody tag: a state of one frame, with its mass taken from its shapes. */
#include "mass.h"

#include "base/eigen.h"
#include "graph/placement.h"

typedef struct body_tag {
    double position[3], orientation[4], rotation[3];
    double velocity[6];
    double mass, density, inertia[3];
    double linear_damping, angular_damping;
    int32_t motion;
} body_tag;

/* The solver holds inverse masses and moments in single precision. */
static const double lightest = 1e-30, heaviest = 1e30;
/* Against the largest: a needle has no moment about its axis, but must not spin without limit. */
static const double least_moment = 1e-9;

static graze_status check_tag(const body_tag *tag, const gz_component *component) {
    if (tag->mass > 0 && gz_given(component, "density")) {
        return gz_refuse(component, "give \"mass\" or \"density\", not both");
    }
    if (tag->motion == GZ_DYNAMIC && tag->mass == 0 && gz_given(component, "mass")) {
        return gz_refuse(component, "\"mass\" is 0" GZ_HINT
                                    "for a body that never moves, write motion=\"static\"");
    }
    for (size_t i = 0; i < GZ_COUNT(tag->velocity) && tag->motion == GZ_STATIC; i++) {
        if (tag->velocity[i] != 0) {
            return gz_refuse(
                component, "a static body cannot have \"%s\"" GZ_HINT "write motion=\"kinematic\"",
                i < 3 ? "velocity" : "angularVelocity");
        }
    }
    if (gz_peek(component->node, GZ_ROLE_STATE, GZ_IN_NODE) != component) {
        return gz_refuse(component,
                         "its node has a state already" GZ_HINT "give each body a node of its own");
    }
    return GRAZE_OK;
}

static graze_status build(void *self, gz_component *component, gz_engine *engine) {
    body_tag *tag = self;
    GZ_TRY(check_tag(tag, component));
    gz_quat turn;
    GZ_TRY(gz_given_turn(component, tag->orientation, tag->rotation, &turn));
    /* Until the world has its arrays, the tag's position and orientation are the state's frame. */
    _Static_assert(offsetof(body_tag, orientation) == sizeof tag->position, "one frame");
    double *frame = self;
    gz_store_pose(frame, (gz_pose){gz_load3(tag->position), turn});
    gz_body *body = GZ_NEW(&engine->arena, gz_body, 1);
    GZ_NEED(body);
    *body = (gz_body){.motion = (uint32_t)tag->motion & 3U,
                      .linear_damping = (float)tag->linear_damping,
                      .angular_damping = (float)tag->angular_damping};
    gz_state *state = component->product = gz_state_at(&engine->world, component->ordinal);
    *state = (gz_state){.source = component,
                        .x = frame,
                        .v = tag->velocity,
                        .body = body,
                        .size = 1,
                        .index = component->ordinal,
                        .kind = GZ_RIGID3};
    return GRAZE_OK;
}

/* For a mass of one. With no volume to go by, it turns like a ball of radius one. */
static gz_vec3 find_moments(const gz_moments *shape, gz_quat *axes) {
    if (!(shape->volume > 0)) {
        return gz_v3(0.4, 0.4, 0.4);
    }
    const gz_eigen eigen = gz_symmetric_eigen(gz_mat3_scale(shape->spread, 1 / shape->volume));
    const gz_vec3 s = eigen.values;
    const double least = least_moment * (s.x + s.y + s.z);
    *axes = gz_quat_from_matrix(eigen.vectors);
    return gz_max_each(gz_v3(s.y + s.z, s.x + s.z, s.x + s.y), gz_v3(least, least, least));
}

static bool in_range(double value) {
    return value >= lightest && value <= heaviest;
}

static graze_status prepare(void *self, gz_component *component, gz_engine *engine) {
    const body_tag *tag = self;
    const gz_state *state = component->product;
    gz_body *body = state->body;
    if (body->motion != GZ_DYNAMIC) {
        return GRAZE_OK;
    }
    gz_moments shape;
    GZ_TRY(measure_body(engine, state, &shape));
    body->mass = tag->mass > 0 ? tag->mass : shape.volume == 0 ? 1 : tag->density * shape.volume;
    gz_pose principal = {shape.center, GZ_QUAT_IDENTITY};
    body->moments = tag->inertia[0] > 0
                        ? gz_load3(tag->inertia)
                        : gz_scale(find_moments(&shape, &principal.rotation), body->mass);
    const gz_vec3 moments = body->moments;
    if (!in_range(body->mass) || !in_range(moments.x) || !in_range(moments.y) ||
        !in_range(moments.z) || !isfinite(gz_length(shape.center))) {
        return gz_refuse(component,
                         "its \"mass\" %g or \"inertia\" %g %g %g is outside %g to %g" GZ_HINT
                         "choose units nearer to the scene's size",
                         body->mass, moments.x, moments.y, moments.z, lightest, heaviest);
    }
    const gz_quat axes = principal.rotation;
    if (gz_length_squared(principal.position) > 0 || axes.x || axes.y || axes.z) {
        GZ_NEED(body->principal = gz_arena_copy(&engine->arena, &principal, 1, sizeof principal));
    }
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(body_tag, __VA_ARGS__)

static const graze_attribute attributes[] = {
    ROW(position, "position", GRAZE_REAL, "0 0 0", "The origin of its frame.", .width = 3,
        .unit = "m"),
    ROW(orientation, "orientation", GRAZE_REAL, "0 0 0 1", "Its turn, as a quaternion x y z w.",
        .width = 4, .flags = GRAZE_NOT_ALL_ZERO),
    ROW(rotation, "rotation", GRAZE_REAL, "0 0 0", "The same turn, about x, then y, then z.",
        .width = 3, .unit = "degrees"),
    ROW(velocity[0], "velocity", GRAZE_REAL, "0 0 0", "Of its centre of mass.", .width = 3,
        .unit = "m/s"),
    ROW(velocity[3], "angularVelocity", GRAZE_REAL, "0 0 0", "In world axes.", .width = 3,
        .unit = "rad/s"),
    ROW(mass, "mass", GRAZE_REAL, NULL, "By default, its density times the volume of its shapes.",
        .unit = "kg", .flags = GRAZE_NOT_NEGATIVE),
    ROW(density, "density", GRAZE_REAL, "1000", "In place of a mass.", .unit = "kg/m^3",
        .flags = GRAZE_POSITIVE),
    ROW(inertia, "inertia", GRAZE_REAL, NULL,
        "Its principal moments, along its own axes; by default from its shapes.", .width = 3,
        .unit = "kg m^2", .flags = GRAZE_POSITIVE),
    ROW(linear_damping, "linearDamping", GRAZE_REAL, "0", "The rate at which its speed decays.",
        .unit = "1/s", .min = 0, .max = 1e30),
    ROW(angular_damping, "angularDamping", GRAZE_REAL, "0", "The rate at which its spin decays.",
        .unit = "1/s", .min = 0, .max = 1e30),
    ROW(motion, "motion", GRAZE_CHOICE, "dynamic",
        "A kinematic body keeps its velocity, whatever it meets.",
        .choices = "dynamic kinematic static"),
};

GZ_COMPONENT(rigid_body, body_tag, "RigidBody", NULL,
             "A rigid body, whose shapes are the collision models in its node and below.",
             attributes, .role = GZ_ROLE_STATE, .flags = GZ_OWN_TAG | GZ_BUILD_ONLY, .build = build,
             .prepare = prepare);

GRAZE_PLUGIN(&rigid_body);
