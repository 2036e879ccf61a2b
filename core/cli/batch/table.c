/* A row for each run of a batch, in the order of the plan. */
#include "cli/batch/ledger.h"

#include "output/csv.h"

enum {
    FAILURES_SHOWN = 5
};

static const char *const figures[] = {"status", "hash",         "steps",
                                      "time",   "load_seconds", "step_seconds"};

static graze_status write_heading(gz_output *output, const gz_plan *plan) {
    for (size_t i = 0; i < plan->variation_count; i++) {
        gz_csv_text(output, plan->variations[i].key);
        gz_output_text(output, ",");
    }
    for (size_t i = 0; i < GZ_COUNT(figures); i++) {
        gz_output_format(output, "%s,", figures[i]);
    }
    for (size_t i = 0; i < 3 * plan->node_count; i++) {
        const char *name =
            gz_arena_format(&plan->call->arena, "%s.%c", plan->nodes[i / 3], "xyz"[i % 3]);
        GZ_NEED(name);
        gz_csv_text(output, name);
        gz_output_text(output, ",");
    }
    gz_output_text(output, "message\n");
    return GRAZE_OK;
}

/* Empty if the run did not get so far. */
static void write_field(gz_output *output, const json_t *value, const char *after) {
    if (json_is_string(value)) {
        gz_csv_text(output, json_string_value(value));
    } else if (json_is_number(value)) {
        gz_output_real(output, json_number_value(value));
    }
    gz_output_text(output, after);
}

static void write_row(gz_output *output, const gz_plan *plan, size_t run, const json_t *result) {
    for (size_t i = 0; i < plan->variation_count; i++) {
        gz_csv_text(output, gz_value_in_run(&plan->variations[i], run));
        gz_output_text(output, ",");
    }
    for (size_t i = 0; i < GZ_COUNT(figures); i++) {
        write_field(output, json_object_get(result, figures[i]), ",");
    }
    for (size_t i = 0; i < 3 * plan->node_count; i++) {
        write_field(output, json_array_get(json_object_get(result, "centroids"), i), ",");
    }
    write_field(output, json_object_get(result, "message"), "\n");
}

static const char *message_of(const json_t *result) {
    const char *message = json_string_value(json_object_get(result, "message"));
    return message ? message : "";
}

static graze_status write_rows(gz_output *output, const gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    bool *was_there = GZ_NEW(&plan->call->arena, bool, plan->node_count);
    GZ_NEED(was_there);
    GZ_TRY(write_heading(output, plan));
    for (size_t run = 0, shown = 0; run < plan->run_count; run++) {
        json_t *result = json_loads(ledger->results[run], 0, NULL);
        GZ_NEED(result);
        write_row(output, plan, run, result);
        if (*message_of(result) && shown++ < FAILURES_SHOWN) {
            gz_warning(output->report, GZ_NOWHERE, "run %zu failed: %s", run + 1,
                       message_of(result));
        }
        for (size_t i = 0; i < plan->node_count; i++) {
            was_there[i] |=
                json_is_number(json_array_get(json_object_get(result, "centroids"), 3 * i));
        }
        json_decref(result);
    }
    for (size_t i = 0; i < plan->node_count && ledger->failed < plan->run_count; i++) {
        if (!was_there[i]) {
            gz_warning(output->report, GZ_NOWHERE, "no run ends with a state in the node \"%s\"",
                       plan->nodes[i]);
        }
    }
    return GRAZE_OK;
}

graze_status gz_write_batch_table(const gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    gz_report *report = &plan->call->report;
    if (ledger->refused == plan->run_count) {
        json_t *first = json_loads(ledger->results[0], 0, NULL);
        gz_say(report, GRAZE_ERROR, GZ_NOWHERE, "every run was refused: %s", message_of(first));
        json_decref(first);
        return GRAZE_BAD_INPUT;
    }
    gz_output output;
    const graze_status status = gz_output_open(&output, report, plan->table);
    return gz_output_close(&output, status == GRAZE_OK ? write_rows(&output, ledger) : status);
}
