/* The public calls that read contacts. */
#include "api/sized.h"
#include "output/contact_view.h"
#include "output/measures.h"
#include "scene/simulation.h"

#include <stdlib.h>

size_t graze_contact_count(const graze_simulation *simulation) {
    return gz_count_contacts(&simulation->engine.world);
}

static int compare_to_touch(const void *key, const void *item) {
    const size_t index = *(const size_t *)key;
    const gz_touch *touch = item;
    return index < touch->first ? -1 : index - touch->first >= touch->count;
}

graze_status graze_read_contact(graze_simulation *simulation, size_t index,
                                graze_contact *contact) {
    gz_report *report = &simulation->engine.runtime.report;
    const gz_world *world = &simulation->engine.world;
    const gz_contact_set *found = &world->found;
    const gz_touch *touch = found->touches.count == 0
                                ? NULL
                                : bsearch(&index, found->touches.items, found->touches.count,
                                          sizeof *touch, compare_to_touch);
    if (!touch) {
        return gz_error(report, GZ_NOWHERE,
                        "there is no contact %zu: the last step had %zu, counted from 0", index,
                        gz_count_contacts(world));
    }
    const gz_contact_view view = gz_view_contact(found, touch, (uint32_t)index - touch->first);
    graze_contact full = {.elements = {view.elements[0], view.elements[1]},
                          .nodes = {gz_node_path(gz_model_at(world, view.models[0])->source->node),
                                    gz_node_path(gz_model_at(world, view.models[1])->source->node)},
                          .distance = view.distance};
    if (!full.nodes[0] || !full.nodes[1]) {
        return gz_conclude(report, GZ_NOWHERE, GRAZE_OUT_OF_MEMORY);
    }
    gz_store3(full.position, view.position);
    gz_store3(full.normal, view.normal);
    gz_store3(full.force, view.force);
    return gz_give_sized(report, "graze_contact", contact, &full, sizeof full);
}
