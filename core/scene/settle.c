/* Deciding which nodes and components take part. */
#include "base/number.h"
#include "graph/engine.h"
#include "graph/link.h"
#include "graph/settings.h"
#include "scene/language.h"
#include "scene/loader.h"

#include <string.h>

static graze_status read_node_attributes(gz_loader *loader) {
    const gz_node_attributes *defaults = gz_language[GZ_TAG_NODE].defaults;
    gz_node_attributes root = *defaults;
    for (size_t i = 0; i < loader->node_settings.count; i++) {
        gz_component *settings = &loader->node_settings.items[i];
        gz_node *node = settings->node;
        if (node->edit != loader->graph->edit) {
            continue;
        }
        gz_node_attributes read = node->parent ? *defaults : root;
        settings->instance = &read;
        GZ_NEED(gz_apply_settings(settings) != GRAZE_OUT_OF_MEMORY);
        settings->instance = NULL;
        if (gz_given(settings, "activated") || gz_given(settings, "sleeping")) {
            /* Only the solvers of MechanicalObjects know of sleeping nodes. */
            node->sleeping = read.sleeping;
            node->active = read.activated && (!read.sleeping || gz_is_deformable_subtree(node));
        }
        root = node->parent ? root : read;
        if (root.dt == 0) {
            gz_say_of(settings, GRAZE_ERROR, "\"dt\" must be above zero");
            root.dt = defaults->dt;
        }
    }
    gz_world *world = &loader->graph->engine->world;
    if (!loader->graph->edit->parent) {
        world->gravity = gz_load3(root.gravity);
        world->dt = root.dt;
        world->time = root.time;
    }
    return GRAZE_OK;
}

static graze_status refuse_tag(gz_loader *loader, const gz_component *component) {
    if (component->class) {
        return gz_error(loader->report, component->place,
                        "%s, of \"%s\", offers no interface that this version of Graze has",
                        component->tag, component->class->library);
    }
    gz_suggestion suggestion = {.wanted = component->tag};
    for (size_t i = 0; i < GZ_LANGUAGE_TAGS; i++) {
        gz_suggest(&suggestion, gz_language[i].about.name);
    }
    char hint[GZ_HINT_SIZE];
    const gz_class *none;
    return suggestion.best[0]
               ? gz_error(loader->report, component->place, "unknown component \"%s\"" GZ_HINT "%s",
                          component->tag, gz_suggestion_hint(&suggestion, hint))
               : gz_require_class(loader->context->registry, loader->report, component->place,
                                  component->tag, &none);
}

/* One with no class stays in the graph as a failure, so that links to it add no more errors. */
static graze_status give_builder(gz_loader *loader, gz_component *component) {
    static const gz_builder unknown_builder = {.role = GZ_ROLE_ANY};
    static const gz_class unknown_class = {.about = {.name = ""}};
    component->builder = component->class ? gz_class_builder(component->class) : NULL;
    if (component->builder) {
        return GRAZE_OK;
    }
    const graze_status status = component->node->active ? refuse_tag(loader, component) : GRAZE_OK;
    component->builder = &unknown_builder;
    component->class = &unknown_class;
    component->progress = GZ_UNREADABLE;
    return status;
}

static const gz_component *end_of(const gz_component *mapping, const char *name,
                                  const char *old_name) {
    const char *link = gz_written(mapping, name);
    link = link ? link : gz_written(mapping, old_name);
    return link ? gz_link_target(mapping, link, GZ_ROLE_STATE) : NULL;
}

static bool only_moves_a_picture(const gz_component *mapping) {
    const gz_component *input = end_of(mapping, "input", "object1");
    const gz_component *output = end_of(mapping, "output", "object2");
    if (!output || output == gz_peek(mapping->node, GZ_ROLE_STATE, GZ_AT_OR_ABOVE)) {
        output = gz_peek(mapping->node, GZ_ROLE_STATE, GZ_IN_NODE);
        output = output ? output : gz_peek(mapping->node, GZ_ROLE_VISUAL, GZ_IN_NODE);
    }
    return (output && gz_role_of(output) == GZ_ROLE_VISUAL) ||
           (input && gz_role_of(input) == GZ_ROLE_VISUAL);
}

static bool share_a_word(const char *list, const char *other) {
    for (gz_word word; gz_next_word(&list, &word);) {
        const char *rest = other;
        for (gz_word theirs; gz_next_word(&rest, &theirs);) {
            if (word.length == theirs.length && !memcmp(word.text, theirs.text, word.length)) {
                return true;
            }
        }
    }
    return false;
}

/* In SOFA a solver whose node has tags passes over the components that share none of them. */
static void refuse_tagged_solving(const gz_component *node_settings) {
    const uint64_t solved = GZ_ROLE_BIT(GZ_ROLE_STATE) | GZ_ROLE_BIT(GZ_ROLE_MASS) |
                            GZ_ROLE_BIT(GZ_ROLE_FORCE) | GZ_ROLE_BIT(GZ_ROLE_MAPPING) |
                            GZ_ROLE_BIT(GZ_ROLE_PROJECTION);
    const gz_node *top = node_settings->node;
    const char *tags = gz_written(node_settings, "tags");
    if (!tags || !*gz_skip_space(tags) || !gz_peek(top, GZ_ROLE_ODE_SOLVER, GZ_IN_NODE)) {
        return;
    }
    for (const gz_node *node = top; node; node = gz_next_node(node, top)) {
        for (const gz_component *at = node->components; at; at = at->next) {
            if ((solved >> gz_role_of(at) & 1) && !share_a_word(tags, gz_written(at, "tags"))) {
                gz_say_of(
                    at, GRAZE_ERROR,
                    "it has none of the tags \"%s\" of its solver's node, and solving by tags "
                    "is not supported" GZ_HINT "remove the node's tags, or give it one of them",
                    tags);
            }
        }
    }
}

/* Refuses what cannot join a scene that is loaded already. */
static void check_latecomer(gz_component *component) {
    const uint64_t defining = GZ_ROLE_BIT(GZ_ROLE_STATE) | GZ_ROLE_BIT(GZ_ROLE_TOPOLOGY) |
                              GZ_ROLE_BIT(GZ_ROLE_TOPOLOGICAL_MAPPING) |
                              GZ_ROLE_BIT(GZ_ROLE_MAPPING);
    const gz_role role = gz_role_of(component);
    if (gz_is_stage(component) || role == GZ_ROLE_CONSTRAINT_SOLVER ||
        role == GZ_ROLE_GROUP_MANAGER) {
        gz_say_of(component, GRAZE_ERROR,
                  "a %s cannot be added in a run" GZ_HINT "put it in the scene, outside any Spawn",
                  gz_role_name(role));
        component->progress = GZ_UNREADABLE;
    } else if (component->node->edit != component->edit &&
               ((defining >> role & 1) || (component->builder->flags & GZ_BUILD_FIRST))) {
        gz_say_of(component, GRAZE_ERROR,
                  "it would change what its node holds already" GZ_HINT
                  "put it in a <Node> of its own");
        component->progress = GZ_UNREADABLE;
    }
}

graze_status gz_settle_graph(gz_loader *loader) {
    static const gz_builder visual_mapping = {.role = GZ_ROLE_VISUAL};
    gz_graph *graph = loader->graph;
    gz_edit *edit = graph->edit;
    GZ_TRY(read_node_attributes(loader));
    for (gz_component *at = edit->first_component; at; at = at->next) {
        GZ_NEED(give_builder(loader, at) != GRAZE_OUT_OF_MEMORY);
        at->node->roles |= GZ_ROLE_BIT(gz_role_of(at));
    }
    for (gz_node *node = NULL; (node = gz_next_added_node(graph, node));) {
        node->active = node->active && (!node->parent || node->parent->active);
        node->sleeping |= node->parent && node->parent->sleeping;
        node->gravity = node->parent ? node->parent->gravity : &graph->engine->world.gravity;
        for (gz_component *at = node->components; at; at = at->next) {
            GZ_NEED(give_builder(loader, at) != GRAZE_OUT_OF_MEMORY);
        }
        for (; node->components && !node->active; node->components = node->components->next) {
            edit->living--;
        }
        gz_note_roles(node);
    }
    for (gz_component *at = NULL; (at = gz_next_added(graph, at));) {
        if (gz_role_of(at) == GZ_ROLE_MAPPING && only_moves_a_picture(at)) {
            at->builder = &visual_mapping;
            gz_note_roles(at->node);
        }
        if (edit->parent) {
            check_latecomer(at);
        }
    }
    for (size_t i = 0; i < loader->node_settings.count; i++) {
        refuse_tagged_solving(&loader->node_settings.items[i]);
    }
    return GRAZE_OK;
}
