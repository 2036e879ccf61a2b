/* Numbering the two sides of a region apart, so that each is a mesh of its own. */
#include "region.h"
#include "world/mesh_parts.h"

enum {
    OUTSIDE,
    INSIDE,
    ON_BORDER, /* Inside, and a corner of an element that is not. Both sides have it. */
};

static void mark_border(const region *self, uint8_t *sides) {
    const gz_cell_kind kind = self->input.tetrahedra.count ? GZ_TETRAHEDRA : GZ_TRIANGLES;
    const graze_indices corners = self->out.mesh.cells[kind];
    for (size_t i = 0; i < self->in.points.count; i++) {
        sides[self->in.points.values[i]] = INSIDE;
    }
    for (size_t i = 0; i < corners.count; i++) {
        sides[corners.values[i]] = sides[corners.values[i]] == OUTSIDE ? OUTSIDE : ON_BORDER;
    }
}

/* The border's points come first on both sides, so they have one number. */
static graze_status renumber_side(const region *self, selected *side, const uint8_t *sides,
                                  uint8_t own, uint32_t *numbers, gz_arena *arena) {
    const size_t count = self->input.points.count / 3;
    uint32_t *kept = GZ_NEW(arena, uint32_t, count), taken = 0;
    double *points = GZ_NEW(arena, double, 3 * count);
    GZ_NEED(kept && points);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            if (sides[i] == (pass ? own : ON_BORDER)) {
                gz_store3(points + 3 * (size_t)taken, region_point(self, i));
                kept[taken] = i;
                numbers[i] = taken++;
            }
        }
    }
    side->points = (graze_indices){kept, taken};
    side->mesh.points = (graze_reals){points, 3 * (size_t)taken};
    return GRAZE_OK;
}

graze_status number_sides_apart(region *self, gz_arena *arena, int32_t *border_count) {
    const size_t count = self->input.points.count / 3;
    uint8_t *sides = GZ_NEW(arena, uint8_t, count);
    uint32_t *numbers = GZ_NEW(arena, uint32_t, count);
    GZ_NEED(sides && numbers);
    mark_border(self, sides);
    GZ_TRY(renumber_side(self, &self->in, sides, INSIDE, numbers, arena));
    GZ_TRY(renumber_side(self, &self->out, sides, OUTSIDE, numbers, arena));
    *border_count = (int32_t)(self->in.points.count + self->out.points.count - count);
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        GZ_TRY(gz_renumber(arena, &self->in.mesh.cells[kind], numbers));
        GZ_TRY(gz_renumber(arena, &self->out.mesh.cells[kind], numbers));
    }
    return GRAZE_OK;
}
