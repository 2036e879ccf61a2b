#include "cli/scene_queries.h"

#include "base/clock.h"
#include "scene/simulation.h"

#include <string.h>

/* All the lines of one kind, as the arrays of one call. */
typedef struct batch {
    gz_query_kind kind;
    size_t count;
    size_t *places; /* Among all the queries. */
    double *origins, *vectors;
    graze_probe *probes;
    const char **nodes[2];
    graze_hit *hits;
    graze_distance *distances;
    const graze_pair *pairs;
    size_t pair_count;
} batch;

static graze_status list_option(gz_invocation *call, const char *name, const char *const **values,
                                size_t *count) {
    const char **listed = GZ_NEW(&call->arena, const char *, call->options.count);
    GZ_NEED(*values = listed);
    for (size_t i = 0; i < call->options.count; i++) {
        if (strcmp(call->options.items[i].name, name) == 0) {
            listed[(*count)++] = call->options.items[i].value;
        }
    }
    return GRAZE_OK;
}

static graze_status gather(gz_queries *queries, batch *self) {
    gz_arena *arena = &queries->arena;
    size_t n = 0;
    for (size_t i = 0; i < queries->list.count; i++) {
        n += queries->list.items[i].kind == self->kind;
    }
    const bool casts = self->kind <= GZ_QUERY_SWEEP;
    GZ_NEED((self->places = GZ_NEW(arena, size_t, n)) &&
            (self->origins = GZ_NEW(arena, double, 3 * n)) &&
            (self->vectors = GZ_NEW(arena, double, 3 * n)) &&
            (self->probes = GZ_NEW(arena, graze_probe, n)) &&
            (self->nodes[0] = GZ_NEW(arena, const char *, n)) &&
            (self->nodes[1] = GZ_NEW(arena, const char *, n)) &&
            (casts ? !!(self->hits = GZ_NEW(arena, graze_hit, n))
                   : !!(self->distances = GZ_NEW(arena, graze_distance, n))));
    for (size_t i = 0; i < queries->list.count; i++) {
        const gz_query *query = &queries->list.items[i];
        if (query->kind != self->kind) {
            continue;
        }
        const size_t at = self->count++;
        self->places[at] = i;
        self->probes[at] = query->probe;
        self->nodes[0][at] = query->nodes[0];
        self->nodes[1][at] = query->nodes[1];
        gz_store3(self->origins + 3 * at, gz_load3(query->probe.pose));
        gz_store3(self->vectors + 3 * at, gz_load3(query->vector));
        if (casts) {
            self->hits[at].fraction = 1; /* So that no page fault is timed. */
        }
    }
    return GRAZE_OK;
}

static graze_status ask(graze_simulation *simulation, const graze_filter *filter, batch *self,
                        size_t count) {
    switch (self->kind) {
    case GZ_QUERY_RAY:
        return graze_cast_rays(simulation, self->origins, self->vectors, count, filter, self->hits);
    case GZ_QUERY_SWEEP:
        return graze_sweep(simulation, self->probes, self->vectors, count, filter, self->hits);
    case GZ_QUERY_OVERLAP:
        return graze_overlap(simulation, self->probes, count, filter, &self->pairs,
                             &self->pair_count);
    case GZ_QUERY_NEAREST:
        return graze_nearest(simulation, self->probes, count, INFINITY, filter, self->distances);
    default:
        return graze_between(simulation, self->nodes[0], self->nodes[1], count, INFINITY, filter,
                             self->distances);
    }
}

/* The pairs last, as no other search for overlaps follows. */
static void scatter(const batch *self, gz_answer *answers) {
    size_t pair = 0;
    for (size_t i = 0; i < self->count; i++) {
        gz_answer *answer = &answers[self->places[i]];
        if (self->hits) {
            answer->first = self->hits[i];
        } else if (self->kind != GZ_QUERY_OVERLAP) {
            answer->distance = self->distances[i];
        } else {
            answer->overlaps = self->pairs + pair;
            for (answer->overlap_count = 0; pair < self->pair_count && self->pairs[pair].a == i;
                 pair++) {
                answer->overlap_count++;
            }
        }
    }
}

static void print_at_line(void *user, const graze_message *message) {
    const gz_place *place = user;
    graze_message placed = *message;
    placed.file = place->file;
    placed.line = place->line;
    gz_print_message(NULL, &placed);
}

static void print_nothing(void *user, const graze_message *message) {
    (void)user, (void)message;
}

/* A line can name a node that the scene lacks. If the call fails, each line is asked alone, so that
 * the message has its place. */
static graze_status ask_about_nodes(gz_invocation *call, const gz_queries *queries,
                                    const graze_filter *filter, batch *self) {
    gz_report *report = &call->simulation->engine.runtime.report;
    const gz_report usual = *report;
    gz_place place = {call->arguments.items[0], 0};
    *report = (gz_report){.callback = print_nothing};
    graze_status status = ask(call->simulation, filter, self, self->count);
    *report = (gz_report){.callback = print_at_line, .user = &place};
    for (size_t i = 0; i < self->count && status != GRAZE_OK && !report->errors; i++) {
        place.line = queries->list.items[self->places[i]].line;
        graze_between(call->simulation, self->nodes[0] + i, self->nodes[1] + i, 1, 0, filter,
                      self->distances);
    }
    *report = usual;
    return status;
}

graze_status gz_ask_scene(gz_invocation *call, gz_queries *queries, gz_answer *answers,
                          double *seconds) {
    graze_filter filter = {.size = sizeof filter,
                           .hollow = gz_option_text(call, "hollow") != NULL,
                           .layers = gz_option_text(call, "layers")};
    GZ_TRY(list_option(call, "only", &filter.only, &filter.only_count));
    GZ_TRY(list_option(call, "ignore", &filter.ignored, &filter.ignored_count));
    for (gz_query_kind kind = GZ_QUERY_RAY; kind <= GZ_QUERY_BETWEEN; kind++) {
        batch lines = {.kind = kind};
        GZ_TRY(gather(queries, &lines));
        if (!lines.count) {
            continue;
        }
        GZ_TRY(ask(call->simulation, &filter, &lines, 0)); /* Builds the trees. */
        const double start = gz_seconds_on(CLOCK_THREAD_CPUTIME_ID);
        GZ_TRY(kind == GZ_QUERY_BETWEEN ? ask_about_nodes(call, queries, &filter, &lines)
                                        : ask(call->simulation, &filter, &lines, lines.count));
        *seconds += gz_seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
        scatter(&lines, answers);
    }
    return GRAZE_OK;
}

static gz_node *node_of(const graze_simulation *simulation, uint32_t model) {
    return gz_model_at(&simulation->engine.world, model)->source->node;
}

/* Whether no earlier overlap is with a model of the same node. */
static bool is_first_of_node(const graze_simulation *simulation, const gz_answer *answer,
                             size_t index) {
    const gz_model *model = gz_model_at(&simulation->engine.world, answer->overlaps[index].b);
    for (size_t i = index; i-- > 0 && answer->overlaps[i].b >= model->object;) {
        if (node_of(simulation, answer->overlaps[i].b) == model->source->node) {
            return false;
        }
    }
    return true;
}

static json_t *overlaps_as_json(const graze_simulation *simulation, const gz_answer *answer) {
    json_t *nodes = json_array(), *models = json_array();
    for (size_t i = 0; i < answer->overlap_count; i++) {
        nodes = gz_json_append(nodes, gz_json_path(node_of(simulation, answer->overlaps[i].b)));
        models = gz_json_append(models, gz_json_count(answer->overlaps[i].b));
    }
    return json_pack("{so so}", "nodes", nodes, "models", models);
}

static json_t *distance_as_json(const graze_simulation *simulation, const graze_distance *found) {
    const uint32_t *models = found->models, *elements = found->elements;
    if (models[1] == GRAZE_NO_MODEL) {
        return json_pack("{sn sn sn}", "distance", "node", "model");
    }
    json_t *answer =
        json_pack("{so so so so so so so}", "distance", gz_json_real(found->distance), "node",
                  gz_json_path(node_of(simulation, models[1])), "model", gz_json_count(models[1]),
                  "element", gz_json_count(elements[1]), "a", gz_json_reals(found->a, 3), "b",
                  gz_json_reals(found->b, 3), "normal", gz_json_reals(found->normal, 3));
    if (answer && models[0] != GRAZE_NO_MODEL &&
        json_object_update_new(
            answer,
            json_pack("{s[oo] s[oo] s[oo]}", "nodes", gz_json_path(node_of(simulation, models[0])),
                      gz_json_path(node_of(simulation, models[1])), "models",
                      gz_json_count(models[0]), gz_json_count(models[1]), "elements",
                      gz_json_count(elements[0]), gz_json_count(elements[1])))) {
        json_decref(answer);
        return NULL;
    }
    return answer;
}

json_t *gz_scene_answer_as_json(graze_simulation *simulation, gz_query_kind kind,
                                const gz_answer *answer) {
    const graze_hit *hit = &answer->first;
    if (kind > GZ_QUERY_SWEEP) {
        return kind == GZ_QUERY_OVERLAP ? overlaps_as_json(simulation, answer)
                                        : distance_as_json(simulation, &answer->distance);
    }
    if (hit->model == GRAZE_NO_MODEL) {
        return json_pack("{sb}", "hit", false);
    }
    return json_pack("{sb so so so so so so}", "hit", true, "fraction", gz_json_real(hit->fraction),
                     "node", gz_json_path(node_of(simulation, hit->model)), "model",
                     gz_json_count(hit->model), "element", gz_json_count(hit->element), "position",
                     gz_json_reals(hit->position, 3), "normal", gz_json_reals(hit->normal, 3));
}

void gz_print_vector(gz_output *output, const char *name, gz_vec3 v) {
    gz_output_format(output, "  %s %.9g %.9g %.9g", name, v.x + 0.0, v.y + 0.0, v.z + 0.0);
}

static graze_status print_node(gz_invocation *call, const char *before, uint32_t model) {
    const char *path = gz_node_path(node_of(call->simulation, model));
    GZ_NEED(path);
    gz_output_text(&call->out, before);
    gz_output_text(&call->out, path);
    return GRAZE_OK;
}

graze_status gz_print_scene_answer(gz_invocation *call, gz_query_kind kind,
                                   const gz_answer *answer) {
    gz_output *output = &call->out;
    const graze_hit *hit = &answer->first;
    const graze_distance *found = &answer->distance;
    if (kind == GZ_QUERY_OVERLAP) {
        gz_output_text(output, answer->overlap_count ? "overlaps" : "no overlap");
        for (size_t i = 0; i < answer->overlap_count; i++) {
            GZ_TRY(is_first_of_node(call->simulation, answer, i)
                       ? print_node(call, " ", answer->overlaps[i].b)
                       : GRAZE_OK);
        }
    } else if (kind <= GZ_QUERY_SWEEP && hit->model != GRAZE_NO_MODEL) {
        GZ_TRY(print_node(call, "hit ", hit->model));
        gz_output_format(output, " at %.9g", hit->fraction);
        gz_print_vector(output, "position", gz_load3(hit->position));
        gz_print_vector(output, "normal", gz_load3(hit->normal));
    } else if (kind > GZ_QUERY_SWEEP && found->models[1] != GRAZE_NO_MODEL) {
        gz_output_format(output, "distance %.9g", found->distance);
        GZ_TRY(kind == GZ_QUERY_BETWEEN ? print_node(call, " from ", found->models[0]) : GRAZE_OK);
        GZ_TRY(print_node(call, " to ", found->models[1]));
        gz_print_vector(output, "a", gz_load3(found->a));
        gz_print_vector(output, "b", gz_load3(found->b));
    } else {
        gz_output_text(output, kind <= GZ_QUERY_SWEEP ? "no hit" : "no model");
    }
    gz_output_text(output, "\n");
    return GRAZE_OK;
}
