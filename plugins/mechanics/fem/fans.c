#include "fans.h"

#include "base/buckets.h"
#include "base/sort.h"

enum {
    /* A cell of a grid splits into this many about its diagonal. A fuller fan would take them from
     * several cells, and leave scraps. */
    FULL_FAN = 6
};

/* One tetrahedron of a fan: the places in `corners` of the axis's ends, and then of the rim's. */
typedef struct blade {
    uint32_t corner[4];
} blade;

typedef struct cutter {
    const elements *mesh;
    gz_buckets pairs_on; /* Each edge's, as indices into `edges_of_pair`. */
    uint32_t *left_on;   /* How many of those are in no fan yet. */
    bool *taken;
    blade *blades;
    uint32_t blade_count;
    /* The key is what a fan lacks of the longest, and the index is its first blade. */
    gz_keyed *fans, *spare;
    uint32_t fan_count;
} cutter;

static blade blade_about(const elements *mesh, uint32_t pair) {
    static const uint8_t orders[6][4] = {{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2},
                                         {1, 2, 0, 3}, {1, 3, 0, 2}, {2, 3, 0, 1}};
    const uint8_t *order = orders[pair % 6];
    const uint32_t first = pair / 6 * 4;
    const bool falls = mesh->corners[first + order[0]] > mesh->corners[first + order[1]];
    return (blade){
        {first + order[falls], first + order[!falls], first + order[2], first + order[3]}};
}

static blade reversed(blade a) {
    return (blade){{a.corner[0], a.corner[1], a.corner[3], a.corner[2]}};
}

static void take(cutter *self, blade next) {
    const size_t element = next.corner[0] / 4;
    self->taken[element] = true;
    for (size_t pair = 6 * element; pair < 6 * element + 6; pair++) {
        self->left_on[self->mesh->edges_of_pair[pair]]--;
    }
    self->blades[self->blade_count++] = next;
}

/* Takes the tetrahedron that follows the last blade about this edge, if there is one. */
static bool extend(cutter *self, uint32_t edge) {
    const uint32_t *corners = self->mesh->corners, *first = self->pairs_on.first + edge;
    const uint32_t rim = corners[self->blades[self->blade_count - 1].corner[3]];
    for (uint32_t i = first[0]; i < first[1] && self->left_on[edge]; i++) {
        const uint32_t pair = self->pairs_on.items[i];
        if (self->taken[pair / 6]) {
            continue;
        }
        const blade next = blade_about(self->mesh, pair);
        if (corners[next.corner[2]] == rim || corners[next.corner[3]] == rim) {
            take(self, corners[next.corner[2]] == rim ? next : reversed(next));
            return true;
        }
    }
    return false;
}

/* The pair with the most tetrahedra left about it, and among equals the longest. */
static uint32_t choose_axis(const cutter *self, uint32_t element) {
    const elements *mesh = self->mesh;
    uint32_t best = 0, most = 0;
    double longest = 0;
    for (uint32_t pair = 6 * element; pair < 6 * element + 6; pair++) {
        const size_t edge = mesh->edges_of_pair[pair];
        const uint32_t left = self->left_on[edge] < FULL_FAN ? self->left_on[edge] : FULL_FAN;
        const uint32_t *ends = mesh->force.stencil.corners + 2 * edge;
        const double *rest = mesh->force.state->rest;
        const double length = gz_length_squared(
            gz_sub(gz_load3(rest + 3 * (size_t)ends[0]), gz_load3(rest + 3 * (size_t)ends[1])));
        if (left > most || (left == most && length > longest)) {
            best = pair;
            most = left;
            longest = length;
        }
    }
    return best;
}

static void grow_fan(cutter *self, uint32_t element) {
    const uint32_t pair = choose_axis(self, element), edge = self->mesh->edges_of_pair[pair];
    const uint32_t first = self->blade_count;
    take(self, blade_about(self->mesh, pair));
    for (int way = 0; way < 2; way++) {
        while (self->blade_count - first < LONGEST_FAN && extend(self, edge)) {
        }
        for (uint32_t i = first, j = self->blade_count; i < j--; i++) {
            const blade held = self->blades[i];
            self->blades[i] = reversed(self->blades[j]);
            self->blades[j] = reversed(held);
        }
    }
    self->fans[self->fan_count++] = (gz_keyed){LONGEST_FAN - (self->blade_count - first), first};
}

/* No two slabs share an edge, so a fan stays in one. Each slab's fans are sorted, and padded to
 * whole slices with empty ones. */
static void cut_fans(cutter *self, fans *made) {
    for (uint32_t i = 0; i < self->mesh->slab_count; i++) {
        const slab *part = &self->mesh->slabs[i];
        const uint32_t first = self->fan_count;
        for (uint32_t element = part->first; element < part->end; element++) {
            if (!self->taken[element]) {
                grow_fan(self, element);
            }
        }
        gz_sort_by_key(self->fans + first, self->spare, self->fan_count - first);
        for (; self->fan_count % WIDEST_LANES; self->fan_count++) {
            self->fans[self->fan_count] =
                (gz_keyed){LONGEST_FAN, self->fans[self->fan_count - 1].index};
        }
        for (uint32_t k = first; k < self->fan_count; k += WIDEST_LANES) {
            made->blade_count += LONGEST_FAN - (uint32_t)self->fans[k].key;
        }
        made->first_slice[i + 1] = self->fan_count / WIDEST_LANES;
    }
}

/* A spare lane repeats its fan's first blade, with no weight. */
static void fill_lane(const cutter *self, const double *weights, fans *made, size_t fan) {
    const uint32_t *corners = self->mesh->corners;
    const blade *blades = self->blades + self->fans[fan].index;
    const size_t lane = fan % WIDEST_LANES;
    fan_slice *slice = &made->slices[fan / WIDEST_LANES];
    slice->axis[0][lane] = 4 * corners[blades->corner[0]];
    slice->axis[1][lane] = 4 * corners[blades->corner[1]];
    slice->first_rim[lane] = 4 * corners[blades->corner[2]];
    for (size_t k = 0, at = slice->first_blade; at < slice->end_blade; k++, at++) {
        const bool spare = k + self->fans[fan].key >= LONGEST_FAN;
        const uint32_t *own = blades[spare ? 0 : k].corner, element = own[0] / 4;
        for (size_t i = 0; i < 3; i++) {
            made->corners[at].of[i][lane] = own[i + 1];
        }
        made->rims[at][lane] = 4 * corners[own[3]];
        made->blades[at].shear[lane] = spare ? 0 : weights[element];
        made->blades[at].bulk[lane] = spare ? 0 : weights[element] * self->mesh->ratio[element];
    }
}

static graze_status fill_slices(const cutter *self, const double *weights, fans *made,
                                gz_arena *arena) {
    GZ_NEED(made->slices = GZ_NEW(arena, fan_slice, self->fan_count / WIDEST_LANES));
    GZ_NEED(made->rims = gz_arena_alloc(arena, made->blade_count, sizeof *made->rims));
    GZ_NEED(made->corners = GZ_NEW(arena, blade_corners, made->blade_count));
    GZ_NEED(made->blades = GZ_NEW(arena, fan_blade, made->blade_count));
    GZ_NEED(made->gradients =
                gz_arena_alloc(arena, 4 * (size_t)self->mesh->count, sizeof *made->gradients));
    for (uint32_t fan = 0, next = 0; fan < self->fan_count; fan++) {
        if (fan % WIDEST_LANES == 0) {
            fan_slice *slice = &made->slices[fan / WIDEST_LANES];
            slice->first_blade = next;
            slice->end_blade = next += LONGEST_FAN - (uint32_t)self->fans[fan].key;
        }
        fill_lane(self, weights, made, fan);
    }
    return GRAZE_OK;
}

static graze_status start_cutter(cutter *self, gz_arena *scratch) {
    const elements *mesh = self->mesh;
    const uint32_t edges = mesh->force.stencil.count;
    GZ_TRY(gz_bucket_by_key(scratch, mesh->edges_of_pair, 6 * (size_t)mesh->count, 1, edges,
                            &self->pairs_on));
    GZ_NEED(self->left_on = GZ_NEW(scratch, uint32_t, edges));
    GZ_NEED(self->taken = GZ_NEW(scratch, bool, mesh->count));
    GZ_NEED(self->blades = GZ_NEW(scratch, blade, mesh->count));
    GZ_NEED(self->fans = GZ_NEW(scratch, gz_keyed, mesh->count)); /* A slab is whole slices. */
    GZ_NEED(self->spare = GZ_NEW(scratch, gz_keyed, mesh->count));
    for (uint32_t i = 0; i < edges; i++) {
        self->left_on[i] = self->pairs_on.first[i + 1] - self->pairs_on.first[i];
    }
    return GRAZE_OK;
}

graze_status make_fans(elements *mesh, const double *weights, gz_arena *arena) {
    GZ_NEED(mesh->fans = GZ_NEW(arena, fans, 1));
    gz_arena scratch = {0};
    cutter self = {.mesh = mesh};
    graze_status status = start_cutter(&self, &scratch);
    if (status == GRAZE_OK) {
        cut_fans(&self, mesh->fans);
        status = fill_slices(&self, weights, mesh->fans, arena);
    }
    gz_arena_free(&scratch);
    return status;
}
