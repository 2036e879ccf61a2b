/* graze query FILE */

#include "base/clock.h"
#include "base/cpu.h"
#include "base/text.h"
#include "base/words.h"
#include "cli/scene_queries.h"

#include <inttypes.h>

static json_t *answer_as_json(gz_query_kind kind, const gz_answer *answer) {
    const gz_separation *nearest = &answer->nearest;
    switch (kind) {
    case GZ_QUERY_DISTANCE:
        return json_pack("{so so so so}", "distance", gz_json_real(nearest->distance), "normal",
                         gz_json_vec3(nearest->normal), "a", gz_json_vec3(nearest->on_a), "b",
                         gz_json_vec3(nearest->on_b));
    case GZ_QUERY_MESH:
        return json_null();
    case GZ_QUERY_MESHES:
        return json_pack("{so}", "pairs", gz_json_count(answer->pairs));
    default:
        return json_pack("{sb so}", "hit", answer->hit, "time",
                         answer->hit ? gz_json_real(answer->time) : json_null());
    }
}

static graze_status print_json(gz_invocation *call, const gz_queries *queries,
                               const gz_answer *answers, double nanoseconds) {
    gz_json json = gz_json_start(&call->out);
    gz_json_put(&json, "ns_per_query", gz_json_real(nanoseconds));
    gz_json_open_array(&json, "results");
    for (size_t i = 0; i < queries->list.count; i++) {
        const gz_query_kind kind = queries->list.items[i].kind;
        gz_json_put(&json, NULL,
                    kind < GZ_QUERY_RAY
                        ? answer_as_json(kind, &answers[i])
                        : gz_scene_answer_as_json(call->simulation, kind, &answers[i]));
    }
    return gz_json_finish(&json);
}

static void print_answer(gz_output *output, gz_query_kind kind, const gz_answer *answer) {
    if (kind == GZ_QUERY_DISTANCE) {
        gz_output_format(output, "distance %.9g", answer->nearest.distance);
        gz_print_vector(output, "normal", answer->nearest.normal);
        gz_print_vector(output, "a", answer->nearest.on_a);
        gz_print_vector(output, "b", answer->nearest.on_b);
    } else if (kind == GZ_QUERY_MESHES) {
        gz_output_format(output, "pairs %" PRIu64, answer->pairs);
    } else if (kind != GZ_QUERY_MESH && answer->hit) {
        gz_output_text(output, "hit at ");
        gz_output_real(output, answer->time); /* In full: rounded up, it would be late. */
    } else {
        gz_output_text(output, kind == GZ_QUERY_MESH ? "loaded" : "no hit");
    }
    gz_output_text(output, "\n");
}

/* Returns the processor time of those that ask no scene, in seconds. */
static double answer_alone(const gz_queries *queries, graze_simd simd, gz_answer *answers) {
    const double start = gz_seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < queries->list.count; i++) {
        gz_answer_query(&queries->list.items[i], simd, &answers[i]);
    }
    return gz_seconds_on(CLOCK_THREAD_CPUTIME_ID) - start;
}

static graze_status answer_and_print(gz_invocation *call, gz_queries *queries) {
    gz_answer *answers = GZ_NEW(&queries->arena, gz_answer, queries->list.count);
    GZ_NEED(answers);
    size_t timed = 0, alone = 0; /* Loading a mesh does not count. */
    for (size_t i = 0; i < queries->list.count; i++) {
        answers[i] = (gz_answer){.nearest.distance = 0}; /* So that no page fault is timed. */
        timed += queries->list.items[i].kind != GZ_QUERY_MESH;
        alone += queries->list.items[i].kind < GZ_QUERY_MESH ||
                 queries->list.items[i].kind == GZ_QUERY_MESHES;
    }
    double seconds = alone ? answer_alone(queries, call->runtime.simd, answers) : 0;
    GZ_TRY(call->simulation ? gz_ask_scene(call, queries, answers, &seconds) : GRAZE_OK);
    if (call->json) {
        return print_json(call, queries, answers, timed ? 1e9 * seconds / (double)timed : 0);
    }
    for (size_t i = 0; i < queries->list.count; i++) {
        const gz_query_kind kind = queries->list.items[i].kind;
        if (kind < GZ_QUERY_RAY) {
            print_answer(&call->out, kind, &answers[i]);
        } else {
            GZ_TRY(gz_print_scene_answer(call, kind, &answers[i]));
        }
    }
    return GRAZE_OK;
}

static graze_status load_scene(gz_invocation *call) {
    const char *scene = gz_option_text(call, "scene");
    for (size_t i = 0; i < call->options.count && !scene; i++) {
        if (gz_word_index("step layers only ignore hollow set", call->options.items[i].name) >= 0) {
            return gz_error(&call->report, GZ_NOWHERE, "--%s needs --scene",
                            call->options.items[i].name);
        }
    }
    uint64_t steps = 0;
    GZ_TRY(gz_option_count(call, "step", 0, &steps));
    GZ_TRY(scene ? graze_load_file(call->context, scene, &call->simulation) : GRAZE_OK);
    return scene ? graze_step(call->simulation, steps) : GRAZE_OK;
}

static graze_status query(gz_invocation *call) {
    const char *path = call->arguments.items[0];
    gz_text text;
    gz_queries queries = {.has_scene = gz_option_text(call, "scene")};
    gz_enter_float_mode();
    GZ_TRY(gz_runtime_open(&call->runtime, call->context));
    graze_status status = gz_read_text(&call->report, GZ_NOWHERE, path, &text);
    if (status == GRAZE_OK) {
        status = gz_parse_queries(&call->runtime, path, text.data, text.size, &queries);
    }
    gz_free(text.owned);
    status = status == GRAZE_OK ? load_scene(call) : status;
    status = status == GRAZE_OK ? answer_and_print(call, &queries) : status;
    gz_queries_free(&queries);
    return status;
}

const gz_command gz_query_command = {
    .name = "query",
    .usage = "FILE",
    .summary = "Answer queries, one a line: rays, sweeps, overlaps, distances and impacts.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .options =
        (const gz_option[]){
            {"scene", "SCENE", "the scene for ray, sweep, overlap, nearest and between"},
            {"step", "N", "ask after N steps; default 0"},
            {"layers", "NAMES", "see only the models in one of these layers"},
            {"only", "NODE", "see only this node and what is below; repeatable"},
            {"ignore", "NODE", "leave out this node and what is below; repeatable"},
            {"hollow", NULL, "take a closed mesh as a surface, not a solid"},
            {0}},
    .run = query,
};
