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

graze_status gz_plan_read(gz_plan *plan, gz_invocation *call) {
    *plan = (gz_plan){.call = call,
                      .scene = call->arguments.items[0],
                      .table = gz_option_text(call, "out"),
                      .run_count = 1};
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
    if (gz_is_same_file(plan->table, plan->scene)) {
        return gz_error(&call->report, ((gz_place){plan->table, 0}),
                        "--out would overwrite the scene");
    }
    return gz_read_stop(call, &plan->stop);
}
