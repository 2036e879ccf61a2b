/* Facts about two models. */
#include "cli/inspect/inspect.h"
#include "collision/index.h"
#include "geometry/mesh/crossing.h"
#include "world/element.h"
#include "world/pair_filter.h"

#include <float.h>

bool gz_has_test(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    const gz_intersection *method = engine->intersection;
    return method && method->order(method, a->index < b->index ? a : b,
                                   a->index < b->index ? b : a) != GZ_NO_TEST;
}

bool gz_can_meet(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    return gz_judge_pair(a, b) == GZ_PAIR_KEPT &&
           (gz_has_test(engine, a, b) || gz_is_swept(engine, a) || gz_is_swept(engine, b));
}

typedef struct element_search {
    const gz_model *a, *b;
    gz_nearest nearest;
    uint64_t crossings;
} element_search;

static graze_status search(const gz_engine *engine, element_search *self, double reach,
                           gz_pair_visitor *visit) {
    const graze_status queued[] = {gz_index_queue_tree(engine->index, self->a),
                                   gz_index_queue_tree(engine->index, self->b)};
    gz_index_fit_trees(engine->index);
    GZ_NEED(queued[0] == GRAZE_OK && queued[1] == GRAZE_OK);
    gz_index_find_pairs(engine->index, self->a, self->b,
                        (gz_tree_search){.reach = reach, .visit = visit, .context = self});
    return GRAZE_OK;
}

/* Of equally near pairs the first stays, whatever order they come in. */
static bool keep_nearest(void *context, const gz_element_pair *pairs, size_t count) {
    element_search *self = context;
    gz_nearest *best = &self->nearest;
    for (const gz_element_pair *pair = pairs; pair < pairs + count; pair++) {
        const gz_convex a = gz_model_element(self->a, pair->a),
                        b = gz_model_element(self->b, pair->b);
        const double least =
            gz_length(gz_sub(a.center, b.center)) - gz_convex_radius(&a) - gz_convex_radius(&b);
        if (least > best->distance || (self->a->object == self->b->object &&
                                       gz_share_a_vertex(self->a, pair->a, self->b, pair->b))) {
            continue;
        }
        const double distance = gz_distance(&a, &b).distance;
        const bool earlier = pair->a != best->a ? pair->a < best->a : pair->b < best->b;
        if (distance < best->distance || (distance == best->distance && earlier)) {
            *best = (gz_nearest){distance, pair->a, pair->b};
        }
    }
    return true;
}

/* Doubles the reach until some pair lies within it. */
graze_status gz_nearest_elements(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                 gz_nearest *nearest) {
    element_search self = {a, b, .nearest = {.distance = INFINITY}};
    for (double reach = FLT_EPSILON; reach < FLT_MAX;) {
        GZ_TRY(search(engine, &self, reach, keep_nearest));
        reach =
            self.nearest.distance <= reach ? INFINITY : gz_min(2 * reach, self.nearest.distance);
    }
    *nearest = self.nearest;
    return GRAZE_OK;
}

static bool count_crossings(void *context, const gz_element_pair *pairs, size_t count) {
    element_search *self = context;
    for (size_t i = 0; i < count; i++) {
        gz_vec3 a[3], b[3];
        gz_element_corners(self->a, pairs[i].a, a);
        gz_element_corners(self->b, pairs[i].b, b);
        self->crossings += gz_triangles_cross(a, b);
    }
    return true;
}

graze_status gz_count_model_crossings(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                      uint64_t *crossings) {
    element_search self = {.a = a, .b = b};
    GZ_TRY(search(engine, &self, 0, count_crossings));
    *crossings = self.crossings;
    return GRAZE_OK;
}

const char *gz_response_name(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    if (!engine->response) {
        return NULL;
    }
    const gz_response *response = engine->response;
    return response->name_for ? response->name_for(response, a, b)
                              : gz_peek(engine->pipeline->node, GZ_ROLE_RESPONSE, GZ_AT_OR_BELOW)
                                    ->class->about.name;
}
