/* Soft walls: a plane, a sphere, an ellipsoid or a cone that pushes back the points that cross it.
 */
#include "base/elementary.h"
#include "common.h"

enum {
    PLANE,
    SPHERE,
    ELLIPSOID,
    CONE
};

typedef struct wall wall;

/* False if the point is clear of the wall. */
typedef bool wall_law(const wall *self, gz_vec3 x, gz_vec3 v, gz_vec3 *force, gz_mat3 *stiffness);

struct wall {
    load_base base;
    wall_law *law;
    double centre[3], axis[3], size, stiffness, damping, most_force;
    int32_t range[2];
    bool bilateral;
    uint32_t first, end;
};

static bool plane_law(const wall *self, gz_vec3 x, gz_vec3 v, gz_vec3 *force, gz_mat3 *stiffness) {
    const gz_vec3 normal = gz_load3(self->axis);
    const double gap = gz_dot(x, normal) - self->size;
    if (gap >= 0 && !self->bilateral) {
        return false;
    }
    *force = gz_add_scaled(gz_scale(normal, -self->stiffness * gap), v, self->damping * gap);
    if (self->most_force > 0 && gz_length(*force) > self->most_force) {
        *force = gz_scale(*force, self->most_force / gz_length(*force));
    }
    *stiffness = gz_outer(gz_scale(normal, -self->stiffness), normal);
    return true;
}

static bool sphere_law(const wall *self, gz_vec3 x, gz_vec3 v, gz_vec3 *force, gz_mat3 *stiffness) {
    const gz_vec3 offset = gz_sub(x, gz_load3(self->centre));
    const double distance = gz_length(offset), gap = distance - self->size;
    if ((gap >= 0 && !self->bilateral) || distance == 0) {
        return false;
    }
    const gz_vec3 normal = gz_scale(offset, 1 / distance);
    const double share = self->size / distance;
    *force = gz_add_scaled(gz_scale(normal, -self->stiffness * gap), v, self->damping * gap);
    *stiffness = gz_mat3_scale(gz_mat3_add(gz_outer(gz_scale(normal, share), normal),
                                           gz_mat3_scale(GZ_MAT3_IDENTITY, 1 - share)),
                               -self->stiffness);
    return true;
}

/* A negative stiffness keeps points inside. The derivative is SOFA's approximate one. */
static bool ellipsoid_law(const wall *self, gz_vec3 x, gz_vec3 v, gz_vec3 *force,
                          gz_mat3 *stiffness) {
    const gz_vec3 squares = gz_mul_each(gz_load3(self->axis), gz_load3(self->axis));
    const gz_vec3 inverse = {1 / squares.x, 1 / squares.y, 1 / squares.z};
    const gz_vec3 offset = gz_sub(x, gz_load3(self->centre)), slope = gz_mul_each(offset, inverse);
    const double level = sqrt(gz_dot(offset, slope)), steepness = gz_length(slope);
    if (!((level - 1) * self->stiffness < 0) || steepness == 0) {
        return false;
    }
    const double k = -fabs(self->stiffness) / steepness, push = k * (level - 1);
    *force = gz_add_scaled(gz_scale(slope, push), v, -self->damping * fabs(level - 1));
    const gz_vec3 across =
        gz_add_scaled(gz_scale(slope, k / level), gz_mul_each(slope, inverse), push / steepness);
    *stiffness = gz_mat3_add(gz_outer(slope, across), gz_mat3_diagonal(gz_scale(inverse, push)));
    return true;
}

/* The way from a point outside to the cone's side, or to its tip from behind. */
static gz_vec3 way_to_cone(gz_vec3 offset, gz_vec3 axis, double angle) {
    const double along = gz_dot(offset, axis);
    if (along <= 0) {
        return gz_neg(offset);
    }
    const gz_vec3 outwards = gz_unit_or(gz_add_scaled(offset, axis, -along), (gz_vec3){0});
    const gz_vec3 side = gz_add_scaled(gz_scale(axis, gz_cos(angle)), outwards, gz_sin(angle));
    return gz_sub(gz_scale(side, gz_dot(side, offset)), offset);
}

static bool cone_law(const wall *self, gz_vec3 x, gz_vec3 v, gz_vec3 *force, gz_mat3 *stiffness) {
    const gz_vec3 offset = gz_sub(x, gz_load3(self->centre));
    const double height = gz_length(gz_load3(self->axis)), distance = gz_length(offset);
    const gz_vec3 axis = gz_scale(gz_load3(self->axis), 1 / height);
    const double angle = self->size * GZ_PI / 180, beyond = distance - height;
    if (beyond <= 0 && gz_dot(offset, axis) >= distance * gz_cos(angle)) {
        return false;
    }
    const gz_vec3 way =
        beyond > 0 ? gz_scale(offset, -beyond / distance) : way_to_cone(offset, axis, angle);
    const gz_vec3 normal = gz_unit_or(way, axis);
    const gz_vec3 drag = beyond > 0 ? gz_scale(v, beyond) : gz_scale(normal, -gz_dot(normal, v));
    *force = gz_add_scaled(gz_scale(way, self->stiffness), drag, self->damping);
    *stiffness = gz_outer(gz_scale(normal, -self->stiffness), normal);
    return true;
}

static bool react(const wall *self, uint32_t point, gz_vec3 *force, gz_mat3 *stiffness) {
    const gz_state *state = self->base.force.state;
    return self->law(self, gz_state_point(state, point),
                     gz_load3(state->v + point * gz_velocity_width(state)), force, stiffness);
}

static void add_force(gz_force *force, double *f) {
    const wall *self = (wall *)force;
    gz_vec3 push;
    gz_mat3 stiffness;
    for (uint32_t i = self->first; i < self->end; i++) {
        if (react(self, i, &push, &stiffness)) {
            gz_accumulate3(force_on(force->state, i, f), push);
        }
    }
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const wall *self = (wall *)force;
    const size_t slots = gz_slots_per_point(force->state);
    gz_vec3 push;
    gz_mat3 stiffness;
    for (uint32_t i = self->first; i < self->end; i++) {
        if (react(self, i, &push, &stiffness)) {
            gz_add_block(blocks + force->stencil.places[i * slots * slots],
                         gz_mat3_scale(stiffness, factor));
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    static wall_law *const laws[] = {plane_law, sphere_law, ellipsoid_law, cone_law};
    wall *self = instance;
    GZ_TRY(start_load(&self->base, component, engine, add_force));
    const uint32_t size = self->base.force.state->size;
    const bool ranged = gz_given(component, "localRange");
    self->first = ranged && self->range[0] > 0 ? (uint32_t)self->range[0] : 0;
    self->end = ranged && (uint32_t)self->range[1] < size ? (uint32_t)self->range[1] + 1 : size;
    self->law = laws[component->builder->variant];
    self->base.force.add_stiffness = add_stiffness;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(wall, __VA_ARGS__)
#define WALL_ATTRIBUTES                                                                            \
    LOAD_ATTRIBUTES(wall),                                                                         \
        ROW(stiffness, "stiffness", GRAZE_REAL, "500", "Force for each unit of depth.",            \
            .unit = "N/m"),                                                                        \
        ROW(damping, "damping", GRAZE_REAL, "5", "Drag for each unit of depth.",                   \
            .unit = "N s/m^2"),                                                                    \
        GZ_INERT("contacts planeColor")
#define RANGE_ATTRIBUTES                                                                           \
    ROW(bilateral, "bilateral", GRAZE_BOOL, "0", "Pull from the free side too."),                  \
        ROW(range, "localRange", GRAZE_INT, "-1 -1", "The first and last point that it acts on.",  \
            .width = 2)
#define CENTRE(name)                                                                               \
    ROW(centre, name, GRAZE_REAL, "0 0 0", "Where it stands.", .width = 3, .unit = "m")

static const graze_attribute plane_attributes[] = {
    WALL_ATTRIBUTES,
    RANGE_ATTRIBUTES,
    ROW(axis, "normal", GRAZE_REAL, "0 1 0", "Towards the free side; used as given.", .width = 3),
    ROW(size, "d", GRAZE_REAL, "0", "The plane is where x . normal = d.", .unit = "m"),
    ROW(most_force, "maxForce", GRAZE_REAL, "0", "The most on a point; 0 for no limit.",
        .unit = "N", .flags = GRAZE_NOT_NEGATIVE),
};

static const graze_attribute sphere_attributes[] = {
    WALL_ATTRIBUTES,
    RANGE_ATTRIBUTES,
    CENTRE("center"),
    ROW(size, "radius", GRAZE_REAL, "1", "Of the sphere.", .unit = "m",
        .flags = GRAZE_NOT_NEGATIVE),
};

static const graze_attribute ellipsoid_attributes[] = {
    WALL_ATTRIBUTES,
    CENTRE("center"),
    ROW(axis, "vradius", GRAZE_REAL, "1 1 1", "Along x, y and z.", .width = 3, .unit = "m",
        .flags = GRAZE_POSITIVE),
};

static const graze_attribute cone_attributes[] = {
    WALL_ATTRIBUTES,
    CENTRE("coneCenter"),
    ROW(axis, "coneHeight", GRAZE_REAL, "0 1 0", "From its tip to its far end.", .width = 3,
        .unit = "m", .flags = GRAZE_NOT_ALL_ZERO),
    ROW(size, "coneAngle", GRAZE_REAL, "10", "Between its axis and its side.", .unit = "degrees"),
};

GZ_COMPONENT(plane_wall, wall, "PlaneForceField", NULL, "Pushes points out of a half-space.",
             plane_attributes, .role = GZ_ROLE_FORCE, .build = build, .remesh = gz_build_again,
             .variant = PLANE,
             .changeable = "stiffness damping bilateral normal d maxForce rayleighStiffness");
GZ_COMPONENT(sphere_wall, wall, "SphereForceField", NULL, "Pushes points out of a sphere.",
             sphere_attributes, .role = GZ_ROLE_FORCE, .build = build, .remesh = gz_build_again,
             .variant = SPHERE,
             .changeable = "stiffness damping bilateral center radius rayleighStiffness");
GZ_COMPONENT(ellipsoid_wall, wall, "EllipsoidForceField", NULL,
             "Pushes points out of an ellipsoid, or with a negative stiffness into it.",
             ellipsoid_attributes, .role = GZ_ROLE_FORCE, .build = build, .remesh = gz_build_again,
             .variant = ELLIPSOID,
             .changeable = "stiffness damping center vradius rayleighStiffness");
GZ_COMPONENT(cone_wall, wall, "ConicalForceField", NULL, "Pushes points into a cone.",
             cone_attributes, .role = GZ_ROLE_FORCE, .build = build, .remesh = gz_build_again,
             .variant = CONE,
             .changeable = "stiffness damping coneCenter coneHeight coneAngle rayleighStiffness");
