/* Reading a scene, a fragment or a copy of a Spawn into the graph. */
#include "scene/load.h"

#include "scene/language.h"
#include "scene/loader.h"

#include <string.h>

static graze_status parse_text(gz_loader *loader, const char *file, const char *text,
                               gz_element **root) {
    gz_graph *graph = loader->graph;
    const gz_bytes bytes = {gz_copy_text(text), strlen(text)};
    GZ_NEED(bytes.data);
    return gz_parse_document(loader->report, file, bytes, &graph->edit->documents, graph->arena,
                             root);
}

static graze_status read_scene(gz_loader *loader, const char *xml) {
    gz_graph *graph = loader->graph;
    gz_element *root;
    GZ_TRY(xml ? parse_text(loader, graph->scene_path, xml, &root)
               : gz_load_document(loader, GZ_NOWHERE, graph->scene_path, &root));
    if (gz_language_tag(root->tag) != GZ_TAG_NODE) {
        return gz_error(loader->report, root->place, "the root element is <%s>, but must be <Node>",
                        root->tag);
    }
    return gz_expand(loader, root, NULL);
}

/* A fragment may hold several elements, so it gets a root, after the prologue that it may have. */
static graze_status read_fragment(gz_loader *loader, const char *xml) {
    gz_graph *graph = loader->graph;
    const char *tag = strchr(xml, '<');
    const char *end = tag && gz_starts_with(tag, "<?xml") ? strstr(tag, "?>") : NULL;
    const char *body = end ? end + 2 : xml;
    const char *file = gz_arena_format(graph->arena, "%s (fragment)", graph->scene_path);
    const char *text = gz_arena_format(&graph->loading, "%.*s<fragment>%s</fragment>",
                                       (int)(body - xml), xml, body);
    gz_element *root;
    GZ_NEED(file && text);
    GZ_TRY(parse_text(loader, file, text, &root));
    return root->first_child
               ? gz_expand(loader, root, NULL)
               : gz_error(loader->report, root->place, "the fragment holds no element");
}

static graze_status read_edit(gz_loader *loader) {
    gz_graph *graph = loader->graph;
    const gz_edit *edit = graph->edit;
    if (edit->parent && !edit->xml && !edit->spawn) {
        return gz_imply_rigid_solver(loader, graph->root->place);
    }
    GZ_NEED(loader->override_used = GZ_NEW(&graph->loading, bool, loader->override_count));
    GZ_TRY(!edit->parent ? read_scene(loader, edit->xml)
           : edit->xml   ? read_fragment(loader, edit->xml)
                         : gz_expand(loader, NULL, edit->spawn->product));
    GZ_TRY(gz_override_nodes(loader));
    GZ_TRY(gz_settle_graph(loader));
    GZ_TRY(edit->parent ? GRAZE_OK : gz_imply_stages(loader));
    GZ_TRY(gz_imply_corrections(loader));
    return gz_override_components(loader);
}

graze_status gz_read_edit(gz_graph *graph) {
    const graze_context *context = graph->runtime->context;
    gz_loader loader = {.graph = graph,
                        .report = &graph->runtime->report,
                        .context = context,
                        .override_count = graph->edit->overridden ? context->overrides.count : 0};
    const graze_status status = read_edit(&loader);
    gz_name_map_free(&loader.documents);
    gz_name_map_free(&loader.namesakes);
    gz_name_map_free(&loader.params.by_name);
    gz_name_map_free(&loader.state_classes);
    gz_array_free(&loader.substituted);
    gz_array_free(&loader.node_settings);
    return status;
}
