/* IdentityMapping and SubsetMapping: copies of all of the input's points, or of some. */
#include "base/buckets.h"
#include "common.h"
#include "sorted_points.h"

typedef struct subset {
    mapping_base base;
    graze_indices indices;
    int32_t first, last;
    double radius;
    bool ignore_not_found;
} subset;

/* A copy of a frame, or of its centre, is fixed in it with no offset. */
static graze_status add_copies(mapping_base *base, gz_engine *engine, graze_indices parents) {
    const gz_state *input = base->mapping.input, *output = base->mapping.output;
    if (input->kind == GZ_VEC6 || output->kind == GZ_VEC6 ||
        (input->kind == GZ_VEC3 && output->kind != GZ_VEC3) ||
        (output->axes &&
         (!input->axes || (input->axes & GZ_IN_PLANE) != (output->axes & GZ_IN_PLANE)))) {
        return gz_refuse(base->mapping.source, "it cannot copy between these two templates");
    }
    if (input->kind == GZ_VEC3) {
        base->weighted = (weighted_map){.parents = parents.values, .width = 1};
        return add_weighted_map(base, engine, parents.count);
    }
    const size_t width = gz_position_width(base->mapping.output);
    double *local = GZ_NEW(&engine->arena, double, parents.count *width);
    GZ_NEED(local);
    for (size_t i = 0; width == 7 && i < parents.count; i++) {
        gz_store_pose(local + 7 * i, GZ_POSE_IDENTITY);
    }
    base->rigid = (rigid_map){.parents = parents.values, .local = local};
    return add_rigid_map(base, engine, parents.count);
}

static graze_status add_range(mapping_base *base, gz_engine *engine, uint32_t first, uint32_t end) {
    const uint32_t *parents = gz_index_range(&engine->arena, first, end);
    GZ_NEED(parents);
    return add_copies(base, engine, (graze_indices){parents, end - first});
}

static graze_status build_identity(void *instance, gz_component *component, gz_engine *engine) {
    mapping_base *base = instance;
    GZ_TRY(find_mapped_states(base, component, engine));
    base->mapping.identity = true;
    return add_range(base, engine, 0, base->mapping.input->size);
}

static graze_status remesh_identity(void *instance, gz_component *component, gz_engine *engine,
                                    const gz_remesh *remesh) {
    (void)component, (void)remesh;
    mapping_base *base = instance;
    return add_range(base, engine, 0, base->mapping.input->size);
}

static graze_status match_points(subset *self, gz_engine *engine) {
    const gz_state *input = self->base.mapping.input, *output = self->base.mapping.output;
    uint32_t *parents = GZ_NEW(&engine->arena, uint32_t, output->size), lost = GZ_NONE;
    sorted_points sorted;
    GZ_NEED(parents && sort_points(input->x, gz_position_width(input), input->size, &sorted));
    for (uint32_t i = output->size; i--;) {
        const sorted_point *nearest = nearest_point(&sorted, gz_state_point(output, i));
        const bool found =
            gz_length(gz_sub(nearest->point, gz_state_point(output, i))) < self->radius;
        parents[i] = found ? nearest->index : 0;
        lost = found ? lost : i;
    }
    gz_free(sorted.points);
    if (lost != GZ_NONE && !self->ignore_not_found) {
        return gz_refuse(self->base.mapping.source,
                         "no input point is within %g of output point %u" GZ_HINT
                         "raise \"radius\", or give \"indices\"",
                         self->radius, lost);
    }
    if (lost != GZ_NONE) {
        gz_warn(self->base.mapping.source,
                "output point %u has no input point near it, and copies point 0; in SOFA it is not "
                "mapped",
                lost);
    }
    self->indices = (graze_indices){parents, output->size};
    return GRAZE_OK;
}

static graze_status build_subset(void *instance, gz_component *component, gz_engine *engine) {
    subset *self = instance;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    const gz_state *input = self->base.mapping.input;
    if (!self->indices.count && self->first >= 0) {
        const uint32_t first = (uint32_t)self->first, last = (uint32_t)self->last;
        GZ_TRY(gz_check_points(component, "first", (graze_indices){&first, 1}, input));
        if (last < first) {
            return gz_refuse(component, "\"last\" is below \"first\"");
        }
        return add_range(&self->base, engine, first, last < input->size ? last + 1 : input->size);
    }
    if (!self->indices.count) {
        GZ_TRY(match_points(self, engine));
    }
    GZ_TRY(gz_check_points(component, "indices", self->indices, input));
    return add_copies(&self->base, engine, self->indices);
}

static graze_status remesh_subset(void *instance, gz_component *component, gz_engine *engine,
                                  const gz_remesh *remesh) {
    mapping_base *base = instance;
    const gz_mapping *mapping = &base->mapping;
    graze_indices parents = {mapping->input->kind == GZ_VEC3 ? base->weighted.parents
                                                             : base->rigid.parents,
                             mapping->output->size};
    GZ_TRY(
        gz_remap_list(&engine->arena, gz_point_map(remesh, mapping->input), false, &parents, NULL));
    if (parents.count < mapping->output->size) {
        return gz_refuse(component,
                         "a point that it copies is removed at time %g" GZ_HINT
                         "use a BarycentricMapping, which finds another element",
                         engine->world.time);
    }
    return add_copies(base, engine, parents);
}

static const graze_attribute identity_attributes[] = {MAPPING_ATTRIBUTES(subset)};

#define ROW(...) GRAZE_ATTRIBUTE(subset, __VA_ARGS__)
static const graze_attribute subset_attributes[] = {
    MAPPING_ATTRIBUTES(subset),
    ROW(indices, "indices", GRAZE_INDICES, NULL, "The input point of each output point."),
    ROW(first, "first", GRAZE_INT, "-1", "Without indices: the first point of a range."),
    ROW(last, "last", GRAZE_INT, "-1", "The last point of the range; -1 for the input's last."),
    ROW(radius, "radius", GRAZE_REAL, "1e-5",
        "With neither: how near an input point must be to match an output point.", .unit = "m",
        .flags = GRAZE_NOT_NEGATIVE),
    ROW(ignore_not_found, "ignoreNotFound", GRAZE_BOOL, "0",
        "A point with no match takes point 0."),
    GZ_INERT("handleTopologyChange resizeToModel topology"),
};

GZ_COMPONENT(identity_mapping, subset, "IdentityMapping", NULL,
             "Copies every point of its input, or the centres of its frames.", identity_attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .flags = GZ_ANY_TEMPLATE,
             .build = build_identity, .remesh = remesh_identity);
GZ_COMPONENT(subset_mapping, subset, "SubsetMapping", "SurfaceIdentityMapping",
             "Copies some points of its input.", subset_attributes, .role = GZ_ROLE_MAPPING,
             .prepare = prepare_mapping, .flags = GZ_ANY_TEMPLATE, .build = build_subset,
             .remesh = remesh_subset);
