/* What the mesh loaders share as components: their attributes, and what they do to a mesh. */
#pragma once

#include "parser.h"

typedef struct loader {
    gz_mesh mesh;
    const char *filename;
    double translation[3], rotation[3], scale3d[3], scale, transformation[16];
    bool flip_normals, triangulate, create_subelements, only_attached_points, handle_seams;
} loader;

#define LOADER_SETTING(field, name, type, fallback, ...)                                           \
    GRAZE_ATTRIBUTE(loader, field, name, type, fallback, __VA_ARGS__, .flags = GZ_NOT_BY_SRC)

#define LOADER_FILENAME LOADER_SETTING(filename, "filename", GRAZE_FILE, NULL, "The file to read.")

/* For the table of a loader, or of any instance that starts with one. */
#define LOADER_ATTRIBUTES(subelements_by_default)                                                  \
    GZ_MESH_LIST(loader, mesh, points, "position", NULL, GRAZE_REALS, 3, GZ_OUTPUT,                \
                 "The points."),                                                                   \
        GZ_CELL_ATTRIBUTES(loader, mesh, GZ_OUTPUT),                                               \
        LOADER_SETTING(translation, "translation", GRAZE_REAL, "0 0 0", "Applied last.",           \
                       .width = 3, .unit = "m"),                                                   \
        LOADER_SETTING(rotation, "rotation", GRAZE_REAL, "0 0 0",                                  \
                       "About x, then y, then z, after scaling.", .width = 3, .unit = "degrees"),  \
        LOADER_SETTING(scale3d, "scale3d", GRAZE_REAL, "1 1 1", "A factor for each axis.",         \
                       .width = 3),                                                                \
        GRAZE_ATTRIBUTE(loader, scale, "scale", GRAZE_REAL, "1", "A further factor for all axes.", \
                        .flags = GZ_NOT_BY_SRC | GZ_AS_FLOAT),                                     \
        LOADER_SETTING(transformation, "transformation", GRAZE_REAL,                               \
                       "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1",                                          \
                       "A 4x4 matrix by rows, in place of the scale, rotation and translation.",   \
                       .width = 16),                                                               \
        LOADER_SETTING(flip_normals, "flipNormals", GRAZE_BOOL, "false", "Reverse each face."),    \
        LOADER_SETTING(triangulate, "triangulate", GRAZE_BOOL, "false",                            \
                       "Split each quad in two."),                                                 \
        LOADER_SETTING(create_subelements, "createSubelements", GRAZE_BOOL,                        \
                       subelements_by_default, "Add the faces and edges that the elements lack."), \
        LOADER_SETTING(only_attached_points, "onlyAttachedPoints", GRAZE_BOOL, "false",            \
                       "Drop the points that are in no element."),                                 \
        GZ_INERT(                                                                                  \
            "normals polylines polygons prisms pentas pentahedra pyramids edgesGroups "            \
            "trianglesGroups quadsGroups polygonsGroups tetrahedraGroups hexahedraGroups "         \
            "prismsGroups pentahedraGroups pyramidsGroups highOrderEdgePositions "                 \
            "highOrderTrianglePositions highOrderQuadPositions highOrderTetrahedronPositions "     \
            "highOrderHexahedronPositions")

/* The variants: how the loader's namesake in SOFA treats faces. */
enum {
    SPLITS_LAST,     /* The halves of quads come after the triangles, and are flipped twice. */
    SPLITS_IN_PLACE, /* They stand where their quads did. */
    IGNORES_FLIPS,   /* It splits last too. */
};

/* Applies the attributes to the loader's mesh, and makes that the component's product. */
graze_status finish_mesh(loader *self, gz_component *component, gz_engine *engine);
/* The `build` of every loader of a file. */
graze_status load_file(void *instance, gz_component *component, gz_engine *engine);

/* Defines `symbol`: a loader, which is also the gz_mesh_format that `read` parses. */
#define FILE_LOADER(symbol, name_, aliases_, extensions, summary_, table, read, variant_)          \
    static graze_status symbol##_parse(const gz_mesh_source *source, gz_arena *arena,              \
                                       gz_mesh *mesh) {                                            \
        return run_parser(source, read, arena, mesh);                                              \
    }                                                                                              \
    static const void *symbol##_interface(const char *id, uint32_t version) {                      \
        static const gz_builder builder = {                                                        \
            .role = GZ_ROLE_LOADER, .variant = (variant_), .build = load_file};                    \
        static const gz_mesh_format format = {symbol##_parse};                                     \
        if (gz_asks_for(id, version, GZ_EXTENSIONS_ID)) {                                          \
            return extensions;                                                                     \
        }                                                                                          \
        if (gz_asks_for(id, version, GZ_MESH_FORMAT_ID)) {                                         \
            return &format;                                                                        \
        }                                                                                          \
        return gz_asks_for(id, version, GZ_BUILDER_ID) ? &builder : NULL;                          \
    }                                                                                              \
    GZ_DESCRIPTOR(symbol, loader, name_, aliases_, summary_, table)
