/* The sparsity of each group's stiffness matrix, and where every element's blocks go in it. */
#include "dynamics/mechanics/data.h"
#include "world/mesh_parts.h"

#include <string.h>

enum {
    BLOCKS_WORTH_TWO_TASKS = 4096,
    /* An iteration of CG hands over four times, which takes up to a microsecond each. */
    BLOCKS_WORTH_THREADS = 4 * BLOCKS_WORTH_TWO_TASKS
};

static void count_to_starts(uint32_t *counts, uint32_t size) {
    for (uint32_t i = 0, total = 0; i <= size; i++) {
        const uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
}

/* One pass of a counting sort, by row or by column. A null `order` is that of the pairs. */
static inline void sort_pairs(const gz_slot_pair *pairs, size_t count, bool by_row,
                              const uint32_t *order, gz_index_array *next, uint32_t *sorted) {
    memset(next->items, 0, next->count * sizeof *next->items);
    for (size_t i = 0; i < count; i++) {
        next->items[by_row ? pairs[i].row : pairs[i].column]++;
    }
    count_to_starts(next->items, (uint32_t)next->count - 1);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t at = order ? order[i] : i;
        sorted[next->items[by_row ? pairs[at].row : pairs[at].column]++] = at;
    }
}

bool gz_compress_pairs(const gz_slot_pair *pairs, size_t count, uint32_t size,
                       gz_pattern *pattern) {
    if (count >= UINT32_MAX || !gz_array_resize(&pattern->starts, (size_t)size + 1) ||
        !gz_array_resize(&pattern->columns, count) || !gz_array_resize(&pattern->places, count) ||
        !gz_array_resize(&pattern->order, count)) {
        return false;
    }
    uint32_t *order = pattern->order.items, *by_column = pattern->places.items;
    sort_pairs(pairs, count, false, NULL, &pattern->starts, by_column);
    sort_pairs(pairs, count, true, by_column, &pattern->starts, order);
    uint32_t blocks = 0;
    memset(pattern->starts.items, 0, (size + 1) * sizeof(uint32_t));
    for (size_t i = 0; i < count; i++) {
        const gz_slot_pair pair = pairs[order[i]];
        if (!i || pair.row != pairs[order[i - 1]].row ||
            pair.column != pairs[order[i - 1]].column) {
            pattern->columns.items[blocks++] = pair.column;
            pattern->starts.items[pair.row]++;
        }
        pattern->places.items[order[i]] = blocks - 1;
    }
    count_to_starts(pattern->starts.items, size);
    pattern->columns.count = blocks;
    return true;
}

void gz_pattern_free(gz_pattern *pattern) {
    gz_array_free(&pattern->starts);
    gz_array_free(&pattern->columns);
    gz_array_free(&pattern->places);
    gz_array_free(&pattern->order);
}

void gz_include_in_system(const gz_state *state) {
    for (; state->mapping && state->group && !state->mapping->in_system;
         state = state->mapping->input) {
        state->mapping->in_system = state->group->data->maps_system = true;
        for (uint32_t i = 0; i < state->mapping->other_count; i++) {
            gz_include_in_system(state->mapping->others[i]);
        }
    }
}

/* Until the pattern is known, a place is an inner pair's index, an outer one's with this bit set,
 * or GZ_NONE. */
#define OUTER_PLACE 0x80000000u

typedef struct place_list {
    uint32_t *places;
    gz_stencil *stencil;
    size_t count;
} place_list;

typedef struct planner {
    gz_group *group;
    gz_slot_pairs inner;
    /* Rows are even and columns odd, which keeps a pair apart from its mirror image. */
    gz_cell_set outer;
    GZ_ARRAY(place_list) lists;
    gz_pattern pattern;
} planner;

typedef struct end {
    const gz_state *state;
    uint32_t slot;
} end;

/* Stiffness on a mere copy of a point is stiffness on the point. */
static end behind_copies(end at) {
    for (const gz_mapping *mapping; at.state->group && (mapping = at.state->mapping) &&
                                    mapping->copied && mapping->map_forces;) {
        at = (end){mapping->input,
                   gz_slot(mapping->input, mapping->copied[at.slot - gz_slot(at.state, 0)])};
    }
    return at;
}

static bool request_outer(planner *plan, end row, end column, uint32_t *place) {
    gz_group_data *data = plan->group->data;
    const gz_outer_pair pair = {{row.slot, column.slot}, row.state, column.state};
    uint32_t index;
    if (!gz_cell_set_add(&plan->outer, (uint32_t[]){2 * row.slot, 2 * column.slot + 1}, &index)) {
        return false;
    }
    *place = index | OUTER_PLACE;
    gz_include_in_system(row.state);
    return index < data->outer.count || gz_array_push(&data->outer, pair);
}

static bool request(planner *plan, end row, end column, bool asymmetric, uint32_t *place) {
    const gz_group *group = plan->group;
    *place = GZ_NONE;
    if (row.state->group != group) {
        return true;
    }
    if (row.state->mapped || column.state->mapped || column.state->group != group ||
        (asymmetric && row.slot != column.slot)) {
        return request_outer(plan, row, column, place);
    }
    if (row.slot > column.slot) {
        return true;
    }
    const uint32_t first = (uint32_t)(group->first / 3);
    *place = (uint32_t)plan->inner.count;
    return *place < OUTER_PLACE &&
           gz_array_push(&plan->inner, (gz_slot_pair){row.slot - first, column.slot - first});
}

static end stencil_end(const gz_stencil *stencil, const gz_state *state, const gz_state *second,
                       uint32_t element, uint32_t index) {
    const uint32_t slots = gz_slots_per_point(state);
    const uint32_t point = stencil->corners
                               ? stencil->corners[(size_t)element * stencil->width + index / slots]
                               : element;
    if (second && point >= state->size) {
        return behind_copies((end){second, gz_slot(second, point - state->size) + index % slots});
    }
    return behind_copies((end){state, gz_slot(state, point) + index % slots});
}

static bool request_stencil(planner *plan, gz_stencil *stencil, const gz_state *state,
                            const gz_state *second) {
    const uint32_t n = (stencil->corners ? stencil->width : 1) * gz_slots_per_point(state);
    const size_t count = (size_t)stencil->count * n * n;
    uint32_t *place = GZ_NEW(gz_derived_arena(plan->group->engine), uint32_t, count + 1);
    if (!place || !gz_array_push(&plan->lists, (place_list){place, stencil, count})) {
        return false;
    }
    stencil->places = place;
    for (uint32_t element = 0; element < stencil->count; element++) {
        for (uint32_t i = 0; i < n; i++) {
            const end row = stencil_end(stencil, state, second, element, i);
            for (uint32_t j = 0; j < n; j++) {
                if (!request(plan, row, stencil_end(stencil, state, second, element, j),
                             stencil->asymmetric, place++)) {
                    return false;
                }
            }
        }
    }
    return true;
}

static bool multiplies_itself(const gz_group *group, const gz_force *force) {
    return force->multiply && force->state->group == group && group->linear_solver->only_multiplies;
}

static bool needs_jacobian(const gz_state *state) {
    const gz_state *original =
        state->size ? behind_copies((end){state, gz_slot(state, 0)}).state : state;
    return original->mapped || original->group != state->group;
}

static const uint32_t *list_originals(gz_engine *engine, const gz_state *state) {
    uint32_t *slots = GZ_NEW(gz_derived_arena(engine), uint32_t, state->size);
    for (uint32_t i = 0; slots && i < state->size; i++) {
        slots[i] = behind_copies((end){state, gz_slot(state, i)}).slot;
    }
    return slots;
}

static bool list_multipliers(const gz_group *group, bool inner) {
    gz_group_data *data = group->data;
    for (size_t i = 0; i < data->forces.count; i++) {
        gz_multiplier added = {data->forces.items[i], NULL};
        const gz_state *state = added.force->state;
        if (!multiplies_itself(group, added.force) || needs_jacobian(state) == inner) {
            continue;
        }
        if (!inner) {
            gz_include_in_system(state);
        } else if (state->mapped && !(added.originals = list_originals(group->engine, state))) {
            return false;
        }
        data->inner_multipliers += inner;
        if (!gz_array_push(&data->multipliers, added)) {
            return false;
        }
    }
    return true;
}

static bool request_derivatives(planner *plan) {
    gz_group_data *data = plan->group->data;
    bool ok = list_multipliers(plan->group, true) && list_multipliers(plan->group, false);
    for (size_t i = 0; ok && i < data->forces.count; i++) {
        gz_force *force = data->forces.items[i];
        if ((force->add_stiffness || force->add_damping) &&
            !multiplies_itself(plan->group, force)) {
            ok = request_stencil(plan, &force->stencil, force->state, force->second);
        }
    }
    for (size_t i = 0; ok && i < data->mappings.count; i++) {
        gz_mapping *mapping = data->mappings.items[i];
        if (mapping->add_stiffness) {
            ok = request_stencil(plan, &mapping->stencil, mapping->input, NULL);
        }
    }
    return ok;
}

static bool request_couplings(planner *plan) {
    gz_group_data *data = plan->group->data;
    for (size_t i = 0; i < data->couplings.count; i++) {
        gz_mass_block *coupling = &data->couplings.items[i];
        const end row = {coupling->state, coupling->slots.row};
        if (!request(plan, row, (end){coupling->state, coupling->slots.column}, false,
                     &coupling->place) ||
            !gz_array_push(&plan->lists, (place_list){&coupling->place, NULL, 1})) {
            return false;
        }
    }
    return true;
}

static void settle_places(const planner *plan) {
    const gz_group_data *data = plan->group->data;
    const uint32_t ignored = data->inner_count + (uint32_t)data->outer.count;
    for (size_t i = 0; i < plan->lists.count; i++) {
        const place_list list = plan->lists.items[i];
        for (uint32_t *place = list.places; place < list.places + list.count; place++) {
            *place = *place == GZ_NONE      ? ignored
                     : *place & OUTER_PLACE ? data->inner_count + (*place & ~OUTER_PLACE)
                                            : plan->pattern.places.items[*place];
        }
        if (list.stencil) {
            list.stencil->ignored = ignored;
        }
    }
}

/* Ranges with about as many blocks each, or else rows. More of them cost more in mirrored sums, so
 * their number grows as the root of the work. */
static graze_status cut_ranges(const gz_group *group) {
    gz_group_data *data = group->data;
    gz_arena *arena = gz_derived_arena(group->engine);
    const uint32_t rows = (uint32_t)(group->count / 3);
    data->work = data->inner_count;
    for (size_t i = 0; i < data->inner_multipliers; i++) {
        data->work += data->multipliers.items[i].force->stencil.count;
    }
    data->pool = data->work >= BLOCKS_WORTH_THREADS ? group->engine->runtime.pool : NULL;
    data->range_count = 1;
    while ((uint64_t)BLOCKS_WORTH_TWO_TASKS * data->range_count * data->range_count <= data->work &&
           data->range_count < GZ_MOST_RANGES) {
        data->range_count *= 2;
    }
    GZ_NEED(data->ranges = GZ_NEW(arena, gz_row_range, data->range_count));
    for (uint32_t i = 0, row = 0; i < data->range_count; i++) {
        const uint64_t end_block = (uint64_t)data->inner_count * (i + 1) / data->range_count;
        gz_row_range *range = &data->ranges[i];
        range->end_column = range->first = row;
        if (!data->blocks) {
            row = range->end = (uint32_t)((uint64_t)rows * (i + 1) / data->range_count);
            continue;
        }
        for (; row < rows && data->starts[row] < end_block; row++) {
            const uint32_t last = data->columns[data->starts[row + 1] - 1];
            range->end_column = last < range->end_column ? range->end_column : last + 1;
        }
        range->end = row;
        GZ_NEED(range->mirrored =
                    gz_arena_alloc(arena, range->end_column - range->first, 4 * sizeof(double)));
    }
    return GRAZE_OK;
}

static graze_status keep_pattern(planner *plan) {
    gz_group_data *data = plan->group->data;
    gz_arena *arena = gz_derived_arena(plan->group->engine);
    gz_pattern *pattern = &plan->pattern;
    const uint32_t rows = (uint32_t)(plan->group->count / 3);
    for (uint32_t row = 0; row < rows; row++) {
        GZ_NEED(gz_array_push(&plan->inner, (gz_slot_pair){row, row}));
    }
    GZ_NEED(gz_compress_pairs(plan->inner.items, plan->inner.count, rows, pattern));
    data->inner_count = (uint32_t)pattern->columns.count;
    GZ_NEED(data->starts = gz_arena_copy(arena, pattern->starts.items, rows + 1, sizeof(uint32_t)));
    GZ_NEED(data->columns =
                gz_arena_copy(arena, pattern->columns.items, data->inner_count, sizeof(uint32_t)));
    GZ_NEED(data->blocks = GZ_NEW(arena, gz_mat3, data->inner_count + data->outer.count + 1));
    GZ_NEED(!data->inner_multipliers || data->inner_count > rows ||
            (data->stiff_rows = GZ_NEW(arena, uint32_t, rows)));
    settle_places(plan);
    return GRAZE_OK;
}

static graze_status make_room_for_multipliers(gz_engine *engine) {
    gz_mechanics *mechanics = engine->mechanics;
    const size_t slots = engine->world.deformable_velocities / 3 + 1;
    GZ_NEED(mechanics->fours = gz_arena_alloc(&mechanics->arena, slots, 4 * sizeof(double)));
    GZ_NEED(mechanics->sums = gz_arena_alloc(&mechanics->arena, slots, 4 * sizeof(double)));
    return GRAZE_OK;
}

static graze_status plan_group(planner *plan) {
    plan->inner.count = plan->lists.count = 0;
    plan->outer = (gz_cell_set){.width = 2};
    const bool requested =
        (!plan->group->data->implicit || request_derivatives(plan)) && request_couplings(plan);
    gz_cell_set_free(&plan->outer);
    GZ_NEED(requested);
    gz_engine *engine = plan->group->engine;
    const bool multiplies = plan->group->data->multipliers.count;
    GZ_TRY(multiplies && !engine->mechanics->sums ? make_room_for_multipliers(engine) : GRAZE_OK);
    GZ_TRY(plan->lists.count ? keep_pattern(plan) : GRAZE_OK);
    return plan->lists.count || multiplies ? cut_ranges(plan->group) : GRAZE_OK;
}

graze_status gz_plan_stiffness(gz_engine *engine) {
    planner plan = {0};
    graze_status status = GRAZE_OK;
    for (uint32_t i = 0; status == GRAZE_OK && i < engine->mechanics->group_count; i++) {
        plan.group = &engine->mechanics->groups[i];
        status = plan_group(&plan);
    }
    gz_array_free(&plan.inner);
    gz_array_free(&plan.lists);
    gz_pattern_free(&plan.pattern);
    return status;
}
