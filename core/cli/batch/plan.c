/* Reading the options of `graze batch`. */
#include "cli/batch/plan.h"

#include <string.h>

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
    GZ_TRY(add_series(plan, "stresses", &gz_stresses_format));
    GZ_TRY(add_series(plan, "reactions", &gz_reactions_format));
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
                      .ranks = 1};
    GZ_TRY(gz_read_variations(call, &plan->variations));
    GZ_NEED(plan->nodes = GZ_NEW(&call->arena, const char *, call->options.count));
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *option = &call->options.items[i];
        if (strcmp(option->name, "node") == 0) {
            plan->nodes[plan->node_count++] = option->value;
        }
    }
    if (plan->variations.count == 0 || !plan->table) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "a batch needs --vary and --out" GZ_HINT
                        "graze batch %s --vary KEY=A,B,C --out results.csv",
                        plan->scene);
    }
    GZ_TRY(read_series(plan));
    return gz_read_stop(call, &plan->stop);
}
