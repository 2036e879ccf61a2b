#include "cli/batch/survey.h"

#include "base/inputs.h"
#include "base/number.h"
#include "output/json.h"

#include <string.h>

graze_status gz_hold_files_of(const json_t *result, bool *same) {
    const char *path;
    json_t *hash;
    *same = true;
    json_object_foreach(json_object_get(result, "files"), path, hash) {
        if (!gz_find_input(path)) {
            gz_bytes bytes;
            const graze_status status = gz_read_file(&(gz_report){0}, GZ_NOWHERE, path, &bytes);
            gz_free(bytes.data);
            GZ_NEED(status != GRAZE_OUT_OF_MEMORY);
        }
        const gz_input *input = gz_find_input(path);
        json_t *present = input ? gz_json_hash(input->hash) : NULL;
        *same = *same && json_equal(present, hash);
        json_decref(present);
    }
    return GRAZE_OK;
}

/* Sets `differs` if the run reads other files than `first`. */
static graze_status survey_run(const gz_plan *plan, size_t run, const json_t *first,
                               bool *differs) {
    json_t *result;
    bool same;
    GZ_TRY(gz_dry_run(plan, run, false, &result));
    *differs |= !json_equal(json_object_get(result, "files"), json_object_get(first, "files"));
    const graze_status status = gz_hold_files_of(result, &same);
    json_decref(result);
    return status;
}

/* A load for each number of a long sweep would cost too much, so the second and last stand for
 * all. A file that this misses is refused if it changes. */
static graze_status try_values(const gz_plan *plan, const gz_variation *variation,
                               const json_t *first, bool *chooses_files) {
    for (size_t i = 1; i < variation->count && !*chooses_files; i++) {
        double number;
        if (i == 1 || i + 1 == variation->count || !gz_scan_real(variation->values[i], &number)) {
            GZ_TRY(survey_run(plan, i * variation->period, first, chooses_files));
        }
    }
    return GRAZE_OK;
}

static graze_status survey_variations(const gz_plan *plan, const json_t *first) {
    bool *chooses_files = GZ_NEW(&plan->call->arena, bool, plan->variations.count);
    GZ_NEED(chooses_files);
    for (size_t i = 0; i < plan->variations.count; i++) {
        GZ_TRY(try_values(plan, &plan->variations.items[i], first, &chooses_files[i]));
    }
    for (size_t run = 1; run < plan->variations.combinations; run++) {
        bool wanted = true, differs = false;
        for (size_t i = 0; i < plan->variations.count; i++) {
            const gz_variation *variation = &plan->variations.items[i];
            wanted &= chooses_files[i] || run / variation->period % variation->count == 0;
        }
        GZ_TRY(wanted ? survey_run(plan, run, first, &differs) : GRAZE_OK);
    }
    return GRAZE_OK;
}

/* A name that is no file may be that of a bundled scene, which the first run has then read. */
static graze_status require_scene(const gz_plan *plan, const json_t *first) {
    const char *message = json_string_value(json_object_get(first, "message"));
    if (gz_is_file(plan->scene) || !message ||
        strncmp(message, plan->scene, strlen(plan->scene)) != 0) {
        return GRAZE_OK;
    }
    gz_bytes bytes;
    const graze_status status = gz_read_file(&plan->call->report, GZ_NOWHERE, plan->scene, &bytes);
    gz_free(bytes.data);
    return status;
}

graze_status gz_survey_files(const gz_plan *plan, bool warns) {
    json_t *first;
    bool same;
    gz_hold_inputs();
    if (gz_is_file(plan->scene)) { /* At once, as a load may take long. */
        gz_bytes scene;
        GZ_TRY(gz_read_file(&plan->call->report, GZ_NOWHERE, plan->scene, &scene));
        gz_free(scene.data);
    }
    GZ_TRY(gz_dry_run(plan, 0, warns, &first));
    graze_status status = gz_hold_files_of(first, &same);
    status = status == GRAZE_OK ? require_scene(plan, first) : status;
    status = status == GRAZE_OK ? survey_variations(plan, first) : status;
    json_decref(first);
    return status;
}
