/* The cones of points and lines, and the front of triangles. */
#include "cones.h"

/* A sum of unit normals that is shorter than this has no direction. */
#define SHORTEST_MEAN 1e-10
/* How far from square to a line without two triangles a contact may be. */
#define SQUARE_ENOUGH 1e-4

typedef struct cone_test {
    const cone_filter *filter;
    const graze_model *model;
    const double *vertices; /* In the frame of `towards`. */
    graze_vec3 towards;
    double squared_length;
    bool unsettled; /* Its dearer part is yet to run. */
    /* Of a line: its triangles' normals, and the directions away from them. */
    graze_vec3 left, right, off_left, off_right;
} cone_test;

/* One instruction, where fmax is a call. */
static inline double larger(double a, double b) {
    return a > b ? a : b;
}

static inline graze_vec3 unit(graze_vec3 a) {
    return graze_unit_or(a, graze_v3(0, 0, 0));
}

static inline graze_vec3 vertex_at(const cone_test *test, size_t vertex) {
    return graze_load3(test->vertices + 3 * vertex);
}

static inline graze_vec3 normal_of(const cone_test *test, const uint32_t *corners) {
    const graze_vec3 first = vertex_at(test, corners[0]);
    return graze_cross(graze_minus(vertex_at(test, corners[1]), first),
                       graze_minus(vertex_at(test, corners[2]), first));
}

static bool one_sided(const graze_model *model) {
    return !(model->flags & GRAZE_MODEL_TWO_SIDED);
}

/* Whether the contact leans over the neighbour that `away` points away from, by more than the
 * widest cone allows. It needs no square root, and settles most contacts. */
static inline bool outside_any_cone(const cone_test *test, graze_vec3 away) {
    const double widest = fabs(test->filter->factor) + larger(test->filter->angle, 0);
    const double lean = graze_dot(away, test->towards);
    return lean * fabs(lean) < -widest * widest * squared_length(away) * test->squared_length;
}

/* `away` and `mean` are units. */
static inline bool outside_cone(const cone_test *test, graze_vec3 away, graze_vec3 mean) {
    const double cone =
        larger(0, graze_dot(mean, away) * test->filter->factor) + test->filter->angle;
    return graze_dot(away, test->towards) < -cone * sqrt(test->squared_length);
}

static inline graze_vec3 from_neighbour(const cone_test *test, graze_vec3 point, uint32_t entry) {
    return graze_minus(point, vertex_at(test, test->model->neighbours.items[entry]));
}

static graze_vec3 summed_normal(const cone_test *test, uint32_t vertex, graze_vec3 point) {
    const graze_lists *fan = &test->model->fans;
    const uint32_t *edges = test->model->neighbours.first + vertex;
    graze_vec3 sum = {0, 0, 0};
    for (uint32_t i = fan->first[vertex]; i < fan->first[vertex + 1]; i++) {
        const uint32_t *corners = test->model->triangles + 3 * (size_t)fan->items[i];
        sum = graze_plus(sum, unit(normal_of(test, corners)));
    }
    for (uint32_t i = edges[0]; fan->first[vertex] == fan->first[vertex + 1] && i < edges[1]; i++) {
        sum = graze_plus(sum, unit(from_neighbour(test, point, i)));
    }
    return sum;
}

static bool point_may_accept(const cone_test *test, uint32_t vertex) {
    const graze_vec3 point = vertex_at(test, vertex);
    const uint32_t *edges = test->model->neighbours.first + vertex;
    bool outside = false;
    for (uint32_t i = edges[0]; i < edges[1]; i++) {
        outside |= outside_any_cone(test, from_neighbour(test, point, i));
    }
    return !outside;
}

static bool point_accepts(const cone_test *test, uint32_t vertex) {
    const graze_vec3 point = vertex_at(test, vertex);
    const uint32_t *edges = test->model->neighbours.first + vertex;
    bool outside = false;
    graze_vec3 mean = summed_normal(test, vertex, point);
    if (graze_length(mean) > SHORTEST_MEAN) {
        mean = unit(mean);
        outside = one_sided(test->model) && graze_dot(mean, test->towards) <
                                                -test->filter->angle * sqrt(test->squared_length);
    }
    for (uint32_t i = edges[0]; i < edges[1]; i++) {
        outside |= outside_cone(test, unit(from_neighbour(test, point, i)), mean);
    }
    return !outside;
}

/* Leaves the test `unsettled`, with its wings, unless it has none. */
static bool line_may_accept(cone_test *test, size_t line) {
    const graze_model *model = test->model;
    const uint32_t *ends = model->corners + 2 * line, *wings = test->model->wings + 2 * line;
    const graze_vec3 along = graze_minus(vertex_at(test, ends[1]), vertex_at(test, ends[0]));
    if (wings[0] == GRAZE_NONE) {
        return fabs(graze_dot(unit(along), unit(test->towards))) <=
               test->filter->angle + SQUARE_ENOUGH;
    }
    test->unsettled = true;
    test->left = normal_of(test, model->triangles + 3 * (size_t)wings[0]);
    test->right = normal_of(test, model->triangles + 3 * (size_t)wings[1]);
    test->off_left = graze_cross(along, test->left);
    test->off_right = graze_cross(test->right, along);
    const bool past_left = outside_any_cone(test, test->off_left);
    return !(past_left | outside_any_cone(test, test->off_right));
}

static bool line_accepts(const cone_test *test) {
    const graze_vec3 mean = unit(graze_plus(unit(test->left), unit(test->right)));
    return !(one_sided(test->model) && graze_dot(mean, test->towards) < 0) &&
           !outside_cone(test, unit(test->off_left), mean) &&
           !outside_cone(test, unit(test->off_right), mean);
}

/* The part of an element's test that needs no root. */
static inline bool may_accept(cone_test *test, const method *rules, const graze_model *model,
                              uint32_t element, graze_vec3 towards) {
    test->unsettled = false;
    if (model->kind == GRAZE_SPHERES || (model->kind == GRAZE_TRIANGLES && !one_sided(model))) {
        return true;
    }
    if (model->flags & GRAZE_MODEL_PLACED) {
        towards = graze_unrotate(model->pose(model, 0).rotation, towards);
    }
    test->filter = &rules->cones;
    test->model = model;
    test->vertices = model->vertices;
    test->towards = towards;
    test->squared_length = squared_length(towards);
    if (model->kind == GRAZE_TRIANGLES) {
        return graze_dot(normal_of(test, model->corners + 3 * (size_t)element), towards) >= 0;
    }
    if (model->kind == GRAZE_LINES) {
        return line_may_accept(test, element);
    }
    test->unsettled = has_cones(rules, model);
    return !test->unsettled || point_may_accept(test, element);
}

static bool accepts(const cone_test *test, uint32_t element) {
    return !test->unsettled ||
           (test->model->kind == GRAZE_LINES ? line_accepts(test) : point_accepts(test, element));
}

bool cones_accept(const method *self, const graze_model *a, const graze_model *b, graze_pair pair,
                  graze_vec3 towards) {
    cone_test of_a, of_b;
    return may_accept(&of_b, self, b, pair.b, negated(towards)) &&
           may_accept(&of_a, self, a, pair.a, towards) && accepts(&of_a, pair.a) &&
           accepts(&of_b, pair.b);
}
