/* The public calls that read contacts. */
#include "api/null.h"
#include "api/sized.h"
#include "collision/gaps.h"
#include "output/contact_view.h"
#include "output/measures.h"
#include "scene/simulation.h"

#include <stdlib.h>

static graze_status list_all(graze_simulation *simulation) {
    gz_gaps *gaps = gz_gaps_of(simulation->pass);
    gaps->were_read = true;
    return gz_conclude(gz_report_of(simulation), GZ_NOWHERE,
                       gz_gaps_catch_up(gaps, &simulation->engine));
}

/* Listing them changes nothing that the caller can see. If it fails, so does reading them. */
size_t graze_contact_count(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    list_all((graze_simulation *)simulation);
    return gz_count_contacts(&simulation->engine.world);
}

static int compare_to_touch(const void *key, const void *item) {
    const size_t index = *(const size_t *)key;
    const gz_touch *touch = item;
    return index < touch->first ? -1 : index - touch->first >= touch->count;
}

/* `index` counts within the touch. */
static graze_status give_contact(graze_simulation *simulation, const gz_touch *touch,
                                 uint32_t index, void *contact) {
    gz_report *report = &simulation->engine.runtime.report;
    const gz_world *world = &simulation->engine.world;
    const gz_contact_view view = gz_view_contact(&world->found, touch, index);
    graze_contact full = {.elements = {view.elements[0], view.elements[1]},
                          .nodes = {gz_node_path(gz_model_at(world, view.models[0])->source->node),
                                    gz_node_path(gz_model_at(world, view.models[1])->source->node)},
                          .distance = view.distance,
                          .models = {view.models[0], view.models[1]}};
    if (!full.nodes[0] || !full.nodes[1]) {
        return gz_conclude(report, GZ_NOWHERE, GRAZE_OUT_OF_MEMORY);
    }
    gz_store3(full.position, view.position);
    gz_store3(full.normal, view.normal);
    gz_store3(full.force, view.force);
    return gz_give_sized(report, "graze_contact", contact, &full, sizeof full);
}

static graze_status refuse_index(graze_simulation *simulation, size_t index) {
    return gz_error(&simulation->engine.runtime.report, GZ_NOWHERE,
                    "there is no contact %zu: the last step had %zu, counted from 0", index,
                    graze_contact_count(simulation));
}

graze_status graze_read_contact(graze_simulation *simulation, size_t index,
                                graze_contact *contact) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), contact);
    GZ_TRY(list_all(simulation));
    const gz_contact_set *found = &simulation->engine.world.found;
    const gz_touch *touch = found->touches.count == 0
                                ? NULL
                                : bsearch(&index, found->touches.items, found->touches.count,
                                          sizeof *touch, compare_to_touch);
    return touch ? give_contact(simulation, touch, (uint32_t)index - touch->first, contact)
                 : refuse_index(simulation, index);
}

graze_status graze_read_contacts(graze_simulation *simulation, graze_contact *contacts,
                                 size_t count) {
    GZ_REQUIRE_HANDLE(simulation);
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), contacts);
    }
    GZ_TRY(list_all(simulation));
    if (count > graze_contact_count(simulation)) {
        return refuse_index(simulation, count - 1);
    }
    const gz_touch *touch = simulation->engine.world.found.touches.items;
    for (size_t i = 0; i < count; i++) {
        while (i - touch->first >= touch->count) {
            touch++;
        }
        uint32_t *size = (uint32_t *)((char *)contacts + i * contacts->size);
        *size = contacts->size;
        GZ_TRY(give_contact(simulation, touch, (uint32_t)i - touch->first, size));
    }
    return GRAZE_OK;
}
