/* SimpleTesselatedTetraMechanicalMapping: the input's points, and then the middles of its edges. */
#include "common.h"

typedef struct midpoints {
    mapping_base base;
} midpoints;

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    mapping_base *base = instance;
    void *found;
    GZ_TRY(find_mapped_states(base, component, engine));
    GZ_TRY(gz_require(component, NULL, GZ_ROLE_TOPOLOGICAL_MAPPING, GZ_IN_NODE, &found));
    const gz_topology *coarse;
    GZ_TRY(gz_require_topology(component, ((const gz_topology_map *)found)->input,
                               base->mapping.input, &coarse));
    if (base->mapping.input->kind != GZ_VEC3 || base->mapping.output->kind != GZ_VEC3) {
        return gz_refuse(component, "it maps between Vec3 states");
    }
    const size_t own = coarse->point_count, count = own + gz_cell_count(&coarse->mesh, GZ_EDGES);
    uint32_t *parents = GZ_NEW(&engine->arena, uint32_t, 2 * count);
    double *weights = GZ_NEW(&engine->arena, double, 2 * count);
    GZ_NEED(parents && weights);
    for (size_t i = 0; i < 2 * count; i++) {
        parents[i] = i < 2 * own ? (uint32_t)(i / 2) : coarse->mesh.edges.values[i - 2 * own];
        weights[i] = 0.5;
    }
    base->weighted = (weighted_map){parents, weights, 2};
    return add_weighted_map(base, engine, count);
}

static const graze_attribute attributes[] = {MAPPING_ATTRIBUTES(midpoints)};

GZ_COMPONENT(midpoint_mapping, midpoints, "SimpleTesselatedTetraMechanicalMapping", NULL,
             "Moves the points of its node's SimpleTesselatedTetraTopologicalMapping.", attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .build = build);
