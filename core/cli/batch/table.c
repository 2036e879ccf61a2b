/* A row for each run of a batch, in the order of the plan. */
#include "cli/batch/ledger.h"

#include "output/csv.h"

#include <errno.h>

enum {
    FAILURES_SHOWN = 5
};

static const char *const figures[] = {"status", "hash",         "steps",
                                      "time",   "load_seconds", "step_seconds"};

static const char *const pose_columns[GZ_POSE_NUMBERS] = {"x", "y", "z", "qx", "qy", "qz", "qw"};

static void write_keys(gz_output *output, const gz_plan *plan) {
    for (size_t i = 0; i < plan->variations.count; i++) {
        gz_csv_text(output, plan->variations.items[i].key);
        gz_output_text(output, ",");
    }
}

static void write_values(gz_output *output, const gz_plan *plan, size_t run) {
    for (size_t i = 0; i < plan->variations.count; i++) {
        gz_csv_text(output, gz_value_in_run(&plan->variations.items[i], run));
        gz_output_text(output, ",");
    }
}

/* Of each node, the numbers from `first` to `end`, each after a comma. */
static graze_status name_poses(gz_output *output, const gz_plan *plan, size_t first, size_t end) {
    for (size_t i = 0; i < plan->node_count; i++) {
        for (size_t k = first; k < end; k++) {
            const char *name =
                gz_arena_format(&plan->call->arena, "%s.%s", plan->nodes[i], pose_columns[k]);
            GZ_NEED(name);
            gz_output_text(output, ",");
            gz_csv_text(output, name);
        }
    }
    return GRAZE_OK;
}

/* Orientations come last, so that a script that counts the columns of release 0.1 goes on working.
 */
static graze_status write_heading(gz_output *output, const gz_plan *plan) {
    write_keys(output, plan);
    for (size_t i = 0; i < GZ_COUNT(figures); i++) {
        gz_output_format(output, "%s%s", i ? "," : "", figures[i]);
    }
    GZ_TRY(name_poses(output, plan, 0, 3));
    gz_output_text(output, ",message");
    GZ_TRY(name_poses(output, plan, 3, GZ_POSE_NUMBERS));
    gz_output_text(output, "\n");
    return GRAZE_OK;
}

/* Empty if the run did not get so far. */
static void write_field(gz_output *output, const char *before, const json_t *value) {
    gz_output_text(output, before);
    if (json_is_string(value)) {
        gz_csv_text(output, json_string_value(value));
    } else if (json_is_number(value)) {
        gz_output_real(output, json_number_value(value));
    }
}

static const json_t *pose_number(const json_t *result, size_t node, size_t k) {
    return json_array_get(json_object_get(result, "poses"), GZ_POSE_NUMBERS * node + k);
}

static void write_poses(gz_output *output, const gz_plan *plan, const json_t *result, size_t first,
                        size_t end) {
    for (size_t i = 0; i < plan->node_count; i++) {
        for (size_t k = first; k < end; k++) {
            write_field(output, ",", pose_number(result, i, k));
        }
    }
}

static void write_row(gz_output *output, const gz_plan *plan, size_t run, const json_t *result) {
    write_values(output, plan, run);
    for (size_t i = 0; i < GZ_COUNT(figures); i++) {
        write_field(output, i ? "," : "", json_object_get(result, figures[i]));
    }
    write_poses(output, plan, result, 0, 3);
    write_field(output, ",", json_object_get(result, "message"));
    write_poses(output, plan, result, 3, GZ_POSE_NUMBERS);
    gz_output_text(output, "\n");
}

/* Leads each of the rows with the run's number and values. A quoted field may hold a line end. */
static void write_series(gz_output *output, const gz_plan *plan, size_t run, const char *rows) {
    bool quoted = false;
    for (const char *at = rows; at && *at; at++) {
        quoted ^= *at == '"';
        if (*at == '\n' && !quoted) {
            gz_output_format(output, "%zu,", run + 1);
            write_values(output, plan, run);
            gz_output_bytes(output, rows, (size_t)(at + 1 - rows));
            rows = at + 1;
        }
    }
}

static const char *message_of(const json_t *result) {
    const char *message = json_string_value(json_object_get(result, "message"));
    return message ? message : "";
}

/* The outputs of the series follow that of the table. */
static graze_status write_rows(gz_output *output, const gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    bool *was_there = GZ_NEW(&plan->call->arena, bool, plan->node_count);
    GZ_NEED(was_there);
    GZ_TRY(write_heading(output, plan));
    for (size_t run = 0, shown = 0; run < plan->variations.combinations; run++) {
        json_t *result = gz_ledger_result(ledger, run);
        if (!result) {
            gz_output_fail(output, EIO);
            return gz_output_status(output);
        }
        write_row(output, plan, run, result);
        for (size_t i = 0; i < plan->series_count; i++) {
            write_series(&output[1 + i], plan, run,
                         json_string_value(json_array_get(json_object_get(result, "series"), i)));
        }
        if (*message_of(result) && shown++ < FAILURES_SHOWN) {
            gz_warning(output->report, GZ_NOWHERE, "run %zu failed: %s", run + 1,
                       message_of(result));
        }
        for (size_t i = 0; i < plan->node_count; i++) {
            was_there[i] |= json_is_number(pose_number(result, i, 0));
        }
        json_decref(result);
    }
    for (size_t i = 0; i < plan->node_count && ledger->failed < plan->variations.combinations;
         i++) {
        if (!was_there[i]) {
            gz_warning(output->report, GZ_NOWHERE, "no run ends with a state in the node \"%s\"",
                       plan->nodes[i]);
        }
    }
    return GRAZE_OK;
}

static graze_status write_tables(gz_output *outputs, const gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    GZ_TRY(gz_output_open(outputs, &plan->call->report, plan->table));
    for (size_t i = 0; i < plan->series_count; i++) {
        gz_output *series = &outputs[1 + i];
        GZ_TRY(gz_output_open(series, &plan->call->report, plan->series[i].path));
        gz_output_text(series, "run,");
        write_keys(series, plan);
        gz_output_text(series, plan->series[i].format->heading);
    }
    GZ_TRY(write_rows(outputs, ledger));
    for (size_t i = 0; i <= plan->series_count; i++) {
        GZ_TRY(gz_output_flush(&outputs[i]));
    }
    return GRAZE_OK;
}

graze_status gz_write_batch_table(const gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    gz_report *report = &plan->call->report;
    if (ledger->refused == plan->variations.combinations) {
        json_t *first = gz_ledger_result(ledger, 0);
        gz_say(report, GRAZE_ERROR, GZ_NOWHERE, "every run was refused: %s", message_of(first));
        json_decref(first);
        return GRAZE_BAD_INPUT;
    }
    gz_output outputs[1 + GZ_MOST_SERIES] = {0};
    graze_status status = write_tables(outputs, ledger);
    for (size_t i = 0; i < GZ_COUNT(outputs); i++) {
        status = gz_output_close(&outputs[i], status);
    }
    return status;
}
