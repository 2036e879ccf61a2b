/* graze plugin new: writes a project that builds, passes verification and runs its example. */
#include "base/file.h"
#include "cli/kit/kinds.h"
#include "cli/kit/kit.h"
#include "scene/expand/expression.h"
#include "scene/language.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    LONGEST_NAME = 64
};

static graze_status find_kind(gz_invocation *call, const gz_plugin_kind **kind) {
    const char *name = gz_option_text(call, "kind");
    for (*kind = gz_plugin_kinds; *kind < gz_plugin_kinds + GZ_PLUGIN_KINDS; ++*kind) {
        if (!name || strcmp(name, (*kind)->name) == 0) {
            return GRAZE_OK;
        }
    }
    return gz_error(&call->report, GZ_NOWHERE,
                    "there is no kind of plugin \"%s\"" GZ_HINT
                    "use broad, narrow, intersection, response, shape, controller or force",
                    name);
}

static graze_status write_file(gz_invocation *call, const char *folder, const char *leaf,
                               const char *text) {
    const char *path = leaf ? gz_arena_format(&call->arena, "%s/%s", folder, leaf) : NULL;
    GZ_NEED(path);
    gz_output output;
    const graze_status status = gz_output_open(&output, &call->report, path);
    gz_output_text(&output, text);
    return gz_output_close(&output, status);
}

graze_status gz_new_plugin(gz_invocation *call, const char *folder) {
    const gz_plugin_kind *kind;
    const char *name = folder + gz_folder_length(folder);
    GZ_TRY(find_kind(call, &kind));
    if (!gz_is_identifier(name) || strlen(name) > LONGEST_NAME ||
        gz_language_tag(name) < GZ_LANGUAGE_TAGS) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "\"%s\" cannot name %s" GZ_HINT "use up to %d letters, digits and _, with "
                        "no digit first, and no tag of the scene language",
                        name, kind->noun, LONGEST_NAME);
    }
    const gz_override words[] = {
        {"@NAME@", name}, {"@KIND@", kind->noun}, {"@PREFIX@", gz_install_prefix()}};
    const char *const files[][2] = {{"plugin.c.in", gz_arena_format(&call->arena, "%s.c", name)},
                                    {"example.scn", "example.scn"},
                                    {"../CMakeLists.txt.in", "CMakeLists.txt"},
                                    {"../README.md.in", "README.md"}};
    char *texts[GZ_COUNT(files)];
    for (size_t i = 0; i < GZ_COUNT(files); i++) {
        GZ_TRY(gz_read_template(&call->report, &call->arena,
                                gz_kit_path(&call->arena, kind, files[i][0]), words,
                                GZ_COUNT(words), &texts[i]));
    }
    if (mkdir(folder, 0777) != 0) {
        return gz_error(&call->report, GZ_NOWHERE, "cannot make the folder \"%s\": %s", folder,
                        strerror(errno));
    }
    for (size_t i = 0; i < GZ_COUNT(files); i++) {
        GZ_TRY(write_file(call, folder, files[i][1], texts[i]));
    }
    printf("Wrote %1$s/%2$s.c and its project. Next:\n"
           "  cmake -S %1$s -B %1$s/build && cmake --build %1$s/build\n"
           "  graze plugin verify %1$s/build/%2$s.so\n"
           "  graze run %1$s/example.scn --plugin %1$s/build/%2$s.so\n",
           folder, name);
    return GRAZE_OK;
}
