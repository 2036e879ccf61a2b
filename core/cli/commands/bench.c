/* graze bench */
#include "cli/bench/plot.h"
#include "cli/bench/tables.h"

static graze_status save_workload(const gz_study *study, const char *path) {
    gz_invocation *call = study->call;
    if (study->runs.count > 1 || call->json || gz_option_text(call, "csv") ||
        gz_option_text(call, "plot")) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "--trace writes the workload at one box count, and times nothing" GZ_HINT
                        "give it just --boxes N, --frames and --seed");
    }
    return gz_save_workload(&call->report, &study->runs.items->what.recipe, path);
}

/* Before the runs, which may take long. */
static graze_status check_outputs(gz_invocation *call, const char *csv, const char *plot) {
    const char *paths[] = {csv, plot};
    for (size_t i = 0; i < GZ_COUNT(paths); i++) {
        if (paths[i] && (gz_is_same_file(paths[i], call->arguments.items[0]) ||
                         (i && csv && gz_is_same_file(csv, plot)))) {
            return gz_error(&call->report, ((gz_place){paths[i], 0}),
                            "--%s would overwrite the trace or another result", i ? "plot" : "csv");
        }
        GZ_TRY(paths[i] ? gz_output_probe(&call->report, paths[i]) : GRAZE_OK);
    }
    return GRAZE_OK;
}

static void warn_of_counters(const gz_study *study) {
    for (size_t i = 0; i < study->runs.count; i++) {
        if (study->runs.items[i].replays->totals.counters.refused) {
            gz_warning(&study->call->report, GZ_NOWHERE,
                       "some counters of %s are left out" GZ_HINT
                       "it may have %d, with names of 1 to %d bytes",
                       study->runs.items[i].label, GZ_MOST_COUNTERS, GZ_COUNTER_NAME_SIZE - 1);
            return;
        }
    }
}

static graze_status run(gz_study *study, gz_invocation *call) {
    GZ_TRY(gz_plan_study(study, call));
    if (gz_option_text(call, "trace")) {
        return save_workload(study, gz_option_text(call, "trace"));
    }
    const bool all = gz_option_text(call, "all"), ranking = all || study->runs.count > 1;
    const char *csv = gz_option_text(call, "csv"), *plot = gz_option_text(call, "plot");
    if (all && !plot && !call->json) {
        GZ_NEED(plot = gz_arena_format(&call->arena, "%s.svg", study->name));
    }
    GZ_TRY(check_outputs(call, csv, plot));
    GZ_TRY(gz_run_study(study));
    if (!study->runs.count) {
        return GRAZE_PLUGIN_FAILED;
    }
    warn_of_counters(study);
    GZ_TRY(csv ? gz_write_study_as_csv(study, csv) : GRAZE_OK);
    GZ_TRY(plot ? gz_plot_study(study, plot) : GRAZE_OK);
    if (call->json) {
        GZ_TRY(gz_print_study_as_json(study, ranking));
    } else {
        gz_print_study(study);
        if (csv || plot) {
            printf("wrote %s%s%s\n", csv ? csv : "", csv && plot ? " and " : "", plot ? plot : "");
        }
    }
    return study->any_failed ? GRAZE_PLUGIN_FAILED : GRAZE_OK;
}

static graze_status run_bench(gz_invocation *call) {
    gz_study study;
    const graze_status status = run(&study, call);
    gz_free_study(&study);
    return status;
}

static const gz_option options[] = {
    {"all", NULL, "rank every loaded broad phase, and check that they find the same pairs"},
    {"boxes", "N,N", "run a workload with each of these box counts; default 10000"},
    {"threads", "N,N", "run with each of these thread counts; default: all cores"},
    {"set", "KEY=VALUE", "set a broad phase's Class.attribute; repeatable"},
    {"vary", "KEY=A,B", "run with each of these values of a Class.attribute; repeatable"},
    {"repeat", "N", "repeat each run, for the spread"},
    {"frames", "N", "the frames of a workload; default 40"},
    {"seed", "N", "make other boxes for a workload; default 1"},
    {"seconds", "S", "stop a run after so long; with --all, 3 by default"},
    {"csv", "FILE", "write a row for each run"},
    {"plot", "F.svg", "draw the times; with --all, to NAME.svg in this folder by default"},
    {"trace", "FILE", "write a workload as a box trace, and time nothing"},
    {0},
};

const gz_command gz_bench_command = {
    .name = "bench",
    .usage = "TRACE | WORKLOAD",
    .summary = "Time broad phases on a box trace or a built-in workload, such as gas.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS | GZ_TAKES_BROAD_PHASE,
    .options = options,
    .run = run_bench,
};
