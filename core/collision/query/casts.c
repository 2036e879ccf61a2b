/* Rays and sweeps. One wave goes through the models' boxes, and a second through the elements of
 * each mesh that the first meets. */
#include "base/lanes.h"
#include "collision/query/target.h"
#include "geometry/ray/triangle.h"
#include "geometry/tree/tree_cast.h"

#include <float.h>

/* A ray inside the box of a mesh. */
typedef struct visit {
    const gz_target *target;
    const uint32_t *corners; /* Null, with the rest unset, unless a ray meets triangles. */
    const double *vertices;
    gz_shear shear;
} visit;

typedef struct batch {
    const gz_question *question;
    const gz_ray *rays;
    const gz_target *shapes;
    graze_hit *hits;
    float *limits;                   /* The hits' fractions, as the waves read them. */
    gz_aabb own_boxes[GZ_WAVE_RAYS]; /* Of the shapes. */
    visit visits[GZ_WAVE_RAYS];
    gz_wave models, elements;
} batch;

static uint32_t advance(batch *self, gz_wave *wave) {
    return GZ_KERNEL_FOR(self->question->simd, gz_wave_advance)(wave, self->limits);
}

static inline bool comes_first(const graze_hit *hit, double fraction, uint32_t model,
                               uint32_t element) {
    return fraction < hit->fraction ||
           (fraction == hit->fraction &&
            (model < hit->model || (model == hit->model && element < hit->element)));
}

static inline void offer(batch *self, uint32_t ray, const gz_target *target, uint32_t element,
                         const gz_first_touch *touch) {
    graze_hit *hit = &self->hits[ray];
    if (comes_first(hit, touch->fraction, target->slot, element)) {
        hit->fraction = touch->fraction;
        hit->model = target->slot;
        hit->element = element;
        gz_store3(hit->position, touch->position);
        gz_store3(hit->normal, gz_add(touch->normal, gz_v3(0, 0, 0))); /* No negative zero. */
        self->limits[ray] = (float)touch->fraction;
    }
}

/* Whether the plane of the first touch so far keeps the two apart until then. Beside that touch it
 * mostly does, and it costs far less than a cast. */
static bool is_behind_first_touch(const batch *self, uint32_t ray, const gz_convex *fixed) {
    const graze_hit *hit = &self->hits[ray];
    if (hit->model == GRAZE_NO_MODEL || fixed->kind == GZ_PLANE) {
        return false;
    }
    const gz_convex *moving = &self->shapes[ray].placed;
    const gz_vec3 normal = gz_load3(hit->normal),
                  way = gz_scale(self->rays[ray].along, hit->fraction);
    const double gap = gz_gap_along(fixed, moving, normal) + gz_min(gz_dot(way, normal), 0);
    /* Well above the gap at which a cast counts as touching. */
    return gap > 1e-9 * (gz_length(moving->center) + gz_length(way) + gz_convex_radius(moving) +
                         gz_convex_radius(fixed));
}

static inline void try_convex(batch *self, uint32_t ray, const gz_target *target, uint32_t element,
                              const gz_convex *convex) {
    const double limit = gz_min(self->hits[ray].fraction, 1);
    gz_first_touch touch;
    if (self->shapes && is_behind_first_touch(self, ray, convex)) {
        return;
    }
    if (self->shapes
            ? gz_cast_shape(&self->shapes[ray].placed, self->rays[ray].along, convex, limit, &touch)
            : gz_cast_ray(&self->rays[ray], convex, limit, &touch)) {
        offer(self, ray, target, element, &touch);
    }
}

static inline void offer_triangle(batch *self, uint32_t ray, const gz_target *target,
                                  uint32_t triangle, const double *const corners[3],
                                  double fraction) {
    const gz_ray *whole = &self->rays[ray];
    const gz_vec3 first = gz_load3(corners[0]);
    const gz_vec3 own =
        gz_cross(gz_sub(gz_load3(corners[1]), first), gz_sub(gz_load3(corners[2]), first));
    const gz_vec3 turned = gz_out_of_axes(&target->placed, own);
    const gz_vec3 normal = gz_length_squared(turned) > DBL_MIN ? turned : whole->along;
    const double scale = copysign(1 / gz_length(normal), -gz_dot(normal, whole->along));
    offer(self, ray, target, triangle,
          &(gz_first_touch){fraction, gz_add_scaled(whole->from, whole->along, fraction),
                            gz_scale(normal, scale)});
}

/* For the finds at these places of the wave. Each loop starts the loads that the next one needs,
 * or leaves it only the finds on which its branches are predictable. */
static void try_triangles(batch *self, uint32_t *finds, uint32_t count) {
    const gz_wave *wave = &self->elements;
    const double *corners[GZ_WAVE_FINDS][3];
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t i = finds[k];
        const visit *inside = &self->visits[wave->finders[i]];
        GZ_UNROLLED for (size_t corner = 0; corner < 3; corner++) {
            corners[i][corner] =
                inside->vertices +
                3 * (size_t)inside->corners[3 * (size_t)wave->elements[i] + corner];
            __builtin_prefetch(corners[i][corner] + 1);
        }
    }
    uint32_t kept = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t i = finds[kept] = finds[k];
        kept += gz_surrounds_axis(gz_edge_areas(&self->visits[wave->finders[i]].shear, corners[i]));
    }
    for (uint32_t k = 0; k < kept && k < count; k++) {
        const uint32_t i = finds[k];
        const visit *inside = &self->visits[wave->finders[i]];
        gz_piercing piercing;
        if (gz_pierce(&inside->shear, corners[i], &piercing) && piercing.fraction >= 0 &&
            piercing.fraction <= 1) {
            offer_triangle(self, wave->rays[wave->finders[i]].owner, inside->target,
                           wave->elements[i], corners[i], piercing.fraction);
        }
    }
}

static void try_elements(batch *self, uint32_t found) {
    const gz_wave *wave = &self->elements;
    uint32_t triangles[GZ_WAVE_FINDS], count = 0;
    for (uint32_t i = 0; i < found; i++) {
        const visit *inside = &self->visits[wave->finders[i]];
        if (inside->corners) {
            __builtin_prefetch(inside->corners + 3 * (size_t)wave->elements[i] + 1);
            triangles[count++] = i;
        } else {
            const gz_convex convex = gz_target_element(inside->target, wave->elements[i]);
            try_convex(self, wave->rays[wave->finders[i]].owner, inside->target, wave->elements[i],
                       &convex);
        }
    }
    try_triangles(self, triangles, count);
}

static void finish_visits(batch *self) {
    for (uint32_t found; self->elements.active_count && (found = advance(self, &self->elements));) {
        try_elements(self, found);
    }
    self->elements.count = 0;
}

/* Adds a shape's box to a wave whose tree is in this frame, or in the world if that is null. */
static void add_shape(batch *self, gz_wave *wave, const gz_tree *tree, uint32_t ray,
                      const gz_target *frame) {
    const gz_aabb box = gz_turned_box(&self->shapes[ray], self->own_boxes[ray], frame);
    const gz_vec3 along = self->rays[ray].along;
    const double rounding = frame ? gz_target_rounding(frame) : 0;
    gz_wave_add(wave, tree,
                (gz_ray){gz_lerp(box.min, box.max, 0.5),
                         frame ? gz_into_axes(&frame->placed, along) : along},
                gz_add_scaled(gz_v3(rounding, rounding, rounding), gz_sub(box.max, box.min), 0.5),
                ray);
}

static bool starts_inside(batch *self, uint32_t ray, const gz_target *target) {
    const gz_target *shape = &self->shapes[ray];
    gz_gap gap = {0};
    if (gz_has_inside(self->question, target)) {
        gz_measure_depth(self->question, shape, target, &gap);
    }
    if (gap.found) {
        offer(self, ray, target, gap.elements[1],
              &(gz_first_touch){0, gap.between.on_b, gz_neg(gap.between.normal)});
    }
    return gap.found;
}

static inline void visit_mesh(batch *self, uint32_t ray, const gz_target *target) {
    /* Points and lines have no area for a ray to meet. */
    if (self->shapes ? starts_inside(self, ray, target) : target->placed.kind < GZ_TRIANGLE) {
        return;
    }
    if (self->elements.count == GZ_WAVE_RAYS) {
        finish_visits(self);
    }
    visit *added = &self->visits[self->elements.count];
    added->target = target;
    added->corners = NULL;
    if (self->shapes) {
        add_shape(self, &self->elements, &target->mesh->tree, ray, target);
        return;
    }
    const gz_ray own = {gz_into_frame(target, self->rays[ray].from),
                        gz_into_axes(&target->placed, self->rays[ray].along)};
    const double radius = target->mesh->radius;
    if (target->placed.kind == GZ_TRIANGLE) {
        added->corners = target->model->mesh->corners;
        added->vertices = gz_own_vertex(target->model, 0);
        added->shear = gz_shear_of(own);
    }
    gz_wave_add(&self->elements, &target->mesh->tree, own, gz_v3(radius, radius, radius), ray);
}

static inline void try_target(batch *self, uint32_t ray, const gz_target *target) {
    if (!gz_is_asked_for(self->question, target)) {
        return;
    }
    if (target->mesh) {
        visit_mesh(self, ray, target);
    } else {
        try_convex(self, ray, target, 0, &target->placed);
    }
}

static void search_group(batch *self, const gz_target_group *group, uint32_t count) {
    const gz_target *targets = self->question->index->targets.items + group->first;
    gz_wave *wave = &self->models;
    wave->count = wave->active_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (group->count == 1 && targets->mesh) { /* Its own tree has a closer box. */
            try_target(self, i, targets);
        } else if (self->shapes) {
            add_shape(self, wave, &group->tree, i, NULL);
        } else {
            gz_wave_add(wave, &group->tree, self->rays[i], gz_v3(0, 0, 0), i);
        }
    }
    finish_visits(self);
    for (uint32_t found; (found = advance(self, wave));) {
        for (uint32_t i = 0; i < found; i++) {
            for (size_t line = 0; line < sizeof *targets; line += 64) {
                __builtin_prefetch((const char *)&targets[wave->elements[i]] + line);
            }
        }
        for (uint32_t i = 0; i < found; i++) {
            try_target(self, wave->finders[i], &targets[wave->elements[i]]);
        }
        finish_visits(self);
    }
}

void gz_cast(const gz_question *question, const gz_ray *rays, const gz_target *shapes,
             uint32_t count, graze_hit *hits) {
    const gz_query_index *index = question->index;
    float limits[GZ_WAVE_RAYS];
    batch self; /* Too large to zero. */
    self.limits = limits;
    self.question = question;
    self.rays = rays;
    self.shapes = shapes;
    self.hits = hits;
    self.elements.count = self.elements.active_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        hits[i] = (graze_hit){.fraction = INFINITY, .model = GRAZE_NO_MODEL};
        self.limits[i] = 1;
        if (shapes) {
            self.own_boxes[i] = gz_own_box(&shapes[i]);
        }
    }
    /* The largest come first, as they are the likeliest to cut a ray short. */
    for (size_t plane = index->first_plane; plane < index->targets.count; plane++) {
        for (uint32_t i = 0; i < count; i++) {
            try_target(&self, i, &index->targets.items[plane]);
        }
    }
    for (size_t group = GZ_TARGET_GROUPS; group-- > 0;) {
        if (index->groups[group].count) {
            search_group(&self, &index->groups[group], count);
        }
    }
}
