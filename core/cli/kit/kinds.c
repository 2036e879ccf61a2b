#include "cli/kit/kinds.h"

#include "base/file.h"

#include <graze/controller.h>
#include <graze/force.h>
#include <graze/intersection.h>
#include <graze/narrow_phase.h>
#include <graze/response.h>
#include <graze/shape.h>

#define SAME_BITS "keep their bits on more threads and across a resume"

const gz_plugin_kind gz_plugin_kinds[GZ_PLUGIN_KINDS] = {
    {"broad", "a broad phase", GRAZE_BROAD_PHASE_ID, GRAZE_BROAD_PHASE_VERSION, NULL,
     "agree with brute force"},
    {"narrow", "a narrow phase", GRAZE_NARROW_PHASE_ID, GRAZE_NARROW_PHASE_VERSION,
     gz_inspect_narrow_phase, "agree with brute force, and " SAME_BITS},
    {"intersection", "an intersection method", GRAZE_INTERSECTION_ID, GRAZE_INTERSECTION_VERSION,
     gz_inspect_intersection, "give sound contacts in any order, and " SAME_BITS},
    {"response", "a response", GRAZE_RESPONSE_ID, GRAZE_RESPONSE_VERSION, gz_inspect_response,
     "give finite forces of the right sign, and " SAME_BITS},
    {"shape", "a convex shape", GRAZE_SHAPE_ID, GRAZE_SHAPE_VERSION, gz_inspect_shape,
     "agree with sampling, and " SAME_BITS},
    {"controller", "a controller", GRAZE_CONTROLLER_ID, GRAZE_CONTROLLER_VERSION, NULL, SAME_BITS},
    {"force", "a force field", GRAZE_FORCE_ID, GRAZE_FORCE_VERSION, gz_inspect_force,
     "agree with finite differences, and " SAME_BITS},
};

char *gz_kit_path(gz_arena *arena, const gz_plugin_kind *kind, const char *file) {
    return gz_arena_format(arena, "%s/share/graze/kit/%s/%s", gz_install_prefix(), kind->name,
                           file);
}

graze_status gz_read_template(gz_report *report, gz_arena *arena, const char *path,
                              const gz_override *words, size_t count, char **text) {
    gz_bytes file;
    GZ_NEED(path);
    GZ_TRY(gz_read_file(report, GZ_NOWHERE, path, &file));
    *text = gz_arena_text(arena, file.data, strlen(file.data));
    gz_free(file.data);
    for (size_t i = 0; i < count; i++) {
        size_t done = 0;
        for (const char *key; *text && (key = strstr(*text + done, words[i].key));) {
            const int before = (int)(key - *text);
            *text = gz_arena_format(arena, "%.*s%s%s", before, *text, words[i].value,
                                    key + strlen(words[i].key));
            done = (size_t)before + strlen(words[i].value);
        }
    }
    GZ_NEED(*text);
    return GRAZE_OK;
}
