/* From the options of `graze run` to its recorders. */
#include "cli/run/outputs.h"

#include "base/file.h"

#include <string.h>
#include <strings.h>

typedef struct output_kind {
    const char *option;
    const char *extension; /* Null for any. */
    const gz_format *format;
} output_kind;

static const output_kind kinds[] = {
    {"states", NULL, &gz_states_format},     {"contacts", NULL, &gz_contacts_format},
    {"forces", NULL, &gz_forces_format},     {"trace", NULL, &gz_trace_format},
    {"joints", NULL, &gz_joints_format},     {"events", NULL, &gz_events_format},
    {"stresses", NULL, &gz_stresses_format}, {"reactions", NULL, &gz_reactions_format},
    {"record", ".html", &gz_player_format},  {"record", ".htm", &gz_player_format},
    {"record", ".pvd", &gz_vtk_format},
};

static bool replaces(const gz_recorder *output, const char *path) {
    return gz_is_same_file(output->path, path) ||
           (output->format == &gz_vtk_format && gz_is_in_series(output->path, path));
}

static graze_status refuse_clash(gz_invocation *call, const gz_run_outputs *earlier,
                                 const char *option, gz_recorder added) {
    const gz_place place = {added.path, 0};
    const char *resume = gz_option_text(call, "resume");
    if (resume && added.format && replaces(&added, resume)) {
        return gz_error(&call->report, place, "--%s would overwrite the checkpoint that is resumed",
                        option);
    }
    if (gz_is_file(added.path) && replaces(&added, call->arguments.items[0])) {
        return gz_error(&call->report, place, "--%s would overwrite the scene", option);
    }
    for (size_t i = 0; i < earlier->count; i++) {
        if (replaces(&added, earlier->items[i].path) || replaces(&earlier->items[i], added.path)) {
            return gz_error(&call->report, place, "--%s names the file of another output", option);
        }
    }
    return GRAZE_OK;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return !extension || (dot && strcasecmp(dot, extension) == 0);
}

static graze_status choose_exports(gz_invocation *call, gz_run_outputs *outputs) {
    gz_exports *exports = &outputs->exports;
    exports->folder = gz_option_text(call, "export-dir");
    call->context->exports = exports->folder;
    if (exports->folder && (!*exports->folder || gz_is_file(exports->folder))) {
        return gz_error(&call->report, GZ_NOWHERE, "--export-dir takes a folder, not \"%s\"",
                        exports->folder);
    }
    for (size_t i = 0; i < outputs->count; i++) {
        GZ_NEED(gz_array_push(&exports->spared, outputs->items[i].path));
    }
    const char *checkpoint = gz_option_text(call, "checkpoint"),
               *resume = gz_option_text(call, "resume");
    GZ_NEED((!checkpoint || gz_array_push(&exports->spared, checkpoint)) &&
            (!resume || gz_array_push(&exports->spared, resume)));
    return GRAZE_OK;
}

graze_status gz_choose_outputs(gz_invocation *call, gz_run_outputs *outputs) {
    for (size_t i = 0; i < GZ_COUNT(kinds); i++) {
        const char *path = gz_option_text(call, kinds[i].option);
        if (path && has_extension(path, kinds[i].extension)) {
            const gz_recorder added = {.format = kinds[i].format, .path = path};
            GZ_TRY(refuse_clash(call, outputs, kinds[i].option, added));
            outputs->items[outputs->count++] = added;
        }
    }
    const char *record = gz_option_text(call, "record");
    if (record && (outputs->count == 0 || outputs->items[outputs->count - 1].path != record)) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "--record takes a file that ends in .html or .pvd, not \"%s\"", record);
    }
    GZ_TRY(choose_exports(call, outputs));
    const char *checkpoint = gz_option_text(call, "checkpoint");
    return checkpoint ? refuse_clash(call, outputs, "checkpoint", (gz_recorder){.path = checkpoint})
                      : GRAZE_OK;
}

graze_status gz_open_outputs(gz_run_outputs *outputs, gz_engine *engine, const char *scene,
                             uint64_t steps) {
    for (size_t i = 0; i < outputs->count; i++) {
        GZ_TRY(
            gz_recorder_open(&outputs->items[i], engine, scene + gz_folder_length(scene), steps));
    }
    return gz_exports_open(&outputs->exports, engine);
}

graze_status gz_write_outputs(gz_run_outputs *outputs, const gz_samples *samples, uint64_t step,
                              bool last) {
    for (size_t i = 0; i < outputs->count; i++) {
        gz_recorder *output = &outputs->items[i];
        const bool by_default =
            last || (output->usual_frames > 0 &&
                     step % gz_stride_for(output->steps, output->usual_frames) == 0);
        if (output->format->every_step ||
            (gz_has_samples(samples) ? gz_is_sampled(samples, step) : by_default)) {
            GZ_TRY(gz_recorder_frame(output));
        } else if (output->format->pass) {
            GZ_TRY(output->format->pass(output));
        }
    }
    return gz_exports_write(&outputs->exports, last);
}

graze_status gz_close_outputs(gz_run_outputs *outputs, graze_status status) {
    for (size_t i = 0; i < outputs->count && status == GRAZE_OK; i++) {
        status = gz_recorder_finish(&outputs->items[i]);
    }
    status = gz_exports_close(&outputs->exports, status);
    for (size_t i = 0; i < outputs->count; i++) {
        status = gz_recorder_close(&outputs->items[i], status);
    }
    return status;
}
