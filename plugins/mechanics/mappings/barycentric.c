/* BarycentricMapping: points embedded in the elements of the input's mesh. */
#include "common.h"
#include "embedding.h"

typedef struct barycentric {
    mapping_base base;
    gz_component *topology;
    bool use_rest;
} barycentric;

static graze_status find_topology(const barycentric *self, embedding *how) {
    const gz_mapping *mapping = &self->base.mapping;
    gz_component *found = self->topology;
    found = found ? found : gz_peek(mapping->input->source->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
    if (!found) {
        return gz_refuse(mapping->source, "its input has no topology to embed the points in");
    }
    void *product;
    GZ_TRY(gz_require(mapping->source, found, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &product));
    how->topology = product;
    if (how->topology->point_count > mapping->input->size) {
        return gz_refuse(mapping->source,
                         "the input's topology has %u points, but its state has %u",
                         how->topology->point_count, mapping->input->size);
    }
    if (!(how->width = embedding_width(how))) {
        return gz_refuse(mapping->source, "the input's topology has no elements");
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    barycentric *self = instance;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    const gz_state *input = self->base.mapping.input, *output = self->base.mapping.output;
    if (input->kind != GZ_VEC3) {
        return gz_refuse(component, "its input must be a Vec3 state" GZ_HINT "use a RigidMapping");
    }
    embedding how = {.vertices = self->use_rest ? input->rest : input->x};
    GZ_TRY(find_topology(self, &how));
    GZ_NEED(how.parents = GZ_NEW(&engine->arena, uint32_t, (size_t)output->size * how.width));
    GZ_NEED(how.weights = GZ_NEW(&engine->arena, double, (size_t)output->size *how.width));
    GZ_TRY(embed_points(&how, self->use_rest ? output->rest : output->x, output->size));
    self->base.weighted = (weighted_map){how.parents, how.weights, how.width};
    return add_weighted_map(&self->base, engine, output->size);
}

#define ROW(...) GRAZE_ATTRIBUTE(barycentric, __VA_ARGS__)
static const graze_attribute attributes[] = {
    MAPPING_ATTRIBUTES(barycentric),
    ROW(use_rest, "useRestPosition", GRAZE_BOOL, "0", "Embed by the rest positions."),
    ROW(topology, "input_topology", GZ_LINK, NULL, "Without it: the nearest to the input.",
        .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY)),
    GZ_INERT("output_topology mapper"),
};

GZ_COMPONENT(barycentric_mapping, barycentric, "BarycentricMapping", NULL,
             "Embeds points in the elements of its input.", attributes, .role = GZ_ROLE_MAPPING,
             .build = build);
