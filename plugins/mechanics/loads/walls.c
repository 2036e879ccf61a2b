/* Soft walls: a plane, a sphere, an ellipsoid or a cone that pushes back the points that cross it.
 */
#include "common.h"

typedef struct wall wall;

/* False if the point is clear of the wall. */
typedef bool wall_law(const wall *self, graze_vec3 x, graze_vec3 v, graze_vec3 *force,
                      graze_mat3 *stiffness);

struct wall {
    const graze_host *host;
    wall_law *law;
    double centre[3], axis[3], size, stiffness, damping, most_force;
    int32_t range[2];
    bool bilateral, ranged;
};

static bool plane_law(const wall *self, graze_vec3 x, graze_vec3 v, graze_vec3 *force,
                      graze_mat3 *stiffness) {
    const graze_vec3 normal = graze_load3(self->axis);
    const double gap = graze_dot(x, normal) - self->size;
    if (gap >= 0 && !self->bilateral) {
        return false;
    }
    *force = graze_plus_scaled(graze_scale(normal, -self->stiffness * gap), v, self->damping * gap);
    if (self->most_force > 0 && graze_length(*force) > self->most_force) {
        *force = graze_scale(*force, self->most_force / graze_length(*force));
    }
    *stiffness = graze_outer(graze_scale(normal, -self->stiffness), normal);
    return true;
}

static bool sphere_law(const wall *self, graze_vec3 x, graze_vec3 v, graze_vec3 *force,
                       graze_mat3 *stiffness) {
    const graze_vec3 offset = graze_minus(x, graze_load3(self->centre));
    const double distance = graze_length(offset), gap = distance - self->size;
    if ((gap >= 0 && !self->bilateral) || distance == 0) {
        return false;
    }
    const graze_vec3 normal = graze_scale(offset, 1 / distance);
    const double share = self->size / distance;
    *force = graze_plus_scaled(graze_scale(normal, -self->stiffness * gap), v, self->damping * gap);
    *stiffness =
        graze_mat3_scale(graze_mat3_plus(graze_outer(graze_scale(normal, share), normal),
                                         graze_diagonal(graze_v3(1 - share, 1 - share, 1 - share))),
                         -self->stiffness);
    return true;
}

/* A negative stiffness keeps points inside. The derivative is SOFA's approximate one. */
static bool ellipsoid_law(const wall *self, graze_vec3 x, graze_vec3 v, graze_vec3 *force,
                          graze_mat3 *stiffness) {
    const graze_vec3 squares = times_each(graze_load3(self->axis), graze_load3(self->axis));
    const graze_vec3 inverse = {1 / squares.x, 1 / squares.y, 1 / squares.z};
    const graze_vec3 offset = graze_minus(x, graze_load3(self->centre)),
                     slope = times_each(offset, inverse);
    const double level = sqrt(graze_dot(offset, slope)), steepness = graze_length(slope);
    if (!((level - 1) * self->stiffness < 0) || steepness == 0) {
        return false;
    }
    const double k = -fabs(self->stiffness) / steepness, push = k * (level - 1);
    *force = graze_plus_scaled(graze_scale(slope, push), v, -self->damping * fabs(level - 1));
    const graze_vec3 across = graze_plus_scaled(graze_scale(slope, k / level),
                                                times_each(slope, inverse), push / steepness);
    *stiffness =
        graze_mat3_plus(graze_outer(slope, across), graze_diagonal(graze_scale(inverse, push)));
    return true;
}

/* The way from a point outside to the cone's side, or to its tip from behind. */
static graze_vec3 way_to_cone(const graze_host *host, graze_vec3 offset, graze_vec3 axis,
                              double angle) {
    const double along = graze_dot(offset, axis);
    if (along <= 0) {
        return graze_scale(offset, -1);
    }
    const graze_vec3 outwards =
        graze_unit_or(graze_plus_scaled(offset, axis, -along), (graze_vec3){0});
    const graze_vec3 side =
        graze_plus_scaled(graze_scale(axis, host->cosine(angle)), outwards, host->sine(angle));
    return graze_minus(graze_scale(side, graze_dot(side, offset)), offset);
}

static bool cone_law(const wall *self, graze_vec3 x, graze_vec3 v, graze_vec3 *force,
                     graze_mat3 *stiffness) {
    const graze_vec3 offset = graze_minus(x, graze_load3(self->centre));
    const double height = graze_length(graze_load3(self->axis)), distance = graze_length(offset);
    const graze_vec3 axis = graze_scale(graze_load3(self->axis), 1 / height);
    const double angle = self->size * M_PI / 180, beyond = distance - height;
    if (beyond <= 0 && graze_dot(offset, axis) >= distance * self->host->cosine(angle)) {
        return false;
    }
    const graze_vec3 way = beyond > 0 ? graze_scale(offset, -beyond / distance)
                                      : way_to_cone(self->host, offset, axis, angle);
    const graze_vec3 normal = graze_unit_or(way, axis);
    const graze_vec3 drag =
        beyond > 0 ? graze_scale(v, beyond) : graze_scale(normal, -graze_dot(normal, v));
    *force = graze_plus_scaled(graze_scale(way, self->stiffness), drag, self->damping);
    *stiffness = graze_outer(graze_scale(normal, -self->stiffness), normal);
    return true;
}

static inline size_t first_point(const wall *self) {
    return self->range[0] > 0 ? (size_t)self->range[0] : 0;
}

static inline size_t end_point(const wall *self, const graze_state_view *state) {
    return self->ranged && (uint32_t)self->range[1] < state->count ? (size_t)self->range[1] + 1
                                                                   : state->count;
}

static void add_force(const void *instance, const graze_state_view *state, double *f) {
    const wall *self = instance;
    graze_vec3 push;
    graze_mat3 stiffness;
    for (size_t i = first_point(self), end = end_point(self, state); i < end; i++) {
        if (self->law(self, graze_position_of(state, i), graze_velocity_of(state, i), &push,
                      &stiffness)) {
            graze_accumulate3(f + i * state->velocity_width, push);
        }
    }
}

static void add_stiffness(const void *instance, const graze_state_view *state,
                          const graze_blocks *matrix) {
    const wall *self = instance;
    graze_vec3 push;
    graze_mat3 stiffness;
    for (size_t i = first_point(self), end = end_point(self, state); i < end; i++) {
        if (self->law(self, graze_position_of(state, i), graze_velocity_of(state, i), &push,
                      &stiffness)) {
            graze_add_block(matrix, i, 0, 0, stiffness);
        }
    }
}

static graze_status create(wall *self, const graze_host *host, wall_law *law) {
    self->law = law;
    self->ranged = host->was_written(host, "localRange");
    return keep_host(self, host);
}

static graze_status create_plane(void *instance, const graze_host *host) {
    const wall *self = instance;
    if (self->stiffness < 0 || self->damping < 0) {
        host->report(host, GRAZE_WARNING,
                     "it keeps a negative stiffness or damping; SOFA takes the default instead");
    }
    if ((self->range[0] > 0 || self->range[1] >= 0) &&
        (self->range[0] < 0 || self->range[1] < self->range[0])) {
        host->report(host, GRAZE_WARNING,
                     "it keeps to a \"localRange\" that is open or empty; in SOFA it then acts on "
                     "all points");
    }
    return create(instance, host, plane_law);
}

static graze_status create_sphere(void *instance, const graze_host *host) {
    return create(instance, host, sphere_law);
}

static graze_status create_ellipsoid(void *instance, const graze_host *host) {
    if (!host->was_written(host, "vradius")) {
        host->report(host, GRAZE_WARNING,
                     "without \"vradius\" its radii are 1; in SOFA they are 0");
    }
    return create(instance, host, ellipsoid_law);
}

static graze_status create_cone(void *instance, const graze_host *host) {
    if (!host->was_written(host, "coneHeight")) {
        host->report(host, GRAZE_WARNING, "without \"coneHeight\" it is 0 1 0; in SOFA it is zero");
    }
    return create(instance, host, cone_law);
}

#define ROW(...) GRAZE_ATTRIBUTE(wall, __VA_ARGS__, .flags = GRAZE_CHANGEABLE)
#define CHECKED_ROW(check, ...)                                                                    \
    GRAZE_ATTRIBUTE(wall, __VA_ARGS__, .flags = GRAZE_CHANGEABLE | (check))
#define WALL_ATTRIBUTES                                                                            \
    ROW(stiffness, "stiffness", GRAZE_REAL, "500", "Force for each unit of depth.",                \
        .unit = "N/m"),                                                                            \
        ROW(damping, "damping", GRAZE_REAL, "5", "Drag for each unit of depth.",                   \
            .unit = "N s/m^2"),                                                                    \
        GRAZE_IGNORE("contacts planeColor")
#define RANGE_ATTRIBUTES                                                                           \
    ROW(bilateral, "bilateral", GRAZE_BOOL, "0", "Pull from the free side too."),                  \
        GRAZE_ATTRIBUTE(wall, range, "localRange", GRAZE_INT, "-1 -1",                             \
                        "The first and last point that it acts on.", .width = 2)
#define CENTRE(name)                                                                               \
    ROW(centre, name, GRAZE_REAL, "0 0 0", "Where it stands.", .width = 3, .unit = "m")

static const graze_attribute plane_attributes[] = {
    WALL_ATTRIBUTES,
    RANGE_ATTRIBUTES,
    ROW(axis, "normal", GRAZE_REAL, "0 1 0", "Towards the free side; used as given.", .width = 3),
    ROW(size, "d", GRAZE_REAL, "0", "The plane is where x . normal = d.", .unit = "m"),
    CHECKED_ROW(GRAZE_NOT_NEGATIVE, most_force, "maxForce", GRAZE_REAL, "0",
                "The most on a point; 0 for no limit.", .unit = "N"),
};

static const graze_attribute sphere_attributes[] = {
    WALL_ATTRIBUTES,
    RANGE_ATTRIBUTES,
    CENTRE("center"),
    CHECKED_ROW(GRAZE_NOT_NEGATIVE, size, "radius", GRAZE_REAL, "1", "Of the sphere.", .unit = "m"),
};

static const graze_attribute ellipsoid_attributes[] = {
    WALL_ATTRIBUTES,
    CENTRE("center"),
    CHECKED_ROW(GRAZE_POSITIVE, axis, "vradius", GRAZE_REAL, "1 1 1", "Along x, y and z.",
                .width = 3, .unit = "m"),
};

static const graze_attribute cone_attributes[] = {
    WALL_ATTRIBUTES,
    CENTRE("coneCenter"),
    CHECKED_ROW(GRAZE_NOT_ALL_ZERO, axis, "coneHeight", GRAZE_REAL, "0 1 0",
                "From its tip to its far end.", .width = 3, .unit = "m"),
    ROW(size, "coneAngle", GRAZE_REAL, "10", "Between its axis and its side.", .unit = "degrees"),
};

GRAZE_FORCE_FINDER(exact, .traits = GRAZE_FORCE_ON_FRAMES, .add_force = add_force,
                   .add_stiffness = add_stiffness)
GRAZE_FORCE_FINDER(approximate, .traits = GRAZE_FORCE_ON_FRAMES | GRAZE_FORCE_APPROXIMATE,
                   .add_force = add_force, .add_stiffness = add_stiffness)

LOAD_COMPONENT(plane_wall, wall, exact, "PlaneForceField", "Pushes points out of a half-space.",
               plane_attributes, create_plane);
LOAD_COMPONENT(sphere_wall, wall, exact, "SphereForceField", "Pushes points out of a sphere.",
               sphere_attributes, create_sphere);
LOAD_COMPONENT(ellipsoid_wall, wall, approximate, "EllipsoidForceField",
               "Pushes points out of an ellipsoid, or with a negative stiffness into it.",
               ellipsoid_attributes, create_ellipsoid);
LOAD_COMPONENT(cone_wall, wall, approximate, "ConicalForceField", "Pushes points into a cone.",
               cone_attributes, create_cone);
