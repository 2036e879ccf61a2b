/* Finds the elements of a tree that reach into a half space. */
#include "geometry/tree/tree_kernels.h"

#include <float.h>

typedef struct descent {
    const gz_tree_search *search;
    gz_vec3 normal;
    double height; /* A box counts if some corner is no higher along the normal. */
    size_t count;
    gz_element_pair found[GZ_MOST_VISITED];
} descent;

static bool dips(const descent *self, const gz_box_pack *pack, uint32_t lane) {
    double lowest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double slope = gz_axis(self->normal, axis);
        lowest += slope * (slope > 0 ? pack->min[axis][lane] : pack->max[axis][lane]);
    }
    return lowest <= self->height;
}

static bool looks_down(const descent *self, uint32_t pack, uint32_t lane) {
    if (!self->search->cones_b) {
        return true;
    }
    const gz_cone_pack *cones = &self->search->cones_b[pack];
    const double down = -gz_dot(
        self->normal, gz_v3(cones->axis[0][lane], cones->axis[1][lane], cones->axis[2][lane]));
    return (self->search->two_sided ? fabs(down) : down) >= cones->cosine[lane];
}

static bool flush(descent *self) {
    const size_t count = self->count;
    self->count = 0;
    return !count || self->search->visit(self->search->context, self->found, count);
}

static bool report(descent *self, uint32_t element) {
    self->found[self->count++] =
        self->search->swapped ? (gz_element_pair){element, 0} : (gz_element_pair){0, element};
    return self->count < GZ_COUNT(self->found) || flush(self);
}

static bool descend(descent *self, uint32_t depth, uint32_t pack) {
    const gz_tree *tree = self->search->b;
    const gz_tree_level *level = &tree->levels[depth];
    for (uint32_t live = gz_live_lanes(level, pack); live; live &= live - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(live), child = pack * GZ_TREE_WIDTH + lane;
        if (dips(self, &tree->boxes[level->first + pack], lane) &&
            looks_down(self, level->first + pack, lane) &&
            !(depth ? descend(self, depth - 1, child) : report(self, tree->order[child]))) {
            return false;
        }
    }
    return true;
}

bool gz_tree_find_below(const gz_tree_search *search) {
    descent self;
    self.search = search;
    self.count = 0;
    self.normal = gz_rotate(search->a_in_b->rotation, gz_v3(0, 1, 0));
    self.height = gz_dot(self.normal, search->a_in_b->position) + search->reach;
    self.height += 2 * FLT_EPSILON * (search->b->magnitude + fabs(self.height));
    return descend(&self, search->b->depth - 1, 0) && flush(&self);
}
