/* Lays the states out in the world's arrays, so that each group's unknowns are contiguous.
 *
 * Behind the MechanicalObjects every slot of the state table has room for one frame. So a RigidBody
 * finds its slices by its slot, and leaves them to the next one there. */
#include "dynamics/mechanics/data.h"

#include <string.h>

enum {
    /* One unused slot: the kernels read one number past a point, which must not be one that another
     * thread writes. */
    GAP = 3,
    SPARE_NUMBERS = 8 /* After the end of a vector. */
};

/* Where a slice starts in `x`, and in `v`. */
typedef struct cursor {
    size_t position, velocity;
} cursor;

/* A move into new arrays. */
typedef struct relocation {
    gz_engine *engine;
    gz_world from;
    const gz_mechanics *earlier; /* Null unless the MechanicalObjects are laid out anew. */
} relocation;

static cursor advanced(cursor at, gz_state_kind kind, size_t points) {
    return (cursor){at.position + points * gz_kinds[kind].position_width,
                    at.velocity + points * gz_kinds[kind].velocity_width};
}

static cursor after_gap(cursor at) {
    return (cursor){at.position + GAP, at.velocity + GAP};
}

static cursor body_place(const gz_world *world, size_t slot) {
    const cursor first = {world->deformable_positions, world->deformable_velocities};
    return advanced(first, GZ_RIGID3, slot);
}

static void carry(const double *from, size_t from_offset, const gz_state *state, double *to) {
    if (to && from) {
        memcpy(to + state->offset, from + from_offset, gz_state_numbers(state) * sizeof *to);
    } else if (to) {
        memset(to + state->offset, 0, gz_state_numbers(state) * sizeof *to);
    }
}

/* Every value that a point carries from step to step moves here. Returns the place after it. */
static cursor place_state(const relocation *move, gz_state *state, cursor at) {
    gz_world *world = &move->engine->world;
    const bool survives = gz_is_laid_out(&move->from, state);
    const size_t old_offset = state->offset;
    state->offset = at.velocity;
    if (state->size) {
        memcpy(world->x + at.position, state->x,
               state->size * gz_position_width(state) * sizeof(double));
        carry(state->v, 0, state, world->v);
    }
    carry(survives ? move->from.applied : NULL, old_offset, state, world->applied);
    if (survives && !state->body && move->earlier) {
        const gz_mechanics *now = move->engine->mechanics;
        carry(move->earlier->work.warm_start, old_offset, state, now->work.warm_start);
        carry(move->earlier->reactions.total, old_offset, state, now->reactions.total);
    }
    state->x = world->x + at.position;
    state->v = world->v + at.velocity;
    return advanced(at, state->kind, state->size);
}

/* Gives the world new, zeroed arrays. The old ones stay until the epoch ends. */
static graze_status allocate_arrays(gz_engine *engine, cursor deformable, size_t body_slots) {
    gz_world *world = &engine->world;
    gz_lasting *lasting = engine->mechanics->lasting;
    const cursor end = advanced(deformable, GZ_RIGID3, body_slots);
    if (end.velocity + SPARE_NUMBERS > INT32_MAX) {
        return gz_error(&engine->runtime.report, engine->root->place,
                        "the scene is past the limit of %d unknowns", INT32_MAX);
    }
    GZ_TRY(gz_remember(engine, &world->x, /* From `x` to `applied`. */
                       offsetof(gz_world, applied) + sizeof(double *) - offsetof(gz_world, x)));
    GZ_TRY(gz_remember(engine, &lasting->body_slots, sizeof lasting->body_slots));
    /* Whole cache lines, so that `v` starts on one too. */
    const size_t positions =
        (end.position + 2 * (size_t)SPARE_NUMBERS) / SPARE_NUMBERS * SPARE_NUMBERS;
    const size_t numbers = positions + end.velocity + SPARE_NUMBERS;
    double *arrays = gz_alloc_held(numbers, sizeof *arrays); /* A caller's view may outlive them. */
    GZ_NEED(arrays);
    lasting->undo.arrays = world->x;
    lasting->undo.applied = world->applied;
    lasting->body_slots = body_slots;
    world->x = memset(arrays, 0, numbers * sizeof *arrays);
    world->v = arrays + positions;
    world->position_count = world->deformable_positions = deformable.position;
    world->velocity_count = world->deformable_velocities = deformable.velocity;
    world->applied = NULL;
    GZ_NEED(!lasting->undo.applied || gz_applied_forces(engine));
    return GRAZE_OK;
}

static cursor take_body_place(gz_world *world, size_t slot) {
    const cursor end = body_place(world, slot + 1);
    if (end.position > world->position_count) {
        world->position_count = end.position;
        world->velocity_count = end.velocity;
    }
    return body_place(world, slot);
}

/* Moves the states that still lie elsewhere. A MechanicalObject among them keeps its place. */
static graze_status move_the_rest(const relocation *move) {
    gz_world *world = &move->engine->world;
    for (uint32_t i = 0; i < world->states.count; i++) {
        gz_state *state = gz_state_at(world, i);
        if (state->source && !gz_is_laid_out(world, state)) {
            GZ_TRY(gz_remember(move->engine, state, sizeof *state));
            place_state(move, state,
                        state->body ? take_body_place(world, i)
                                    : (cursor){(size_t)(state->x - move->from.x), state->offset});
        }
    }
    return GRAZE_OK;
}

/* The slots that the arrays need room for. Doubling makes an addition cost O(1) on average. */
static size_t body_slots_needed(const gz_engine *engine) {
    const gz_slots *added = &engine->world.changes.states.added;
    const size_t room = engine->mechanics->lasting->body_slots;
    size_t needed = room;
    for (size_t i = 0; i < added->count; i++) {
        if (added->items[i] >= needed && gz_state_at(&engine->world, added->items[i])->body) {
            needed = (size_t)added->items[i] + 1;
        }
    }
    return needed > room && needed < 2 * room ? 2 * room : needed;
}

graze_status gz_place_bodies(gz_engine *engine) {
    gz_world *world = &engine->world;
    const relocation move = {.engine = engine, .from = *world};
    const size_t body_slots = body_slots_needed(engine);
    if (body_slots > engine->mechanics->lasting->body_slots) {
        GZ_TRY(allocate_arrays(engine, body_place(world, 0), body_slots));
        return move_the_rest(&move);
    }
    for (size_t i = 0; i < world->changes.states.added.count; i++) {
        const uint32_t slot = world->changes.states.added.items[i];
        place_state(&move, gz_state_at(world, slot), take_body_place(world, slot));
    }
    return GRAZE_OK;
}

static bool is_unknown(const gz_state *state) {
    return state->source && !state->body && !state->mapped;
}

/* Unmapped states lie in runs, one for each kind in each group, and then for those in no group. */
static size_t run_of(const gz_mechanics *mechanics, const gz_state *state) {
    const size_t group = state->group ? state->group->index : mechanics->group_count;
    return group * GZ_STATE_KINDS + state->kind;
}

/* Sets where each run and each group starts. Returns the place after them. */
static cursor plan_runs(gz_engine *engine, size_t *points, cursor *runs) {
    const gz_mechanics *mechanics = engine->mechanics;
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        const gz_state *state = gz_state_at(&engine->world, i);
        if (is_unknown(state)) {
            points[run_of(mechanics, state)] += state->size;
        }
    }
    cursor at = {0};
    for (uint32_t i = 0; i <= mechanics->group_count; i++, points += GZ_STATE_KINDS) {
        const cursor first = at;
        for (gz_state_kind kind = 0; kind < GZ_STATE_KINDS; kind++) {
            *runs++ = at;
            at = advanced(at, kind, points[kind]);
        }
        if (i < mechanics->group_count) {
            gz_group *group = &mechanics->groups[i];
            group->first = first.velocity;
            group->count = at.velocity - first.velocity;
            group->data->first_position = first.position;
            group->data->position_count = at.position - first.position;
            memcpy(group->data->points, points, sizeof group->data->points);
        }
        at = after_gap(at);
    }
    return at;
}

graze_status gz_lay_out_states(gz_engine *engine, const gz_mechanics *earlier) {
    gz_mechanics *mechanics = engine->mechanics;
    const size_t run_count = ((size_t)mechanics->group_count + 1) * GZ_STATE_KINDS;
    size_t *points = GZ_NEW(&mechanics->arena, size_t, run_count);
    cursor *runs = GZ_NEW(&mechanics->arena, cursor, run_count);
    GZ_NEED(points && runs);
    cursor mapped = plan_runs(engine, points, runs), end = mapped;
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        const gz_state *output = mechanics->mappings.items[i]->output;
        end = after_gap(advanced(end, output->kind, output->size));
    }
    if (engine->world.changes.attributes_only) {
        const size_t length = engine->world.deformable_positions + SPARE_NUMBERS;
        GZ_NEED(mechanics->work.warm_start = gz_arena_copy(
                    &mechanics->arena, earlier->work.warm_start, length, sizeof(double)));
        GZ_TRY(gz_allocate_reactions(engine));
        if (mechanics->reactions.total && earlier->reactions.total) {
            memcpy(mechanics->reactions.total, earlier->reactions.total, length * sizeof(double));
        }
        /* A projection may stop its points. */
        return gz_remember(engine, engine->world.v, end.velocity * sizeof(double));
    }
    relocation move = {engine, engine->world, earlier};
    GZ_TRY(allocate_arrays(engine, end, body_slots_needed(engine)));
    GZ_NEED(mechanics->work.warm_start = gz_new_vector(engine));
    GZ_TRY(gz_allocate_reactions(engine));
    for (uint32_t i = 0; i < engine->world.states.count; i++) {
        gz_state *state = gz_state_at(&engine->world, i);
        if (is_unknown(state)) {
            cursor *run = &runs[run_of(mechanics, state)];
            *run = place_state(&move, state, *run);
        }
    }
    for (size_t i = 0; i < mechanics->mappings.count; i++) {
        mapped = after_gap(place_state(&move, mechanics->mappings.items[i]->output, mapped));
    }
    return move_the_rest(&move);
}

double *gz_applied_forces(gz_engine *engine) {
    gz_world *world = &engine->world;
    const size_t length = body_place(world, engine->mechanics->lasting->body_slots).velocity;
    if (!world->applied) {
        world->applied = gz_alloc(length + SPARE_NUMBERS, sizeof *world->applied);
    }
    return world->applied;
}

double *gz_new_vector(gz_engine *engine) {
    return GZ_NEW(gz_derived_arena(engine), double,
                  engine->world.deformable_positions + SPARE_NUMBERS);
}
