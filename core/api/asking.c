#include "api/asking.h"

#include "base/words.h"
#include "graph/graph.h"

#include <string.h>

static graze_status find_nodes(gz_asking *self, const char *const *paths, size_t count,
                               const gz_node ***found) {
    gz_graph *graph = self->simulation->graph;
    if (!count) {
        return GRAZE_OK;
    }
    GZ_TRY(gz_index_nodes(graph));
    GZ_NEED(*found = GZ_NEW(&self->arena, const gz_node *, count));
    for (size_t i = 0; i < count; i++) {
        gz_node *node;
        if (!paths || !paths[i] || !*paths[i]) {
            return gz_refuse_query(self, "no node is given" GZ_HINT
                                         "a node is named by its path, and the root by /");
        }
        GZ_TRY(gz_require_node(graph->root, paths[i], &node));
        (*found)[i] = node;
    }
    return GRAZE_OK;
}

static graze_status find_layers(gz_asking *self, const char *names, uint32_t *layers) {
    const char *const *known = self->simulation->engine.world.layer_names;
    *layers = 0;
    for (gz_word word; gz_next_word(&names, &word);) {
        gz_suggestion suggestion = {.wanted = gz_arena_text(&self->arena, word.text, word.length)};
        GZ_NEED(suggestion.wanted);
        unsigned bit = 0;
        for (; bit < GZ_MOST_LAYERS && !(known[bit] && gz_word_is(word, known[bit])); bit++) {
            gz_suggest(&suggestion, known[bit]);
        }
        if (bit == GZ_MOST_LAYERS) {
            char hint[GZ_HINT_SIZE];
            return gz_error(&self->simulation->engine.runtime.report,
                            ((gz_place){self->simulation->graph->scene_path, 0}),
                            "no model names the layer \"%.80s\"" GZ_HINT "%s", suggestion.wanted,
                            gz_suggestion_hint(&suggestion, hint));
        }
        *layers |= 1U << bit;
    }
    *layers = *layers ? *layers : UINT32_MAX;
    return GRAZE_OK;
}

static graze_status take_filter(gz_asking *self, const graze_filter *callers) {
    graze_filter filter = {0};
    gz_question *question = &self->question;
    const gz_node **only = NULL, **ignored = NULL;
    if (callers->size <= sizeof filter.size) {
        return gz_refuse_query(self, "set the `size` of the graze_filter to sizeof(graze_filter)");
    }
    memcpy(&filter, callers, callers->size < sizeof filter ? callers->size : sizeof filter);
    GZ_TRY(find_layers(self, filter.layers, &question->layers));
    GZ_TRY(find_nodes(self, filter.only, filter.only_count, &only));
    GZ_TRY(find_nodes(self, filter.ignored, filter.ignored_count, &ignored));
    question->only = (gz_node_list){only, filter.only_count};
    question->ignored = (gz_node_list){ignored, filter.ignored_count};
    question->hollow = filter.hollow;
    question->filtered = only || ignored || question->layers != UINT32_MAX;
    return GRAZE_OK;
}

graze_status gz_begin_asking(gz_asking *self, graze_simulation *simulation, size_t count,
                             const graze_filter *filter, gz_query_needs needs) {
    gz_engine *engine = &simulation->engine;
    *self = (gz_asking){.simulation = simulation,
                        .question.simd = engine->runtime.simd,
                        .count = count,
                        .float_mode = gz_enter_float_mode()};
    if (simulation->failure != GRAZE_OK) {
        gz_say(&engine->runtime.report, GRAZE_ERROR, (gz_place){simulation->graph->scene_path, 0},
               "the simulation cannot be asked after a failed step");
        return simulation->failure;
    }
    if (count > UINT32_MAX) {
        return gz_refuse_query(self, "one call takes at most %u queries", UINT32_MAX);
    }
    GZ_TRY(filter ? take_filter(self, filter) : GRAZE_OK);
    GZ_NEED(simulation->queries || (simulation->queries = gz_alloc(1, sizeof(gz_query_index))));
    self->question.index = simulation->queries;
    return gz_query_index_update(simulation->queries, engine, needs);
}

graze_status gz_end_asking(gz_asking *self, graze_status status) {
    gz_arena_free(&self->arena);
    gz_restore_float_mode(self->float_mode);
    return gz_conclude(&self->simulation->engine.runtime.report, GZ_NOWHERE, status);
}

graze_status gz_require_array(gz_asking *self, const char *what, const void *array) {
    return array || !self->count ? GRAZE_OK
                                 : gz_refuse_query(self, "the array of %ss is null", what);
}

static graze_status check_numbers(gz_asking *self, const char *what, size_t index,
                                  const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!gz_is_usable(numbers[i])) {
            return gz_refuse_query(
                self, "the %s of query %zu holds %g, which is not finite or is past 1e30", what,
                index, numbers[i]);
        }
    }
    return GRAZE_OK;
}

graze_status gz_check_vectors(gz_asking *self, const char *what, const double *vectors) {
    GZ_TRY(gz_require_array(self, what, vectors));
    for (size_t i = 0; i < self->count; i++) {
        GZ_TRY(check_numbers(self, what, i, vectors + 3 * i, 3));
    }
    return GRAZE_OK;
}

static bool have_one_hull(const graze_probe *a, const graze_probe *b) {
    return a->kind == b->kind && a->point_count == b->point_count &&
           (a->points == b->points ||
            memcmp(a->points, b->points, a->point_count * sizeof(gz_vec3)) == 0);
}

static graze_status take_hull(gz_asking *self, size_t index) {
    const graze_probe *probe = &self->probes[index];
    if (!probe->points || !probe->point_count) {
        return gz_refuse_query(self, "the hull of query %zu has no points", index);
    }
    GZ_NEED(self->hulls || (self->hulls = GZ_NEW(&self->arena, const gz_hull *, self->count)));
    if (index && have_one_hull(probe - 1, probe)) {
        self->hulls[index] = self->hulls[index - 1];
        return GRAZE_OK;
    }
    GZ_TRY(check_numbers(self, "hull", index, probe->points, 3 * (size_t)probe->point_count));
    const graze_status status =
        gz_hull_build(&self->arena, probe->points, probe->point_count, &self->hulls[index]);
    return status == GRAZE_BAD_INPUT
               ? gz_refuse_query(self, "no hull can be made of the points of query %zu", index)
               : status;
}

static size_t size_count(graze_probe_kind kind) {
    static const size_t counts[] = {
        [GRAZE_PROBE_SPHERE] = 1,   [GRAZE_PROBE_BOX] = 3,       [GRAZE_PROBE_CAPSULE] = 2,
        [GRAZE_PROBE_CYLINDER] = 2, [GRAZE_PROBE_ELLIPSOID] = 3, [GRAZE_PROBE_HULL] = 0};
    return counts[kind];
}

graze_status gz_take_probes(gz_asking *self, const graze_probe *probes) {
    GZ_TRY(gz_require_array(self, "probe", self->probes = probes));
    for (size_t i = 0; i < self->count; i++) {
        const graze_probe *probe = &probes[i];
        const double *q = probe->pose + 3;
        if (probe->kind > GRAZE_PROBE_HULL) {
            return gz_refuse_query(self, "the probe of query %zu has the unknown kind %u", i,
                                   probe->kind);
        }
        GZ_TRY(check_numbers(self, "pose", i, probe->pose, 7));
        GZ_TRY(check_numbers(self, "size", i, probe->sizes, size_count(probe->kind)));
        if (fabs(q[0]) + fabs(q[1]) + fabs(q[2]) + fabs(q[3]) < 1e-100) {
            return gz_refuse_query(
                self, "the quaternion of query %zu is zero" GZ_HINT "no rotation is 0 0 0 1", i);
        }
        for (size_t k = 0; k < size_count(probe->kind); k++) {
            if (probe->sizes[k] < 0) {
                return gz_refuse_query(self, "the probe of query %zu has a negative size", i);
            }
        }
        GZ_TRY(probe->kind == GRAZE_PROBE_HULL ? take_hull(self, i) : GRAZE_OK);
    }
    return GRAZE_OK;
}

gz_target gz_probe_target(const gz_asking *self, size_t index) {
    const graze_probe *probe = &self->probes[index];
    const size_t sizes = size_count(probe->kind);
    const gz_shape shape = {.kind = (gz_shape_kind)(GZ_SPHERE + probe->kind),
                            .size = {sizes ? probe->sizes[0] : 0, sizes > 1 ? probe->sizes[1] : 0,
                                     sizes > 2 ? probe->sizes[2] : 0},
                            .hull = sizes ? NULL : self->hulls[index]};
    const gz_pose pose = gz_load_pose(probe->pose);
    return (gz_target){
        gz_place_shape(&shape, (gz_pose){pose.position, gz_quat_unit(pose.rotation)}),
        .slot = GZ_NONE};
}

graze_status gz_take_nodes(gz_asking *self, int side, const char *const *paths) {
    GZ_TRY(find_nodes(self, paths, self->count, &self->nodes[side]));
    for (size_t i = 0; i < self->count; i++) {
        const gz_node *node = self->nodes[side][i];
        if (!gz_next_target(self->question.index, &(gz_target_cursor){.top = node})) {
            return gz_error(&self->simulation->engine.runtime.report, node->place,
                            "there is no active collision model in \"%s\" or below it", paths[i]);
        }
    }
    return GRAZE_OK;
}
