/* graze query FILE */

#include "base/clock.h"
#include "base/cpu.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/queries.h"
#include "output/json.h"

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

static graze_status print_json(gz_output *output, const gz_queries *queries,
                               const gz_answer *answers, double nanoseconds) {
    gz_json json = gz_json_start(output);
    gz_json_put(&json, "ns_per_query", gz_json_real(nanoseconds));
    gz_json_open_array(&json, "results");
    for (size_t i = 0; i < queries->list.count; i++) {
        gz_json_put(&json, NULL, answer_as_json(queries->list.items[i].kind, &answers[i]));
    }
    return gz_json_finish(&json);
}

static void print_vector(gz_output *output, const char *name, gz_vec3 v) {
    gz_output_format(output, "  %s %.9g %.9g %.9g", name, v.x + 0.0, v.y + 0.0, v.z + 0.0);
}

static void print_answer(gz_output *output, gz_query_kind kind, const gz_answer *answer) {
    if (kind == GZ_QUERY_DISTANCE) {
        gz_output_format(output, "distance %.9g", answer->nearest.distance);
        print_vector(output, "normal", answer->nearest.normal);
        print_vector(output, "a", answer->nearest.on_a);
        print_vector(output, "b", answer->nearest.on_b);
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

/* Returns the mean processor time of an answer, in nanoseconds. Loading a mesh does not count. */
static double answer_all(const gz_queries *queries, graze_simd simd, gz_answer *answers) {
    size_t timed = 0;
    for (size_t i = 0; i < queries->list.count; i++) {
        answers[i] = (gz_answer){.nearest.distance = 0}; /* So that no page fault is timed. */
        timed += queries->list.items[i].kind != GZ_QUERY_MESH;
    }
    const double start = gz_seconds_on(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < queries->list.count; i++) {
        gz_answer_query(&queries->list.items[i], simd, &answers[i]);
    }
    return timed ? 1e9 * (gz_seconds_on(CLOCK_THREAD_CPUTIME_ID) - start) / (double)timed : 0;
}

static graze_status answer_and_print(gz_invocation *call, gz_queries *queries, graze_simd simd) {
    gz_answer *answers = GZ_NEW(&queries->arena, gz_answer, queries->list.count);
    GZ_NEED(answers);
    const double nanoseconds = answer_all(queries, simd, answers);
    if (call->json) {
        return print_json(&call->out, queries, answers, nanoseconds);
    }
    for (size_t i = 0; i < queries->list.count; i++) {
        print_answer(&call->out, queries->list.items[i].kind, &answers[i]);
    }
    return GRAZE_OK;
}

static graze_status query(gz_invocation *call) {
    const char *path = call->arguments.items[0];
    gz_text text;
    gz_queries queries = {0};
    gz_enter_float_mode();
    GZ_TRY(gz_runtime_open(&call->runtime, call->context));
    graze_status status = gz_read_text(&call->report, GZ_NOWHERE, path, &text);
    if (status == GRAZE_OK) {
        status = gz_parse_queries(&call->runtime, path, text.data, text.size, &queries);
    }
    gz_free(text.owned);
    status = status == GRAZE_OK ? answer_and_print(call, &queries, call->runtime.simd) : status;
    gz_queries_free(&queries);
    return status;
}

const gz_command gz_query_command = {
    .name = "query",
    .usage = "FILE",
    .summary = "Answer geometry queries, one a line: distances, impacts and mesh crossings.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON,
    .run = query,
};
