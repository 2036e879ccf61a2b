/* What tells one scene from another in a checkpoint. It takes only what the user wrote, and nothing
 * computed from that, so that a later release finds the same value. */
#include "base/file.h"
#include "scene/load.h"

#include <string.h>
#include <xxhash.h>

static uint64_t mix_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

/* `seen` holds the paths so far: each file counts once. */
static graze_status mix_files(const gz_component *component, gz_name_map *seen, uint64_t *hash) {
    const graze_component *about = &component->class->about;
    for (size_t i = 0; component->progress == GZ_BUILT && i < about->attribute_count; i++) {
        const graze_attribute *row = &about->attributes[i];
        char *path =
            row->type == GRAZE_FILE ? *(char **)((char *)component->instance + row->offset) : NULL;
        if (!path || gz_name_map_get(seen, NULL, path, strlen(path))) {
            continue;
        }
        gz_bytes bytes;
        GZ_NEED(gz_name_map_put(seen, NULL, path, strlen(path), path));
        GZ_TRY(
            gz_read_file(&component->node->graph->runtime->report, component->place, path, &bytes));
        *hash += XXH3_64bits(bytes.data, bytes.size);
        gz_free(bytes.data);
    }
    return GRAZE_OK;
}

graze_status gz_fingerprint_edit(const gz_graph *graph, uint64_t *fingerprint) {
    const gz_world *world = &graph->engine->world;
    const double setup[] = {world->dt, world->gravity.x, world->gravity.y, world->gravity.z};
    uint64_t hash = XXH3_64bits_withSeed(setup, sizeof setup, *fingerprint);
    gz_name_map seen = {0};
    graze_status status = GRAZE_OK;
    for (const gz_component *at = NULL; status == GRAZE_OK && (at = gz_next_added(graph, at));) {
        if (gz_role_of(at) == GZ_ROLE_BROAD_PHASE || (at->implied && !at->setting_count)) {
            continue;
        }
        hash = mix_text(hash + at->node->order, at->tag);
        for (uint32_t i = 0; i < at->setting_count; i++) {
            hash = mix_text(mix_text(hash, at->settings[i].name), at->settings[i].value);
        }
        status = mix_files(at, &seen, &hash);
    }
    gz_name_map_free(&seen);
    *fingerprint = hash;
    return status;
}
