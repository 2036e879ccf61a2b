/* The inside of a closed mesh: whether it has one, what lies there, and how deep. */
#include "base/union_find.h"
#include "collision/query/target.h"
#include "geometry/ray/triangle.h"
#include "geometry/tree/tree_cast.h"

/* Counts the triangles that run from `from` to `to`, and those that run back. */
static void count_sides(const gz_surface *surface, uint32_t from, uint32_t to, uint32_t counts[2]) {
    const uint32_t end = gz_end_of_lower_valence(surface, from, to);
    for (uint32_t i = surface->around.first[end]; i < surface->around.first[end + 1]; i++) {
        const uint32_t *corners = surface->corners + 3 * (size_t)surface->around.items[i];
        for (int k = 0; k < 3; k++) {
            counts[0] += corners[k] == from && corners[(k + 1) % 3] == to;
            counts[1] += corners[k] == to && corners[(k + 1) % 3] == from;
        }
    }
}

static void check_edges(const gz_surface *surface, size_t triangles, gz_enclosure *enclosure) {
    enclosure->closed = enclosure->oriented = true;
    for (size_t i = 0; i < 3 * triangles && enclosure->closed; i++) {
        uint32_t counts[2] = {0, 0};
        count_sides(surface, surface->corners[i], surface->corners[i % 3 < 2 ? i + 1 : i - 2],
                    counts);
        enclosure->closed = (counts[0] + counts[1]) % 2 == 0;
        enclosure->oriented = enclosure->oriented && counts[0] == counts[1];
    }
}

static graze_status examine(gz_arena *scratch, gz_indexed_mesh *mesh, const gz_model *model) {
    const uint32_t vertices = model->mesh->vertex_count, triangles = model->element_count;
    const gz_surface_source source = {
        gz_own_vertex(model, 0), 3, model->mesh->corners, vertices, triangles,
        .rigid = mesh->shared};
    gz_surface surface;
    GZ_TRY(gz_surface_build(scratch, &source, &surface));
    uint32_t *parents = gz_index_range(scratch, 0, vertices),
             *seeds = GZ_NEW(scratch, uint32_t, triangles);
    bool *seeded = GZ_NEW(scratch, bool, vertices);
    gz_enclosure *enclosure = GZ_NEW(&mesh->adjacency.arena, gz_enclosure, 1);
    GZ_NEED(parents && seeds && seeded && enclosure);
    check_edges(&surface, triangles, enclosure);
    for (size_t i = 0; i < 3 * (size_t)triangles; i++) {
        const uint32_t root = gz_find_root(parents, sizeof *parents, surface.corners[i - i % 3]);
        parents[gz_find_root(parents, sizeof *parents, surface.corners[i])] = root;
    }
    for (uint32_t i = 0; i < triangles; i++) {
        const uint32_t root =
            gz_find_root(parents, sizeof *parents, surface.corners[3 * (size_t)i]);
        if (!seeded[root]) {
            seeded[root] = true;
            seeds[enclosure->seed_count++] = i;
        }
    }
    GZ_NEED(enclosure->seeds =
                gz_arena_copy(&mesh->adjacency.arena, seeds, enclosure->seed_count, sizeof *seeds));
    mesh->enclosure = enclosure;
    return GRAZE_OK;
}

graze_status gz_require_enclosure(gz_indexed_mesh *mesh, const gz_model *model) {
    gz_arena scratch = {0};
    const graze_status status = mesh->enclosure ? GRAZE_OK : examine(&scratch, mesh, model);
    gz_arena_free(&scratch);
    return status;
}

/* Adds up the crossings of a ray that ends outside. False if it meets an edge. */
static bool count_windings(graze_simd simd, const gz_target *target, gz_ray ray, int *windings) {
    const gz_shear shear = gz_shear_of(ray);
    const float whole = 1;
    gz_wave wave;
    wave.count = wave.active_count = 0;
    gz_wave_add(&wave, &target->mesh->tree, ray, gz_v3(0, 0, 0), 0);
    *windings = 0;
    for (uint32_t found; (found = GZ_KERNEL_FOR(simd, gz_wave_advance)(&wave, &whole));) {
        for (uint32_t i = 0; i < found; i++) {
            const double *corners[3];
            gz_piercing piercing;
            gz_own_corners(target->model, wave.elements[i], corners);
            if (gz_pierce(&shear, corners, &piercing) && piercing.fraction >= 0) {
                if (!piercing.winding) {
                    return false;
                }
                *windings += piercing.winding;
            }
        }
    }
    return true;
}

/* By the winding number, so that pieces may run into each other; by parity if some are flipped. */
bool gz_encloses(const gz_question *question, const gz_target *target, gz_vec3 point) {
    /* Longer than 1, and along no line that a modeller would draw. */
    static const gz_vec3 directions[] = {{0.9371, 0.3118, 0.2203},
                                         {-0.2717, 0.9533, 0.3491},
                                         {0.3319, -0.2399, 0.9749},
                                         {-0.9103, -0.4177, -0.1931}};
    const gz_vec3 own = gz_into_frame(target, point);
    const gz_aabb box = gz_own_box(target);
    const gz_vec3 beyond = gz_max_each(gz_sub(box.min, own), gz_sub(own, box.max));
    if (gz_max(beyond.x, gz_max(beyond.y, beyond.z)) >= 0) {
        return false;
    }
    const double length = gz_length(gz_sub(box.max, box.min));
    for (size_t i = 0; i < GZ_COUNT(directions); i++) {
        int windings;
        if (count_windings(question->simd, target, (gz_ray){own, gz_scale(directions[i], length)},
                           &windings)) {
            return target->mesh->enclosure->oriented ? windings != 0 : windings % 2 != 0;
        }
    }
    return false; /* It lies on an edge. */
}

/* Its centre if it is symmetrical. A hull's own origin may be outside it. */
static gz_vec3 inner_point(const gz_convex *shape) {
    if (gz_is_element(shape)) {
        return gz_add_scaled(shape->center, gz_add(shape->corners[1], shape->corners[2]), 1.0 / 3);
    }
    if (shape->kind == GZ_HULL) {
        return gz_add(shape->center, gz_out_of_axes(shape, shape->hull->middle));
    }
    const gz_vec3 oblique = gz_out_of_axes(shape, gz_v3(2.0 / 7, 3.0 / 7, 6.0 / 7));
    return gz_add_scaled(
        shape->center,
        gz_add(gz_core_support(shape, oblique), gz_core_support(shape, gz_neg(oblique))), 0.5);
}

bool gz_lies_inside(const gz_question *question, const gz_target *a, const gz_target *b) {
    const gz_enclosure *pieces = a->mesh ? a->mesh->enclosure : NULL;
    const uint32_t count = pieces ? pieces->seed_count : a->mesh ? a->mesh->element_count : 1;
    for (uint32_t i = 0; i < count; i++) {
        const gz_convex element = gz_target_element(a, pieces ? pieces->seeds[i] : i);
        if (gz_encloses(question, b, inner_point(&element))) {
            return true;
        }
    }
    return false;
}

typedef struct sounding {
    const gz_question *question;
    const gz_target *a, *b;
    gz_gap *gap;
} sounding;

static gz_gap to_surface(const sounding *self, gz_vec3 point) {
    const gz_target dot = {
        gz_place_shape(&(gz_shape){.kind = GZ_SPHERE}, (gz_pose){point, GZ_QUAT_IDENTITY}),
        .slot = GZ_NONE};
    return gz_measure_surfaces(self->question->simd, &dot, self->b, INFINITY);
}

/* The way out leads past the surface point nearest to `point`. A `solid` must pass it whole. */
static void sound_point(const sounding *self, uint32_t element, gz_vec3 point,
                        const gz_convex *solid) {
    if (!gz_encloses(self->question, self->b, point)) {
        return;
    }
    const gz_gap wall = to_surface(self, point);
    const gz_vec3 inwards = gz_neg(wall.between.normal);
    const double behind =
        solid ? gz_dot(gz_add(gz_sub(solid->center, point), gz_core_support(solid, inwards)),
                       inwards) +
                    solid->rounding
              : 0;
    const double distance = -wall.between.distance - behind;
    gz_gap *gap = self->gap;
    /* Within rounding of the surface, the normal may point either way. */
    const bool sure =
        wall.between.distance > 1e-12 * (gz_length(point) + self->b->mesh->tree.magnitude);
    if (sure && (distance < gap->between.distance ||
                 (distance == gap->between.distance && element < gap->elements[0]))) {
        const gz_vec3 on_b = wall.between.on_b;
        *gap = (gz_gap){{distance, inwards, gz_add_scaled(on_b, inwards, -distance), on_b},
                        {element, wall.elements[1]},
                        true};
    }
}

static void sound_element(const sounding *self, uint32_t element) {
    const gz_convex shape = gz_target_element(self->a, element);
    sound_point(self, element, inner_point(&shape), gz_is_element(&shape) ? NULL : &shape);
    for (int k = 0; gz_is_element(&shape) && k <= (int)shape.kind - GZ_POINT; k++) {
        sound_point(self, element, gz_add(shape.center, shape.corners[k]), NULL);
    }
}

/* A depth changes no faster than the point moves, so one sounding at its centre bounds a box. */
static double bound_box(const sounding *self, uint32_t level, uint32_t lane) {
    const gz_indexed_mesh *mesh = self->a->mesh;
    const gz_aabb box = gz_tree_box(&mesh->tree, level, lane);
    const gz_vec3 center = gz_out_of_frame(self->a, gz_lerp(box.min, box.max, 0.5));
    const double radius = gz_length(gz_sub(box.max, box.min)) / 2 + 4 * gz_tree_slack(&mesh->tree);
    const double distance = to_surface(self, center).between.distance;
    /* A solid adds its own width to the depth of its inner point. */
    return (gz_encloses(self->question, self->b, center) ? -distance : distance) -
           (gz_is_mesh(self->a->model) ? radius : 3 * radius + mesh->radius);
}

static void sound_pack(const sounding *self, uint32_t level, uint32_t pack) {
    const gz_tree *tree = &self->a->mesh->tree;
    const uint32_t first = pack * GZ_TREE_WIDTH, left = tree->levels[level].lanes - first;
    const uint32_t count = left < GZ_TREE_WIDTH ? left : GZ_TREE_WIDTH;
    double bounds[GZ_TREE_WIDTH];
    for (uint32_t i = 0; i < count; i++) {
        bounds[i] = bound_box(self, level, first + i);
    }
    for (uint32_t round = 0; round < count; round++) {
        uint32_t best = 0;
        for (uint32_t i = 1; i < count; i++) {
            best = bounds[i] < bounds[best] ? i : best;
        }
        if (!(bounds[best] <= self->gap->between.distance)) {
            return;
        }
        bounds[best] = INFINITY;
        if (level) {
            sound_pack(self, level - 1, first + best);
        } else {
            sound_element(self, tree->order[first + best]);
        }
    }
}

void gz_measure_depth(const gz_question *question, const gz_target *a, const gz_target *b,
                      gz_gap *gap) {
    const sounding self = {question, a, b, gap};
    if (a->mesh) {
        sound_pack(&self, a->mesh->tree.depth - 1, 0);
    } else {
        sound_element(&self, 0);
    }
}
