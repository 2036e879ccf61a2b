/* Making the journal's edits again. journal.c writes it. */
#include "base/cpu.h"
#include "graph/spawn.h"
#include "scene/change.h"
#include "scene/edit.h"
#include "scene/journal.h"
#include "scene/message_filter.h"
#include "scene/remesh.h"

#include <string.h>

enum {
    MOST_SLOTS = 1 << 26 /* Well above the 20 million components of a scene. */
};

static graze_status require(gz_archive *archive, bool holds) {
    gz_archive_require(archive, holds);
    return holds ? archive->status : GRAZE_BAD_INPUT;
}

/* Zero after a failure. */
static uint64_t read_number(gz_archive *archive) {
    uint64_t number = 0;
    gz_archive_field(archive, number);
    return archive->status == GRAZE_OK ? number : 0;
}

/* In place, and so not aligned. */
static const char *read_bytes(gz_archive *archive, size_t *size) {
    const uint64_t saved = read_number(archive);
    const char *bytes = archive->unread;
    *size = require(archive, saved <= (uint64_t)(archive->end - bytes)) == GRAZE_OK ? saved : 0;
    archive->unread += *size;
    return bytes;
}

static const char *read_text(gz_archive *archive) {
    size_t size;
    const char *text = read_bytes(archive, &size);
    return require(archive, size && !text[size - 1]) == GRAZE_OK ? text : "";
}

static graze_status read_address(gz_graph *graph, gz_archive *archive, gz_node **node,
                                 gz_component **component) {
    GZ_TRY(gz_index_nodes(graph));
    const char *path = read_text(archive);
    uint64_t place = read_number(archive);
    *node = gz_node_at(graph->root, path, strlen(path));
    GZ_TRY(require(archive, *node && (*node)->active));
    for (*component = place ? (*node)->components : NULL; *component && place > 1; place--) {
        *component = (*component)->next;
    }
    return require(archive, *component || !place);
}

static graze_status replay_removals(graze_simulation *simulation, gz_archive *archive) {
    gz_node *root = simulation->graph->root;
    size_t size;
    const uint8_t *gone = (const uint8_t *)read_bytes(archive, &size);
    if (!size) {
        return archive->status;
    }
    GZ_TRY(require(archive, size == root->edit->parts / 8 + 1));
    GZ_ARRAY(gz_node *) nodes = {0};
    graze_status status = gz_index_nodes(simulation->graph);
    for (gz_node *node = root; node && status == GRAZE_OK; node = gz_next_node(node, root)) {
        if (gz_is_gone(gone, node->serial) && !gz_array_push(&nodes, node)) {
            status = GRAZE_OUT_OF_MEMORY;
        }
    }
    status = status == GRAZE_OK ? gz_remove_nodes(simulation, nodes.items, nodes.count) : status;
    gz_array_free(&nodes);
    return status;
}

static graze_status replay_snapshots(const gz_world *world, gz_archive *archive) {
    for (uint64_t number; (number = read_number(archive));) {
        GZ_TRY(require(archive, gz_table_holds(&world->states, number - 1)));
        const gz_state *state = gz_state_at(world, number - 1);
        const size_t positions = state->size * gz_position_width(state) * sizeof(double);
        size_t size;
        const char *bytes = read_bytes(archive, &size);
        GZ_TRY(require(archive, size == positions + state->size * gz_velocity_width(state) *
                                                        sizeof(double)));
        memcpy(state->x, bytes, positions);
        memcpy(state->v, bytes + positions, size - positions);
    }
    return archive->status;
}

static graze_status replay_edit(graze_simulation *simulation, gz_archive *archive) {
    gz_graph *graph = simulation->graph;
    gz_node *parent;
    gz_component *spawn;
    gz_edit *edit;
    GZ_TRY(read_address(graph, archive, &parent, &spawn));
    const char *xml = read_text(archive);
    GZ_TRY(require(archive, spawn
                                ? gz_role_of(spawn) == GZ_ROLE_SPAWN && !*xml
                                : *xml || (parent == graph->root && !graph->engine->rigid_solver)));
    GZ_TRY(gz_open_edit(graph, parent, &edit));
    GZ_NEED(!*xml || (edit->xml = gz_arena_text(&edit->arena, xml, strlen(xml))));
    edit->spawn = spawn;
    edit->overridden = spawn && spawn->edit->overridden;
    edit->copy = read_number(archive);
    gz_replay replay = {.first_state = (uint32_t)read_number(archive)};
    replay.first_model = (uint32_t)read_number(archive);
    replay.first_joint = (uint32_t)read_number(archive);
    replay.gone = (const uint8_t *)read_bytes(archive, &replay.gone_size);
    size_t size;
    const char *repeats = read_bytes(archive, &size);
    GZ_NEED(gz_array_resize(&edit->repeats, size / sizeof(uint32_t)));
    for (size_t i = 0; i < edit->repeats.count; i++) {
        memcpy(&edit->repeats.items[i], repeats + i * sizeof(uint32_t), sizeof(uint32_t));
        GZ_TRY(require(archive, edit->repeats.items[i]));
    }
    GZ_TRY(replay_snapshots(&graph->engine->world, archive));
    GZ_TRY(gz_queue_edit(graph, &replay));
    return graph->engine->world.changes.mechanics ? gz_commit(simulation) : GRAZE_OK;
}

static graze_status replay_changes(graze_simulation *simulation, gz_archive *archive) {
    gz_node *node;
    gz_component *component;
    GZ_TRY(read_address(simulation->graph, archive, &node, &component));
    GZ_ARRAY(gz_setting) settings = {0};
    bool enough = true;
    do {
        const char *name = read_text(archive);
        enough = gz_array_push(&settings, (gz_setting){name, read_text(archive)});
    } while (enough && read_number(archive));
    graze_status status = enough ? archive->status : GRAZE_OUT_OF_MEMORY;
    if (status == GRAZE_OK) {
        status = gz_change_attributes(simulation, component, settings.items, settings.count);
    }
    gz_array_free(&settings);
    return status;
}

/* An aligned copy, or null if memory runs out. */
static const void *read_items(gz_archive *archive, gz_arena *arena, size_t item_size,
                              size_t *count) {
    size_t size;
    const char *bytes = read_bytes(archive, &size);
    *count = size / item_size;
    return gz_arena_copy(arena, bytes, *count, item_size);
}

static graze_status replay_remesh(graze_simulation *simulation, gz_archive *archive,
                                  gz_arena *scratch) {
    gz_node *node;
    gz_component *topology;
    GZ_TRY(read_address(simulation->graph, archive, &node, &topology));
    const uint64_t kind = read_number(archive);
    GZ_TRY(require(archive, topology && gz_role_of(topology) == GZ_ROLE_TOPOLOGY &&
                                kind < GZ_CELL_KINDS && simulation->graph->has_remesher));
    gz_mesh_edit edit = {(gz_cell_kind)kind, .keeps_points = read_number(archive)};
    graze_indices *lists[] = {GZ_EDIT_LISTS(&edit)};
    GZ_NEED(edit.births = read_items(archive, scratch, sizeof *edit.births, &edit.birth_count));
    for (size_t i = 0; i < GZ_COUNT(lists); i++) {
        GZ_NEED(lists[i]->values =
                    read_items(archive, scratch, sizeof(uint32_t), &lists[i]->count));
    }
    GZ_TRY(archive->status);
    return gz_remesh_topology(simulation, topology, &edit);
}

static graze_status replay(graze_simulation *simulation, gz_archive *archive) {
    gz_graph *graph = simulation->graph;
    gz_world *world = &simulation->engine.world;
    const uint64_t states = read_number(archive), models = read_number(archive),
                   joints = read_number(archive);
    GZ_TRY(require(archive, states >= world->states.count && models >= world->models.count &&
                                states <= MOST_SLOTS && models <= MOST_SLOTS &&
                                joints >= world->joints.count && joints <= MOST_SLOTS));
    GZ_TRY(replay_removals(simulation, archive));
    GZ_NEED(gz_table_grow(&world->states, states, sizeof(gz_state)) &&
            gz_table_grow(&world->models, models, sizeof(gz_model)) &&
            gz_table_grow(&world->joints, joints, sizeof(gz_joint)));
    while (read_number(archive)) {
        GZ_TRY(replay_edit(simulation, archive));
    }
    GZ_TRY(gz_commit(simulation));
    for (size_t i = 0; i < graph->spawners.count; i++) {
        if (gz_role_of(graph->spawners.items[i]) == GZ_ROLE_SPAWN) {
            ((gz_spawn *)graph->spawners.items[i]->product)->next = read_number(archive);
        }
    }
    for (uint64_t kind; (kind = read_number(archive));) {
        gz_arena scratch = {0};
        const graze_status status = kind == GZ_SAVED_REMESH
                                        ? replay_remesh(simulation, archive, &scratch)
                                        : replay_changes(simulation, archive);
        gz_arena_free(&scratch);
        GZ_TRY(status);
    }
    return archive->status;
}

graze_status gz_journal_replay(graze_simulation *simulation, gz_archive *archive) {
    const uint64_t mode = gz_enter_float_mode();
    gz_message_filter filter;
    gz_start_filtering(&filter, &simulation->engine.runtime.report);
    filter.errors_only = true;
    simulation->graph->replaying = true;
    const graze_status status = replay(simulation, archive);
    simulation->graph->replaying = false;
    gz_stop_filtering(&filter);
    gz_restore_float_mode(mode);
    return status;
}
