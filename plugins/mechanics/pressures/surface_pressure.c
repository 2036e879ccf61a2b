/* A pressure along the present normals of a surface: given, or from the volume that it encloses. */
#include "base/elementary.h"
#include "common.h"
#include "dynamics/projection.h"
#include "dynamics/solver.h"
#include "world/mesh_parts.h"

#include <string.h>

typedef struct pulse {
    double pressure, direction;
} pulse;

typedef struct pressure_field {
    load_base base;
    double pressure, floor, speed, volume, low[3], high[3], main_direction[3];
    graze_indices triangles, quads;
    bool emptied[2]; /* If that list is empty, a remesh has made it so, and it does not mean all. */
    const gz_topology *topology;
    bool pulses, keeps_volume, has_stiffness;
    pulse pulse;
    double present;        /* The pressure at the last forces. */
    graze_indices faces;   /* The triangles, then two for each quad. */
    size_t triangle_count; /* Those that have stiffness. */
    double modulus, exponent, injection, injection_rate;
    gz_vec3 *gradient; /* Of the volume. */
} pressure_field;

static void corners_of(const pressure_field *self, size_t face, gz_vec3 p[3]) {
    for (size_t k = 0; k < 3; k++) {
        p[k] = gz_state_point(self->base.force.state, self->faces.values[3 * face + k]);
    }
}

/* That of the cones from `apex` to the faces, with their corners at `x`. */
static double enclosed_volume(const pressure_field *self, const double *x, gz_vec3 apex) {
    double sum = 0;
    for (size_t i = 0; i < self->faces.count; i += 3) {
        gz_vec3 p[3];
        for (size_t k = 0; k < 3; k++) {
            p[k] = gz_sub(gz_load3(x + 3 * (size_t)self->faces.values[i + k]), apex);
        }
        sum += gz_dot(gz_cross(p[0], p[1]), p[2]);
    }
    return sum / 6;
}

static double volume_about_centre(const pressure_field *self, const double *x) {
    const uint32_t size = self->base.force.state->size;
    gz_vec3 centre = {0};
    for (size_t i = 0; i < size; i++) {
        centre = gz_add_scaled(centre, gz_load3(x + 3 * i), 1.0 / size);
    }
    return enclosed_volume(self, x, centre);
}

static double next_pulse(pressure_field *self) {
    const double top = self->pressure > 0 ? self->pressure : self->floor;
    const double bottom = self->pressure > 0 ? self->floor : self->pressure;
    pulse *now = &self->pulse;
    if (now->direction == 0) {
        now->direction = self->pressure < 0 ? -1 : 1;
    }
    const double speed = self->speed != 0 ? self->speed : fabs(self->pressure);
    now->pressure += now->direction * speed * self->base.world->dt;
    if (now->direction > 0 ? now->pressure >= top : now->pressure <= bottom) {
        now->pressure = now->direction > 0 ? top : bottom;
        now->direction = -now->direction;
    }
    return now->pressure;
}

static bool in_box(const pressure_field *self, size_t face) {
    gz_vec3 p[3];
    corners_of(self, face, p);
    const gz_vec3 low = gz_load3(self->low), high = gz_load3(self->high);
    const gz_vec3 room = gz_min_each(gz_sub(gz_min_each(gz_min_each(p[0], p[1]), p[2]), low),
                                     gz_sub(high, gz_max_each(gz_max_each(p[0], p[1]), p[2])));
    return gz_length_squared(low) + gz_length_squared(high) == 0 ||
           (room.x >= 0 && room.y >= 0 && room.z >= 0);
}

static bool is_pressed(const pressure_field *self, size_t face) {
    if (face < self->triangle_count) {
        return self->triangles.count || in_box(self, face);
    }
    const size_t first = face - (face - self->triangle_count) % 2;
    return self->quads.count || (in_box(self, first) && in_box(self, first + 1));
}

static void add_force(gz_force *force, double *f) {
    pressure_field *self = (pressure_field *)force;
    const gz_vec3 main_direction = gz_load3(self->main_direction);
    self->present = self->pulses ? next_pulse(self) : self->pressure;
    if (self->keeps_volume && self->volume != 0) {
        self->present *= self->volume / enclosed_volume(self, force->state->x, (gz_vec3){0});
    }
    for (size_t face = 0; face < self->faces.count / 3; face++) {
        gz_vec3 p[3];
        corners_of(self, face, p);
        const gz_vec3 normal = gz_cross(gz_sub(p[1], p[0]), gz_sub(p[2], p[0]));
        double share = is_pressed(self, face) ? self->present / 6 : 0;
        if (face < self->triangle_count && gz_length_squared(main_direction) != 0) {
            share *= fabs(gz_dot(gz_unit_or(normal, (gz_vec3){0}), main_direction));
        }
        for (size_t k = 0; k < 3; k++) {
            gz_accumulate3(force_on(force->state, self->faces.values[3 * face + k], f),
                           gz_scale(normal, share));
        }
    }
}

/* Tait's equation of state: p = p0 - B ((V / V0)^gamma - 1). */
static void follow_volume(pressure_field *self) {
    gz_force *force = &self->base.force;
    const double most =
        self->injection_rate * (double)(self->base.world->step + 1) * self->base.world->dt;
    const double slack = self->volume + gz_clamp(self->injection, -most, most);
    const double volume = volume_about_centre(self, force->state->x);
    const double power =
        slack != 0 && volume / slack > 0 ? gz_exp(self->exponent * gz_log(volume / slack)) : 0;
    self->present = self->pressure - (slack != 0 ? self->modulus * (power - 1) : 0);
    force->gradient_stiffness = power != 0 ? self->modulus * self->exponent * power / volume : 0;
}

static void add_fluid_force(gz_force *force, double *f) {
    pressure_field *self = (pressure_field *)force;
    follow_volume(self);
    memset(self->gradient, 0, force->state->size * sizeof *self->gradient);
    for (size_t face = 0; face < self->triangle_count; face++) {
        gz_vec3 p[3];
        corners_of(self, face, p);
        const gz_vec3 normal = gz_cross(gz_sub(p[1], p[0]), gz_sub(p[2], p[0]));
        for (size_t k = 0; k < 3; k++) {
            gz_vec3 *sum = &self->gradient[self->faces.values[3 * face + k]];
            *sum = gz_add_scaled(*sum, normal, 1. / 6);
        }
    }
    for (uint32_t i = 0; i < force->state->size; i++) {
        gz_accumulate3(force_on(force->state, i, f), gz_scale(self->gradient[i], self->present));
    }
}

static void add_stiffness(gz_force *force, gz_mat3 *blocks, double factor) {
    const pressure_field *self = (pressure_field *)force;
    for (size_t face = 0; face < self->triangle_count; face++) {
        gz_vec3 p[3];
        corners_of(self, face, p);
        const double scale = is_pressed(self, face) ? factor * self->present / 6 : 0;
        for (size_t i = 0; i < 9; i++) {
            const gz_vec3 opposite = gz_sub(p[(i + 2) % 3], p[(i + 1) % 3]);
            gz_add_block(blocks + force->stencil.places[9 * face + i],
                         gz_cross_matrix(gz_scale(opposite, scale)));
        }
    }
}

/* Narrows the mesh's elements of this kind to those listed, if any are. */
static graze_status keep_listed(const pressure_field *self, gz_arena *arena, gz_mesh *mesh,
                                gz_cell_kind kind, graze_indices listed) {
    GZ_TRY(check_elements(&self->base, mesh, kind, listed));
    const size_t width = gz_corner_count(kind);
    uint32_t *kept = GZ_NEW(arena, uint32_t, listed.count * width);
    GZ_NEED(kept);
    for (size_t i = 0; i < listed.count; i++) {
        memcpy(kept + i * width, mesh->cells[kind].values + listed.values[i] * width,
               width * sizeof *kept);
    }
    mesh->cells[kind] =
        listed.count ? (graze_indices){kept, listed.count * width} : mesh->cells[kind];
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    pressure_field *self = instance;
    gz_force *force = &self->base.force;
    GZ_TRY(gz_require_state_of(component, self->base.state, GZ_VEC3, &force->state));
    GZ_TRY(start_load(&self->base, component, engine, add_force));
    return gz_require_topology(component, self->base.topology, force->state, &self->topology);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    pressure_field *self = instance;
    gz_force *force = &self->base.force;
    gz_mesh mesh = self->base.seen = self->topology->mesh;
    mesh.triangles.count = self->emptied[0] && !self->triangles.count ? 0 : mesh.triangles.count;
    mesh.quads.count = self->emptied[1] && !self->quads.count ? 0 : mesh.quads.count;
    GZ_TRY(keep_listed(self, &engine->arena, &mesh, GZ_TRIANGLES, self->triangles));
    GZ_TRY(keep_listed(self, &engine->arena, &mesh, GZ_QUADS, self->quads));
    self->triangle_count = gz_cell_count(&mesh, GZ_TRIANGLES);
    GZ_TRY(gz_triangulate(&engine->arena, &mesh));
    self->faces = mesh.triangles;
    self->volume =
        self->volume == -1 ? enclosed_volume(self, force->state->x, (gz_vec3){0}) : self->volume;
    force->stencil = (gz_stencil){self->faces.values, (uint32_t)self->triangle_count, .width = 3,
                                  .asymmetric = true};
    force->add_stiffness = self->has_stiffness ? add_stiffness : NULL;
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    pressure_field *self = instance;
    graze_indices *lists[] = {&self->triangles, &self->quads};
    for (int i = 0; i < 2; i++) {
        const gz_cell_kind kind = i ? GZ_QUADS : GZ_TRIANGLES;
        const gz_index_map *map = gz_cell_map(remesh, self->topology, kind);
        self->emptied[i] |= lists[i]->count > 0;
        warn_if_turned(&self->base, remesh, self->topology, kind,
                       self->emptied[i] ? lists[i] : NULL);
        GZ_TRY(gz_remap_list(&engine->arena, map, true, lists[i], NULL));
    }
    return GRAZE_OK;
}

static graze_status build_fluid(void *instance, gz_component *component, gz_engine *engine) {
    pressure_field *self = instance;
    gz_force *force = &self->base.force;
    self->has_stiffness = true;
    GZ_TRY(build(self, component, engine));
    GZ_TRY(derive(self, component, engine));
    GZ_NEED(force->gradient = self->gradient = GZ_NEW(&engine->arena, gz_vec3, force->state->size));
    self->triangle_count = force->stencil.count = (uint32_t)(self->faces.count / 3);
    self->volume = volume_about_centre(self, force->state->rest);
    force->add_force = add_fluid_force;
    return GRAZE_OK;
}

/* The stiffness is symmetric but at the rim of the pressed triangles. About any other point, each
 * neighbour comes once as the next corner and once as the one before. */
static graze_status warn_of_free_rim(const pressure_field *self, const gz_component *component) {
    const gz_state *state = self->base.force.state;
    uint32_t *balance = gz_alloc(state->size, sizeof *balance), any = 0;
    GZ_NEED(balance);
    for (size_t face = 0; face < self->triangle_count; face++) {
        const uint32_t *corners = self->faces.values + 3 * face;
        for (size_t k = 0; k < 3 && is_pressed(self, face); k++) {
            balance[corners[k]] += corners[(k + 1) % 3] - corners[(k + 2) % 3];
        }
    }
    for (const gz_component *at = state->source->node->components; at; at = at->next) {
        const gz_projection *holder = at->builder->role == GZ_ROLE_PROJECTION ? at->product : NULL;
        for (size_t i = 0;
             holder && holder->state == state && holder->held && i < holder->held->count; i++) {
            balance[holder->held->values[i]] = 0;
        }
    }
    for (size_t i = 0; i < state->size; i++) {
        any |= balance[i];
    }
    gz_free(balance);
    if (any) {
        gz_warn_once(
            component,
            "its stiffness is not symmetric at the free rim of its surface, and SOFA's direct solvers take other terms of it" GZ_HINT
            "useTangentStiffness=\"0\" makes the two agree");
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const pressure_field *self = instance;
    const gz_force *force = &self->base.force;
    const gz_group *group = force->state->group;
    if (!force->add_stiffness || !self->triangle_count || !group || !group->ode_solver->implicit) {
        return GRAZE_OK;
    }
    if (group->linear_solver->direct && !force->gradient) {
        GZ_TRY(warn_of_free_rim(self, component));
    }
    if (force->rayleigh_stiffness == 0) {
        return GRAZE_OK;
    }
    if (force->gradient && self->modulus * self->exponent != 0) {
        gz_warn_once(
            component,
            "its \"rayleighStiffness\" does not damp changes of the volume; in SOFA it does");
    } else if (!force->gradient && !gz_sofa_assembles(group)) {
        gz_warn_once(
            component,
            "its \"rayleighStiffness\" damps it; SOFA ignores that unless it assembles a matrix");
    }
    return GRAZE_OK;
}

static void archive(void *self, gz_archive *archive) {
    gz_archive_field(archive, ((pressure_field *)self)->pulse);
}

#define ROW(...) GRAZE_ATTRIBUTE(pressure_field, __VA_ARGS__)
static const graze_attribute attributes[] = {
    LOAD_ATTRIBUTES(pressure_field),
    GZ_TOPOLOGY_LINK(pressure_field, base.topology),
    ROW(pressure, "pressure", GRAZE_REAL, "0", "Along each face's normal.", .unit = "Pa"),
    ROW(triangles, "triangleIndices", GRAZE_INDICES, NULL, "Without it: all that lie in the box."),
    ROW(quads, "quadIndices", GRAZE_INDICES, NULL, "Without it: all that lie in the box."),
    ROW(low, "min", GRAZE_REAL, "0 0 0", "A corner of the box; both zero for no bounds.",
        .width = 3, .unit = "m"),
    ROW(high, "max", GRAZE_REAL, "0 0 0", "The other corner of the box.", .width = 3, .unit = "m"),
    ROW(pulses, "pulseMode", GRAZE_BOOL, "0", "Swing between pressureLowerBound and pressure."),
    ROW(floor, "pressureLowerBound", GRAZE_REAL, "0", "The other end of a pulse.", .unit = "Pa"),
    ROW(speed, "pressureSpeed", GRAZE_REAL, "0",
        "How fast a pulse changes; 0 for the whole pressure in a second.", .unit = "Pa/s"),
    ROW(keeps_volume, "volumeConservationMode", GRAZE_BOOL, "0",
        "Scale the pressure as the volume shrinks."),
    ROW(volume, "defaultVolume", GRAZE_REAL, "-1",
        "Where that scale is 1; -1 for the first volume.", .unit = "m^3"),
    ROW(has_stiffness, "useTangentStiffness", GRAZE_BOOL, "1", "Treat the triangles implicitly."),
    ROW(main_direction, "mainDirection", GRAZE_REAL, "0 0 0",
        "If not zero, weigh each triangle by how it faces this way.", .width = 3),
};

GZ_COMPONENT(
    surface_pressure, pressure_field, "SurfacePressureForceField", NULL,
    "A pressure along the present normals of a surface.", attributes, .role = GZ_ROLE_FORCE,
    .build = build, .derive = derive, .prepare = prepare, .remesh = remesh, .archive = archive,
    .archive_version = 1,
    .changeable =
        "pressure triangleIndices quadIndices min max pulseMode pressureLowerBound pressureSpeed volumeConservationMode mainDirection rayleighStiffness");

static const graze_attribute fluid_attributes[] = {
    LOAD_ATTRIBUTES(pressure_field),
    GZ_TOPOLOGY_LINK(pressure_field, base.topology),
    ROW(pressure, "p0", GRAZE_REAL, "0", "The pressure at the rest volume.", .unit = "Pa"),
    ROW(modulus, "B", GRAZE_REAL, "0", "In p = p0 - B ((V / V0)^gamma - 1).", .unit = "Pa"),
    ROW(exponent, "gamma", GRAZE_REAL, "0", "See B."),
    ROW(injection, "injectedVolume", GRAZE_REAL, "0", "Added to the rest volume V0.",
        .unit = "m^3"),
    ROW(injection_rate, "maxInjectionRate", GRAZE_REAL, "1000", "How fast that is added.",
        .unit = "m^3/s", .flags = GRAZE_NOT_NEGATIVE),
    GZ_LACKING("currentInjectedVolume", "0"),
    GZ_INERT("initialVolume v0 currentVolume currentPressure currentStiffness pressureTriangles "
             "initialSurfaceArea currentSurfaceArea volumeAfterTC surfaceAreaAfterTC"),
};

GZ_COMPONENT(fluid_pressure, pressure_field, "TaitSurfacePressureForceField", NULL,
             "The pressure of a fluid that a surface encloses.", fluid_attributes,
             .role = GZ_ROLE_FORCE, .build = build_fluid, .prepare = prepare,
             .changeable = "p0 B gamma injectedVolume maxInjectionRate rayleighStiffness");
