#include "cli/bench/tables.h"

#include "cli/peak_memory.h"
#include "output/csv.h"
#include "output/json.h"

typedef struct figure {
    const char *name;
    double value;
} figure;

enum {
    FIGURES = 14
};

typedef struct figures {
    figure items[FIGURES];
} figures;

static figures figures_of(const gz_bench_run *run) {
    return (figures){{{"first_ms", run->first_ms.median},
                      {"median_ms", run->median_ms.median},
                      {"median_ms_min", run->median_ms.least},
                      {"median_ms_max", run->median_ms.most},
                      {"median_ms_stdev", run->median_ms.deviation},
                      {"mean_ms", run->mean_ms.median},
                      {"mean_ms_min", run->mean_ms.least},
                      {"mean_ms_max", run->mean_ms.most},
                      {"mean_ms_stdev", run->mean_ms.deviation},
                      {"worst_ms", run->worst_ms.median},
                      {"ordered_ms", run->ordered_ms.median},
                      {"ordered_ms_stdev", run->ordered_ms.deviation},
                      {"pairs", run->pairs},
                      {"candidates", run->candidates}}};
}

static const gz_counters *counters_of(const gz_bench_run *run) {
    return &run->replays->totals.counters;
}

static double per_frame(const gz_bench_run *run, size_t counter) {
    const size_t frames = run->replays->frames.count;
    return counters_of(run)->items[counter].total / (double)(frames - (frames > 1));
}

static void print_size(const gz_study *study, const gz_bench_run *runs, size_t count) {
    int width = 30;
    for (size_t i = 0; i < count; i++) {
        width = (int)strlen(runs[i].label) > width ? (int)strlen(runs[i].label) : width;
    }
    const size_t frames = runs->replays->totals.frames_in_source;
    printf("%s: %zu boxes, %.0f pairs a frame; %zu of %zu frames timed", runs->what.source,
           runs->boxes, runs->pairs, runs->frames_timed, frames);
    for (const gz_bench_run *run = runs; run < runs + count; run++) {
        if (run->replays->frames.count < frames &&
            run->replays->frames.count == runs->frames_timed + 1) {
            printf(", as %s ran out of --seconds", run->label);
            break;
        }
    }
    putchar('\n');
    printf("%-*s %10s %10s %10s %10s %9s %9s%s\n", width, "broad phase", "median ms", "mean ms",
           "first ms", "ordered ms", "relative", "peak MB", study->repeats > 1 ? "  stdev ms" : "");
    for (const gz_bench_run *run = runs; run < runs + count; run++) {
        printf("%-*s %10.4f %10.4f %10.4f %10.4f %9.2f %9.2f", width, run->label,
               run->median_ms.median, run->mean_ms.median, run->first_ms.median,
               run->ordered_ms.median, run->median_ms.median / runs->median_ms.median,
               1e-6 * (double)run->peak_bytes);
        if (study->repeats > 1) {
            printf(" %9.4f", run->median_ms.deviation);
        }
        putchar('\n');
    }
}

void gz_print_study(const gz_study *study) {
    for (size_t first = 0, end; first < study->runs.count; first = end) {
        end = gz_end_of_size(study, first);
        fputs(first ? "\n" : "", stdout);
        print_size(study, study->runs.items + first, end - first);
    }
    for (size_t i = 0; study->runs.count == 1 && i < counters_of(study->runs.items)->count; i++) {
        printf("%s: %.6g a frame\n", counters_of(study->runs.items)->items[i].name,
               per_frame(study->runs.items, i));
    }
}

/* Returns `object` with the value added, or releases both and returns null. */
static json_t *with_member(json_t *object, const char *key, json_t *value) {
    json_t *name = gz_json_text(key);
    if (json_object_set_new(object, json_string_value(name), value) != 0) {
        json_decref(object);
        object = NULL;
    }
    json_decref(name);
    return object;
}

static void put_frames(gz_json *json, const gz_replay *replay) {
    gz_json_open_array(json, "frames");
    for (size_t i = 0; i < replay->frames.count; i++) {
        const gz_frame_result *frame = &replay->frames.items[i];
        gz_json_put(json, NULL,
                    json_pack("{so so}", "pairs", gz_json_count(frame->pairs), "checksum",
                              gz_json_hash(frame->checksum)));
    }
    gz_json_close(json);
    gz_json_open_array(json, "frame_ms");
    for (size_t i = 0; i < replay->frames.count; i++) {
        gz_json_put(json, NULL, gz_json_real(replay->frames.items[i].exact_ms));
    }
    gz_json_close(json);
}

static void put_run(gz_json *json, const gz_study *study, const gz_bench_run *run) {
    gz_json_put(json, "broad_phase", gz_json_text(run->what.class->about.name));
    gz_json_put(json, "workload", gz_json_text(study->name));
    gz_json_put(json, "boxes", gz_json_count(run->boxes));
    gz_json_put(json, "threads", gz_json_count(run->what.threads));
    json_t *varied = json_object();
    for (size_t i = 0; i < study->variations.count; i++) {
        if (run->values[i]) {
            varied =
                with_member(varied, study->variations.items[i].key, gz_json_text(run->values[i]));
        }
    }
    gz_json_put(json, "varied", varied);
    gz_json_put(json, "repeats", gz_json_count(study->repeats));
    gz_json_put(json, "frames_timed", gz_json_count(run->frames_timed));
    const figures all = figures_of(run);
    for (size_t i = 0; i < FIGURES; i++) {
        gz_json_put(json, all.items[i].name, gz_json_real(all.items[i].value));
    }
    gz_json_put(json, "peak_bytes", gz_json_count(run->peak_bytes));
    json_t *counters = json_object();
    for (size_t i = 0; i < counters_of(run)->count; i++) {
        counters =
            with_member(counters, counters_of(run)->items[i].name, gz_json_real(per_frame(run, i)));
    }
    gz_json_put(json, "counters", counters);
    put_frames(json, run->replays);
}

graze_status gz_print_study_as_json(const gz_study *study, bool ranking) {
    gz_json json = gz_json_start(&study->call->out);
    if (ranking) {
        gz_json_open_array(&json, "ranking");
        for (size_t i = 0; i < study->runs.count; i++) {
            gz_json_open_object(&json, NULL);
            put_run(&json, study, &study->runs.items[i]);
            gz_json_close(&json);
        }
    } else {
        put_run(&json, study, study->runs.items);
        gz_json_put(&json, "peak_rss_mb", gz_json_real(gz_peak_rss_mb()));
    }
    return gz_json_finish(&json);
}

typedef GZ_ARRAY(const char *) names;

static graze_status list_counters(const gz_study *study, names *all) {
    for (size_t i = 0; i < study->runs.count; i++) {
        const gz_counters *own = counters_of(&study->runs.items[i]);
        for (size_t k = 0; k < own->count; k++) {
            size_t known = 0;
            while (known < all->count && strcmp(all->items[known], own->items[k].name) != 0) {
                known++;
            }
            GZ_NEED(known < all->count || gz_array_push(all, own->items[k].name));
        }
    }
    return GRAZE_OK;
}

static void put_field(gz_output *out, const char *text) {
    gz_output_text(out, ",");
    gz_csv_text(out, text ? text : "");
}

static void put_header(gz_output *out, const gz_study *study, const names *counters) {
    gz_output_text(out, "broad_phase,workload,boxes,threads");
    for (size_t i = 0; i < study->variations.count; i++) {
        put_field(out, study->variations.items[i].key);
    }
    gz_output_text(out, ",repeats,frames_timed");
    const figures all = figures_of(&(gz_bench_run){0});
    for (size_t i = 0; i < FIGURES; i++) {
        put_field(out, all.items[i].name);
    }
    gz_output_text(out, ",peak_bytes");
    for (size_t i = 0; i < counters->count; i++) {
        put_field(out, counters->items[i]);
    }
    gz_output_text(out, "\n");
}

static void put_row(gz_output *out, const gz_study *study, const gz_bench_run *run,
                    const names *counters) {
    gz_csv_text(out, run->what.class->about.name);
    put_field(out, study->name);
    gz_output_format(out, ",%zu,%u", run->boxes, run->what.threads);
    for (size_t i = 0; i < study->variations.count; i++) {
        put_field(out, run->values[i]);
    }
    gz_output_format(out, ",%zu,%zu", study->repeats, run->frames_timed);
    const figures all = figures_of(run);
    for (size_t i = 0; i < FIGURES; i++) {
        gz_output_text(out, ",");
        gz_output_real(out, all.items[i].value);
    }
    gz_output_format(out, ",%zu", run->peak_bytes);
    for (size_t i = 0; i < counters->count; i++) {
        gz_output_text(out, ",");
        for (size_t k = 0; k < counters_of(run)->count; k++) {
            if (strcmp(counters_of(run)->items[k].name, counters->items[i]) == 0) {
                gz_output_real(out, per_frame(run, k));
            }
        }
    }
    gz_output_text(out, "\n");
}

graze_status gz_write_study_as_csv(const gz_study *study, const char *path) {
    names counters = {0};
    gz_output out;
    graze_status status = gz_output_open(&out, &study->call->report, path);
    status = status == GRAZE_OK ? list_counters(study, &counters) : status;
    put_header(&out, study, &counters);
    for (size_t i = 0; i < study->runs.count; i++) {
        put_row(&out, study, &study->runs.items[i], &counters);
    }
    gz_array_free(&counters);
    return gz_output_close(&out, status);
}
