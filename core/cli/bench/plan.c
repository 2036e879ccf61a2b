/* Reads the options of `graze bench`, and lists the runs. */
#include "base/cpu.h"
#include "base/file.h"
#include "base/number.h"
#include "base/pool.h"
#include "cli/bench/settings.h"
#include "cli/bench/study.h"
#include "collision/broad/driver.h"
#include "scene/language.h"

#include <errno.h>
#include <math.h>
#include <sys/stat.h>

#define SECONDS_EACH 3.0

enum {
    USUAL_BOXES = 10000,
    USUAL_FRAMES = 40,
    MOST_REPEATS = 1000,
    MOST_RUNS = 100000,
};

typedef struct counts {
    uint32_t *items;
    size_t count;
} counts;

typedef struct planning {
    gz_study *study;
    gz_invocation *call;
    gz_bench_case common;
    counts sizes, threads;
    gz_classes classes;      /* The first is the one that the others must agree with. */
    const gz_class **varied; /* For each variation. */
} planning;

static graze_status read_counts(gz_invocation *call, const char *name, uint32_t usual,
                                uint32_t most, counts *list) {
    const char *text = gz_option_text(call, name);
    GZ_NEED(list->items = GZ_NEW(&call->arena, uint32_t, text ? strlen(text) + 1 : 1));
    list->items[0] = usual;
    list->count = !text;
    for (const char *next = text; next; next = *next ? next + 1 : NULL) {
        int64_t number;
        next = gz_scan_integer(gz_skip_space(next), &number);
        next = next ? gz_skip_space(next) : NULL;
        if (!next || (*next && *next != ',') || number < 1 || number > most) {
            return gz_error(
                &call->report, GZ_NOWHERE,
                "--%s takes whole numbers from 1 to %u, with commas between, not \"%s\"", name,
                most, text);
        }
        size_t known = 0;
        while (known < list->count && list->items[known] != number) {
            known++;
        }
        list->items[known] = (uint32_t)number;
        list->count += known == list->count;
    }
    return GRAZE_OK;
}

static graze_status refuse_source(gz_invocation *call, const char *source) {
    const char *names = "";
    for (size_t i = 0; gz_workload_name(i); i++) {
        GZ_NEED(names = gz_arena_format(&call->arena, "%s %s", names, gz_workload_name(i)));
    }
    return gz_error(&call->report, ((gz_place){source, 0}),
                    "cannot read the trace: there is no such file" GZ_HINT "the workloads are:%s",
                    names);
}

/* A file hides the workload of its name. */
static graze_status read_source(planning *self) {
    gz_invocation *call = self->call;
    const char *source = self->common.source = call->arguments.items[0];
    struct stat about;
    const bool exists = stat(source, &about) == 0, missing = !exists && errno == ENOENT;
    gz_recipe *recipe = &self->common.recipe;
    recipe->workload = exists && !S_ISDIR(about.st_mode) ? NULL : gz_find_workload(source);
    self->study->name = source + gz_folder_length(source);
    if (missing && !recipe->workload) {
        return refuse_source(call, source);
    }
    static const char *const for_workloads[] = {"boxes", "frames", "seed", "trace"};
    for (size_t i = 0; i < GZ_COUNT(for_workloads) && !recipe->workload; i++) {
        if (gz_option_text(call, for_workloads[i])) {
            return gz_error(&call->report, ((gz_place){source, 0}),
                            "--%s is for a built-in workload, and this is a file",
                            for_workloads[i]);
        }
    }
    uint64_t frames = USUAL_FRAMES;
    recipe->seed = 1;
    GZ_TRY(gz_option_count(call, "frames", 1, &frames));
    GZ_TRY(gz_option_count(call, "seed", 0, &recipe->seed));
    recipe->frames = frames < UINT32_MAX ? (uint32_t)frames : UINT32_MAX;
    return read_counts(call, "boxes", USUAL_BOXES, GZ_BOX_ID_LIMIT, &self->sizes);
}

static bool is_listed(const gz_classes *classes, const gz_class *class) {
    for (size_t i = 0; i < classes->count; i++) {
        if (classes->items[i] == class) {
            return true;
        }
    }
    return false;
}

static graze_status add_class(planning *self, const gz_class *class) {
    GZ_NEED(is_listed(&self->classes, class) || gz_array_push(&self->classes, class));
    return GRAZE_OK;
}

static graze_status add_named(planning *self, const char *name) {
    const gz_class *class;
    GZ_TRY(gz_require_class(self->call->context->registry, &self->call->report, GZ_NOWHERE, name,
                            &class));
    return add_class(self, class);
}

static graze_status add_loaded(planning *self, bool bundled_too) {
    gz_invocation *call = self->call;
    GZ_TRY(gz_all_classes(call->context->registry, &call->report, &call->classes));
    for (size_t i = 0; i < call->classes.count; i++) {
        const gz_class *class = call->classes.items[i];
        if (gz_is_broad_phase(class) && (bundled_too || !class->bundled)) {
            GZ_TRY(add_class(self, class));
        }
    }
    return GRAZE_OK;
}

/* A key chooses its broad phase if nothing else has chosen any, and must else be for one of them.
 */
static graze_status add_keyed(planning *self, const char *key, bool chosen,
                              const gz_class **class) {
    gz_invocation *call = self->call;
    GZ_TRY(gz_class_of_key(&call->report, call->context, &call->arena, key, class));
    if (chosen && !is_listed(&self->classes, *class)) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "%s is for a broad phase that is not timed" GZ_HINT "add --all", key);
    }
    return add_class(self, *class);
}

static graze_status choose_classes(planning *self) {
    gz_invocation *call = self->call;
    const char *name = call->context->broad_phase;
    const bool all = gz_option_text(call, "all");
    GZ_TRY(name || all ? add_named(self, name ? name : gz_default_broad_phase) : GRAZE_OK);
    GZ_TRY(all || (!name && gz_option_text(call, "plugin")) ? add_loaded(self, all) : GRAZE_OK);
    const bool chosen = self->classes.count;
    for (size_t i = 0; i < call->context->overrides.count; i++) {
        const gz_class *class;
        GZ_TRY(add_keyed(self, call->context->overrides.items[i].key, chosen, &class));
    }
    const gz_variations *variations = &self->study->variations;
    GZ_NEED(self->varied = GZ_NEW(&call->arena, const gz_class *, variations->count));
    for (size_t i = 0; i < variations->count; i++) {
        GZ_TRY(add_keyed(self, variations->items[i].key, chosen, &self->varied[i]));
    }
    return self->classes.count ? GRAZE_OK : add_named(self, gz_default_broad_phase);
}

/* Of the combinations that differ only in other broad phases' attributes, the first stands for all.
 */
static bool is_distinct(const planning *self, const gz_class *class, size_t combination) {
    const gz_variations *variations = &self->study->variations;
    for (size_t i = 0; i < variations->count; i++) {
        const gz_variation *variation = &variations->items[i];
        if (self->varied[i] != class && combination / variation->period % variation->count) {
            return false;
        }
    }
    return true;
}

static graze_status add_series(planning *self, const gz_class *class, size_t combination,
                               uint32_t threads) {
    gz_invocation *call = self->call;
    gz_study *study = self->study;
    gz_bench_run run = {self->common, GZ_NEW(&call->arena, const char *, study->variations.count),
                        class->about.name, .series = study->series_count++};
    void *attributes;
    GZ_NEED(run.values);
    GZ_TRY(gz_configure(&call->report, call->context, &call->arena, class, &attributes));
    for (size_t i = 0; i < study->variations.count; i++) {
        const gz_variation *variation = &study->variations.items[i];
        if (self->varied[i] == class) {
            const gz_override setting = {variation->key, gz_value_in_run(variation, combination)};
            GZ_TRY(gz_apply_setting(&call->report, &call->arena, class, setting, attributes));
            run.values[i] = setting.value;
            GZ_NEED(run.label = gz_arena_format(&call->arena, "%s %s=%s", run.label,
                                                strchr(setting.key, '.') + 1, setting.value));
        }
    }
    if (self->threads.count > 1) {
        GZ_NEED(run.label = gz_arena_format(&call->arena, "%s, %u thread%s", run.label, threads,
                                            threads == 1 ? "" : "s"));
    }
    run.what.class = class;
    run.what.attributes = attributes;
    run.what.threads = threads;
    run.what.recipe.boxes = self->sizes.items[0];
    if (study->series_count * self->sizes.count > MOST_RUNS) {
        return gz_error(&call->report, GZ_NOWHERE, "this is past the limit of %d runs", MOST_RUNS);
    }
    GZ_NEED(gz_array_push(&study->runs, run));
    return GRAZE_OK;
}

static graze_status list_runs(planning *self) {
    gz_study *study = self->study;
    for (size_t i = 0; i < self->classes.count; i++) {
        for (size_t k = 0; k < study->variations.combinations * self->threads.count; k++) {
            const size_t combination = k / self->threads.count;
            if (is_distinct(self, self->classes.items[i], combination)) {
                GZ_TRY(add_series(self, self->classes.items[i], combination,
                                  self->threads.items[k % self->threads.count]));
            }
        }
    }
    study->size_count = self->sizes.count;
    for (size_t i = study->series_count; i < study->series_count * study->size_count; i++) {
        gz_bench_run run = study->runs.items[i % study->series_count];
        run.what.recipe.boxes = self->sizes.items[i / study->series_count];
        GZ_NEED(gz_array_push(&study->runs, run));
    }
    for (size_t i = 0; i < study->runs.count; i++) {
        GZ_NEED(study->runs.items[i].replays =
                    GZ_NEW(&self->call->arena, gz_replay, study->repeats));
    }
    return GRAZE_OK;
}

static graze_status plan(planning *self) {
    gz_invocation *call = self->call;
    uint64_t repeats = 1;
    GZ_TRY(gz_option_count(call, "repeat", 1, &repeats));
    if (repeats > MOST_REPEATS) {
        return gz_error(&call->report, GZ_NOWHERE, "--repeat takes at most %d", MOST_REPEATS);
    }
    self->study->repeats = repeats;
    self->common.seconds = gz_option_text(call, "all") ? SECONDS_EACH : INFINITY;
    GZ_TRY(gz_option_real(call, "seconds", 0, &self->common.seconds));
    GZ_TRY(read_counts(call, "threads", gz_core_count(), GZ_MOST_THREADS, &self->threads));
    GZ_TRY(read_source(self));
    GZ_TRY(gz_read_variations(call, &self->study->variations));
    GZ_TRY(choose_classes(self));
    return list_runs(self);
}

graze_status gz_plan_study(gz_study *self, gz_invocation *call) {
    *self = (gz_study){.call = call};
    planning work = {.study = self, .call = call};
    const graze_status status = plan(&work);
    gz_array_free(&work.classes);
    return status;
}
