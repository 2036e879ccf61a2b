/* Reading a scene into the graph. */
#include "scene/load.h"

#include "scene/loader.h"

#include <string.h>

static graze_status read_root(gz_loader *loader, const char *xml, gz_element **root) {
    gz_graph *graph = loader->graph;
    if (!xml) {
        return gz_load_document(loader, GZ_NOWHERE, graph->scene_path, root);
    }
    const gz_bytes bytes = {gz_copy_text(xml), strlen(xml)};
    GZ_NEED(bytes.data);
    return gz_parse_document(loader->report, graph->scene_path, bytes, &graph->loading,
                             graph->arena, root);
}

static graze_status read_scene(gz_loader *loader, const char *xml) {
    GZ_NEED(loader->override_used =
                GZ_NEW(&loader->graph->loading, bool, loader->context->overrides.count));
    gz_element *root;
    GZ_TRY(read_root(loader, xml, &root));
    GZ_TRY(gz_expand(loader, root));
    GZ_TRY(gz_override_nodes(loader));
    GZ_TRY(gz_settle_graph(loader));
    GZ_TRY(gz_imply_stages(loader));
    return gz_override_components(loader);
}

graze_status gz_read_scene(gz_graph *graph, const char *xml) {
    gz_loader loader = {
        .graph = graph, .report = &graph->runtime->report, .context = graph->runtime->context};
    const graze_status status = read_scene(&loader, xml);
    if (status != GRAZE_OK) {
        graph->root = NULL; /* Its components may lack builders, and none is built. */
    }
    gz_name_map_free(&loader.documents);
    gz_name_map_free(&loader.namesakes);
    gz_name_map_free(&loader.params.by_name);
    gz_array_free(&loader.substituted);
    gz_array_free(&loader.node_settings);
    return status;
}
