/* Tests candidates in batches: one probe each, but for the composite tests. */
#include "batch.h"

#include <string.h>

static graze_mat3 matrix_of(const double q[4]) {
    const double xx = q[0] * q[0], yy = q[1] * q[1], zz = q[2] * q[2];
    const double xy = q[0] * q[1], xz = q[0] * q[2], yz = q[1] * q[2];
    const double wx = q[3] * q[0], wy = q[3] * q[1], wz = q[3] * q[2];
    return (graze_mat3){{{1 - 2 * (yy + zz), 2 * (xy - wz), 2 * (xz + wy)},
                         {2 * (xy + wz), 1 - 2 * (xx + zz), 2 * (yz - wx)},
                         {2 * (xz - wy), 2 * (yz + wx), 1 - 2 * (xx + yy)}}};
}

static void find_points(point_source *source, const graze_model *model) {
    static const double origin[3] = {0, 0, 0};
    source->radii = model->sizes;
    source->radius_stride = model->size_stride;
    source->x = model->vertices ? model->vertices : origin;
    source->stride = model->vertex_stride;
    source->placed = model->flags & GRAZE_MODEL_PLACED;
    if (source->placed) {
        const graze_pose pose = model->pose(model, 0);
        source->turn = matrix_of(pose.rotation);
        source->shift = pose.position;
    }
}

static double reach_between(const method *self, const graze_candidates *pairs) {
    const graze_model *a = pairs->a, *b = pairs->b;
    /* SOFA leaves the models' own distances out of these two. */
    const bool bare = self->kind == DISCRETE || (self->kind == LOCAL_MIN_DISTANCE &&
                                                 (is_rigid_sphere(a) || is_rigid_sphere(b)));
    return bare ? pairs->reach - (a->contact_distance + b->contact_distance) : pairs->reach;
}

/* Whether they are one vertex, or an edge joins them. */
static inline bool within_one_edge(const graze_lists *neighbours, uint32_t a, uint32_t b) {
    bool near = a == b;
    for (uint32_t i = neighbours->first[a]; i < neighbours->first[a + 1]; i++) {
        near |= neighbours->items[i] == b;
    }
    return near;
}

static bool within_two_edges(const graze_lists *neighbours, uint32_t a, uint32_t b) {
    bool near = a == b;
    for (uint32_t i = neighbours->first[a]; i < neighbours->first[a + 1]; i++) {
        near |= within_one_edge(neighbours, neighbours->items[i], b);
    }
    return near;
}

/* Whether two features of one mesh are too close along it to count as colliding. */
static bool are_adjacent(const graze_lists *neighbours, uint32_t first, uint32_t second,
                         const uint32_t vertex[4]) {
    if (first == GRAZE_TRIANGLES) {
        return vertex[3] == vertex[0] || vertex[3] == vertex[1] || vertex[3] == vertex[2];
    }
    if (first == GRAZE_POINTS) {
        return within_two_edges(neighbours, vertex[0], vertex[3]);
    }
    return within_one_edge(neighbours, vertex[0], vertex[3]) ||
           within_one_edge(neighbours, vertex[1], vertex[3]) ||
           (second == GRAZE_LINES && (within_one_edge(neighbours, vertex[0], vertex[2]) ||
                                      within_one_edge(neighbours, vertex[1], vertex[2])));
}

static size_t drop_adjacent(const batch *self, probe *probes) {
    const graze_model *a = self->a, *b = self->b;
    if (a->node != b->node || a->state != b->state || !(a->flags & GRAZE_MODEL_SELF_COLLIDES) ||
        a->kind == GRAZE_SPHERES || b->kind == GRAZE_SPHERES) {
        return self->count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        probes[kept] = probes[i];
        kept += !are_adjacent(&a->neighbours, a->kind, b->kind, probes[i].vertex);
    }
    return kept;
}

/* Inlined with constant sizes, it makes a plain loop for each kind of probe. */
static inline __attribute__((always_inline)) void fill_probes(const batch *self, probe *probes,
                                                              size_t corners_a, size_t corners_b) {
    const uint32_t *of_a = corners_a > 1 ? self->a->corners : NULL;
    const uint32_t *of_b = corners_b > 1 ? self->b->corners : NULL;
    const graze_pair *candidates = self->candidates;
    for (size_t i = 0, count = self->count; i < count; i++) {
        const graze_pair pair = candidates[i];
        memcpy(probes[i].vertex, corners_a > 1 ? of_a + pair.a * corners_a : &pair.a,
               corners_a * sizeof pair.a);
        memcpy(probes[i].vertex + 4 - corners_b,
               corners_b > 1 ? of_b + pair.b * corners_b : &pair.b, corners_b * sizeof pair.b);
        probes[i].candidate = (uint8_t)i;
        probes[i].part = 0;
    }
}

static void test_features(const batch *self) {
    probe probes[BATCH_SIZE];
    if (self->test == INSIDE_LINE_LINE) {
        fill_probes(self, probes, 2, 2);
    } else if (self->a->kind == GRAZE_LINES) {
        fill_probes(self, probes, 2, 1);
    } else if (self->a->kind == GRAZE_TRIANGLES) {
        fill_probes(self, probes, 3, 1);
    } else {
        fill_probes(self, probes, 1, 1);
    }
    if (self->test == OWNED_TRIANGLE_POINT) {
        const uint8_t *owned = self->a->owners;
        for (size_t i = 0; i < self->count; i++) {
            probes[i].owned = owned[self->candidates[i].a];
        }
    }
    run_probes(self, self->test, A_FIRST, probes, drop_adjacent(self, probes));
}

static void test_batch(const batch *self) {
    if (self->test == OWNED_TRIANGLE_LINE) {
        test_triangle_line(self);
    } else if (self->test == OWNED_TRIANGLE_TRIANGLE) {
        test_triangle_triangle(self);
    } else if (self->test == PIERCED_TRIANGLE) {
        test_piercing(self);
    } else {
        test_features(self);
    }
}

/* Most pairs of lone spheres are out of reach, and need no batch to tell. */
static bool are_far_spheres(const graze_candidates *pairs) {
    const graze_model *a = pairs->a, *b = pairs->b;
    if (pairs->count != 1 || a->kind != GRAZE_SPHERES || b->kind != GRAZE_SPHERES ||
        (a->flags | b->flags) & GRAZE_MODEL_PLACED ||
        a->contact_distance + b->contact_distance < 0) {
        return false;
    }
    const graze_pair pair = *pairs->elements;
    const double reach =
        pairs->reach + a->sizes[pair.a * a->size_stride] + b->sizes[pair.b * b->size_stride];
    return squared_length(graze_minus(graze_vertex_of(b, pair.b), graze_vertex_of(a, pair.a))) >
           reach * reach;
}

void test_elements(const void *instance, const graze_candidates *candidates,
                   graze_contact_sink *contacts) {
    if (are_far_spheres(candidates)) {
        return;
    }
    batch self;
    self.rules = instance;
    self.a = candidates->a;
    self.b = candidates->b;
    self.test = test_between(self.rules, self.a, self.b);
    if (self.test == SOLIDS) {
        test_solids(candidates, contacts);
    }
    if (self.test == NO_TEST || self.test == SOLIDS) {
        return;
    }
    find_points(&self.of_a, self.a);
    find_points(&self.of_b, self.b);
    self.reach = reach_between(self.rules, candidates);
    self.contacts = contacts;
    for (size_t first = 0, count = candidates->count; first < count; first += BATCH_SIZE) {
        self.candidates = candidates->elements + first;
        self.count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE;
        test_batch(&self);
    }
}
