/* From a mesh to a topology. Every instance in this family starts with its gz_topology. */
#pragma once

#include "graph/remesh.h"
#include "world/mesh_parts.h"
#include "world/topology.h"

#define TOPOLOGY_ATTRIBUTES(instance, flags)                                                       \
    GZ_MESH_LIST(instance, topology.mesh, points, "position", "points", GRAZE_REALS, 3, flags,     \
                 "The points."),                                                                   \
        GZ_CELL_ATTRIBUTES(instance, topology.mesh, flags),                                        \
        GZ_INERT(                                                                                  \
            "uv texcoords computeAllBuffers checkTopology checkConnexity createTriangleArray "     \
            "createQuadArray prisms pyramids")

#define TOPOLOGY_FILENAME(instance, help)                                                          \
    GRAZE_ATTRIBUTE(instance, filename, "filename", GRAZE_FILE, NULL, help,                        \
                    .aliases = "fileTopology", .flags = GZ_NOT_BY_SRC)

typedef enum derivation {
    WHERE_NONE_IS_GIVEN, /* A kind of element is derived only if the mesh has none of it. */
    WHEREVER_MISSING,
} derivation;

/* Raises `point_count` above every index. An index past the mesh's own points is an error. */
graze_status check_indices(gz_topology *topology, const gz_component *component);
/* Checks the indices, derives the lower elements, and makes it the component's product. */
graze_status complete_topology(gz_topology *topology, gz_component *component, gz_engine *engine,
                               derivation how);
/* The same for a container, which first drops the kinds of element that its class cannot hold. */
graze_status complete_container(gz_component *component, gz_engine *engine);

static inline bool can_hold(const gz_topology *topology, gz_cell_kind kind) {
    return topology->held_kinds & 1U << kind;
}

/* For an instance that begins with a gz_topology_map called `map`. */
#define MAPPING_ENDS(instance)                                                                     \
    GRAZE_ATTRIBUTE(instance, map.input, "input", GZ_LINK, NULL,                                   \
                    "The topology to read; the parent node's by default.", .aliases = "object1",   \
                    .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY)),                                        \
        GRAZE_ATTRIBUTE(instance, map.output, "output", GZ_LINK, NULL,                             \
                        "The container to fill; this node's by default.", .aliases = "object2",    \
                        .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY))

/* Fills in the ends that the scene did not give, and makes it the component's product. */
void find_ends(gz_topology_map *map, gz_component *component);
