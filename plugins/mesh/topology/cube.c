/* CubeTopology: the quads on the six sides of a grid. */
#include "lattice.h"

typedef struct cube {
    gz_topology topology;
    gz_grid grid;
    lattice_settings lattice;
    bool with_inner_points, split_sides;
} cube;

/* Sides 0 to 2 are the low ones on x, y and z, and 3 to 5 the high ones. */
static uint32_t points_before_side(const uint32_t *n, uint32_t side) {
    uint32_t count = 0;
    for (uint32_t earlier = 0; earlier < side; earlier++) {
        count += n[(earlier + 1) % 3] * n[(earlier + 2) % 3];
    }
    return count;
}

static bool is_hollow(const cube *self) {
    return !self->with_inner_points && volume_of(cells_of(&self->grid)) > 0;
}

/* A hollow cube lists its bottom, its top, and then the ring of each layer between. */
static uint32_t number_of(const cube *self, lattice_index at, uint32_t side) {
    const uint32_t *n = self->grid.points, x = at.along[0], y = at.along[1], z = at.along[2];
    if (self->split_sides) {
        return points_before_side(n, side) +
               (side % 3 == 0 ? y + n[1] * z : x + n[0] * (side % 3 == 1 ? z : y));
    }
    if (!is_hollow(self)) {
        return flatten(points_of(&self->grid), at);
    }
    if (z == 0 || z == n[2] - 1) {
        return x + n[0] * (z ? y + n[1] : y);
    }
    const uint32_t ring = 2 * n[0] * n[1] + (2 * n[0] + 2 * n[1] - 4) * (z - 1);
    if (y == 0 || y == n[1] - 1) {
        return ring + x + (y ? n[0] : 0);
    }
    return ring + 2 * n[0] + y - 1 + (x ? n[1] - 2 : 0);
}

static uint32_t count_points(const cube *self) {
    const uint32_t *n = self->grid.points, all = volume_of(points_of(&self->grid));
    if (self->split_sides) {
        return points_before_side(n, 6);
    }
    return is_hollow(self) ? all - (n[0] - 2) * (n[1] - 2) * (n[2] - 2) : all;
}

/* Places the side's points, and appends its quads, which face outwards. */
static uint32_t *add_side(const cube *self, uint32_t side, double *points, uint32_t *quads) {
    const uint32_t axis = side % 3, *n = self->grid.points;
    const uint32_t first = (axis + (side < 3 ? 2 : 1)) % 3, second = 3 - axis - first;
    lattice_index counts = points_of(&self->grid);
    counts.along[axis] = 1;
    for (uint32_t i = 0; i < volume_of(counts); i++) {
        lattice_index at = unflatten(counts, i);
        at.along[axis] = side < 3 ? 0 : n[axis] - 1;
        gz_store3(points + 3 * (size_t)number_of(self, at, side), lattice_point(&self->grid, at));
        const bool starts_quad = at.along[first] + 1 < n[first] &&
                                 at.along[second] + 1 < n[second] && (side < 3 || n[axis] > 1);
        for (uint32_t corner = 0; starts_quad && corner < 4; corner++) {
            lattice_index other = at;
            other.along[first] += corner == 1 || corner == 2;
            other.along[second] += corner >= 2;
            *quads++ = number_of(self, other, side);
        }
    }
    return quads;
}

static bool has_springs_on_edges(const gz_node *node) {
    for (const gz_component *at = node->components; at; at = at->next) {
        if (at->class && gz_find_attribute(&at->class->about, "linesStiffness") &&
            (gz_written(at, "stiffness") || gz_written(at, "linesStiffness"))) {
            return true;
        }
    }
    return false;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    static const uint32_t sides[] = {2, 5, 1, 4, 0, 3};
    cube *self = instance;
    apply_shorthands(&self->lattice, component);
    GZ_TRY(lay_out_lattice(&self->lattice, component, 0, &self->grid));
    if (self->split_sides && has_springs_on_edges(component->node)) {
        gz_warn(component, "with \"splitNormals\" each side has its own edges for springs; in SOFA "
                           "some join one side to the next");
    }
    const size_t count = count_points(self);
    double *points = GZ_NEW(&engine->arena, double, 3 * count);
    uint32_t *quads =
        GZ_NEW(&engine->arena, uint32_t, 4 * (size_t)points_before_side(self->grid.points, 6));
    GZ_NEED(points && quads);
    for (uint32_t i = 0; self->with_inner_points && !self->split_sides && i < count; i++) {
        gz_store3(points + 3 * (size_t)i,
                  lattice_point(&self->grid, unflatten(points_of(&self->grid), i)));
    }
    uint32_t *end = quads;
    for (size_t i = 0; i < GZ_COUNT(sides); i++) {
        end = add_side(self, sides[i], points, end);
    }
    self->topology.mesh =
        (gz_mesh){.points = {points, 3 * count}, .quads = {quads, (size_t)(end - quads)}};
    return complete_topology(&self->topology, component, engine, WHERE_NONE_IS_GIVEN);
}

static const graze_attribute attributes[] = {
    LATTICE_COUNTS(cube),
    LATTICE_BOUNDS(cube, "1 1 1"),
    GRAZE_ATTRIBUTE(cube, with_inner_points, "internalPoints", GRAZE_BOOL, "false",
                    "Keep the points inside too."),
    GRAZE_ATTRIBUTE(cube, split_sides, "splitNormals", GRAZE_BOOL, "false",
                    "Give each side points of its own."),
    TOPOLOGY_ATTRIBUTES(cube, GZ_OUTPUT),
};

GZ_COMPONENT(cube_topology, cube, "CubeTopology", NULL, "The quads on the six sides of a grid.",
             attributes, .role = GZ_ROLE_TOPOLOGY, .build = build);
