/* Tests candidates in batches: one probe each, but for the composite tests. */
#include "batch.h"

static void find_points(point_source *source, const gz_model *model) {
    static const double origin[3] = {0, 0, 0};
    source->spheres = model->kind == GZ_SPHERE ? model->shapes : NULL;
    source->placed = model->flags & GZ_MODEL_PLACED;
    if (source->placed) {
        const gz_pose pose = gz_model_pose(model, 0);
        source->x = source->spheres ? origin : model->mesh->vertices;
        source->stride = 3;
        source->turn = gz_quat_matrix(pose.rotation);
        source->shift = pose.position;
    } else {
        source->x = model->state->x;
        source->stride = gz_position_width(model->state);
    }
}

static double reach_between(const method *self, const gz_model *a, const gz_model *b) {
    /* SOFA leaves the models' own distances out of these two. */
    const bool bare = self->kind == DISCRETE || (self->kind == LOCAL_MIN_DISTANCE &&
                                                 (is_rigid_sphere(a) || is_rigid_sphere(b)));
    return bare ? self->stage.alarm_distance + a->speculative + b->speculative
                : gz_reach(&self->stage, a, b);
}

static bool within_two_edges(const gz_adjacency *adjacency, uint32_t a, uint32_t b) {
    bool near = a == b;
    for (uint32_t i = adjacency->neighbours.first[a]; i < adjacency->neighbours.first[a + 1]; i++) {
        near |= gz_within_one_edge(adjacency, adjacency->neighbours.items[i], b);
    }
    return near;
}

/* Whether two features of one mesh are too close along it to count as colliding. */
static bool are_adjacent(const gz_adjacency *adjacency, gz_shape_kind first, gz_shape_kind second,
                         const uint32_t vertex[4]) {
    if (first == GZ_TRIANGLE) {
        return vertex[3] == vertex[0] || vertex[3] == vertex[1] || vertex[3] == vertex[2];
    }
    if (first == GZ_POINT) {
        return within_two_edges(adjacency, vertex[0], vertex[3]);
    }
    return gz_within_one_edge(adjacency, vertex[0], vertex[3]) ||
           gz_within_one_edge(adjacency, vertex[1], vertex[3]) ||
           (second == GZ_LINE && (gz_within_one_edge(adjacency, vertex[0], vertex[2]) ||
                                  gz_within_one_edge(adjacency, vertex[1], vertex[2])));
}

static size_t drop_adjacent(const batch *self, probe *probes) {
    const gz_model *a = self->a, *b = self->b;
    if (a->object != b->object || a->state != b->state || !(a->flags & GZ_MODEL_SELF_COLLISION) ||
        a->kind == GZ_SPHERE || b->kind == GZ_SPHERE) {
        return self->count;
    }
    const gz_adjacency *adjacency = adjacency_of(self->rules, a);
    size_t kept = 0;
    for (size_t i = 0; i < self->count; i++) {
        probes[kept] = probes[i];
        kept += !are_adjacent(adjacency, a->kind, b->kind, probes[i].vertex);
    }
    return kept;
}

/* Inlined with constant sizes, it makes a plain loop for each kind of probe. */
static inline __attribute__((always_inline)) void fill_probes(const batch *self, probe *probes,
                                                              size_t corners_a, size_t corners_b) {
    const uint32_t *of_a = corners_a > 1 ? self->a->mesh->corners : NULL;
    const uint32_t *of_b = corners_b > 1 ? self->b->mesh->corners : NULL;
    for (size_t i = 0, count = self->count; i < count; i++) {
        const gz_element_pair pair = self->candidates[i];
        for (size_t k = 0; k < corners_a; k++) {
            probes[i].vertex[k] = corners_a > 1 ? of_a[pair.a * corners_a + k] : pair.a;
        }
        for (size_t k = 0; k < corners_b; k++) {
            probes[i].vertex[4 - corners_b + k] =
                corners_b > 1 ? of_b[pair.b * corners_b + k] : pair.b;
        }
        probes[i].candidate = (uint8_t)i;
        probes[i].part = 0;
    }
}

static bool test_features(const batch *self) {
    probe probes[BATCH_SIZE];
    if (self->test == INSIDE_LINE_LINE) {
        fill_probes(self, probes, 2, 2);
    } else if (self->a->kind == GZ_LINE) {
        fill_probes(self, probes, 2, 1);
    } else if (self->a->kind == GZ_TRIANGLE) {
        fill_probes(self, probes, 3, 1);
    } else {
        fill_probes(self, probes, 1, 1);
    }
    if (self->test == OWNED_TRIANGLE_POINT) {
        const uint8_t *owned = adjacency_of(self->rules, self->a)->owned;
        for (size_t i = 0; i < self->count; i++) {
            probes[i].owned = owned[self->candidates[i].a];
        }
    }
    return run_probes(self, self->test, A_FIRST, probes, drop_adjacent(self, probes));
}

static bool test_batch(const batch *self) {
    switch (self->test) {
    case OWNED_TRIANGLE_LINE:
        return test_triangle_line(self);
    case OWNED_TRIANGLE_TRIANGLE:
        return test_triangle_triangle(self);
    case PIERCED_TRIANGLE:
        return test_piercing(self);
    default:
        return test_features(self);
    }
}

bool test_elements(const gz_intersection *stage, const gz_model *a, const gz_model *b,
                   const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    batch self;
    self.rules = (const method *)stage;
    self.test = test_between(self.rules, a, b);
    if (self.test == NO_TEST || self.test == SOLIDS) {
        return self.test == NO_TEST || test_solids(self.rules, a, b, candidates, count, contacts);
    }
    self.a = a;
    self.b = b;
    find_points(&self.of_a, a);
    find_points(&self.of_b, b);
    self.reach = reach_between(self.rules, a, b);
    self.contacts = contacts;
    for (size_t first = 0; first < count; first += BATCH_SIZE) {
        self.candidates = candidates + first;
        self.count = count - first < BATCH_SIZE ? count - first : BATCH_SIZE;
        if (!test_batch(&self)) {
            return false;
        }
    }
    return true;
}
