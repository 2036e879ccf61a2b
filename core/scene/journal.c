/* Saving the journal. replay.c reads it, in the same order. */
#include "scene/journal.h"

#include "graph/spawn.h"

#include <string.h>

gz_change *gz_new_change(gz_component *component, const char *name, const char *value) {
    const size_t name_size = strlen(name) + 1, value_size = strlen(value) + 1;
    gz_change *change = gz_alloc(1, sizeof *change + name_size + value_size);
    if (change) {
        char *texts = (char *)(change + 1);
        *change = (gz_change){
            NULL,
            component,
            {memcpy(texts, name, name_size), memcpy(texts + name_size, value, value_size)}};
    }
    return change;
}

void gz_keep_change(graze_simulation *simulation, gz_change *change) {
    gz_change **link =
        change->component ? &change->component->changes : &simulation->graph->root_changes;
    for (gz_change *old; (old = *link);) {
        if (strcmp(old->setting.name, change->setting.name) == 0) {
            *link = old->next;
            gz_free(old);
        } else {
            link = &old->next;
        }
    }
    *link = change;
    simulation->graph->has_changes = true;
}

static const void *append(char **next, const void *bytes, size_t size) {
    *next += size;
    return size ? memcpy(*next - size, bytes, size) : NULL;
}

graze_status gz_keep_remesh(gz_component *topology, const gz_mesh_edit *edit,
                            const gz_components *followers) {
    gz_graph *graph = topology->node->graph;
    gz_past_edit past = {topology, .edit = *edit};
    graze_indices *lists[] = {GZ_EDIT_LISTS(&past.edit)};
    const size_t births = edit->birth_count * sizeof *edit->births;
    size_t size = births;
    for (size_t i = 0; i < GZ_COUNT(lists); i++) {
        size += lists[i]->count * sizeof(uint32_t);
    }
    GZ_NEED(gz_array_reserve(&graph->history, graph->history.count + followers->count + 1));
    char *next = past.memory = gz_alloc(1, size + 1);
    GZ_NEED(next);
    past.edit.births = append(&next, edit->births, births);
    for (size_t i = 0; i < GZ_COUNT(lists); i++) {
        lists[i]->values = append(&next, lists[i]->values, lists[i]->count * sizeof(uint32_t));
    }
    for (size_t i = 0; i < followers->count; i++) {
        gz_component *follower = followers->items[i];
        if (follower->changes) {
            graph->history.items[graph->history.count++] =
                (gz_past_edit){follower, .changes = follower->changes};
            follower->changes = NULL;
        }
    }
    graph->history.items[graph->history.count++] = past;
    return GRAZE_OK;
}

static void save_number(gz_archive *archive, uint64_t number) {
    gz_archive_field(archive, number);
}

static void save_bytes(gz_archive *archive, const void *bytes, size_t size) {
    save_number(archive, size);
    if (size) {
        gz_archive_bytes(archive, (void *)bytes, size);
    }
}

static void save_text(gz_archive *archive, const char *text) {
    save_bytes(archive, text, strlen(text) + 1);
}

/* A node's path, and the place of a component in it from 1, or else 0. */
static void save_address(gz_archive *archive, gz_node *node, const gz_component *component) {
    const char *path = gz_node_path(node);
    uint64_t place = component != NULL;
    for (const gz_component *at = node->components; component && at != component; at = at->next) {
        place++;
    }
    archive->status = path ? archive->status : GRAZE_OUT_OF_MEMORY;
    save_text(archive, path ? path : "");
    save_number(archive, place);
}

static void save_gone(gz_archive *archive, const gz_edit *edit) {
    const size_t size = edit->parts / 8 + 1;
    uint8_t any = 0;
    for (size_t i = 0; i < size; i++) {
        any |= edit->gone[i];
    }
    save_bytes(archive, edit->gone, any ? size : 0);
}

static void save_edit(gz_archive *archive, const gz_world *world, const gz_edit *edit) {
    save_address(archive, edit->parent, edit->spawn);
    save_text(archive, edit->xml ? edit->xml : "");
    save_number(archive, edit->copy);
    save_number(archive, edit->first_state);
    save_number(archive, edit->first_model);
    save_number(archive, edit->first_joint);
    save_gone(archive, edit);
    save_bytes(archive, edit->repeats.items, edit->repeats.count * sizeof *edit->repeats.items);
    for (size_t i = 0; i < edit->snapshots.count; i++) {
        const gz_snapshot *snapshot = &edit->snapshots.items[i];
        const gz_state *state = gz_state_at(world, snapshot->state.index);
        if (gz_table_id(&world->states, snapshot->state.index).generation ==
            snapshot->state.generation) {
            save_number(archive, state->index + 1);
            save_bytes(archive, snapshot->numbers, snapshot->count * sizeof(double));
        }
    }
    save_number(archive, 0);
}

static void save_changes(gz_archive *archive, gz_node *node, const gz_change *change) {
    if (change) {
        save_number(archive, GZ_SAVED_CHANGES);
        save_address(archive, node, change->component);
    }
    for (; change; change = change->next) {
        save_text(archive, change->setting.name);
        save_text(archive, change->setting.value);
        save_number(archive, change->next != NULL);
    }
}

static void save_past_edit(gz_archive *archive, gz_past_edit past) {
    if (past.changes) {
        save_changes(archive, past.component->node, past.changes);
        return;
    }
    const graze_indices *lists[] = {GZ_EDIT_LISTS(&past.edit)};
    save_number(archive, GZ_SAVED_REMESH);
    save_address(archive, past.component->node, past.component);
    save_number(archive, past.edit.kind);
    save_number(archive, past.edit.keeps_points);
    save_bytes(archive, past.edit.births, past.edit.birth_count * sizeof *past.edit.births);
    for (size_t i = 0; i < GZ_COUNT(lists); i++) {
        save_bytes(archive, lists[i]->values, lists[i]->count * sizeof(uint32_t));
    }
}

/* Each item of a list follows a number that is not 0. */
void gz_journal_save(graze_simulation *simulation, gz_archive *archive) {
    const gz_graph *graph = simulation->graph;
    const gz_world *world = &simulation->engine.world;
    save_number(archive, world->states.count);
    save_number(archive, world->models.count);
    save_number(archive, world->joints.count);
    save_gone(archive, &graph->load);
    for (const gz_edit *edit = graph->load.next; edit; edit = edit->next) {
        save_number(archive, 1);
        save_edit(archive, world, edit);
    }
    save_number(archive, 0);
    for (size_t i = 0; i < graph->spawners.count; i++) {
        if (gz_role_of(graph->spawners.items[i]) == GZ_ROLE_SPAWN) {
            save_number(archive, ((const gz_spawn *)graph->spawners.items[i]->product)->next);
        }
    }
    for (size_t i = 0; i < graph->history.count; i++) {
        save_past_edit(archive, graph->history.items[i]);
    }
    save_changes(archive, graph->root, graph->root_changes);
    for (gz_component *at = NULL; graph->has_changes && (at = gz_next_component(graph, at));) {
        save_changes(archive, at->node, at->changes);
    }
    save_number(archive, 0);
}
