/* UniformMass: the same mass on every point or frame. */
#include "common.h"

#include <string.h>

typedef struct uniform {
    mass_settings settings;
    graze_indices indices;
    int32_t range[2];
    const char *file;
    double point_mass, whole_mass;
    bool keeps_total;
} uniform;

/* For a frame: the mass, then optionally its volume and the nine numbers of its inertia. */
static graze_status read_vertex_mass(const uniform *self, rigid_mass *each) {
    const graze_reals given = self->settings.vertex_mass;
    const gz_mass *mass = &self->settings.mass;
    const bool planar = mass->state->axes == GZ_TURNING_IN_PLANE;
    if (given.count > 2 && given.count < 11 && mass->state->kind == GZ_RIGID3 && !planar) {
        return gz_refuse(mass->source,
                         "\"vertexMass\" has %zu numbers" GZ_HINT
                         "give the mass alone, or the mass, the volume and nine of inertia",
                         given.count);
    }
    if (given.count && given.values[0] < 0) {
        return gz_refuse(mass->source, "\"vertexMass\" is negative");
    }
    each->mass = given.count ? given.values[0] : -1;
    each->inertia =
        gz_mat3_scale(GZ_MAT3_IDENTITY, planar && given.count > 2 ? given.values[2] : 1);
    if (given.count > (mass->state->kind == GZ_RIGID3 ? 11 : 1)) {
        gz_warn(mass->source,
                "\"vertexMass\" has more numbers than it takes; the rest are ignored");
    }
    if (given.count >= 11) {
        memcpy(&each->inertia, given.values + 2, sizeof each->inertia);
    }
    return GRAZE_OK;
}

/* Leaves the mass negative if it is to come from the total. */
static graze_status choose_mass(const uniform *self, gz_engine *engine, rigid_mass *each) {
    const gz_component *component = self->settings.mass.source;
    GZ_TRY(read_vertex_mass(self, each));
    const bool has_vertex_mass = each->mass >= 0, has_total = gz_given(component, "totalMass");
    if (self->file && self->settings.mass.state->kind == GZ_RIGID3) {
        GZ_TRY(read_rigid_file(component, engine, self->file, each));
    } else if (self->file) {
        gz_warn(component, "\"filename\" is ignored, as the state has no frames");
    }
    if (has_total && has_vertex_mass) {
        each->mass = -1;
    } else if (!has_total && each->mass < 0) {
        gz_warn(component, "it gives no mass, so the old default totalMass=\"1\" is used");
    }
    return GRAZE_OK;
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    uniform *self = instance;
    gz_mass *mass = &self->settings.mass;
    double *lumped = GZ_NEW(&engine->arena, double, mass->state->size);
    rigid_mass each;
    GZ_NEED(mass->lumped = lumped);
    GZ_TRY(choose_mass(self, engine, &each));
    GZ_TRY(gz_check_points(component, "indices", self->indices, mass->state));
    const bool by_range = self->range[0] >= 0 && self->range[1] > 0 &&
                          self->range[0] <= self->range[1] &&
                          (uint32_t)self->range[1] + 1 < mass->state->size;
    const bool by_list = !by_range && self->indices.count;
    const size_t first = by_range ? (size_t)self->range[0] : 0;
    const size_t count = by_range  ? (size_t)self->range[1] + 1 - first
                         : by_list ? self->indices.count
                                   : mass->state->size;
    const double m = each.mass >= 0 ? each.mass : self->settings.total_mass / (double)count;
    self->point_mass = m;
    self->whole_mass = each.mass >= 0 ? m * (double)count : self->settings.total_mass;
    for (size_t i = 0; i < count; i++) {
        lumped[by_list ? self->indices.values[i] : first + i] += m;
    }
    if (mass->state->kind == GZ_RIGID3) {
        GZ_NEED(mass->inertia = gz_arena_copy(&engine->arena, &each.inertia, 1, sizeof(gz_mat3)));
    }
    return GRAZE_OK;
}

/* Each point keeps its mass, and a new one gets as much; or else they share the same total. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    uniform *self = instance;
    graze_reals *given = &self->settings.vertex_mass;
    const bool listed = self->indices.count;
    GZ_TRY(gz_remap_list(&engine->arena, gz_point_map(remesh, self->settings.mass.state), true,
                         &self->indices, NULL));
    double *numbers =
        given->count ? gz_arena_copy(&engine->arena, given->values, given->count, sizeof(double))
                     : GZ_NEW(&engine->arena, double, 1);
    GZ_NEED(numbers);
    const size_t count = listed ? self->indices.count : self->settings.mass.state->size;
    numbers[0] = listed && !count             ? 0
                 : self->keeps_total && count ? self->whole_mass / (double)count
                                              : self->point_mass;
    *given = (graze_reals){numbers, given->count ? given->count : 1};
    gz_withdraw(component, "totalMass");
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(uniform, __VA_ARGS__)
static const graze_attribute attributes[] = {
    MASS_ATTRIBUTES(uniform, "The mass of each point. A frame may add its volume, and nine numbers "
                             "of inertia for each unit of mass."),
    ROW(file, "filename", GRAZE_FILE, NULL, "A .rigid file with a frame's mass and inertia."),
    ROW(indices, "indices", GRAZE_INDICES, NULL, "The points with mass. Without it: all."),
    ROW(range, "localRange", GRAZE_INT, "-1 -1", "The first and last point with mass.", .width = 2),
    ROW(keeps_total, "preserveTotalMass", GRAZE_BOOL, "0",
        "The total stays when points come or go.", .flags = GZ_ADDED_LATER),
    GZ_INERT("topology compute_mapping_inertia handleTopoChange "
             "handleTopologicalChanges"),
};

GZ_COMPONENT(uniform_mass, uniform, "UniformMass", NULL, "The same mass on each point or frame.",
             attributes, .role = GZ_ROLE_MASS, .flags = GZ_ANY_TEMPLATE, .build = build_mass,
             .derive = derive, .prepare = prepare_mass, .remesh = remesh,
             .changeable = MASS_CHANGEABLE "indices");
