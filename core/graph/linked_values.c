#include "graph/linked_values.h"

#include "base/words.h"
#include "world/state.h"

#include <string.h>

static bool is_called(const graze_attribute *attribute, const char *names) {
    return gz_word_index(names, attribute->name) >= 0;
}

static bool has_frames(const gz_component *component) {
    const char *template = gz_written(component, "template");
    if (gz_role_of(component) == GZ_ROLE_STATE && component->product) {
        return ((const gz_state *)component->product)->kind == GZ_RIGID3;
    }
    if (template || gz_role_of(component) != GZ_ROLE_SELECTION) {
        return template && gz_starts_with(template, "Rigid");
    }
    const gz_component *near = gz_peek(component->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE);
    return near && has_frames(near);
}

size_t gz_item_width(const gz_component *component, const graze_attribute *attribute) {
    const gz_role role = gz_role_of(component);
    const gz_state *state = role == GZ_ROLE_STATE ? component->product : NULL;
    if (attribute->type != GRAZE_REALS || (state && state->kind == GZ_VEC6)) {
        return 0;
    }
    if (attribute->width == 3) {
        return 3;
    }
    if (role == GZ_ROLE_STATE && is_called(attribute, "velocity")) {
        return has_frames(component) ? 6 : 3;
    }
    const bool places =
        (role == GZ_ROLE_STATE || (component->builder->flags & GZ_ENGINE)) &&
        is_called(attribute, "position rest_position input_position output_position");
    return !places ? 0 : has_frames(component) ? 7 : 3;
}

graze_status gz_convert_items(gz_arena *arena, size_t from_width, size_t to_width,
                              graze_reals *list) {
    if (!from_width || !to_width || from_width == to_width || list->count % from_width) {
        return GRAZE_OK;
    }
    const size_t count = list->count / from_width;
    double *items = GZ_NEW(arena, double, count *to_width);
    GZ_NEED(items);
    for (size_t i = 0; i < count; i++) {
        memcpy(items + i * to_width, list->values + i * from_width, 3 * sizeof *items);
        if (to_width == 7) {
            items[7 * i + 6] = 1;
        }
    }
    *list = (graze_reals){items, count * to_width};
    return GRAZE_OK;
}

/* A mapped state moves with the states above it. */
static bool may_move(const gz_component *state) {
    for (const gz_node *node = state->node; node; node = node->parent) {
        const gz_component *own = gz_peek(node, GZ_ROLE_STATE, GZ_IN_NODE);
        if ((own && own->live) || gz_peek(node, GZ_ROLE_ODE_SOLVER, GZ_IN_NODE) ||
            (own && gz_peek(node, GZ_ROLE_PROJECTION, GZ_IN_NODE))) {
            return true;
        }
    }
    return state->live || gz_peek(state->node, GZ_ROLE_MAPPING, GZ_IN_NODE);
}

graze_status gz_note_live_link(gz_live_link link) {
    gz_graph *graph = link.to->node->graph;
    const gz_role from = gz_role_of(link.from), to = gz_role_of(link.to);
    const bool into_engine = link.to->builder->flags & GZ_ENGINE;
    /* What a remesher removes is no longer there to be selected, so its region selects anew. */
    link.from->live |= to == GZ_ROLE_REMESHER && from == GZ_ROLE_SELECTION;
    const bool follows_remeshes =
        from == GZ_ROLE_STATE ? is_called(link.source, "rest_position")
                              : from == GZ_ROLE_TOPOLOGY && link.source->type == GRAZE_INDICES;
    const bool moves = from == GZ_ROLE_STATE
                           ? is_called(link.source, "position velocity") && may_move(link.from)
                           : link.from->live && (link.from->builder->flags & GZ_ENGINE);
    /* Only a state reads a topology's points, and only at the load. */
    if ((to == GZ_ROLE_TOPOLOGY && link.attribute->type == GRAZE_REALS) ||
        (link.attribute->flags & GZ_READ_ONCE)) {
        return GRAZE_OK;
    }
    if (link.to->edit && link.to != link.from && (moves || (into_engine && follows_remeshes))) {
        GZ_NEED(gz_array_push(&graph->live_links, link));
        link.to->live |= moves;
    }
    return GRAZE_OK;
}
