/* Each part of a remesh gets a new arena. The old ones are freed when the epoch has ended. */
#include "scene/remesh.h"

#include "dynamics/mechanics.h"
#include "scene/edit.h"
#include "scene/journal.h"
#include "scene/live.h"
#include "scene/message_filter.h"

#include <string.h>

typedef struct job {
    gz_engine *engine;
    gz_remesh remesh;
    gz_components followers;
    GZ_ARRAY(gz_arena *) spent;
    gz_arena scratch;
} job;

static graze_status renew_arena(job *self, gz_component *component) {
    GZ_NEED(gz_array_reserve(&self->spent, self->spent.count + 2));
    gz_arena *fresh = gz_alloc(1, sizeof *fresh);
    GZ_NEED(fresh);
    self->spent.items[self->spent.count++] = component->remeshed;
    self->spent.items[self->spent.count++] = component->tables;
    component->remeshed = fresh;
    component->tables = NULL;
    return GRAZE_OK;
}

static bool all_below(graze_indices list, size_t limit, bool or_none) {
    for (size_t i = 0; i < list.count; i++) {
        if (list.values[i] >= limit && !(or_none && list.values[i] == GZ_NONE)) {
            return false;
        }
    }
    return true;
}

/* A remesher checks its own edits, in its own words. This is for those of a checkpoint. */
static bool fits(const gz_mesh_edit *edit, const gz_topology *topology, size_t points) {
    if (edit->kind >= GZ_CELL_KINDS) {
        return false;
    }
    const size_t count = gz_cell_count(&topology->mesh, edit->kind);
    const size_t width = gz_corner_count(edit->kind);
    bool sound = edit->added.count % width == 0 && all_below(edit->removed, count, false) &&
                 (!edit->origins.count || edit->origins.count == edit->added.count / width) &&
                 all_below(edit->origins, count, true) &&
                 all_below(edit->added, points + edit->birth_count, false) &&
                 all_below(edit->lost_points, points, false);
    for (size_t i = 0; i < edit->birth_count; i++) {
        sound &=
            all_below((graze_indices){edit->births[i].ancestors, GZ_MOST_ANCESTORS}, points, false);
    }
    return sound;
}

static graze_status begin_edits(job *self, const gz_mesh_edit *edit, uint32_t points) {
    gz_remeshed_topology *first = self->remesh.topologies.items;
    first->edit = *edit;
    for (gz_remeshed_topology *at = first; at < first + self->remesh.topologies.count; at++) {
        if (at->mapping) {
            const gz_remeshed_topology *input = first;
            while (input->source != at->mapping->input) {
                input++;
            }
            GZ_TRY(at->mapping->pass_on(at->mapping, &input->edit, &input->edited, &self->scratch,
                                        &at->edit));
            if (at->mapping->if_both_grow && input->edit.added.count && at->edit.added.count) {
                gz_warn_in_remesh(&self->remesh, at->source, at->mapping->if_both_grow);
            }
        }
        const gz_topology *topology = at->source->product;
        GZ_TRY(gz_begin_mesh_edit(&self->scratch, &topology->mesh, points, &at->edit, &at->edited));
    }
    return GRAZE_OK;
}

static void mark(bool *flags, graze_indices points, bool value) {
    for (size_t i = 0; i < points.count; i++) {
        flags[points.values[i]] = value;
    }
}

static graze_status map_points(job *self, const gz_mesh_edit *edit, uint32_t old_count) {
    const gz_edited_mesh *edited = &self->remesh.topologies.items->edited;
    bool *gone = GZ_NEW(&self->scratch, bool, old_count + edit->birth_count);
    uint32_t *origins = GZ_NEW(&self->scratch, uint32_t, edit->birth_count);
    GZ_NEED(gone && origins);
    mark(gone, edited->removed, !edit->keeps_points);
    mark(gone, edited->near_after, false);
    mark(gone, edit->lost_points, true);
    for (size_t i = 0; i < edit->birth_count; i++) {
        origins[i] = edit->births[i].ancestors[0];
    }
    return gz_map_indices(&self->scratch, old_count, (uint32_t)edit->birth_count, origins, gone,
                          &self->remesh.points);
}

/* A new point gets the weighted sum of its ancestors' first `blended` numbers, and the others of
 * its heaviest ancestor. One point is to spare, as the kernels read past the last. */
static double *move_numbers(const job *self, gz_arena *arena, const double *old, size_t width,
                            size_t blended) {
    const gz_index_map *map = &self->remesh.points;
    const gz_mesh_edit *edit = &self->remesh.topologies.items->edit;
    double *moved = GZ_NEW(arena, double, ((size_t)map->count + 1) * width);
    for (size_t i = 0; moved && i < map->count; i++) {
        memcpy(moved + i * width, old + map->before[i] * width, width * sizeof *old);
    }
    for (size_t i = 0; moved && i < edit->birth_count; i++) {
        const gz_birth *birth = &edit->births[i];
        const uint32_t point = map->now[map->old_count + i];
        for (size_t k = 0; k < blended; k++) {
            double sum = 0;
            for (size_t j = 0; j < GZ_MOST_ANCESTORS; j++) {
                sum += birth->weights[j] * old[birth->ancestors[j] * width + k];
            }
            moved[point * width + k] = sum;
        }
    }
    return moved;
}

static graze_status move_state(job *self, gz_remeshed_state *moved) {
    gz_state *state = moved->state;
    const double *applied = self->engine->world.applied;
    const size_t x_width = gz_position_width(state), v_width = gz_velocity_width(state);
    GZ_TRY(renew_arena(self, state->source));
    gz_arena *arena = state->source->remeshed;
    double *x = move_numbers(self, arena, state->x, x_width, 3);
    double *v = move_numbers(self, arena, state->v, v_width, v_width);
    const double *rest = move_numbers(self, arena, state->rest, x_width, 3);
    GZ_NEED(x && v && rest);
    GZ_NEED(!applied || (moved->applied = move_numbers(self, &self->scratch,
                                                       applied + state->offset, v_width, 0)));
    moved->old_rest = state->rest;
    state->x = x;
    state->v = v;
    state->rest = rest;
    state->size = self->remesh.points.count;
    state->remeshes++;
    return GRAZE_OK;
}

/* The caller's forces stay on their points. A new point has none. */
static void apply_forces_again(const job *self, const gz_remeshed_state *moved) {
    const size_t width = gz_velocity_width(moved->state);
    for (uint32_t i = 0; moved->applied && i < moved->state->size; i++) {
        if (!gz_is_new(&self->remesh.points, i)) {
            memcpy(self->engine->world.applied + moved->state->offset + i * width,
                   moved->applied + i * width, width * sizeof(double));
        }
    }
}

static graze_status finish_topology(job *self, gz_remeshed_topology *at) {
    gz_topology *topology = at->source->product;
    gz_mesh mesh;
    GZ_TRY(renew_arena(self, at->source));
    GZ_TRY(gz_finish_mesh_edit(&self->scratch, &at->edited, &self->remesh.points,
                               at->source->remeshed, &mesh));
    topology->mesh = mesh;
    topology->point_count = self->remesh.points.count;
    topology->grid = NULL;
    return GRAZE_OK;
}

static graze_status run_follower(job *self, gz_component *component) {
    const graze_component *about = &component->class->about;
    const gz_builder *builder = component->builder;
    for (size_t i = 0; component->instance && i < about->attribute_count; i++) {
        GZ_TRY(gz_own_value(&about->attributes[i], component->instance, &self->engine->arena));
    }
    GZ_TRY(builder->remesh(component->instance, component, self->engine, &self->remesh));
    return builder->derive ? builder->derive(component->instance, component, self->engine)
                           : GRAZE_OK;
}

static graze_status follow(job *self, gz_component *component) {
    gz_engine *engine = self->engine;
    GZ_TRY(renew_arena(self, component));
    const gz_arena lasting = engine->arena;
    engine->arena = (gz_arena){0};
    const graze_status status = run_follower(self, component);
    *component->remeshed = engine->arena;
    engine->arena = lasting;
    gz_slot_changes *models = &engine->world.changes.models;
    GZ_NEED(gz_role_of(component) != GZ_ROLE_MODEL ||
            (gz_array_push(&models->removed, component->ordinal) &&
             gz_array_push(&models->added, component->ordinal)));
    return status;
}

static graze_status run(job *self, graze_simulation *simulation, gz_component *topology,
                        const gz_mesh_edit *edit) {
    gz_remesh *remesh = &self->remesh;
    GZ_TRY(gz_find_remeshed(topology, remesh, &self->followers));
    const uint32_t points = remesh->states.items->state->size;
    if (!fits(edit, topology->product, points)) {
        return gz_refuse(topology, "a change names points or elements that it does not have");
    }
    GZ_TRY(gz_keep_remesh(topology, edit, &self->followers));
    GZ_TRY(begin_edits(self, edit, points + (uint32_t)edit->birth_count));
    GZ_TRY(map_points(self, edit, points));
    for (size_t i = 0; i < remesh->states.count; i++) {
        GZ_TRY(move_state(self, &remesh->states.items[i]));
    }
    for (size_t i = 0; i < remesh->topologies.count; i++) {
        GZ_TRY(finish_topology(self, &remesh->topologies.items[i]));
    }
    for (size_t i = 0; i < self->followers.count; i++) {
        GZ_TRY(follow(self, self->followers.items[i]));
    }
    self->engine->world.changes.mechanics = true;
    GZ_TRY(gz_commit(simulation));
    for (size_t i = 0; i < remesh->states.count; i++) {
        apply_forces_again(self, &remesh->states.items[i]);
    }
    return GRAZE_OK;
}

/* After a failure they no longer fit each other, so the caller's queries are left nothing to read.
 */
static void empty_parts(const job *self) {
    gz_world *world = &self->engine->world;
    for (size_t i = 0; i < self->remesh.states.count; i++) {
        self->remesh.states.items[i].state->size = 0;
    }
    for (size_t i = 0; i < self->remesh.topologies.count; i++) {
        ((gz_topology *)self->remesh.topologies.items[i].source->product)->mesh = (gz_mesh){0};
    }
    for (size_t i = 0; i < self->followers.count; i++) {
        if (gz_role_of(self->followers.items[i]) == GZ_ROLE_MODEL) {
            gz_model_at(world, self->followers.items[i]->ordinal)->element_count = 0;
        }
    }
    world->found.touches.count = world->found.contacts.count = world->found.forces.count = 0;
}

graze_status gz_remesh_topology(graze_simulation *simulation, gz_component *topology,
                                const gz_mesh_edit *edit) {
    gz_message_filter filter;
    job self = {.engine = &simulation->engine, .remesh.errors_only = &filter.errors_only};
    gz_start_filtering(&filter, &simulation->engine.runtime.report);
    filter.errors_only = true;
    const graze_status status = run(&self, simulation, topology, edit);
    gz_stop_filtering(&filter);
    if (status != GRAZE_OK && self.spent.count) {
        empty_parts(&self);
    }
    for (size_t i = 0; i < self.spent.count; i++) {
        gz_delete_arena(self.spent.items[i]);
    }
    gz_array_free(&self.spent);
    gz_array_free(&self.followers);
    gz_array_free(&self.remesh.topologies);
    gz_array_free(&self.remesh.states);
    gz_arena_free(&self.scratch);
    return status;
}

graze_status gz_run_remeshers(graze_simulation *simulation, bool after_step) {
    const gz_graph *graph = simulation->graph;
    for (size_t i = 0; graph->has_remesher && i < graph->spawners.count; i++) {
        const gz_component *at = graph->spawners.items[i];
        gz_remesher *remesher = gz_role_of(at) == GZ_ROLE_REMESHER ? at->product : NULL;
        const bool asked = remesher && remesher->after_step == after_step;
        GZ_TRY(asked && at->live ? gz_follow_links_of(simulation, at) : GRAZE_OK);
        for (bool due = asked; due;) {
            gz_arena scratch = {0};
            gz_mesh_edit edit = {0};
            due = false;
            graze_status status =
                remesher->next_edit(remesher, &simulation->engine, &scratch, &edit, &due);
            if (status == GRAZE_OK && due) {
                status = gz_remesh_topology(simulation, remesher->topology, &edit);
            }
            gz_arena_free(&scratch);
            GZ_TRY(status);
        }
    }
    return GRAZE_OK;
}
