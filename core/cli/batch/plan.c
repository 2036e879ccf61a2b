/* Reading the options of `graze batch`. */
#include "cli/batch/plan.h"

#include <string.h>

enum {
    MOST_RUNS = 1000000
};

static graze_status split_values(gz_plan *plan, const char *list, gz_variation *variation) {
    variation->count = 1;
    for (const char *c = list; *c; c++) {
        variation->count += *c == ',';
    }
    GZ_NEED(variation->values = GZ_NEW(&plan->call->arena, const char *, variation->count));
    for (size_t i = 0; i < variation->count; i++) {
        const size_t length = strcspn(list, ",");
        if (length == 0) {
            return gz_error(&plan->call->report, GZ_NOWHERE, "--vary %s has an empty value",
                            variation->key);
        }
        GZ_NEED(variation->values[i] = gz_arena_text(&plan->call->arena, list, length));
        list += length + 1;
    }
    return GRAZE_OK;
}

static graze_status add_variation(gz_plan *plan, const char *text) {
    gz_report *report = &plan->call->report;
    const size_t length = strcspn(text, "=");
    if (length == 0 || !text[length]) {
        return gz_error(report, GZ_NOWHERE, "--vary takes KEY=A,B,C, not \"%s\"", text);
    }
    gz_variation variation = {.key = gz_arena_text(&plan->call->arena, text, length), .period = 1};
    GZ_NEED(variation.key);
    GZ_TRY(split_values(plan, text + length + 1, &variation));
    if (variation.count > MOST_RUNS / plan->run_count) {
        return gz_error(report, GZ_NOWHERE, "the batch is past the limit of %d runs", MOST_RUNS);
    }
    for (size_t i = 0; i < plan->variation_count; i++) {
        if (strcmp(plan->variations[i].key, variation.key) == 0) {
            return gz_error(report, GZ_NOWHERE, "--vary names %s twice", variation.key);
        }
        plan->variations[i].period *= variation.count;
    }
    plan->run_count *= variation.count;
    plan->variations[plan->variation_count++] = variation;
    return GRAZE_OK;
}

static graze_status add_series(gz_plan *plan, const char *option, const gz_format *format) {
    const char *path = gz_option_text(plan->call, option);
    if (!path) {
        return GRAZE_OK;
    }
    const char *journal = gz_arena_format(&plan->call->arena, "%s.journal", plan->table);
    GZ_NEED(journal);
    bool taken = gz_is_same_file(path, plan->table) || gz_is_same_file(path, journal);
    for (size_t i = 0; i < plan->series_count; i++) {
        taken = taken || gz_is_same_file(path, plan->series[i].path);
    }
    if (taken) {
        return gz_error(&plan->call->report, ((gz_place){path, 0}),
                        "--%s names the file of another output", option);
    }
    plan->series[plan->series_count++] = (gz_series){option, path, format};
    return GRAZE_OK;
}

static graze_status read_series(gz_plan *plan) {
    GZ_TRY(add_series(plan, "states", &gz_states_format));
    GZ_TRY(add_series(plan, "contacts", &gz_contacts_format));
    GZ_TRY(add_series(plan, "forces", &gz_forces_format));
    GZ_TRY(add_series(plan, "joints", &gz_joints_format));
    GZ_TRY(gz_option_count(plan->call, "every", 1, &plan->every));
    if (plan->every && !plan->series_count) {
        return gz_error(&plan->call->report, GZ_NOWHERE,
                        "--every needs a table to sample, such as --states FILE");
    }
    return GRAZE_OK;
}

graze_status gz_plan_read(gz_plan *plan, gz_invocation *call) {
    *plan = (gz_plan){.call = call,
                      .scene = call->arguments.items[0],
                      .table = gz_option_text(call, "out"),
                      .run_count = 1,
                      .ranks = 1};
    GZ_NEED(plan->variations = GZ_NEW(&call->arena, gz_variation, call->options.count));
    GZ_NEED(plan->nodes = GZ_NEW(&call->arena, const char *, call->options.count));
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *option = &call->options.items[i];
        if (strcmp(option->name, "vary") == 0) {
            GZ_TRY(add_variation(plan, option->value));
        } else if (strcmp(option->name, "node") == 0) {
            plan->nodes[plan->node_count++] = option->value;
        }
    }
    if (plan->variation_count == 0 || !plan->table) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "a batch needs --vary and --out" GZ_HINT
                        "graze batch %s --vary KEY=A,B,C --out results.csv",
                        plan->scene);
    }
    GZ_TRY(read_series(plan));
    return gz_read_stop(call, &plan->stop);
}
