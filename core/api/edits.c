/* The public calls that add to a simulation and remove from it. */
#include "base/cpu.h"
#include "scene/edit.h"
#include "scene/spawn.h"

/* With a null `xml` it removes the node. */
static graze_status edit(graze_simulation *simulation, const char *path, const char *xml) {
    gz_graph *graph = simulation->graph;
    gz_report *report = &graph->runtime->report;
    const gz_place scene = {graph->scene_path, 0};
    gz_node *node;
    if (simulation->failure != GRAZE_OK) {
        gz_say(report, GRAZE_ERROR, scene, "the simulation cannot be changed after a failed step");
        return simulation->failure;
    }
    if (!path || !*path) {
        return gz_error(report, scene,
                        "no node is given" GZ_HINT
                        "a node is named by its path, and the root by /");
    }
    GZ_TRY(gz_index_nodes(graph));
    GZ_TRY(gz_require_node(graph->root, path, &node));
    if (xml && !node->active) {
        return gz_error(report, node->place,
                        "nothing can be added to \"%s\", which is not activated", path);
    }
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status =
        xml ? gz_add_fragment(simulation, node, xml) : gz_remove_nodes(simulation, &node, 1);
    gz_restore_float_mode(mode);
    return status;
}

graze_status graze_add(graze_simulation *simulation, const char *parent, const char *xml) {
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       edit(simulation, parent, xml ? xml : ""));
}

graze_status graze_remove(graze_simulation *simulation, const char *node) {
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       edit(simulation, node, NULL));
}
