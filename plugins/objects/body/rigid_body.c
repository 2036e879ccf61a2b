/* The RigidBody tag: a state of one frame, with its mass taken from its shapes. */
#include "mass.h"

#include "base/eigen.h"
#include "dynamics/mechanics.h"
#include "graph/placement.h"

#include <string.h>

typedef struct weighing {
    double mass, density, inertia[3]; /* The first and last are 0 unless they are given. */
} weighing;

/* A body keeps what its mass came from, as that and its motion may change. */
typedef struct weighed_body {
    gz_body body;
    weighing weighing;
    gz_pose *principal; /* Room for the body's, once it has needed one. It starts as given. */
} weighed_body;

typedef struct body_tag {
    double position[3], orientation[4], rotation[3];
    double velocity[6];
    weighing weighing;
    double center[3], axes[4];
    double linear_damping, angular_damping;
    int32_t motion;
} body_tag;

/* The solver holds inverse masses and moments in single precision. */
static const double lightest = 1e-30, heaviest = 1e30;
/* Against the largest: a needle has no moment about its axis, but must not spin without limit. */
static const double least_moment = 1e-9;

static graze_status check_motion(const gz_component *component, gz_motion motion, double mass,
                                 const double velocity[6]) {
    if (motion == GZ_DYNAMIC && mass == 0 && gz_given(component, "mass")) {
        return gz_refuse(component, "\"mass\" is 0" GZ_HINT
                                    "for a body that never moves, write motion=\"static\"");
    }
    for (size_t i = 0; i < 6 && motion == GZ_STATIC; i++) {
        if (velocity[i] != 0) {
            return gz_refuse(
                component, "a static body cannot have \"%s\"" GZ_HINT "write motion=\"kinematic\"",
                i < 3 ? "velocity" : "angularVelocity");
        }
    }
    return GRAZE_OK;
}

static graze_status check_tag(const body_tag *tag, const gz_component *component) {
    if (tag->weighing.mass > 0 && gz_given(component, "density")) {
        return gz_refuse(component, "give \"mass\" or \"density\", not both");
    }
    GZ_TRY(check_motion(component, (gz_motion)tag->motion, tag->weighing.mass, tag->velocity));
    if (gz_peek(component->node, GZ_ROLE_STATE, GZ_IN_NODE) != component) {
        return gz_refuse(component,
                         "its node has a state already" GZ_HINT "give each body a node of its own");
    }
    return GRAZE_OK;
}

static graze_status keep_principal(const body_tag *tag, const gz_component *component,
                                   gz_arena *arena, weighed_body *whole) {
    gz_pose given = {.position = gz_load3(tag->center)};
    if (!gz_given(component, "centerOfMass") && !gz_given(component, "inertiaOrientation")) {
        return GRAZE_OK;
    }
    if (gz_given(component, "inertiaOrientation") && !gz_given(component, "inertia")) {
        return gz_refuse(component, "\"inertiaOrientation\" needs \"inertia\"");
    }
    GZ_TRY(gz_given_turn(component, tag->axes, (double[3]){0}, &given.rotation));
    GZ_NEED(whole->principal = gz_arena_copy(arena, &given, 1, sizeof given));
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
    weighed_body *whole = GZ_NEW(&engine->arena, weighed_body, 1);
    GZ_NEED(whole);
    whole->weighing = tag->weighing;
    GZ_TRY(keep_principal(tag, component, &engine->arena, whole));
    gz_body *body = &whole->body;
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
    (void)self;
    const gz_state *state = component->product;
    gz_body *body = state->body;
    weighed_body *whole = (weighed_body *)body;
    const weighing *given = &whole->weighing;
    body->mass = 0;
    body->moments = gz_v3(0, 0, 0);
    body->principal = NULL;
    if (body->motion != GZ_DYNAMIC) {
        return GRAZE_OK;
    }
    gz_moments shape;
    GZ_TRY(measure_body(engine, state, &shape));
    body->mass = given->mass > 0     ? given->mass
                 : shape.volume == 0 ? 1
                                     : given->density * shape.volume;
    gz_pose principal = {shape.center, GZ_QUAT_IDENTITY};
    if (whole->principal) {
        principal.position =
            gz_given(component, "centerOfMass") ? whole->principal->position : shape.center;
        principal.rotation = gz_given(component, "inertiaOrientation") ? whole->principal->rotation
                                                                       : GZ_QUAT_IDENTITY;
    }
    body->moments = given->inertia[0] > 0
                        ? gz_load3(given->inertia)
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
    if (gz_length_squared(principal.position) > 0 || axes.x != 0 || axes.y != 0 || axes.z != 0) {
        GZ_NEED(whole->principal || (whole->principal = GZ_NEW(&engine->arena, gz_pose, 1)));
        *whole->principal = principal;
        body->principal = whole->principal;
    }
    return GRAZE_OK;
}

static graze_status set_motion(gz_engine *engine, gz_state *state, gz_motion motion) {
    state->body->motion = motion & 3U;
    if (motion == GZ_STATIC) {
        memset(state->v, 0, 6 * sizeof *state->v);
    }
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        gz_model *model = gz_model_at(&engine->world, i);
        if (model->state != state) {
            continue;
        }
        if (model->kind == GZ_PLANE && motion == GZ_DYNAMIC) {
            return gz_refuse(state->source, "it has a plane, so it cannot be dynamic");
        }
        GZ_TRY(gz_remember(engine, &model->flags, sizeof model->flags));
        GZ_NEED(gz_array_push(&engine->world.changes.models.changed, i));
        const bool simulated = motion != GZ_STATIC && !(model->flags & GZ_MODEL_OBSTACLE);
        model->flags =
            (model->flags & ~(uint32_t)GZ_MODEL_SIMULATED) | (simulated ? GZ_MODEL_SIMULATED : 0U);
    }
    return GRAZE_OK;
}

static graze_status set_turn(const body_tag *tag, const gz_component *component, bool by_angles) {
    const gz_state *state = component->product;
    gz_quat turn = gz_quat_from_degrees(gz_load3(tag->rotation));
    GZ_TRY(by_angles ? GRAZE_OK
                     : gz_given_turn(component, tag->orientation, (double[3]){0}, &turn));
    gz_store_pose(state->x, (gz_pose){gz_load3(state->x), turn});
    return GRAZE_OK;
}

#define IS(field) (attribute->offset == offsetof(body_tag, field))

/* Of a mass and a density, the later counts. */
static graze_status change(void *self, gz_component *component, gz_engine *engine,
                           const graze_attribute *attribute) {
    const body_tag *tag = self;
    gz_state *state = component->product;
    weighed_body *whole = (weighed_body *)state->body;
    gz_body *body = state->body;
    GZ_TRY(gz_remember(engine, whole, sizeof *whole));
    GZ_TRY(whole->principal ? gz_remember(engine, whole->principal, sizeof(gz_pose)) : GRAZE_OK);
    GZ_TRY(gz_remember(engine, state->x, 7 * sizeof *state->x));
    GZ_TRY(gz_remember(engine, state->v, 6 * sizeof *state->v));
    GZ_TRY(gz_remember(engine, &state->asleep, sizeof state->asleep));
    state->asleep = false;
    if (IS(position)) {
        gz_store3(state->x, gz_load3(tag->position));
    } else if (IS(orientation) || IS(rotation)) {
        GZ_TRY(set_turn(tag, component, IS(rotation)));
    } else if (IS(velocity[0]) || IS(velocity[3])) {
        const size_t first = IS(velocity[0]) ? 0 : 3;
        gz_store3(state->v + first, gz_load3(tag->velocity + first));
    } else if (IS(linear_damping)) {
        body->linear_damping = (float)tag->linear_damping;
    } else if (IS(angular_damping)) {
        body->angular_damping = (float)tag->angular_damping;
    } else if (IS(motion)) {
        GZ_TRY(set_motion(engine, state, (gz_motion)tag->motion));
    } else if (IS(weighing.inertia)) {
        gz_store3(whole->weighing.inertia, gz_load3(tag->weighing.inertia));
    } else {
        whole->weighing.mass = tag->weighing.mass;
        whole->weighing.density =
            IS(weighing.mass) ? whole->weighing.density : tag->weighing.density;
    }
    GZ_TRY(check_motion(component, body->motion, IS(weighing.mass) ? tag->weighing.mass : 1,
                        state->v));
    return attribute->flags & GZ_IN_STATE ? GRAZE_OK : prepare(self, component, engine);
}

#define ROW(...) GRAZE_ATTRIBUTE(body_tag, __VA_ARGS__)

static const graze_attribute attributes[] = {
    ROW(position, "position", GRAZE_REAL, "0 0 0", "The origin of its frame.", .width = 3,
        .unit = "m", .flags = GZ_IN_STATE),
    ROW(orientation, "orientation", GRAZE_REAL, "0 0 0 1", "Its turn, as a quaternion x y z w.",
        .width = 4, .flags = GRAZE_NOT_ALL_ZERO | GZ_IN_STATE),
    ROW(rotation, "rotation", GRAZE_REAL, "0 0 0", "The same turn, about x, then y, then z.",
        .width = 3, .unit = "degrees", .flags = GZ_IN_STATE),
    ROW(velocity[0], "velocity", GRAZE_REAL, "0 0 0", "Of its centre of mass.", .width = 3,
        .unit = "m/s", .flags = GZ_IN_STATE),
    ROW(velocity[3], "angularVelocity", GRAZE_REAL, "0 0 0", "In world axes.", .width = 3,
        .unit = "rad/s", .flags = GZ_IN_STATE),
    ROW(weighing.mass, "mass", GRAZE_REAL, NULL,
        "By default, its density times the volume of its shapes.", .unit = "kg",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(weighing.density, "density", GRAZE_REAL, "1000", "In place of a mass.", .unit = "kg/m^3",
        .flags = GRAZE_POSITIVE),
    ROW(weighing.inertia, "inertia", GRAZE_REAL, NULL,
        "Its principal moments, along its own axes; by default from its shapes.", .width = 3,
        .unit = "kg m^2", .flags = GRAZE_POSITIVE),
    ROW(axes, "inertiaOrientation", GRAZE_REAL, "0 0 0 1",
        "Turns the axes of \"inertia\" within its frame, as a quaternion x y z w.", .width = 4,
        .flags = GRAZE_NOT_ALL_ZERO),
    ROW(center, "centerOfMass", GRAZE_REAL, NULL, "In its frame; by default that of its shapes.",
        .width = 3, .unit = "m"),
    ROW(linear_damping, "linearDamping", GRAZE_REAL, "0", "The rate at which its speed decays.",
        .unit = "1/s", .min = 0, .max = 1e30),
    ROW(angular_damping, "angularDamping", GRAZE_REAL, "0", "The rate at which its spin decays.",
        .unit = "1/s", .min = 0, .max = 1e30),
    ROW(motion, "motion", GRAZE_CHOICE, "dynamic",
        "A kinematic body keeps its velocity, whatever it meets.",
        .choices = "dynamic kinematic static"),
};

GZ_COMPONENT(
    rigid_body, body_tag, "RigidBody", NULL,
    "A rigid body, whose shapes are the collision models in its node and below.", attributes,
    .role = GZ_ROLE_STATE, .flags = GZ_OWN_TAG | GZ_BUILD_ONLY, .build = build, .prepare = prepare,
    .change = change,
    .changeable =
        "position orientation rotation velocity angularVelocity mass density inertia linearDamping angularDamping motion");

GRAZE_PLUGIN(&rigid_body);
