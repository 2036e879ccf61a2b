#include "region.h"

#include "base/words.h"
#include "graph/linked_values.h"
#include "world/topology.h"

#include <string.h>

static graze_status find_points(region *self, gz_component *component) {
    const gz_node *node = component->node;
    gz_component *source = gz_peek(node, GZ_ROLE_STATE, GZ_IN_NODE);
    source = source ? source : gz_peek(node, GZ_ROLE_LOADER, GZ_IN_NODE);
    void *product;
    GZ_TRY(gz_require(component, source, GZ_ROLE_STATE, GZ_AT_OR_ABOVE, &product));
    if (source && source->builder->role == GZ_ROLE_LOADER) {
        self->input.points = ((const gz_mesh *)product)->points;
        self->stride = 3;
        return GRAZE_OK;
    }
    const gz_state *state = product;
    self->stride = gz_position_width(state);
    self->input.points =
        (graze_reals){state->rest ? state->rest : state->x, state->size * self->stride};
    return GRAZE_OK;
}

/* Given points are frames if the template says so, or if they are linked beside a rigid state. */
static graze_status choose_stride(region *self, gz_component *component) {
    const char *kind = gz_written(component, "template");
    const char *text = gz_written(component, "position");
    if (self->stride) { /* It is evaluated again. */
        return GRAZE_OK;
    }
    const gz_component *near = gz_peek(component->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE);
    const gz_state *state = near ? near->product : NULL;
    const bool frames = kind ? gz_starts_with(kind, "Rigid")
                             : text && *text == '@' && state && state->kind == GZ_RIGID3 &&
                                   self->input.points.count == 7 * (size_t)state->size;
    self->stride = frames ? 7 : 3;
    if (self->input.points.count % self->stride) {
        return gz_refuse(component, "\"position\" has %zu numbers, which is no multiple of %zu",
                         self->input.points.count, self->stride);
    }
    return GRAZE_OK;
}

graze_status check_corners(const gz_component *component, const char *attribute,
                           graze_indices corners, size_t points) {
    for (size_t i = 0; i < corners.count; i++) {
        if (corners.values[i] >= points) {
            return gz_refuse(component, "\"%s\" holds the index %u, but there are %zu points",
                             attribute, corners.values[i], points);
        }
    }
    return GRAZE_OK;
}

graze_status follow_state_by_default(region *self, gz_component *component) {
    const bool has_loader = gz_peek(component->node, GZ_ROLE_LOADER, GZ_IN_NODE);
    gz_component *source =
        gz_peek(component->node, GZ_ROLE_STATE, has_loader ? GZ_IN_NODE : GZ_AT_OR_ABOVE);
    if (self->stride || !source || gz_given(component, "position")) {
        return GRAZE_OK;
    }
    GZ_TRY(find_points(self, component));
    const size_t links = component->node->graph->live_links.count;
    GZ_TRY(gz_note_live_link(
        (gz_live_link){.to = component,
                       .from = source,
                       .attribute = gz_find_attribute(&component->class->about, "position"),
                       .source = gz_find_attribute(&source->class->about, "position")}));
    self->follows_state = component->node->graph->live_links.count > links;
    self->input.points.values = ((const gz_state *)source->product)->x;
    return GRAZE_OK;
}

graze_status find_region_input(region *self, gz_component *component) {
    GZ_TRY(self->follows_state || gz_given(component, "position") ? choose_stride(self, component)
                                                                  : find_points(self, component));
    const size_t points = self->input.points.count / self->stride;
    gz_component *found =
        gz_peek(component->node, GZ_ROLE_TOPOLOGY, self->looks_above ? GZ_AT_OR_ABOVE : GZ_IN_NODE);
    /* One that comes later may be made of this region's elements. */
    bool given = false;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        given |= gz_given(component, gz_cells_name(kind));
    }
    found = found && given && found->serial > component->serial ? NULL : found;
    GZ_TRY(found ? gz_build(found) : GRAZE_OK);
    const gz_topology *topology = found ? found->product : NULL;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        graze_indices *cells = &self->input.cells[kind];
        if (!self->wanted[kind]) {
            *cells = (graze_indices){0};
        } else if (gz_given(component, gz_cells_name(kind))) {
            GZ_TRY(check_corners(component, gz_cells_name(kind), *cells, points));
        } else if (topology && topology->point_count <= points) {
            *cells = topology->mesh.cells[kind];
        }
    }
    return GRAZE_OK;
}

/* One list of items, parted into those inside and then those outside. */
typedef struct parted {
    uint32_t *numbers;
    char *items;
    size_t inside;
} parted;

static graze_status part(gz_arena *arena, const bool *verdicts, const void *items, size_t count,
                         size_t size, parted *result) {
    *result = (parted){GZ_NEW(arena, uint32_t, count), gz_arena_alloc(arena, count, size), 0};
    GZ_NEED(result->numbers && result->items);
    for (size_t i = 0; i < count; i++) {
        result->inside += verdicts[i];
    }
    size_t next[2] = {result->inside, 0};
    for (size_t i = 0; i < count; i++) {
        const size_t place = next[verdicts[i]]++;
        result->numbers[place] = (uint32_t)i;
        memcpy(result->items + place * size, (const char *)items + i * size, size);
    }
    return GRAZE_OK;
}

static bool holds_element(const region *self, gz_cell_kind kind, const uint32_t *corners,
                          const bool *point_inside) {
    gz_vec3 sum = {0};
    bool all = true;
    for (uint32_t i = 0; i < gz_corner_count(kind); i++) {
        all &= point_inside[corners[i]];
        sum = gz_add(sum, region_point(self, corners[i]));
    }
    const double n = gz_corner_count(kind);
    const bool by_corners = self->strict || (all && self->corners_suffice);
    return (by_corners ? all : self->holds(self, gz_v3(sum.x / n, sum.y / n, sum.z / n))) &&
           (!self->admits || self->admits(self, kind, corners));
}

static graze_status sort_elements(region *self, gz_arena *arena, gz_cell_kind kind,
                                  const bool *point_inside) {
    const size_t count = gz_cell_count(&self->input, kind), width = gz_corner_count(kind);
    const uint32_t *corners = self->input.cells[kind].values;
    bool *verdicts = GZ_NEW(arena, bool, count);
    GZ_NEED(verdicts);
    for (size_t i = 0; i < count; i++) {
        verdicts[i] = holds_element(self, kind, corners + i * width, point_inside);
    }
    parted all;
    GZ_TRY(part(arena, verdicts, corners, count, width * sizeof *corners, &all));
    const uint32_t *items = (const void *)all.items;
    const size_t outside = count - all.inside;
    self->in.cells[kind] = (graze_indices){all.numbers, all.inside};
    self->out.cells[kind] = (graze_indices){all.numbers + all.inside, outside};
    self->in.mesh.cells[kind] = (graze_indices){items, all.inside * width};
    self->out.mesh.cells[kind] = (graze_indices){items + all.inside * width, outside * width};
    return GRAZE_OK;
}

graze_status apply_region(region *self, gz_engine *engine) {
    const size_t stride = self->stride, count = self->input.points.count / stride;
    bool *verdicts = GZ_NEW(&engine->arena, bool, count);
    GZ_NEED(verdicts);
    for (size_t i = 0; i < count; i++) {
        verdicts[i] = self->holds(self, region_point(self, i));
    }
    parted all;
    GZ_TRY(part(&engine->arena, verdicts, self->input.points.values, count, stride * sizeof(double),
                &all));
    const double *items = (const void *)all.items;
    self->count = (int32_t)all.inside;
    self->in.points = (graze_indices){all.numbers, all.inside};
    self->out.points = (graze_indices){all.numbers + all.inside, count - all.inside};
    self->in.mesh.points = (graze_reals){items, all.inside * stride};
    self->out.mesh.points =
        (graze_reals){items + all.inside * stride, (count - all.inside) * stride};
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        GZ_TRY(sort_elements(self, &engine->arena, kind, verdicts));
    }
    return GRAZE_OK;
}
