/* The size and place of a grid, from the attributes that the grids share. */
#pragma once

#include "completion.h"

typedef struct lattice_settings {
    int32_t n[3], each_n[3];
    double min[3], max[3], each_min[3], each_max[3], scale, cell_width;
} lattice_settings;

#define LATTICE_SHORTHAND(instance, field, name, type, help, flags_)                               \
    GRAZE_ATTRIBUTE(instance, lattice.field, name, type, NULL, help,                               \
                    .flags = GZ_NOT_BY_SRC | (flags_))

/* For an instance with a lattice_settings called `lattice`. */
#define LATTICE_COUNTS(instance)                                                                   \
    GRAZE_ATTRIBUTE(instance, lattice.n, "n", GRAZE_INT, "2 2 2", "Points along each axis.",       \
                    .width = 3, .flags = GRAZE_POSITIVE),                                          \
        LATTICE_SHORTHAND(instance, each_n[0], "nx", GRAZE_INT, "With ny and nz, in place of n.",  \
                          GRAZE_POSITIVE),                                                         \
        LATTICE_SHORTHAND(instance, each_n[1], "ny", GRAZE_INT, "See nx.", GRAZE_POSITIVE),        \
        LATTICE_SHORTHAND(instance, each_n[2], "nz", GRAZE_INT, "See nx.", GRAZE_POSITIVE)

#define LATTICE_BOUNDS(instance, default_max)                                                      \
    GRAZE_ATTRIBUTE(instance, lattice.min, "min", GRAZE_REAL, "0 0 0", "The first corner.",        \
                    .width = 3, .unit = "m"),                                                      \
        GRAZE_ATTRIBUTE(instance, lattice.max, "max", GRAZE_REAL, default_max,                     \
                        "The opposite corner.", .width = 3, .unit = "m"),                          \
        LATTICE_SHORTHAND(instance, each_min[0], "xmin", GRAZE_REAL,                               \
                          "With the other five bounds, in place of min and max.", GZ_AS_FLOAT),    \
        LATTICE_SHORTHAND(instance, each_min[1], "ymin", GRAZE_REAL, "See xmin.", GZ_AS_FLOAT),    \
        LATTICE_SHORTHAND(instance, each_min[2], "zmin", GRAZE_REAL, "See xmin.", GZ_AS_FLOAT),    \
        LATTICE_SHORTHAND(instance, each_max[0], "xmax", GRAZE_REAL, "See xmin.", GZ_AS_FLOAT),    \
        LATTICE_SHORTHAND(instance, each_max[1], "ymax", GRAZE_REAL, "See xmin.", GZ_AS_FLOAT),    \
        LATTICE_SHORTHAND(instance, each_max[2], "zmax", GRAZE_REAL, "See xmin.", GZ_AS_FLOAT),    \
        GRAZE_ATTRIBUTE(instance, lattice.scale, "scale", GRAZE_REAL, "1",                         \
                        "A factor on xmin and the other five.",                                    \
                        .flags = GZ_NOT_BY_SRC | GZ_AS_FLOAT),                                     \
        GRAZE_ATTRIBUTE(instance, lattice.cell_width, "cellWidth", GRAZE_REAL, "0",                \
                        "If positive, the greatest size of a cell, in place of n.", .unit = "m",   \
                        .flags = GRAZE_NOT_NEGATIVE)

/* Moves the shorthands into `n`, `min` and `max`. */
void apply_shorthands(lattice_settings *settings, const gz_component *component);
/* Sets the grid's points, origin and spacing, with every cell halved `halvings` times. */
graze_status lay_out_lattice(lattice_settings *settings, const gz_component *component,
                             uint32_t halvings, gz_grid *grid);

typedef struct lattice_index {
    uint32_t along[3];
} lattice_index;

static inline uint32_t flatten(lattice_index counts, lattice_index at) {
    return at.along[0] + counts.along[0] * (at.along[1] + counts.along[1] * at.along[2]);
}

static inline lattice_index unflatten(lattice_index counts, uint32_t number) {
    const uint32_t across = counts.along[0], down = counts.along[1];
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an empty lattice has no number to ask for. */
    return (lattice_index){{number % across, number / across % down, number / across / down}};
}

static inline uint32_t volume_of(lattice_index counts) {
    return counts.along[0] * counts.along[1] * counts.along[2];
}

static inline lattice_index points_of(const gz_grid *grid) {
    return (lattice_index){{grid->points[0], grid->points[1], grid->points[2]}};
}

static inline lattice_index cells_of(const gz_grid *grid) {
    return (lattice_index){{grid->points[0] - 1, grid->points[1] - 1, grid->points[2] - 1}};
}

/* Corner 0 to 7 of the hexahedron in a cell. */
static inline lattice_index corner_of(lattice_index cell, uint32_t corner) {
    return (lattice_index){{cell.along[0] + ((corner ^ corner >> 1) & 1),
                            cell.along[1] + (corner >> 1 & 1), cell.along[2] + (corner >> 2)}};
}

static inline gz_vec3 lattice_point(const gz_grid *grid, lattice_index at) {
    return gz_add(grid->origin,
                  gz_mul_each(grid->spacing, gz_v3(at.along[0], at.along[1], at.along[2])));
}
