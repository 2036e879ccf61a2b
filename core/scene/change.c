/* Setting attributes between steps.
 *
 * A component's new values and the tables that follow from them go into a new arena. So the old
 * ones are whole if the epoch fails, and are freed if it does not. */
#include "scene/change.h"

#include "base/number.h"
#include "base/words.h"
#include "dynamics/force.h"
#include "graph/settings.h"
#include "scene/edit.h"
#include "scene/journal.h"
#include "scene/language.h"
#include "scene/loader.h"

#include <string.h>

static const char node_changeable[] = "gravity dt";

/* The changes of one epoch, until it has succeeded. */
typedef struct revision {
    graze_simulation *simulation;
    GZ_ARRAY(gz_change *) records;
    GZ_ARRAY(struct new_tables {
        gz_component *component;
        gz_arena *arena;
    })
    tables;
} revision;

bool gz_is_changeable(const gz_class *class, const graze_attribute *attribute) {
    const gz_builder *builder = gz_class_builder(class);
    const char *names = class == &gz_language[GZ_TAG_NODE] ? node_changeable
                        : builder                          ? builder->changeable
                                                           : NULL;
    const bool flagged = attribute->flags & GRAZE_CHANGEABLE && class->guest_interface && builder &&
                         builder->role != GZ_ROLE_MODEL;
    return attribute->type != GRAZE_IGNORED &&
           (flagged || gz_word_index(names, attribute->name) >= 0);
}

static void swap_arenas(gz_arena *a, gz_arena *b) {
    const gz_arena held = *a;
    *a = *b;
    *b = held;
}

/* Reads the value into the component's instance, and makes its record. */
static graze_status read_value(revision *self, gz_component *component, gz_setting setting,
                               const graze_attribute **row) {
    GZ_TRY(gz_require_attribute(component, setting.name));
    *row = gz_find_attribute(&component->class->about, setting.name);
    if (!*row || !gz_is_changeable(component->class, *row)) {
        return gz_refuse(component,
                         "\"%s\" cannot change in a run" GZ_HINT
                         "`graze describe %s` marks the attributes that can",
                         setting.name, component->class->about.name);
    }
    if (*gz_skip_space(setting.value) == '@') {
        return gz_refuse(component, "\"%s\" cannot become a link in a run", setting.name);
    }
    GZ_TRY(gz_apply_again(component, *row, setting.value));
    if (!((*row)->flags & GZ_IN_STATE)) {
        gz_component *owner = component->class == &gz_language[GZ_TAG_NODE] ? NULL : component;
        GZ_NEED(gz_array_push(&self->records, NULL));
        GZ_NEED(self->records.items[self->records.count - 1] =
                    gz_new_change(owner, (*row)->name, setting.value));
    }
    return GRAZE_OK;
}

/* A stage's `prepare` resizes its arrays, so of a stage only the attributes may be put back. */
static graze_status move_values(gz_engine *engine, gz_component *component) {
    const graze_component *about = &component->class->about;
    if (!gz_is_stage(component)) {
        GZ_TRY(gz_remember(engine, component->instance, about->instance_size));
    }
    for (const graze_attribute *row = about->attributes;
         row < about->attributes + about->attribute_count; row++) {
        if (gz_is_changeable(component->class, row)) {
            GZ_TRY(
                gz_remember(engine, (char *)component->instance + row->offset, gz_field_size(row)));
            GZ_TRY(gz_own_value(row, component->instance, &engine->arena));
        }
    }
    return GRAZE_OK;
}

static graze_status read_values(revision *self, gz_component *component, const gz_setting *settings,
                                size_t count, gz_arena *lasting) {
    gz_engine *engine = &self->simulation->engine;
    const gz_builder *builder = component->builder;
    for (size_t i = 0; i < count; i++) {
        const graze_attribute *row;
        GZ_TRY(read_value(self, component, settings[i], &row));
        if (builder->change) {
            swap_arenas(&engine->arena, lasting);
            const graze_status status =
                builder->change(component->instance, component, engine, row);
            swap_arenas(&engine->arena, lasting);
            GZ_TRY(status);
        }
    }
    return builder->derive ? builder->derive(component->instance, component, engine) : GRAZE_OK;
}

/* With a new arena as the engine's, and the arena of the component's edit in `lasting`. */
static graze_status revise(revision *self, gz_component *component, const gz_setting *settings,
                           size_t count, gz_arena *lasting) {
    gz_engine *engine = &self->simulation->engine;
    if (component->instance) {
        GZ_TRY(move_values(engine, component));
        return read_values(self, component, settings, count, lasting);
    }
    GZ_NEED(component->instance = gz_arena_copy(&engine->arena, component->class->defaults, 1,
                                                component->class->about.instance_size));
    const graze_status status = read_values(self, component, settings, count, lasting);
    component->instance = NULL;
    gz_arena_free(&engine->arena);
    return status;
}

/* `before` is the component's force, if it has one, as it was. Other values leave the pattern of
 * the stiffness alone, so a load can be set in every step at little cost. */
static graze_status list_change(gz_world *world, const gz_component *component,
                                const gz_force *before) {
    gz_changes *changes = &world->changes;
    const gz_force *force = component->product;
    switch (gz_role_of(component)) {
    case GZ_ROLE_STATE:
        GZ_NEED(gz_array_push(&changes->states.changed, component->ordinal));
        break;
    case GZ_ROLE_MODEL:
        GZ_NEED(gz_array_push(&changes->models.changed, component->ordinal));
        break;
    case GZ_ROLE_JOINT:
        GZ_NEED(gz_array_push(&changes->joints.changed, component->ordinal));
        break;
    case GZ_ROLE_FORCE:
        changes->mechanics |= force->stencil.corners != before->stencil.corners ||
                              force->stencil.count != before->stencil.count ||
                              force->stencil.places != before->stencil.places ||
                              force->add_damping != before->add_damping ||
                              force->multiply != before->multiply;
        break;
    default:
        changes->settings |= !gz_is_mechanics(component);
        changes->mechanics |= component->node->graph->has_mechanics && !gz_is_stage(component);
    }
    return GRAZE_OK;
}

static graze_status change_component(revision *self, gz_component *component,
                                     const gz_setting *settings, size_t count) {
    gz_graph *graph = self->simulation->graph;
    gz_engine *engine = graph->engine;
    const bool is_force = gz_role_of(component) == GZ_ROLE_FORCE;
    const gz_force before = is_force ? *(const gz_force *)component->product : (gz_force){0};
    /* A message would else make the path in the new arena, which may be freed. */
    GZ_NEED(gz_node_path(component->node));
    GZ_TRY(gz_remember(engine, component->given, sizeof component->given));
    GZ_NEED(gz_array_reserve(&self->tables, self->tables.count + 1));
    gz_arena *arena = gz_alloc(1, sizeof *arena);
    GZ_NEED(arena);
    self->tables.items[self->tables.count++] = (struct new_tables){component, arena};
    gz_enter_edit(graph, component->edit);
    swap_arenas(&engine->arena, arena);
    const graze_status status = revise(self, component, settings, count, arena);
    swap_arenas(&engine->arena, arena);
    gz_enter_edit(graph, &graph->load);
    GZ_TRY(status);
    return list_change(&engine->world, component, &before);
}

static graze_status change_node(revision *self, gz_node *node, const gz_setting *settings,
                                size_t count) {
    gz_engine *engine = &self->simulation->engine;
    gz_world *world = &engine->world;
    gz_node_attributes values = {.dt = world->dt};
    gz_store3(values.gravity, world->gravity);
    gz_component root = {.node = node,
                         .class = &gz_language[GZ_TAG_NODE],
                         .builder = &(gz_builder){.role = GZ_ROLE_OTHER},
                         .tag = "Node",
                         .place = node->place,
                         .instance = &values};
    for (size_t i = 0; i < count; i++) {
        const graze_attribute *row;
        GZ_TRY(read_value(self, &root, settings[i], &row));
    }
    if (node->parent) {
        return gz_refuse(&root, "only the root's \"%s\" counts", settings->name);
    }
    if (values.dt == 0) {
        return gz_refuse(&root, "\"dt\" must be above zero");
    }
    GZ_TRY(gz_remember(engine, &world->gravity, sizeof world->gravity));
    GZ_TRY(gz_remember(engine, &world->dt, sizeof world->dt));
    world->gravity = gz_load3(values.gravity);
    world->dt = values.dt;
    world->changes.settings = true;
    world->changes.mechanics = node->graph->has_mechanics;
    return GRAZE_OK;
}

/* Commits the epoch if `status` is good, and else takes it back. */
static graze_status finish(revision *self, graze_status status) {
    self->simulation->engine.world.changes.attributes_only = true;
    status = status == GRAZE_OK ? gz_commit(self->simulation) : status;
    if (status != GRAZE_OK) {
        gz_roll_back(self->simulation);
    }
    for (size_t i = 0; i < self->records.count; i++) {
        if (status == GRAZE_OK) {
            gz_keep_change(self->simulation, self->records.items[i]);
        } else {
            gz_free(self->records.items[i]);
        }
    }
    for (size_t i = 0; i < self->tables.count; i++) {
        gz_component *component = self->tables.items[i].component;
        gz_arena *spent = self->tables.items[i].arena;
        if (status == GRAZE_OK && spent->blocks) {
            spent = component->tables;
            component->tables = self->tables.items[i].arena;
        }
        if (spent) {
            gz_arena_free(spent);
            gz_free(spent);
        }
    }
    gz_array_free(&self->records);
    gz_array_free(&self->tables);
    return status;
}

graze_status gz_change_attributes(graze_simulation *simulation, gz_component *component,
                                  const gz_setting *settings, size_t count) {
    revision self = {.simulation = simulation};
    return finish(&self, component ? change_component(&self, component, settings, count)
                                   : change_node(&self, simulation->graph->root, settings, count));
}

/* Every component of a class, or the first of a name or class in a node. */
static gz_component *next_match(gz_graph *graph, const char *target, const gz_component *after) {
    gz_component *at;
    if (*target != '/') {
        for (at = gz_next_component(graph, after); at && !gz_is_of_class(at, target);) {
            at = gz_next_component(graph, at);
        }
        return at;
    }
    const char *name = strrchr(target, '/') + 1;
    const gz_node *node = after ? NULL : gz_node_at(graph->root, target, (size_t)(name - target));
    for (at = node ? node->components : NULL; at && !gz_is_called(at, name);) {
        at = at->next;
    }
    return at;
}

static graze_status change_matches(revision *self, const char *key, const char *value) {
    gz_graph *graph = self->simulation->graph;
    const char *dot = strrchr(key, '.');
    const char *target = gz_arena_text(&graph->loading, key, dot ? (size_t)(dot - key) : 0);
    const gz_setting setting = {dot ? dot + 1 : key, value};
    GZ_NEED(target);
    GZ_TRY(*key == '/' ? gz_index_nodes(graph) : GRAZE_OK);
    gz_node *node = gz_node_of_key(graph, (gz_word){target, strlen(target)}, setting.name);
    if (node) {
        return change_node(self, node, &setting, 1);
    }
    gz_component *at = next_match(graph, target, NULL);
    if (!at) {
        return gz_error(&graph->runtime->report, (gz_place){graph->scene_path, 0},
                        "there is nothing to set by the key \"%s\"" GZ_HINT
                        "a key is Class.attribute or /node/component.attribute; a Param cannot "
                        "change in a run",
                        key);
    }
    for (; at; at = next_match(graph, target, at)) {
        GZ_TRY(change_component(self, at, &setting, 1));
    }
    return GRAZE_OK;
}

graze_status gz_set_attribute(graze_simulation *simulation, const char *key, const char *value) {
    revision self = {.simulation = simulation};
    return finish(&self, change_matches(&self, key, value));
}
