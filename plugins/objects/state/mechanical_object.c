/* MechanicalObject: the positions and velocities of a set of points or rigid frames. */
#include "base/number.h"
#include "base/words.h"
#include "dynamics/mapping.h"

#include <string.h>

/* A vector that a scene may give whole, or by a shorthand for each axis. */
typedef struct triple {
    double whole[3], axes[3];
} triple;

typedef struct mechanical_object {
    graze_reals position, velocity, rest_position, external_force;
    triple scale, rotation, translation, rotation2, translation2;
    double uniform_scale, rest_scale;
    gz_component *topology;
    int32_t size;
    bool use_topology;
} mechanical_object;

static graze_status read_kind(const gz_component *component, gz_state *state) {
    const char *name = gz_written(component, "template");
    gz_state_kind *kind = &state->kind;
    for (*kind = 0; *kind < GZ_STATE_KINDS; ++*kind) {
        if (!name || !*name || gz_word_index(gz_kinds[*kind].templates, name) >= 0) {
            return GRAZE_OK;
        }
    }
    state->axes = gz_word_index("Vec1 Vec1d Vec1f", name) >= 0         ? GZ_ON_LINE
                  : gz_word_index("Vec2 Vec2d Vec2f", name) >= 0       ? GZ_IN_PLANE
                  : gz_word_index("Rigid2 Rigid2d Rigid2f", name) >= 0 ? GZ_TURNING_IN_PLANE
                                                                       : 0;
    *kind = state->axes == GZ_TURNING_IN_PLANE ? GZ_RIGID3 : GZ_VEC3;
    return state->axes ? GRAZE_OK
                       : gz_refuse(component,
                                   "the template \"%s\" is not supported" GZ_HINT
                                   "use Vec1, Vec2, Vec3, Vec6, Rigid2 or Rigid3",
                                   name);
}

/* A list that is written out has the template's own numbers. A link gives whole points or frames.
 */
static graze_status widen(const gz_state *state, const char *name, bool places, gz_arena *arena,
                          graze_reals *list) {
    const char *text = gz_written(state->source, name);
    if (!state->axes || !text || *gz_skip_space(text) == '@') {
        return GRAZE_OK;
    }
    GZ_TRY(gz_widen_motions(state->source, name, state, arena, list));
    if (places && state->kind == GZ_RIGID3) {
        const size_t count = list->count / 6;
        double *frames = GZ_NEW(arena, double, 7 * count);
        GZ_NEED(frames);
        for (size_t i = 0; i < count; i++) {
            const double *own = list->values + 6 * i;
            gz_store_pose(frames + 7 * i, (gz_pose){gz_load3(own), gz_quat_from_rotation_vector(
                                                                       gz_load3(own + 3))});
        }
        *list = (graze_reals){frames, 7 * count};
    }
    return GRAZE_OK;
}

/* After a link, a topology or a transform has given it more than its axes. */
static void flatten(const gz_state *state, double *x) {
    for (size_t i = 0; state->axes && i < state->size; i++, x += gz_position_width(state)) {
        x[1] = state->axes == GZ_ON_LINE ? 0 : x[1];
        x[2] = 0;
    }
}

static bool all_zero(graze_reals list) {
    for (size_t i = 0; i < list.count; i++) {
        if (list.values[i] != 0) {
            return false;
        }
    }
    return true;
}

static graze_status check_width(const gz_component *component, const char *name, graze_reals list,
                                size_t width) {
    /* Scenes often give a frame the zeros of a point, which say nothing. */
    if (list.count % width && !(list.count < width && all_zero(list))) {
        return gz_refuse(component, "\"%s\" has %zu numbers, which is no multiple of %zu", name,
                         list.count, width);
    }
    return GRAZE_OK;
}

/* SOFA's MeshTopology counts its points up to the last one that an element uses. */
static void warn_of_loose_points(const gz_component *component, const gz_component *source) {
    const gz_topology *topology = source->product;
    if (topology->dynamic || !topology->held_kinds || !gz_given(source, "position")) {
        return;
    }
    size_t used = 0;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const graze_indices corners = topology->mesh.cells[kind];
        for (size_t i = 0; i < corners.count; i++) {
            used = corners.values[i] < used ? used : corners.values[i] + (size_t)1;
        }
    }
    if (used < topology->mesh.points.count / 3) {
        gz_warn(
            component,
            "it takes all %zu points of its topology; SOFA stops after the %zu that elements reach",
            topology->mesh.points.count / 3, used);
    }
}

static graze_status points_of_topology(const mechanical_object *self, gz_component *component,
                                       graze_reals *points) {
    gz_component *topology = self->topology;
    if (!topology && self->use_topology) {
        topology = gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE);
    }
    if (topology) {
        GZ_TRY(gz_build(topology));
    }
    if (topology && topology->product) {
        *points = ((const gz_topology *)topology->product)->mesh.points;
        warn_of_loose_points(component, topology);
    }
    return GRAZE_OK;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static void copy_items(graze_reals list, size_t width, gz_state *state, size_t stride, double *to) {
    for (size_t i = 0; i < list.count / width && i < state->size; i++) {
        memcpy(to + i * stride, list.values + i * width, width * sizeof *to);
    }
}

/* SOFA first pads or cuts every list that is given to one length. */
/* Of those that only SOFA sizes a state by; or null. */
static const char *list_of_several_points(const mechanical_object *self, const gz_state *state) {
    static const char *const inert[] = {"force",         "derivX",         "free_position",
                                        "free_velocity", "reset_position", "reset_velocity"};
    for (size_t i = 0; i < GZ_COUNT(inert); i++) {
        const char *rest = gz_written(state->source, inert[i]);
        size_t count = 0;
        for (gz_word word; gz_next_word(&rest, &word);) {
            count++;
        }
        if (count > gz_position_width(state)) {
            return inert[i];
        }
    }
    return self->external_force.count > gz_velocity_width(state) ? "externalForce" : NULL;
}

static void warn_of_uneven_lists(const mechanical_object *self, const gz_state *state) {
    const size_t v_width = gz_velocity_width(state), velocities = self->velocity.count / v_width;
    const size_t positions = self->position.count / gz_position_width(state);
    if (velocities && velocities < positions &&
        !all_zero((graze_reals){self->velocity.values + (velocities - 1) * v_width, v_width})) {
        gz_warn(state->source,
                "it has %zu velocities for %zu positions, so the last repeats; in SOFA the other "
                "points start at rest",
                velocities, positions);
    }
    if (self->rest_position.count > larger(self->position.count, gz_position_width(state))) {
        gz_warn(state->source, "it starts at its \"rest_position\"; in SOFA the points without a "
                               "\"position\" start at the origin");
    }
    const char *list = positions ? NULL : list_of_several_points(self, state);
    if (list) {
        gz_warn(
            state->source,
            "\"%s\" places no points; in SOFA, without a \"position\", it puts one at the origin for each of its own",
            list);
    }
    if (self->size > 1 && (size_t)self->size < positions) {
        gz_warn(state->source, "it keeps all %zu positions; SOFA cuts them to its \"size\"",
                positions);
    }
}

static graze_status fill(const mechanical_object *self, gz_engine *engine, gz_state *state) {
    const size_t x_width = gz_position_width(state), v_width = gz_velocity_width(state);
    const graze_reals given =
        self->rest_position.count > self->position.count ? self->rest_position : self->position;
    const size_t velocities = self->velocity.count / v_width;
    size_t size = larger(larger(given.count / x_width, velocities), larger((size_t)self->size, 1));
    graze_reals points = {0};
    if (size == 1) {
        GZ_TRY(points_of_topology(self, state->source, &points));
        size = points.count ? points.count / 3 : size;
    }
    GZ_TRY(gz_resize_state(engine, state, size));
    copy_items(points.count ? points : given, points.count ? 3 : x_width, state, x_width, state->x);
    copy_items(self->velocity, v_width, state, v_width, state->v);
    for (size_t i = velocities; velocities && i < size; i++) {
        memcpy(state->v + i * v_width, state->v + (i - 1) * v_width, v_width * sizeof(double));
    }
    return GRAZE_OK;
}

static void normalise_frames(const gz_state *state, double *x) {
    bool warned = false;
    for (size_t i = 0; state->kind == GZ_RIGID3 && i < state->size; i++) {
        gz_pose pose = gz_load_pose(x + 7 * i);
        const bool zero = all_zero((graze_reals){x + 7 * i + 3, 4});
        if (zero && !warned) {
            gz_warn(state->source, "the quaternion of frame %zu is zero; it is taken as 0 0 0 1",
                    i);
            warned = true;
        }
        const gz_quat q = pose.rotation;
        const double rounded = 0.01; /* More than a few written digits are off by. */
        if (!zero && !warned && fabs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) > rounded) {
            gz_warn(state->source,
                    "the quaternion of frame %zu is scaled to unit length; in SOFA it "
                    "would distort what the frame carries",
                    i);
            warned = true;
        }
        pose.rotation = zero ? GZ_QUAT_IDENTITY : gz_quat_unit(pose.rotation);
        gz_store_pose(x + 7 * i, pose);
    }
}

/* Any one of the shorthands replaces the whole vector. */
static gz_vec3 vector_of(const gz_component *component, const triple *vector, const char *x,
                         const char *y, const char *z) {
    const bool by_axes = gz_given(component, x) || gz_given(component, y) || gz_given(component, z);
    return gz_load3(by_axes ? vector->axes : vector->whole);
}

static void transform(gz_state *state, gz_vec3 scale, gz_vec3 degrees, gz_vec3 translation) {
    const bool turns = gz_length_squared(degrees) != 0;
    const gz_quat turn = turns ? gz_quat_from_degrees(degrees) : GZ_QUAT_IDENTITY;
    for (size_t i = 0; i < state->size; i++) {
        double *x = state->x + i * gz_position_width(state);
        gz_store3(x, gz_add(gz_rotate(turn, gz_mul_each(gz_load3(x), scale)), translation));
        if (state->kind == GZ_RIGID3) {
            gz_store_pose(x, (gz_pose){gz_load3(x), gz_quat_mul(turn, gz_load_pose(x).rotation)});
        }
    }
}

static void place(mechanical_object *self, gz_state *state) {
    const gz_component *tag = state->source;
    const size_t width = gz_position_width(state), count = state->size * width;
    if (gz_given(tag, "scale")) {
        gz_store3(self->scale.whole, gz_scale(gz_v3(1, 1, 1), self->uniform_scale));
    }
    normalise_frames(state, state->x);
    transform(state, vector_of(tag, &self->scale, "sx", "sy", "sz"),
              vector_of(tag, &self->rotation, "rx", "ry", "rz"),
              vector_of(tag, &self->translation, "dx", "dy", "dz"));
    double *rest = (double *)state->rest;
    if (self->rest_position.count == count) {
        memcpy(rest, self->rest_position.values, count * sizeof *rest);
        normalise_frames(state, rest);
    } else {
        for (size_t i = 0; i < count; i++) {
            rest[i] = state->x[i] * (i % width < 3 ? self->rest_scale : 1);
        }
    }
    transform(state, gz_v3(1, 1, 1), vector_of(tag, &self->rotation2, "rx2", "ry2", "rz2"),
              vector_of(tag, &self->translation2, "dx2", "dy2", "dz2"));
}

static void publish(mechanical_object *self, const gz_state *state) {
    self->position = (graze_reals){state->x, state->size * gz_position_width(state)};
    self->rest_position = (graze_reals){state->rest, self->position.count};
    self->velocity = (graze_reals){state->v, state->size * gz_velocity_width(state)};
    self->size = (int32_t)state->size;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    mechanical_object *self = instance;
    gz_state *state = gz_state_at(&engine->world, component->ordinal);
    state->source = component;
    state->index = component->ordinal;
    GZ_TRY(read_kind(component, state));
    GZ_TRY(widen(state, "position", true, &engine->arena, &self->position));
    GZ_TRY(widen(state, "rest_position", true, &engine->arena, &self->rest_position));
    GZ_TRY(widen(state, "velocity", false, &engine->arena, &self->velocity));
    GZ_TRY(widen(state, "externalForce", false, &engine->arena, &self->external_force));
    GZ_TRY(check_width(component, "position", self->position, gz_position_width(state)));
    GZ_TRY(check_width(component, "rest_position", self->rest_position, gz_position_width(state)));
    GZ_TRY(check_width(component, "velocity", self->velocity, gz_velocity_width(state)));
    GZ_TRY(check_width(component, "externalForce", self->external_force, gz_velocity_width(state)));
    if (gz_peek(component->node, GZ_ROLE_STATE, GZ_IN_NODE) != component) {
        gz_warn(component, "its node has a state already, which serves the components that name "
                           "none; in SOFA the last one does");
    }
    if (!gz_peek(component->node, GZ_ROLE_MAPPING, GZ_IN_NODE)) {
        warn_of_uneven_lists(self, state);
    }
    GZ_TRY(fill(self, engine, state));
    place(self, state);
    flatten(state, state->x);
    flatten(state, (double *)state->rest);
    publish(self, state);
    component->product = state;
    /* A mapping may resize the state, which must happen before anything counts its points. */
    gz_component *mapping;
    GZ_TRY(gz_find(component->node, GZ_ROLE_MAPPING, GZ_IN_NODE, &mapping));
    publish(self, state);
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    mechanical_object *self = instance;
    gz_state *state = component->product;
    gz_world *world = &engine->world;
    if (!all_zero(self->external_force)) {
        const size_t width = gz_velocity_width(state);
        GZ_NEED(gz_applied_forces(engine));
        copy_items(self->external_force, width, state, width, world->applied + state->offset);
        self->external_force.count = 0;
    }
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(mechanical_object, __VA_ARGS__)
#define AXIS(field, name, fallback, help)                                                          \
    ROW(field, name, GRAZE_REAL, fallback, help, .flags = GZ_AS_FLOAT | GZ_NOT_BY_SRC)
/* NOLINTBEGIN(bugprone-macro-parentheses): `field` is part of a member's name. */
#define TRIPLE(field, name, fallback, unit_, x, y, z, help)                                        \
    ROW(field.whole, name, GRAZE_REAL, fallback " " fallback " " fallback, help, .width = 3,       \
        .unit = (unit_)),                                                                          \
        AXIS(field.axes[0], x, fallback, "The x of " name ", which it replaces."),                 \
        AXIS(field.axes[1], y, fallback, "The y of " name ", which it replaces."),                 \
        AXIS(field.axes[2], z, fallback, "The z of " name ", which it replaces.")
/* NOLINTEND(bugprone-macro-parentheses) */

static const graze_attribute attributes[] = {
    ROW(position, "position", GRAZE_REALS, NULL,
        "x y z for each point, and qx qy qz qw after it for a frame. Without it: the points of the "
        "node's topology, or one at the origin.",
        .unit = "m", .flags = GZ_OUTPUT),
    ROW(velocity, "velocity", GRAZE_REALS, NULL,
        "Three numbers for a point, six for a frame. The last item repeats.", .unit = "m/s",
        .flags = GZ_OUTPUT),
    ROW(rest_position, "rest_position", GRAZE_REALS, NULL,
        "Where elastic forces vanish. Without it: the transformed positions.", .unit = "m",
        .flags = GZ_OUTPUT),
    ROW(external_force, "externalForce", GRAZE_REALS, NULL,
        "On each point, in the first step only.", .unit = "N"),
    ROW(size, "size", GRAZE_INT, "0", "The least number of points.",
        .flags = GRAZE_NOT_NEGATIVE | GZ_NOT_BY_SRC | GZ_OUTPUT),
    TRIPLE(scale, "scale3d", "1", NULL, "sx", "sy", "sz", "Scales the positions first."),
    AXIS(uniform_scale, "scale", "1", "One factor for all of scale3d."),
    TRIPLE(rotation, "rotation", "0", "degrees", "rx", "ry", "rz",
           "Turns the positions about x, then y, then z."),
    TRIPLE(translation, "translation", "0", "m", "dx", "dy", "dz", "Moves the positions last."),
    TRIPLE(rotation2, "rotation2", "0", "degrees", "rx2", "ry2", "rz2",
           "Turns the positions again, but not the rest positions."),
    TRIPLE(translation2, "translation2", "0", "m", "dx2", "dy2", "dz2",
           "Moves the positions again, but not the rest positions."),
    ROW(rest_scale, "restScale", GRAZE_REAL, "1", "Scales the rest positions, for a pre-stress."),
    ROW(use_topology, "useTopology", GRAZE_BOOL, "1", "Take points from the node's topology."),
    ROW(topology, "topology", GZ_LINK, NULL, "The topology to take points from.",
        .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY)),
    GZ_INERT("force derivX free_position free_velocity constraint mappingJacobian reset_position "
             "reset_velocity reserve"),
};

GZ_COMPONENT(mechanical_object_component, mechanical_object, "MechanicalObject", NULL,
             "Points (template Vec3, or Vec1, Vec2, Vec6) or rigid frames (Rigid3, or Rigid2), "
             "with their velocities.",
             attributes, .role = GZ_ROLE_STATE, .build = build, .prepare = prepare);

GRAZE_PLUGIN(&mechanical_object_component);
