/* Keeping the content of a Spawn, to expand it in a later step. */
#include "graph/settings.h"
#include "scene/expand/expansion.h"

#include <string.h>

static graze_status keep_inclusions(gz_arena *arena, const gz_inclusion **chain) {
    while (*chain) {
        gz_inclusion *kept = gz_arena_copy(arena, *chain, 1, sizeof *kept);
        GZ_NEED(kept && (kept->used = GZ_NEW(arena, bool, kept->setting_count)));
        GZ_NEED(kept->settings = gz_copy_settings(arena, kept->settings, kept->setting_count));
        /* Whether the content uses them shows too late for the include's warning. */
        for (uint32_t i = 0; i < kept->setting_count; i++) {
            (*chain)->used[i] = true;
        }
        *chain = kept;
        chain = &kept->outer;
    }
    return GRAZE_OK;
}

graze_status gz_keep_spawn_content(gz_expansion *walk, const gz_element *element, void **content) {
    gz_graph *graph = walk->loader->graph;
    const gz_param *latest = walk->loader->params.latest;
    size_t count = 0;
    for (const gz_param *at = latest; at; at = at->earlier) {
        count++;
    }
    gz_param *params = GZ_NEW(graph->arena, gz_param, count);
    gz_spawn_content *kept = *content = GZ_NEW(graph->arena, gz_spawn_content, 1);
    GZ_NEED(params && kept);
    *kept = (gz_spawn_content){element, walk->inclusion, params, count};
    for (const gz_param *at = latest; at; at = at->earlier) {
        params[--count] = (gz_param){.name = at->name, .number = at->number};
        GZ_NEED(!at->text ||
                (params[count].text = gz_arena_text(graph->arena, at->text, strlen(at->text))));
    }
    graph->edit->has_spawn = true;
    return keep_inclusions(graph->arena, &kept->inclusion);
}

graze_status gz_enter_spawn_scope(gz_loader *loader, const gz_spawn_content *content) {
    for (size_t i = 0; i < content->param_count; i++) {
        GZ_TRY(gz_declare_param(&loader->params, &loader->graph->loading, content->params[i]));
    }
    return GRAZE_OK;
}
