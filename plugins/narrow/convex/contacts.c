/* From pairs of elements to contacts. */
#include "geometry/convex/toppling.h"
#include "method.h"
#include "world/element.h"

static gz_convex place(const convex_method *self, const gz_model *model, uint32_t element) {
    const convex_model *cached = &self->models[model->index];
    return cached->frame ? gz_place_shape(&cached->shape, gz_load_pose(cached->frame))
                         : gz_model_any_element(model, element);
}

static gz_placed_surface place_surface(const convex_method *self, const gz_model *model) {
    const gz_surface *surface = self->models[model->index].surface;
    if (model->flags & GZ_MODEL_PLACED) {
        const gz_pose pose = gz_model_pose(model, 0);
        return (gz_placed_surface){surface, model->mesh->vertices, 3, gz_quat_matrix(pose.rotation),
                                   pose.position};
    }
    return (gz_placed_surface){
        surface, model->state->x, gz_position_width(model->state), GZ_MAT3_IDENTITY, {0, 0, 0}};
}

static bool append(gz_contacts *contacts, gz_element_pair pair, const gz_manifold *manifold) {
    if (!gz_array_reserve(contacts, contacts->count + manifold->count)) {
        return false;
    }
    /* Responses tell the contacts of two models apart by id alone. The factors are MurmurHash3's.
     */
    const uint32_t of_pair = pair.a * 0x85EBCA6BU + pair.b * 0xC2B2AE35U;
    for (uint32_t k = 0; k < manifold->count; k++) {
        const gz_manifold_point *point = &manifold->points[k];
        /* With a field left out, GCC would clear it all first, slowly. */
        contacts->items[contacts->count++] = (gz_contact){.on_a = point->on_a,
                                                          .on_b = gz_manifold_on_b(manifold, k),
                                                          .normal = manifold->normal,
                                                          .distance = point->distance,
                                                          .element_a = pair.a,
                                                          .element_b = pair.b,
                                                          .id = of_pair + point->id,
                                                          .flags = 0};
    }
    return true;
}

static bool are_neighbours(const gz_model *a, const gz_model *b, gz_element_pair pair) {
    return a->state == b->state && a->state && gz_share_a_vertex(a, pair.a, b, pair.b);
}

static bool test_mesh(const convex_method *self, const gz_model *a, const gz_model *b,
                      const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    const double reach = gz_reach(&self->base, a, b);
    const bool two_meshes = b->kind == GZ_TRIANGLE;
    const gz_placed_surface mesh = place_surface(self, a),
                            other = two_meshes ? place_surface(self, b) : mesh;
    gz_convex shape;
    uint32_t placed = GZ_NONE;
    for (size_t i = 0; i < count; i++) {
        const gz_element_pair pair = candidates[i];
        if (are_neighbours(a, b, pair)) {
            continue;
        }
        if (!two_meshes && pair.b != placed) {
            shape = place(self, b, pair.b);
            placed = pair.b;
        }
        gz_manifold manifold;
        const bool found =
            two_meshes ? gz_surfaces_manifold(&mesh, pair.a, &other, pair.b, reach, &manifold)
                       : gz_surface_manifold(&mesh, pair.a, &shape, reach, &manifold);
        if (found && !append(contacts, pair, &manifold)) {
            return false;
        }
    }
    return true;
}

/* Flattened, so that each shape is placed straight into its variable. */
__attribute__((flatten)) static bool test_convex(const convex_method *self, const gz_model *a,
                                                 const gz_model *b, gz_element_pair pair,
                                                 double reach, gz_contacts *contacts) {
    const gz_convex first = place(self, a, pair.a), second = place(self, b, pair.b);
    gz_manifold manifold;
    if (!gz_find_manifold(&first, &second, reach, &manifold)) {
        return true;
    }
    if (manifold.reshaped && a->speculative + b->speculative > 0) { /* A solver looks ahead. */
        gz_steady_manifold(&manifold);
    }
    if (!append(contacts, pair, &manifold)) {
        return false;
    }
    return !(a->speculative + b->speculative > 0 &&
             gz_may_topple_through(&first, &second, &manifold) &&
             gz_hold_middle(&first, &second, reach, &manifold)) ||
           append(contacts, pair, &manifold);
}

static bool test_balls(const convex_model *a, const convex_model *b, double reach,
                       gz_contacts *contacts) {
    gz_manifold manifold;
    return !gz_balls_manifold(gz_load3(a->frame), a->shape.size.x, gz_load3(b->frame),
                              b->shape.size.x, reach, &manifold) ||
           append(contacts, (gz_element_pair){0, 0}, &manifold);
}

bool convex_test(const gz_intersection *base, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    const convex_method *self = (const convex_method *)base;
    if (a->kind == GZ_TRIANGLE) {
        return convex_takes_whole(base, a, b) ? test_rigid_mesh(self, a, b, contacts)
                                              : test_mesh(self, a, b, candidates, count, contacts);
    }
    const double reach = gz_reach(base, a, b);
    const convex_model *first = &self->models[a->index], *second = &self->models[b->index];
    if (((a->kind == GZ_SPHERE) & (b->kind == GZ_SPHERE)) && first->frame && second->frame &&
        count == 1 && a->state != b->state) {
        return test_balls(first, second, reach, contacts);
    }
    for (size_t i = 0; i < count; i++) {
        if (!are_neighbours(a, b, candidates[i]) &&
            !test_convex(self, a, b, candidates[i], reach, contacts)) {
            return false;
        }
    }
    return true;
}

static double size_of(const convex_method *self, const gz_model *model) {
    const gz_surface *surface = self->models[model->index].surface;
    return surface ? surface->radius : model->shapes ? gz_shape_radius(model->shapes) : INFINITY;
}

/* Two contacts are one within this share of the smaller model's radius, with normals less than a
 * tenth of a degree apart, unless the later is deeper by a share of that tolerance. */
static const double same_place = 1e-4, same_normal = 1 - 1e-6, same_depth = 1e-3;

/* Whether b adds nothing to a. */
static bool coincide(const gz_contact *a, const gz_contact *b, double tolerance) {
    return gz_length_squared(gz_sub(a->on_a, b->on_a)) <= tolerance * tolerance &&
           gz_dot(a->normal, b->normal) > same_normal &&
           a->distance - b->distance <= same_depth * tolerance;
}

/* Triangles that share an edge or a corner each report a contact on it. They are near each other in
 * most meshes' order, so looking back a fixed way drops the repeats in linear time. */
size_t convex_thin(const gz_intersection *base, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count) {
    enum {
        LOOK_BACK = 64
    };
    if (a->kind != GZ_TRIANGLE || b->kind == GZ_PLANE || count < 2) {
        return count;
    }
    const convex_method *self = (const convex_method *)base;
    const double tolerance = same_place * gz_min(size_of(self, a), size_of(self, b));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        bool repeats = false;
        for (size_t j = kept > LOOK_BACK ? kept - LOOK_BACK : 0; j < kept && !repeats; j++) {
            repeats = coincide(&contacts[j], &contacts[i], tolerance) &&
                      (b->kind == GZ_TRIANGLE || contacts[j].element_b == contacts[i].element_b);
        }
        contacts[kept] = contacts[i];
        kept += !repeats;
    }
    return kept;
}
