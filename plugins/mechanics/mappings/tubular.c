/* TubularMapping: a ring of points around the x axis of each frame. */
#include "base/elementary.h"
#include "common.h"

typedef struct tube {
    mapping_base base;
    int32_t ring, peak;
    double radius;
} tube;

static double radius_at(const tube *self, uint32_t frame) {
    const double from_tip = self->peak > 0 ? frame : self->base.mapping.input->size - 1 - frame;
    return self->radius * (self->peak ? gz_min(from_tip / fabs((double)self->peak), 1) : 1);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    tube *self = instance;
    const gz_mapping *mapping = &self->base.mapping;
    GZ_TRY(find_frames_and_points(&self->base, component, engine));
    const gz_node *node = mapping->output->source->node;
    if (mapping->map_forces && mapping->input->size > 1 &&
        (gz_peek(node, GZ_ROLE_FORCE, GZ_AT_OR_BELOW) ||
         gz_peek(node, GZ_ROLE_MASS, GZ_AT_OR_BELOW))) {
        gz_warn(component, "each frame takes the forces on its own ring; in SOFA also those on all "
                           "the rings before it");
    }
    const size_t ring = (size_t)self->ring, count = ring * mapping->input->size;
    uint32_t *parents = GZ_NEW(&engine->arena, uint32_t, count);
    double *local = GZ_NEW(&engine->arena, double, 3 * count);
    GZ_NEED(parents && local);
    for (size_t i = 0; i < count; i++) {
        const double angle = 2 * GZ_PI * (double)(i % ring) / (double)ring;
        parents[i] = (uint32_t)(i / ring);
        gz_store3(local + 3 * i,
                  gz_scale(gz_v3(0, gz_cos(angle), gz_sin(angle)), radius_at(self, parents[i])));
    }
    self->base.rigid = (rigid_map){.parents = parents, .local = local};
    return add_rigid_map(&self->base, engine, count);
}

#define ROW(...) GRAZE_ATTRIBUTE(tube, __VA_ARGS__)
static const graze_attribute attributes[] = {
    MAPPING_ATTRIBUTES(tube),
    ROW(ring, "nbPointsOnEachCircle", GRAZE_INT, "10", "Points in a ring.", .min = 1, .max = 4096),
    ROW(radius, "radius", GRAZE_REAL, "1", "Of the rings.", .unit = "m"),
    ROW(peak, "peak", GRAZE_INT, "0",
        "Taper over this many first frames, or if negative last ones."),
};

GZ_COMPONENT(tubular_mapping, tube, "TubularMapping", NULL,
             "Puts a ring of points around each frame.", attributes, .role = GZ_ROLE_MAPPING,
             .prepare = prepare_mapping, .build = build);
