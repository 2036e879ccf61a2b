/* graze plugin new: writes a project that builds and passes verification. */
#include "base/file.h"
#include "cli/kit/kit.h"
#include "host/registry.h"
#include "output/output.h"
#include "scene/expand/expression.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>

/* In each, %1$s is the plugin's name and %2$s where Graze is installed. */

static const char source[] =
    "/* %1$s: a broad phase for Graze. It starts by testing every pair. */\n"
    "#include <graze/broad_phase.h>\n"
    "#include <stdlib.h>\n"
    "\n"
    "typedef struct state {\n"
    "    graze_box *boxes; /* Scratch: the host takes it back when end returns. */\n"
    "    size_t count;\n"
    "} state;\n"
    "\n"
    "static graze_status begin(void *self, const graze_broad_pass *pass) {\n"
    "    state *seen = self;\n"
    "    seen->boxes = graze_scratch(pass->host, pass->count, sizeof *seen->boxes);\n"
    "    seen->count = 0;\n"
    "    return seen->boxes ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;\n"
    "}\n"
    "\n"
    "static graze_status add(void *self, const graze_box *boxes, size_t count) {\n"
    "    state *seen = self;\n"
    "    memcpy(seen->boxes + seen->count, boxes, count * sizeof *boxes);\n"
    "    seen->count += count;\n"
    "    return GRAZE_OK;\n"
    "}\n"
    "\n"
    "/* Report every overlapping pair. The host drops extras and repeats, and sorts. */\n"
    "static graze_status end(void *self, graze_pair_sink *pairs) {\n"
    "    const state *seen = self;\n"
    "    const graze_box *last = seen->boxes + seen->count;\n"
    "    for (const graze_box *a = seen->boxes; a < last; a++) {\n"
    "        for (const graze_box *b = a + 1; b < last; b++) {\n"
    "            if (graze_boxes_overlap(a, b)) {\n"
    "                graze_pair_sink_append(pairs, a->id, b->id);\n"
    "            }\n"
    "        }\n"
    "    }\n"
    "    return GRAZE_OK;\n"
    "}\n"
    "\n"
    "GRAZE_BROAD_PHASE_PLUGIN(state, \"%1$s\", \"A broad phase of my own.\",\n"
    "                         .begin = begin, .add = add, .end = end);\n";

static const char project[] = "cmake_minimum_required(VERSION 3.21)\n"
                              "project(%1$s LANGUAGES C)\n"
                              "if(NOT CMAKE_BUILD_TYPE)\n"
                              "  set(CMAKE_BUILD_TYPE Release)\n"
                              "endif()\n"
                              "\n"
                              "if(NOT TARGET graze::plugin)\n"
                              "  find_package(graze REQUIRED HINTS [[%2$s]])\n"
                              "endif()\n"
                              "add_library(%1$s_plugin MODULE %1$s.c)\n"
                              "set_target_properties(%1$s_plugin PROPERTIES\n"
                              "  OUTPUT_NAME %1$s PREFIX \"\" C_VISIBILITY_PRESET hidden)\n"
                              "target_link_libraries(%1$s_plugin PRIVATE graze::plugin m)\n";

static const char readme[] = "# %1$s\n\nA broad phase for Graze. From this folder:\n\n"
                             "```sh\n"
                             "cmake -S . -B build && cmake --build build\n"
                             "graze plugin verify build/%1$s.so\n"
                             "graze run SCENE --plugin build/%1$s.so --broad-phase %1$s\n"
                             "```\n";

static graze_status write_file(gz_report *report, const char *folder, const char *name,
                               const char *file, const char *text) {
    char leaf[NAME_MAX], path[PATH_MAX];
    snprintf(leaf, sizeof leaf, file, name);
    snprintf(path, sizeof path, "%s/%s", folder, leaf);
    gz_output output;
    const graze_status status = gz_output_open(&output, report, path);
    gz_output_format(&output, text, name, gz_install_prefix());
    return gz_output_close(&output, status);
}

graze_status gz_new_plugin(gz_report *report, const char *folder) {
    const char *name = folder + gz_folder_length(folder);
    if (!gz_is_identifier(name) || strlen(name) > 64) {
        return gz_error(report, GZ_NOWHERE,
                        "\"%s\" cannot name a broad phase" GZ_HINT
                        "use up to 64 letters, digits and _, with no digit first",
                        name);
    }
    if (mkdir(folder, 0777) != 0) {
        return gz_error(report, GZ_NOWHERE, "cannot make the folder \"%s\": %s", folder,
                        strerror(errno));
    }
    GZ_TRY(write_file(report, folder, name, "%s.c", source));
    GZ_TRY(write_file(report, folder, name, "CMakeLists.txt", project));
    GZ_TRY(write_file(report, folder, name, "README.md", readme));
    printf("Wrote %1$s/%2$s.c and its project. Next:\n"
           "  cmake -S %1$s -B %1$s/build && cmake --build %1$s/build\n"
           "  graze plugin verify %1$s/build/%2$s.so\n",
           folder, name);
    return GRAZE_OK;
}
