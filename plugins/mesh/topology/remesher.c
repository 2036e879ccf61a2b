/* Finding the topology to change; and TopologyBoundingTrasher. */
#include "remesher.h"

#include <string.h>

/* It is built first, and leaves its topology to the order of the document. */
graze_status start_remesher(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    remesher_base *self = instance;
    self->source = component;
    component->product = &self->remesher;
    gz_expect_remeshes(component);
    return GRAZE_OK;
}

graze_status find_remeshed_topology(remesher_base *self) {
    gz_component *found = self->link;
    for (gz_component *at = found ? NULL
                                  : gz_peek(self->source->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
         at; at = at->next) {
        found = at->builder->role == GZ_ROLE_TOPOLOGY ? at : found;
    }
    GZ_TRY(gz_require_topology(self->source, found, NULL, &self->topology));
    if (!found || found->edit != self->source->edit) {
        return gz_refuse(self->source, "it must come into the scene together with its topology");
    }
    self->remesher.topology = found;
    GZ_TRY(gz_require_state(found, NULL, &self->state));
    /* A container has the kind of its tag, and any other topology its highest. */
    self->kind = GZ_CELL_KINDS;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const bool held = self->topology->dynamic ? self->topology->held_kinds >> kind & 1
                                                  : self->topology->mesh.cells[kind].count > 0;
        self->kind = held ? kind : self->kind;
    }
    for (const gz_component *at = found->node->components; at; at = at->next) {
        if (self->kind == GZ_TETRAHEDRA &&
            !strcmp(at->class->about.name, "PointSetTopologyModifier")) {
            self->keeps_points = !((const modifier *)at->instance)->removes_isolated;
        }
    }
    return GRAZE_OK;
}

typedef struct trasher {
    remesher_base base;
    double box[6];
} trasher;

static bool is_outside(const trasher *self, size_t element) {
    const remesher_base *base = &self->base;
    const uint32_t width = gz_corner_count(base->kind);
    gz_vec3 sum = {0};
    for (uint32_t k = 0; k < width; k++) {
        const uint32_t corner = base->topology->mesh.cells[base->kind].values[element * width + k];
        sum = gz_add(sum, gz_state_point(base->state, corner));
    }
    bool outside = false;
    for (int axis = 0; axis < 3; axis++) {
        const double centre = gz_axis(sum, axis) / width;
        outside |= centre < self->box[axis] || centre > self->box[axis + 3];
    }
    return outside;
}

static graze_status trash(gz_remesher *remesher, gz_engine *engine, gz_arena *scratch,
                          gz_mesh_edit *edit, bool *due) {
    (void)engine;
    const trasher *self = (trasher *)remesher;
    const size_t count = removable_count(&self->base);
    uint32_t *outside = NULL, found = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (is_outside(self, i)) {
            GZ_NEED(outside || (outside = GZ_NEW(scratch, uint32_t, count)));
            outside[found++] = i;
        }
    }
    *edit = removal_of(&self->base, (graze_indices){outside, found});
    *due = found;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    trasher *self = instance;
    self->base.remesher = (gz_remesher){.after_step = true, .next_edit = trash};
    GZ_TRY(find_remeshed_topology(&self->base));
    return self->base.kind < GZ_CELL_KINDS ? GRAZE_OK
                                           : gz_refuse(component, "its topology has no elements");
}

static const graze_attribute attributes[] = {
    GZ_TOPOLOGY_LINK(trasher, base.link),
    GRAZE_ATTRIBUTE(trasher, box, "box", GRAZE_REAL, "-1000 -1000 -1000 1000 1000 1000",
                    "Its lowest corner, then its highest.", .width = 6, .unit = "m"),
    GZ_INERT("position"),
};

GZ_COMPONENT(bounding_trasher, trasher, "TopologyBoundingTrasher", NULL,
             "Removes each element whose centre has left a box, after every step.", attributes,
             .role = GZ_ROLE_REMESHER, .flags = GZ_BUILD_FIRST, .build = start_remesher,
             .prepare = prepare);
