/* A group's whole system matrix in compressed rows, for solvers that factorise it. */
#include "dynamics/mechanics/data.h"

#include <string.h>
#include <xxhash.h>

struct gz_assembly {
    /* The diagonal, then each inner block and its mirror image, then one for each of `extras`. */
    gz_slot_pairs pairs;
    GZ_ARRAY(gz_mat3) extras; /* From mapped states, penalties and multipliers. */
    gz_pattern pattern;
    uint64_t hash; /* Of the pattern; 0 before the first. */
    GZ_ARRAY(gz_mat3) blocks, filters;
    GZ_ARRAY(bool) filtered;
    gz_terms terms;
    gz_index_array own_places; /* 0, 1, 2 and so on, into `blocks`, for a multiplier. */
};

void gz_assembly_free(gz_assembly *assembly) {
    if (assembly) {
        gz_array_free(&assembly->pairs);
        gz_array_free(&assembly->extras);
        gz_pattern_free(&assembly->pattern);
        gz_array_free(&assembly->blocks);
        gz_array_free(&assembly->filters);
        gz_array_free(&assembly->filtered);
        gz_array_free(&assembly->terms);
        gz_array_free(&assembly->own_places);
        gz_free(assembly);
    }
}

static bool list_constant_pairs(const gz_group *group, gz_assembly *assembly) {
    const gz_group_data *data = group->data;
    const uint32_t rows = (uint32_t)(group->count / 3);
    if (!gz_array_resize(&assembly->pairs, rows + 2 * (size_t)data->inner_count)) {
        return false;
    }
    for (uint32_t row = 0; !assembly->hash && row < rows; row++) {
        assembly->pairs.items[row] = (gz_slot_pair){row, row};
        for (uint32_t k = data->starts ? data->starts[row] : 0;
             data->starts && k < data->starts[row + 1]; k++) {
            assembly->pairs.items[rows + 2 * k] = (gz_slot_pair){row, data->columns[k]};
            assembly->pairs.items[rows + 2 * k + 1] = (gz_slot_pair){data->columns[k], row};
        }
    }
    return true;
}

/* Adds scale * leftT right. */
static bool add_outer_product(const gz_group *group, const gz_term *left, size_t left_count,
                              const gz_term *right, size_t right_count, double scale) {
    gz_assembly *assembly = group->data->assembly;
    const uint32_t first = (uint32_t)(group->first / 3);
    for (size_t i = 0; i < left_count; i++) {
        for (size_t j = 0; j < right_count; j++) {
            const gz_slot_pair pair = {left[i].slot - first, right[j].slot - first};
            const gz_mat3 block = gz_outer(gz_scale(left[i].value, scale), right[j].value);
            if (!gz_array_push(&assembly->pairs, pair) ||
                !gz_array_push(&assembly->extras, block)) {
                return false;
            }
        }
    }
    return true;
}

/* Adds Jt block J, one row of the block at a time. */
static bool add_mapped_block(const gz_group *group, const gz_outer_pair *pair, gz_mat3 block) {
    gz_terms *terms = &group->data->assembly->terms;
    for (int axis = 0; axis < 3; axis++) {
        const gz_term left = {GZ_MAT3_IDENTITY.row[axis], pair->slots.row};
        const gz_term right = {block.row[axis], pair->slots.column};
        terms->count = 0;
        if (!gz_pull_term(pair->row_state, left, GZ_FORCE_ROW, terms, 0)) {
            return false;
        }
        const size_t split = terms->count;
        if (!gz_pull_term(pair->column_state, right, GZ_FORCE_ROW, terms, split) ||
            (split && !add_outer_product(group, terms->items, split, terms->items + split,
                                         terms->count - split, 1))) {
            return false;
        }
    }
    return true;
}

static bool add_mapped_mass(const gz_group *group, const gz_state *state) {
    const double *diagonal = group->engine->mechanics->diagonal;
    for (uint32_t slot = gz_slot(state, 0); slot < gz_slot(state, state->size); slot++) {
        const gz_vec3 mass = gz_load3(diagonal + 3 * (size_t)slot);
        const gz_outer_pair pair = {{slot, slot}, state, state};
        if (gz_length_squared(mass) != 0 &&
            !add_mapped_block(group, &pair, gz_mat3_diagonal(mass))) {
            return false;
        }
    }
    return true;
}

/* For a constraint correction that factorises the system of a solver that only multiplies. */
static bool add_multiplier(const gz_group *group, gz_force *force) {
    gz_group_data *data = group->data;
    gz_assembly *assembly = data->assembly;
    const gz_stencil own = force->stencil;
    const size_t width = own.width, count = own.count * width * width;
    if (count >= GZ_NONE || !gz_array_resize(&assembly->own_places, count + 1) ||
        !gz_array_resize(&assembly->blocks, count + 1)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        assembly->own_places.items[i] = i;
        assembly->blocks.items[i] = (gz_mat3){0};
    }
    force->stencil.places = assembly->own_places.items;
    force->stencil.ignored = GZ_NONE;
    force->add_stiffness(force, assembly->blocks.items,
                         data->multiplier_scale +
                             data->weights.damping * force->rayleigh_stiffness);
    force->stencil = own;
    const uint32_t first = (uint32_t)(group->first / 3);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const uint32_t row = gz_slot(force->state, own.corners[i / width]);
        const uint32_t column =
            gz_slot(force->state, own.corners[i / (width * width) * width + i % width]);
        const gz_outer_pair pair = {{row, column}, force->state, force->state};
        ok = force->state->mapped
                 ? add_mapped_block(group, &pair, assembly->blocks.items[i])
                 : gz_array_push(&assembly->pairs, (gz_slot_pair){row - first, column - first}) &&
                       gz_array_push(&assembly->extras, assembly->blocks.items[i]);
    }
    return ok;
}

static bool list_extras(const gz_group *group) {
    const gz_group_data *data = group->data;
    bool ok = true;
    data->assembly->extras.count = 0;
    for (size_t i = 0; ok && i < data->outer.count; i++) {
        const gz_mat3 block = gz_mat3_scale(data->blocks[data->inner_count + i], data->scale);
        const gz_outer_pair *pair = &data->outer.items[i];
        ok = pair->column_state->group != group || add_mapped_block(group, pair, block);
    }
    for (size_t i = 0; ok && i < data->multipliers.count; i++) {
        ok = add_multiplier(group, data->multipliers.items[i].force);
    }
    for (size_t i = 0; ok && i < data->mappings.count; i++) {
        const gz_mapping *mapping = data->mappings.items[i];
        ok = !mapping->in_system || add_mapped_mass(group, mapping->output);
    }
    for (size_t i = 0; ok && i < data->rows.count; i++) {
        const gz_penalty_row *row = &data->rows.items[i];
        const gz_term *terms = data->terms.items + row->first;
        ok = add_outer_product(group, terms, row->count, terms, row->count,
                               -data->weights.stiffness * row->stiffness);
    }
    return ok;
}

static bool update_pattern(gz_assembly *assembly, uint32_t rows) {
    gz_pattern *pattern = &assembly->pattern;
    if (assembly->hash && !assembly->extras.count &&
        pattern->places.count == assembly->pairs.count) {
        return true;
    }
    if (!gz_compress_pairs(assembly->pairs.items, assembly->pairs.count, rows, pattern)) {
        return false;
    }
    const uint64_t seed = XXH3_64bits(pattern->starts.items, (rows + 1) * sizeof(uint32_t));
    assembly->hash = 1 | XXH3_64bits_withSeed(pattern->columns.items,
                                              pattern->columns.count * sizeof(uint32_t), seed);
    return true;
}

static void sum_blocks(const gz_group *group, gz_assembly *assembly) {
    const gz_group_data *data = group->data;
    const double *diagonal = group->engine->mechanics->diagonal + group->first;
    const uint32_t *place = assembly->pattern.places.items;
    gz_mat3 *blocks = assembly->blocks.items;
    if (assembly->extras.count) {
        memset(blocks, 0, assembly->blocks.count * sizeof *blocks);
    }
    for (size_t at = 0; at < group->count; at += 3) {
        blocks[*place++] = gz_mat3_diagonal(gz_load3(diagonal + at));
    }
    for (uint32_t i = 0; i < data->inner_count; i++, place += 2) {
        const gz_mat3 block = gz_mat3_scale(data->blocks[i], data->scale);
        if (place[0] == place[1]) {
            gz_add_block(blocks + place[0], block);
        } else {
            blocks[place[0]] = block;
            blocks[place[1]] = gz_mat3_transpose(block);
        }
    }
    for (size_t i = 0; i < assembly->extras.count; i++) {
        gz_add_block(blocks + *place++, assembly->extras.items[i]);
    }
}

/* Finds each slot's projection, transposed, from what becomes of the three axes. */
static void probe_projection(gz_group *group, gz_assembly *assembly) {
    double *probe = group->engine->mechanics->scratch;
    const size_t rows = group->count / 3;
    memset(assembly->filtered.items, 0, rows * sizeof(bool));
    for (int axis = 0; axis < 3; axis++) {
        const gz_vec3 unit = GZ_MAT3_IDENTITY.row[axis];
        for (size_t row = 0; row < rows; row++) {
            gz_store3(probe + group->first + 3 * row, unit);
        }
        gz_project_for(group, true, probe);
        for (size_t row = 0; row < rows; row++) {
            const gz_vec3 kept = gz_load3(probe + group->first + 3 * row);
            assembly->filters.items[row].row[axis] = kept;
            assembly->filtered.items[row] |= gz_length_squared(gz_sub(kept, unit)) != 0;
        }
    }
}

static void project_blocks(gz_assembly *assembly, uint32_t rows) {
    const uint32_t *starts = assembly->pattern.starts.items;
    const gz_mat3 *filters = assembly->filters.items;
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t k = starts[row]; k < starts[row + 1]; k++) {
            const uint32_t column = assembly->pattern.columns.items[k];
            gz_mat3 *block = &assembly->blocks.items[k];
            if (!assembly->filtered.items[row] && !assembly->filtered.items[column]) {
                continue;
            }
            *block =
                gz_mat3_mul(gz_mat3_transpose(filters[row]), gz_mat3_mul(*block, filters[column]));
            if (row == column) {
                gz_add_block(block, gz_mat3_add(GZ_MAT3_IDENTITY, gz_mat3_scale(filters[row], -1)));
            }
        }
    }
}

graze_status gz_assemble_system(gz_group *group, gz_block_matrix *matrix) {
    gz_group_data *data = group->data;
    const uint32_t rows = (uint32_t)(group->count / 3);
    GZ_NEED(data->assembly || (data->assembly = gz_alloc(1, sizeof *data->assembly)));
    gz_assembly *assembly = data->assembly;
    GZ_NEED(list_constant_pairs(group, assembly) && list_extras(group));
    GZ_NEED(update_pattern(assembly, rows));
    GZ_NEED(gz_array_resize(&assembly->blocks, assembly->pattern.columns.count));
    GZ_NEED(gz_array_resize(&assembly->filters, rows) &&
            gz_array_resize(&assembly->filtered, rows));
    sum_blocks(group, assembly);
    probe_projection(group, assembly);
    project_blocks(assembly, rows);
    *matrix =
        (gz_block_matrix){rows, assembly->pattern.starts.items, assembly->pattern.columns.items,
                          assembly->blocks.items, assembly->hash};
    return GRAZE_OK;
}

bool gz_is_tridiagonal(const gz_group *group, uint32_t width) {
    const gz_group_data *data = group->data;
    for (uint32_t row = 0; data->starts && row < group->count / 3; row++) {
        for (uint32_t k = data->starts[row]; k < data->starts[row + 1]; k++) {
            if (data->columns[k] / width > row / width + 1) {
                return false;
            }
        }
    }
    return true;
}
