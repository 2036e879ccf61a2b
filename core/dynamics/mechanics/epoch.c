/* Brings the mechanics up to date in an epoch, or back to where they were if it fails.
 *
 * New tables are derived beside the old ones, and all else that changes is saved first. */
#include "dynamics/mechanics/data.h"

#include <string.h>

graze_status gz_mechanics_create(gz_engine *engine) {
    gz_lasting *lasting = GZ_NEW(&engine->arena, gz_lasting, 1);
    GZ_NEED(lasting && (engine->mechanics = gz_alloc(1, sizeof *engine->mechanics)));
    engine->mechanics->lasting = lasting;
    return GRAZE_OK;
}

bool gz_is_mechanics(const gz_component *component) {
    const gz_role role = component->builder->role;
    const gz_state *state = role == GZ_ROLE_STATE ? component->product : NULL;
    return state ? !state->body : role >= GZ_ROLE_MASS && role <= GZ_ROLE_GROUP_MANAGER;
}

gz_arena *gz_derived_arena(gz_engine *engine) {
    return &engine->mechanics->arena;
}

graze_status gz_remember(gz_engine *engine, void *memory, size_t size) {
    gz_undo *undo = &engine->mechanics->lasting->undo;
    if (engine->mechanics->lasting->loaded) {
        const void *copy = gz_arena_copy(&undo->copies, memory, 1, size);
        GZ_NEED(copy && gz_array_push(&undo->saved, (gz_saved_bytes){memory, copy, size}));
    }
    return GRAZE_OK;
}

static graze_status remember_components(gz_engine *engine) {
    for (gz_node *node = engine->root; node; node = gz_next_node(node, engine->root)) {
        for (gz_component *at = node->components; at; at = at->next) {
            if (at->instance && gz_is_mechanics(at)) {
                GZ_TRY(gz_remember(engine, at->instance, at->class->about.instance_size));
            }
        }
    }
    return GRAZE_OK;
}

graze_status gz_mechanics_update(gz_engine *engine) {
    if (!engine->world.changes.mechanics) {
        return gz_place_bodies(engine);
    }
    GZ_TRY(remember_components(engine));
    gz_mechanics *earlier = engine->mechanics, *mechanics = gz_alloc(1, sizeof *mechanics);
    GZ_NEED(mechanics);
    *mechanics = (gz_mechanics){.lasting = earlier->lasting};
    earlier->lasting->undo.mechanics = earlier;
    engine->mechanics = mechanics;
    GZ_TRY(gz_form_groups(engine));
    GZ_TRY(gz_lay_out_states(engine, earlier));
    GZ_TRY(gz_assign_parts(engine));
    GZ_TRY(gz_plan_stiffness(engine));
    gz_start_projections(engine);
    gz_mechanics_update_mapped(engine);
    return GRAZE_OK;
}

static void free_derivation(gz_mechanics *mechanics) {
    for (uint32_t i = 0; i < mechanics->group_count; i++) {
        gz_group_data *data = mechanics->groups[i].data;
        gz_array_free(&data->forces);
        gz_array_free(&data->mappings);
        gz_array_free(&data->projections);
        gz_array_free(&data->couplings);
        gz_array_free(&data->followers);
        gz_array_free(&data->outer);
        gz_array_free(&data->multipliers);
        gz_array_free(&data->loads);
        gz_array_free(&data->rows);
        gz_array_free(&data->terms);
        gz_assembly_free(data->assembly);
    }
    gz_array_free(&mechanics->forces);
    gz_array_free(&mechanics->watchful);
    gz_array_free(&mechanics->mappings);
    gz_array_free(&mechanics->projections);
    gz_array_free(&mechanics->batches);
    gz_arena_free(&mechanics->arena);
    gz_free(mechanics);
}

/* Frees what `undo` holds, which is no longer in force. */
static void end_epoch(gz_undo *undo) {
    if (undo->mechanics) {
        free_derivation(undo->mechanics);
    }
    gz_drop_memory(undo->arrays);
    gz_free(undo->applied);
    gz_array_free(&undo->saved);
    gz_arena_free(&undo->copies);
    *undo = (gz_undo){0};
}

void gz_mechanics_commit(gz_engine *engine) {
    gz_lasting *lasting = engine->mechanics->lasting;
    if (lasting->undo.mechanics) {
        size_t kept = 0;
        for (size_t i = 0; i < lasting->parts.count; i++) {
            if (!lasting->parts.items[i].source->removed) {
                lasting->parts.items[kept++] = lasting->parts.items[i];
            }
        }
        lasting->committed_parts = lasting->parts.count = kept;
    }
    lasting->loaded = true;
    end_epoch(&lasting->undo);
}

void gz_mechanics_revert(gz_engine *engine) {
    gz_mechanics *failed = engine->mechanics;
    gz_lasting *lasting = failed->lasting;
    gz_undo *undo = &lasting->undo;
    if (!lasting->loaded) {
        return;
    }
    if (undo->arrays) {
        undo->arrays = engine->world.x;
        undo->applied = engine->world.applied;
    }
    for (size_t i = undo->saved.count; i--;) {
        memcpy(undo->saved.items[i].memory, undo->saved.items[i].copy, undo->saved.items[i].size);
    }
    lasting->parts.count = lasting->committed_parts;
    if (undo->mechanics) {
        engine->mechanics = undo->mechanics;
        undo->mechanics = failed;
        gz_mechanics_update_mapped(engine);
    }
    end_epoch(undo);
}

void gz_mechanics_free(gz_engine *engine) {
    if (engine->mechanics) {
        gz_lasting *lasting = engine->mechanics->lasting;
        end_epoch(&lasting->undo);
        gz_array_free(&lasting->parts);
        gz_array_free(&lasting->penalties);
        gz_drop_memory(engine->world.x);
        gz_free(engine->world.applied);
        free_derivation(engine->mechanics);
        engine->mechanics = NULL;
    }
}
