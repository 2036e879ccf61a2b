/* Topologies that are given their elements: by attribute, by a file or by a topological mapping. */
#include "completion.h"
#include "graph/mesh_reader.h"
#include "remesher.h"

typedef struct container {
    gz_topology topology;
    const char *filename;
    int32_t point_count;
} container;

/* The variants: the kinds of element that a tag holds. */
enum {
    EDGES = 1 << GZ_EDGES,
    TRIANGLES = 1 << GZ_TRIANGLES | EDGES,
    QUADS = 1 << GZ_QUADS | EDGES,
    TETRAHEDRA = 1 << GZ_TETRAHEDRA | TRIANGLES,
    HEXAHEDRA = 1 << GZ_HEXAHEDRA | QUADS,
    ANY_KIND = TETRAHEDRA | HEXAHEDRA,
};

graze_status complete_container(gz_component *component, gz_engine *engine) {
    gz_topology *topology = component->instance;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        if (!can_hold(topology, kind) && topology->mesh.cells[kind].count) {
            if (gz_written(component, gz_cells_name(kind))) {
                gz_warn(component, "it holds no %s, so they are left out", gz_cells_name(kind));
            }
            topology->mesh.cells[kind] = (graze_indices){0};
        }
    }
    return complete_topology(topology, component, engine,
                             topology->dynamic ? WHEREVER_MISSING : WHERE_NONE_IS_GIVEN);
}

/* A mapping stands after the container that it fills, but whoever asks must find it filled. */
static graze_status run_mappings_beside(const gz_component *component) {
    if (!(component->node->roles >> GZ_ROLE_TOPOLOGICAL_MAPPING & 1)) {
        return GRAZE_OK; /* A node may hold thousands of topologies, for its children to link to. */
    }
    for (gz_component *other = component->next; other; other = other->next) {
        if (other->builder->role == GZ_ROLE_TOPOLOGICAL_MAPPING) {
            GZ_TRY(gz_build(other));
        }
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    container *self = instance;
    self->topology.held_kinds = (uint32_t)component->builder->variant;
    self->topology.dynamic = self->topology.held_kinds != ANY_KIND;
    if (self->filename) {
        const gz_mesh *mesh;
        GZ_TRY(gz_shared_mesh(engine, component, self->filename, &mesh));
        self->topology.mesh = *mesh;
    }
    self->topology.point_count = (uint32_t)self->point_count;
    GZ_TRY(complete_container(component, engine));
    GZ_TRY(run_mappings_beside(component));
    self->point_count = (int32_t)self->topology.point_count;
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    TOPOLOGY_ATTRIBUTES(container, 0),
    TOPOLOGY_FILENAME(container, "A mesh file that gives the points and elements."),
    GRAZE_ATTRIBUTE(container, point_count, "nbPoints", GRAZE_INT, "0",
                    "The least number of points.", .max = 20e6),
};

#define CONTAINER(symbol, name, aliases, kinds, summary)                                           \
    GZ_COMPONENT(symbol, container, name, aliases, summary, attributes, .role = GZ_ROLE_TOPOLOGY,  \
                 .build = build, .variant = (kinds))

CONTAINER(mesh_topology, "MeshTopology", "Mesh", ANY_KIND, "Points and elements of any kind.");
CONTAINER(point_container, "PointSetTopologyContainer", NULL, 0, "Points alone.");
CONTAINER(edge_container, "EdgeSetTopologyContainer", NULL, EDGES, "Edges.");
CONTAINER(triangle_container, "TriangleSetTopologyContainer", NULL, TRIANGLES,
          "Triangles, and their edges.");
CONTAINER(quad_container, "QuadSetTopologyContainer", NULL, QUADS, "Quads, and their edges.");
CONTAINER(tetrahedron_container, "TetrahedronSetTopologyContainer", NULL, TETRAHEDRA,
          "Tetrahedra, and their faces and edges.");
CONTAINER(hexahedron_container, "HexahedronSetTopologyContainer", NULL, HEXAHEDRA,
          "Hexahedra, and their faces and edges.");

static graze_status build_modifier(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    if (!((const modifier *)instance)->resizes_state && gz_has_remesher(component)) {
        gz_warn(
            component,
            "the state follows its topology; with propagateToDOF=\"0\" it keeps its points in SOFA");
    }
    return GRAZE_OK;
}

typedef struct algorithms {
    bool reorients;
} algorithms;

static graze_status build_algorithms(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    if (((const algorithms *)instance)->reorients) {
        gz_warn(component,
                "the triangles keep their orientation; SOFA turns them to face as the first does");
    }
    return GRAZE_OK;
}

#define INERT_ATTRIBUTES GZ_INERT("topology tagMechanics flipNormals list_Out mstate")

static const graze_attribute modifier_attributes[] = {
    GRAZE_ATTRIBUTE(modifier, removes_isolated, "removeIsolated", GRAZE_BOOL, "1",
                    "A point goes with its last tetrahedron.", .flags = GZ_ADDED_LATER),
    GRAZE_ATTRIBUTE(modifier, resizes_state, "propagateToDOF", GRAZE_BOOL, "1",
                    "Has no effect, and warns if off.", .flags = GZ_ADDED_LATER),
    INERT_ATTRIBUTES,
    GZ_INERT("recomputeTrianglesOrientation"),
};

static const graze_attribute algorithm_attributes[] = {
    GRAZE_ATTRIBUTE(algorithms, reorients, "recomputeTrianglesOrientation", GRAZE_BOOL, "0",
                    "Has no effect, and warns if on.", .flags = GZ_ADDED_LATER),
    INERT_ATTRIBUTES,
    GZ_INERT("removeIsolated propagateToDOF"),
};

GZ_COMPONENT(topology_modifier, modifier, "PointSetTopologyModifier",
             "EdgeSetTopologyModifier TriangleSetTopologyModifier QuadSetTopologyModifier "
             "TetrahedronSetTopologyModifier HexahedronSetTopologyModifier",
             "A setting for changes of the topology, which need no modifier.", modifier_attributes,
             .role = GZ_ROLE_OTHER, .build = build_modifier);
GZ_COMPONENT(geometry_algorithms, algorithms, "PointSetGeometryAlgorithms",
             "EdgeSetGeometryAlgorithms TriangleSetGeometryAlgorithms QuadSetGeometryAlgorithms "
             "TetrahedronSetGeometryAlgorithms HexahedronSetGeometryAlgorithms "
             "PointSetTopologyAlgorithms EdgeSetTopologyAlgorithms TriangleSetTopologyAlgorithms "
             "QuadSetTopologyAlgorithms TetrahedronSetTopologyAlgorithms "
             "HexahedronSetTopologyAlgorithms",
             "Has no effect: a topology needs none.", algorithm_attributes, .role = GZ_ROLE_OTHER,
             .build = build_algorithms);
