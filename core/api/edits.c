/* The public calls that add to a simulation, remove from it and set its attributes. */
#include "api/null.h"
#include "base/cpu.h"
#include "collision/gaps.h"
#include "scene/change.h"
#include "scene/edit.h"
#include "scene/spawn.h"

/* The last step's contacts can still be read after the edit. */
static graze_status require_running(graze_simulation *simulation) {
    if (simulation->failure != GRAZE_OK) {
        gz_say(&simulation->engine.runtime.report, GRAZE_ERROR,
               (gz_place){simulation->graph->scene_path, 0},
               "the simulation cannot be changed after a failed step");
    }
    GZ_TRY(simulation->failure);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       gz_gaps_catch_up(gz_gaps_of(simulation->pass), &simulation->engine));
}

/* With a null `xml` it removes the node. */
static graze_status edit(graze_simulation *simulation, const char *path, const char *xml) {
    gz_graph *graph = simulation->graph;
    gz_report *report = &graph->runtime->report;
    const gz_place scene = {graph->scene_path, 0};
    gz_node *node;
    GZ_TRY(require_running(simulation));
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
    GZ_REQUIRE_HANDLE(simulation);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       edit(simulation, parent, xml ? xml : ""));
}

graze_status graze_remove(graze_simulation *simulation, const char *node) {
    GZ_REQUIRE_HANDLE(simulation);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       edit(simulation, node, NULL));
}

graze_status graze_set_attribute(graze_simulation *simulation, const char *key, const char *value) {
    GZ_REQUIRE_HANDLE(simulation);
    gz_report *report = &simulation->engine.runtime.report;
    GZ_TRY(require_running(simulation));
    if (!key || !value) {
        return gz_error(report, GZ_NOWHERE, "the %s given is null", key ? "value" : "key");
    }
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = gz_set_attribute(simulation, key, value);
    gz_restore_float_mode(mode);
    return gz_conclude(report, GZ_NOWHERE, status);
}
