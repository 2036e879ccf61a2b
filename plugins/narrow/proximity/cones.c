/* The cones of points and lines, and the front of triangles. */
#include "cones.h"

/* A sum of unit normals that is shorter than this has no direction. */
#define SHORTEST_MEAN 1e-10
/* How far from square to a line without two triangles a contact may be. */
#define SQUARE_ENOUGH 1e-4

typedef struct cone_test {
    const cone_filter *filter;
    const gz_model *model;
    const double *vertices; /* In the frame of `towards`. */
    const gz_adjacency *adjacency;
    gz_vec3 towards;
    double squared_length;
} cone_test;

static inline gz_vec3 unit(gz_vec3 a) {
    return gz_unit_or(a, gz_v3(0, 0, 0));
}

static inline gz_vec3 vertex_at(const cone_test *test, size_t vertex) {
    return gz_load3(test->vertices + 3 * vertex);
}

static inline gz_vec3 normal_of(const cone_test *test, const uint32_t *corners) {
    const gz_vec3 first = vertex_at(test, corners[0]);
    return gz_cross(gz_sub(vertex_at(test, corners[1]), first),
                    gz_sub(vertex_at(test, corners[2]), first));
}

static bool one_sided(const gz_model *model) {
    return !(model->flags & GZ_MODEL_BOTH_SIDES);
}

/* Whether the contact leans over the neighbour that `away` points away from, by more than the
 * widest cone allows. It needs no square root, and settles most contacts. */
static inline bool outside_any_cone(const cone_test *test, gz_vec3 away) {
    const double widest = fabs(test->filter->factor) + gz_max(test->filter->angle, 0);
    const double lean = gz_dot(away, test->towards);
    return lean * fabs(lean) < -widest * widest * gz_length_squared(away) * test->squared_length;
}

/* `away` and `mean` are units. */
static inline bool outside_cone(const cone_test *test, gz_vec3 away, gz_vec3 mean) {
    const double cone = gz_max(0, gz_dot(mean, away) * test->filter->factor) + test->filter->angle;
    return gz_dot(away, test->towards) < -cone * sqrt(test->squared_length);
}

static inline gz_vec3 from_neighbour(const cone_test *test, gz_vec3 point, uint32_t entry) {
    return gz_sub(point, vertex_at(test, test->adjacency->neighbours.items[entry]));
}

static gz_vec3 summed_normal(const cone_test *test, uint32_t vertex, gz_vec3 point) {
    const gz_buckets *fan = &test->adjacency->fans;
    const uint32_t *edges = test->adjacency->neighbours.first + vertex;
    gz_vec3 sum = {0, 0, 0};
    for (uint32_t i = fan->first[vertex]; i < fan->first[vertex + 1]; i++) {
        const uint32_t *corners = test->adjacency->triangles + 3 * (size_t)fan->items[i];
        sum = gz_add(sum, unit(normal_of(test, corners)));
    }
    for (uint32_t i = edges[0]; fan->first[vertex] == fan->first[vertex + 1] && i < edges[1]; i++) {
        sum = gz_add(sum, unit(from_neighbour(test, point, i)));
    }
    return sum;
}

static bool point_accepts(const cone_test *test, uint32_t vertex) {
    const gz_vec3 point = vertex_at(test, vertex);
    const uint32_t *edges = test->adjacency->neighbours.first + vertex;
    bool outside = false;
    for (uint32_t i = edges[0]; i < edges[1]; i++) {
        outside |= outside_any_cone(test, from_neighbour(test, point, i));
    }
    if (outside) {
        return false;
    }
    gz_vec3 mean = summed_normal(test, vertex, point);
    if (gz_length(mean) > SHORTEST_MEAN) {
        mean = unit(mean);
        outside = one_sided(test->model) &&
                  gz_dot(mean, test->towards) < -test->filter->angle * sqrt(test->squared_length);
    }
    for (uint32_t i = edges[0]; i < edges[1]; i++) {
        outside |= outside_cone(test, unit(from_neighbour(test, point, i)), mean);
    }
    return !outside;
}

static bool line_accepts(const cone_test *test, size_t line) {
    const gz_model *model = test->model;
    const uint32_t *ends = model->mesh->corners + 2 * line,
                   *wings = test->adjacency->wings + 2 * line;
    const gz_vec3 along = gz_sub(vertex_at(test, ends[1]), vertex_at(test, ends[0]));
    if (wings[0] == GZ_NONE) {
        return fabs(gz_dot(unit(along), unit(test->towards))) <=
               test->filter->angle + SQUARE_ENOUGH;
    }
    const gz_vec3 left = normal_of(test, test->adjacency->triangles + 3 * (size_t)wings[0]);
    const gz_vec3 right = normal_of(test, test->adjacency->triangles + 3 * (size_t)wings[1]);
    const gz_vec3 off_left = gz_cross(along, left), off_right = gz_cross(right, along);
    if (outside_any_cone(test, off_left) || outside_any_cone(test, off_right)) {
        return false;
    }
    const gz_vec3 mean = unit(gz_add(unit(left), unit(right)));
    return !(one_sided(model) && gz_dot(mean, test->towards) < 0) &&
           !outside_cone(test, unit(off_left), mean) && !outside_cone(test, unit(off_right), mean);
}

bool cone_accepts(const method *self, const gz_model *model, uint32_t element, gz_vec3 towards) {
    if (model->kind == GZ_SPHERE || (model->kind == GZ_TRIANGLE && !one_sided(model))) {
        return true;
    }
    const bool placed = model->flags & GZ_MODEL_PLACED;
    if (placed) {
        towards = gz_unrotate(gz_model_pose(model, 0).rotation, towards);
    }
    const cone_test test = {&self->cones,
                            model,
                            placed ? model->mesh->vertices : model->state->x,
                            adjacency_of(self, model),
                            towards,
                            gz_length_squared(towards)};
    if (model->kind == GZ_TRIANGLE) {
        return gz_dot(normal_of(&test, model->mesh->corners + 3 * (size_t)element), towards) >= 0;
    }
    return model->kind == GZ_LINE
               ? line_accepts(&test, element)
               : !self->points.items[model->index].has_cones || point_accepts(&test, element);
}
