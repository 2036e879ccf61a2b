/* The distance between two targets, and whether they overlap. */
#include "collision/query/target.h"

typedef struct pairing {
    const gz_target *sides[2];
    gz_gap gap;
    bool any; /* Any overlap will do. */
    /* The last element of each side: a search takes several in a row with the same. */
    gz_convex elements[2];
    uint32_t numbers[2];
} pairing;

static const gz_convex *element_of(pairing *self, int side, uint32_t element) {
    if (!self->sides[side]->mesh) {
        return &self->sides[side]->placed;
    }
    if (self->numbers[side] != element) {
        self->numbers[side] = element;
        self->elements[side] = gz_target_element(self->sides[side], element);
    }
    return &self->elements[side];
}

static double height_of(const gz_convex *shape, gz_vec3 direction) {
    if (gz_is_element(shape)) {
        return gz_max(
            0, gz_max(gz_dot(shape->corners[1], direction), gz_dot(shape->corners[2], direction)));
    }
    return gz_dot(gz_core_support(shape, direction), direction) + shape->rounding;
}

/* Near the nearest place, its normal parts almost every other pair at a fraction of the cost. */
static bool is_parted_by_best(const gz_gap *best, const gz_convex *a, const gz_convex *b) {
    if (!best->found || a->kind == GZ_PLANE || b->kind == GZ_PLANE) {
        return false;
    }
    const gz_vec3 normal = best->between.normal;
    const double apart = gz_dot(gz_sub(b->center, a->center), normal);
    const double heights[2] = {height_of(a, normal), height_of(b, gz_neg(normal))};
    const double doubt = 1e-9 * (fabs(apart) + fabs(heights[0]) + fabs(heights[1]));
    return apart - heights[0] - heights[1] > best->between.distance + doubt;
}

static bool try_pair(pairing *self, uint32_t first, uint32_t second) {
    const gz_convex *a = element_of(self, 0, first), *b = element_of(self, 1, second);
    gz_gap *best = &self->gap;
    gz_separation found;
    if (self->any) {
        best->found = gz_convexes_overlap(a, b);
        return !best->found;
    }
    /* The reach is a little longer, so that rounding in an early exit cannot decide a tie. */
    const double least = best->between.distance;
    if (!is_parted_by_best(best, a, b) &&
        gz_distance_within(a, b, least + 1e-9 * fabs(least), &found) &&
        (found.distance < least ||
         (found.distance == least &&
          (!best->found || first < best->elements[0] ||
           (first == best->elements[0] && second < best->elements[1]))))) {
        *best = (gz_gap){found, {first, second}, true};
    }
    return true;
}

static bool visit_in_order(void *context, uint32_t a, uint32_t b) {
    return try_pair(context, a, b);
}

static bool visit_swapped(void *context, uint32_t a, uint32_t b) {
    return try_pair(context, b, a);
}

/* A box of the plane's solid, so large that all of `other` is as far from it as from the plane. */
static gz_aabb plane_box(const gz_target *plane, const gz_target *other) {
    const gz_aabb seen = gz_turned_box(other, gz_own_box(other), plane);
    const double depth = 2 * (fabs(seen.min.y) + fabs(seen.max.y));
    return (gz_aabb){{seen.min.x - depth, -2 * depth, seen.min.z - depth},
                     {seen.max.x + depth, 0, seen.max.z + depth}};
}

static void search(graze_simd simd, pairing *self) {
    const bool swapped = !self->sides[1]->mesh;
    const gz_target *a = self->sides[swapped], *b = self->sides[!swapped];
    self->numbers[0] = self->numbers[1] = GZ_NONE;
    if (!b->mesh) {
        if (a->placed.kind != GZ_PLANE || b->placed.kind != GZ_PLANE) {
            try_pair(self, 0, 0);
        }
        return;
    }
    const gz_nearest_search found = {.a = a->mesh ? &a->mesh->tree : NULL,
                                     .b = &b->mesh->tree,
                                     .volumes = {gz_oriented_boxes(a), gz_oriented_boxes(b)},
                                     .box = a->placed.kind == GZ_PLANE ? plane_box(a, b)
                                                                       : gz_own_box(a),
                                     .turn = {{gz_into_axes(&a->placed, b->placed.axes[0]),
                                               gz_into_axes(&a->placed, b->placed.axes[1]),
                                               gz_into_axes(&a->placed, b->placed.axes[2])}},
                                     .shift = gz_into_frame(b, a->placed.center),
                                     .rounding = gz_target_rounding(a) + gz_target_rounding(b),
                                     .reach = &self->gap.between.distance,
                                     .visit = swapped ? visit_swapped : visit_in_order,
                                     .context = self};
    GZ_KERNEL_FOR(simd, gz_tree_find_nearest)(&found);
}

static gz_gap search_pair(graze_simd simd, const gz_target *a, const gz_target *b, double reach,
                          bool any) {
    pairing self;
    self.sides[0] = a;
    self.sides[1] = b;
    self.gap = (gz_gap){.between.distance = reach};
    self.any = any;
    search(simd, &self);
    return self.gap;
}

gz_gap gz_measure_surfaces(graze_simd simd, const gz_target *a, const gz_target *b, double reach) {
    return search_pair(simd, a, b, reach, false);
}

static gz_gap swapped_gap(gz_gap gap) {
    return (gz_gap){
        gz_separation_swapped(gap.between), {gap.elements[1], gap.elements[0]}, gap.found};
}

static bool may_sink(const gz_question *question, const gz_target *a, const gz_target *b) {
    return gz_has_inside(question, b) && a->placed.kind != GZ_PLANE;
}

gz_gap gz_measure(const gz_question *question, const gz_target *a, const gz_target *b,
                  double reach) {
    const gz_gap surfaces = gz_measure_surfaces(question->simd, a, b, reach);
    const bool crossing = surfaces.found && surfaces.between.distance <= 0;
    gz_gap deepest = crossing ? surfaces : (gz_gap){0};
    if (may_sink(question, a, b) && (crossing || gz_lies_inside(question, a, b))) {
        gz_measure_depth(question, a, b, &deepest);
    }
    if (may_sink(question, b, a) && (crossing || gz_lies_inside(question, b, a))) {
        deepest = swapped_gap(deepest);
        gz_measure_depth(question, b, a, &deepest);
        deepest = swapped_gap(deepest);
    }
    return deepest.found ? deepest : surfaces;
}

bool gz_targets_overlap(const gz_question *question, const gz_target *a, const gz_target *b) {
    return search_pair(question->simd, a, b, 0, true).found ||
           (may_sink(question, a, b) && gz_lies_inside(question, a, b)) ||
           (may_sink(question, b, a) && gz_lies_inside(question, b, a));
}
