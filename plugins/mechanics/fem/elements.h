/* A mesh of finite elements, laid out for SIMD and for threads.
 *
 * The elements are sorted along the mesh and cut into slabs. Slabs of one colour share no point,
 * so they run at once; within a slab, sums are taken in the order of the elements. */
#pragma once

#include "base/cpu.h"
#include "dynamics/force.h"
#include "world/topology.h"

enum {
    WIDEST_LANES = 8, /* A slab is padded to a multiple of this, with elements of no stiffness. */
    MOST_SLABS = 32,
};

typedef enum corotation {
    LARGE,
    POLAR,
    SMALL,
    SVD,
    POLAR_OF_GRADIENT,
} corotation;

typedef struct slab {
    uint32_t first, end;           /* Its elements. */
    uint32_t first_edge, end_edge; /* Its pairs of points, in the force's stencil. */
    uint32_t colour;
} slab;

typedef struct elements elements;
typedef struct fans fans;

typedef struct element_kernels {
    size_t shape_bytes, stiffness_bytes; /* At `shapes`, for each element. */
    /* Takes the rest shapes, from points with a spare number after them. Returns the first element
     * that has no size, or GZ_NONE. */
    uint32_t (*prepare)(elements *self, const double *rest);
    /* `f` is the state's own slice. */
    void (*add_forces)(const elements *self, const slab *part, double *f);
    void (*add_stiffness)(const elements *self, const slab *part, gz_mat3 *blocks, double factor);
    /* Both or neither. After `prepare`, the first sets `multiplies` if the second can serve as a
     * gz_force's. */
    graze_status (*plan_products)(elements *self, gz_arena *arena);
    void (*multiply)(const elements *self, const slab *part, double factor, const double *p,
                     double *sums);
} element_kernels;

GZ_DECLARE_KERNEL(const element_kernels *, triangle_kernels, (void));
GZ_DECLARE_KERNEL(const element_kernels *, tetrahedron_kernels, (void));
GZ_DECLARE_KERNEL(const element_kernels *, hexahedron_kernels, (void));
GZ_DECLARE_KERNEL(const element_kernels *, hyperelastic_kernels, (void));
GZ_DECLARE_KERNEL(const element_kernels *, edge_law_kernels, (void));

/* 3x3 blocks, with the ninth number of each apart so that the other eight fill a cache line. */
typedef struct block_sums {
    double (*eights)[8], *ninths;
} block_sums;

typedef struct plasticity {
    double yield, most, creep;
    double *strains; /* Six rows, each with a number for every element. */
} plasticity;

struct elements {
    gz_force force;
    const element_kernels *kernels;
    gz_pool *pool;
    corotation method;
    bool gradients_follow_shape; /* Shape functions are taken anew from the deformed element. */
    bool shares_stiffness;       /* Every element is, and stays, a shifted copy of the first. */
    bool multiplies;
    bool crushed; /* With SVD, an element has been flat or inverted. */
    double rest_scale;
    plasticity plastic;
    const void *law; /* For kernels with a law of their own; `shear` is then only a weight. */

    uint32_t width, count;   /* Corners to an element; elements, with the padding. */
    uint32_t *corners;       /* `width` for each element. */
    const uint32_t *targets; /* The points that take their forces: the same, in a step. */
    uint32_t *origins;       /* Its number in the topology. */
    uint32_t *edges_of_pair; /* For corners 01, 02, ... 12, 13, ... of each element. */
    double *shear;           /* The second Lame parameter, times any factor. */
    double *ratio;           /* The first Lame parameter over the second. */
    void *shapes;
    fans *fans; /* Of linear tetrahedra. */
    /* Of hexahedra that are equal boxes: the stiffness of each mode, by pairs of axes. */
    double modes[8][3][3];
    uint32_t (*fourfold)[8][WIDEST_LANES]; /* And four times their corners, by eight elements. */
    /* Zero between calls. An edge's is by the lower point's force and the higher's motion. */
    block_sums edge_sums, point_sums;
    uint32_t *diagonal_of_point; /* Where its place is among the stencil's, or GZ_NONE. */
    uint32_t point_count;

    slab slabs[MOST_SLABS]; /* In the order of their colours. */
    uint32_t slab_count;
};

static inline uint32_t pairs_of(uint32_t width) {
    return width * (width - 1) / 2;
}

/* Fills in `count`, the lists up to `edges_of_pair`, the slabs and the stencil. A padding element
 * repeats the one before it. */
graze_status lay_out_elements(elements *self, graze_indices corners, gz_arena *arena);
/* Once the materials are set: takes the rest shapes. */
graze_status measure_elements(elements *self, gz_arena *arena);
/* Adds the force to the engine. */
graze_status start_elements(elements *self, gz_engine *engine);
