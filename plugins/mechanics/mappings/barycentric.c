/* BarycentricMapping: points embedded in the elements of the input's mesh. */
#include "common.h"
#include "embedding.h"
#include "graph/linked_values.h"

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
    if (how.topology->grid ? how.width < 8 : how.topology->dynamic && how.width == 2) {
        gz_warn(component,
                "its points follow %s, on which SOFA does not map them" GZ_HINT
                "use a MeshTopology",
                how.topology->grid ? "a flat grid" : "a container of edges");
    }
    GZ_NEED(how.parents = GZ_NEW(&engine->arena, uint32_t, (size_t)output->size * how.width));
    GZ_NEED(how.weights = GZ_NEW(&engine->arena, double, (size_t)output->size *how.width));
    const double *places = self->use_rest ? output->rest : output->x;
    const bool frames = output->kind == GZ_RIGID3;
    if (frames && (!how.topology->mesh.tetrahedra.count || how.width != 4)) {
        return gz_refuse(component, "it embeds frames only in tetrahedra");
    }
    /* For frames SOFA searches all the tetrahedra. */
    gz_topology searched = *how.topology;
    searched.dynamic &= !frames;
    how.topology = &searched;
    graze_reals centres = {places, output->size * gz_position_width(output)};
    GZ_TRY(gz_convert_items(&engine->arena, gz_position_width(output), 3, &centres));
    GZ_TRY(embed_points(&how, centres.values, output->size));
    self->base.weighted = (weighted_map){how.parents, how.weights, how.width};
    return frames ? add_embedded_frames(&self->base, engine, how.vertices, places)
                  : add_weighted_map(&self->base, engine, output->size);
}

/* A point keeps its weights while all its corners last. Else the nearest element at rest takes it.
 */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    barycentric *self = instance;
    const gz_mapping *mapping = &self->base.mapping;
    if (mapping->entries) {
        return gz_refuse(component, "frames cannot follow the changes of a topology");
    }
    const gz_index_map *map = gz_point_map(remesh, mapping->input);
    const weighted_map old = self->base.weighted;
    const size_t count = mapping->output->size;
    embedding how = {.vertices = mapping->input->rest};
    GZ_TRY(find_topology(self, &how));
    if (how.width == 3) {
        gz_warn_in_remesh(remesh, component,
                          "its points keep their places on the triangles; SOFA does not follow the "
                          "triangles' new numbers");
    }
    const size_t width = how.width > old.width ? how.width : old.width;
    gz_arena *arena = &engine->arena;
    uint32_t *parents = GZ_NEW(arena, uint32_t, count * width),
             *strays = GZ_NEW(arena, uint32_t, count);
    double *weights = GZ_NEW(arena, double, count *width),
           *places = GZ_NEW(arena, double, 3 * count);
    GZ_NEED(parents && weights && strays && places);
    size_t stray_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        gz_vec3 place = {0};
        bool lost = false;
        for (size_t k = 0; k < old.width; k++) {
            const uint32_t parent = old.parents[i * (size_t)old.width + k],
                           now = map ? map->now[parent] : parent;
            const double weight = weights[i * width + k] = old.weights[i * (size_t)old.width + k];
            parents[i * width + k] = now == GZ_NONE ? 0 : now;
            lost |= now == GZ_NONE && weight != 0;
            place = map ? gz_add_scaled(place,
                                        gz_load3(gz_remeshed(remesh, mapping->input)->old_rest +
                                                 3 * (size_t)parent),
                                        weight)
                        : place;
        }
        gz_store3(places + 3 * stray_count, place);
        strays[stray_count] = i;
        stray_count += lost;
    }
    GZ_NEED(how.parents = GZ_NEW(arena, uint32_t, stray_count * how.width));
    GZ_NEED(how.weights = GZ_NEW(arena, double, stray_count *how.width));
    GZ_TRY(stray_count ? embed_points(&how, places, stray_count) : GRAZE_OK);
    for (size_t i = 0; i < stray_count * width; i++) {
        const size_t k = i % width, from = i / width * how.width + k,
                     to = strays[i / width] * width + k;
        parents[to] = k < how.width ? how.parents[from] : 0;
        weights[to] = k < how.width ? how.weights[from] : 0;
    }
    self->base.weighted = (weighted_map){parents, weights, (uint32_t)width};
    return GRAZE_OK;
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
             "Embeds points in the elements of its input, or frames in its tetrahedra.", attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .build = build, .remesh = remesh);
