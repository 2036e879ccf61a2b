/* A group's system matrix as an operator: a diagonal, scaled blocks, and a row for each penalty. */
#include "dynamics/mechanics/data.h"

#include <string.h>

typedef struct shared_product {
    gz_block_product product;
    const gz_row_range *ranges;
    graze_simd simd;
} shared_product;

static void multiply_range(void *context, size_t task, uint32_t worker) {
    const shared_product *job = context;
    (void)worker;
    GZ_KERNEL_FOR(job->simd, gz_multiply_blocks)(&job->product, job->ranges + task);
}

/* The factors of one product: out = diagonal_scale * diagonal * p + scale * blocks * p, and for
 * each multiplier (multiplier_scale + damping * its own Rayleigh stiffness) * its K * p. */
typedef struct factors {
    const double *diagonal;
    double diagonal_scale, scale, multiplier_scale, damping;
    bool formed; /* The blocks are those of gz_form_system. */
} factors;

static void multiply_blocks(const gz_group *group, factors by, const double *p, double *out) {
    const gz_group_data *data = group->data;
    const size_t at = group->first;
    shared_product job = {{data->starts, data->columns, data->blocks, by.diagonal + at, p + at,
                           out + at, by.diagonal_scale, by.scale},
                          data->ranges,
                          group->engine->runtime.simd};
    if (data->range_count == 1) {
        multiply_range(&job, 0, 0);
        return;
    }
    gz_parallel_for(data->pool, data->range_count, multiply_range, &job);
    for (uint32_t i = 0; i < data->range_count; i++) {
        GZ_GROUP_KERNEL(group, gz_add_mirrored)(&job.product, data->ranges + i);
    }
}

/* From `fours` into `sums`, at its state or at the originals of that. */
static void run_multiplier(const gz_group *group, gz_multiplier multiplier, factors by) {
    const gz_mechanics *mechanics = group->engine->mechanics;
    const gz_force *force = multiplier.force;
    const double factor = by.multiplier_scale + by.damping * force->rayleigh_stiffness;
    const size_t at = force->state->offset / 3 * 4;
    if (factor == 0) {
        return;
    }
    if (multiplier.originals) {
        GZ_GROUP_KERNEL(group, gz_copy_fours)
        (force->state->size, multiplier.originals, mechanics->fours, mechanics->fours + at);
    }
    force->multiply(force, factor, mechanics->fours + at, mechanics->sums + at);
    if (multiplier.originals) {
        GZ_GROUP_KERNEL(group, gz_return_fours)
        (force->state->size, multiplier.originals, mechanics->sums + at, mechanics->sums);
    }
}

static void multiply_inner(const gz_group *group, factors by, const double *p, double *out) {
    const gz_group_data *data = group->data;
    const size_t at = group->first;
    const bool with_blocks = data->inner_count && by.scale != 0 && !(by.formed && data->stiff_rows);
    if (with_blocks) {
        multiply_blocks(group, by, p, out);
    }
    if (data->inner_multipliers) {
        gz_group_widen(group, p);
        for (size_t i = 0; i < data->inner_multipliers; i++) {
            run_multiplier(group, data->multipliers.items[i], by);
        }
        gz_group_take_sums(group, by.diagonal_scale, with_blocks ? NULL : by.diagonal, p, out);
    } else if (!with_blocks) {
        GZ_GROUP_KERNEL(group, gz_multiply_each)
        (group->count, by.diagonal_scale, by.diagonal + at, p + at, out + at);
    }
}

static inline void add_block_product(const gz_mat3 *block, gz_slot_pair slots, double scale,
                                     const double *p, double *out) {
    const gz_vec3 product = gz_mat3_apply(*block, gz_load3(p + 3 * (size_t)slots.column));
    gz_accumulate3(out + 3 * (size_t)slots.row, gz_scale(product, scale));
}

/* Starts the mapped part of `out`, and adds the outer blocks. Other groups stand still in a solve,
 * but their velocities count. */
static void multiply_outer(const gz_group *group, factors by, const double *p, bool is_velocity,
                           double *out) {
    const gz_group_data *data = group->data;
    for (size_t i = 0; data->maps_system && i < data->mappings.count; i++) {
        const gz_mapping *mapping = data->mappings.items[i];
        const size_t at = mapping->output->offset;
        if (mapping->in_system) {
            GZ_GROUP_KERNEL(group, gz_multiply_each)
            (gz_state_numbers(mapping->output), by.diagonal_scale, by.diagonal + at, p + at,
             out + at);
        }
    }
    for (size_t i = data->inner_multipliers; i < data->multipliers.count; i++) {
        const gz_mechanics *mechanics = group->engine->mechanics;
        const gz_force *force = data->multipliers.items[i].force;
        const size_t at = force->state->offset, count = gz_state_numbers(force->state);
        GZ_GROUP_KERNEL(group, gz_widen_slots)(count, p + at, mechanics->fours + at / 3 * 4);
        run_multiplier(group, data->multipliers.items[i], by);
        GZ_GROUP_KERNEL(group, gz_take_sums)
        (count, 0, NULL, NULL, mechanics->sums + at / 3 * 4, out + at);
    }
    for (size_t i = 0; by.scale != 0 && i < data->outer.count; i++) {
        const gz_outer_pair *pair = &data->outer.items[i];
        if (is_velocity || pair->column_state->group == group) {
            add_block_product(data->blocks + data->inner_count + i, pair->slots, by.scale, p, out);
        }
    }
}

static void push_system(const gz_group_data *data, double *p) {
    for (size_t i = 0; data->maps_system && i < data->mappings.count; i++) {
        const gz_mapping *mapping = data->mappings.items[i];
        if (mapping->in_system) {
            mapping->push(mapping, p + mapping->input->offset, p + mapping->output->offset);
        }
    }
}

static void pull_system(const gz_group_data *data, double *out) {
    for (size_t i = data->maps_system ? data->mappings.count : 0; i--;) {
        const gz_mapping *mapping = data->mappings.items[i];
        if (mapping->in_system && mapping->map_forces) {
            mapping->pull(mapping, out + mapping->output->offset, out + mapping->input->offset);
        }
    }
}

static void multiply_penalties(const gz_group *leader, double factor, const double *p,
                               bool is_velocity, double *out) {
    const gz_group_data *data = leader->data;
    if (data->rows.count) {
        GZ_GROUP_KERNEL(leader, gz_multiply_rows)
        (data->rows.items, data->rows.count, data->terms.items, factor, is_velocity, p, out);
    }
}

void gz_multiply_velocity(gz_group *group, double mass, double stiffness, double *out) {
    const double *v = group->engine->world.v;
    GZ_EACH_MEMBER(part, group) {
        const gz_group_data *data = part->data;
        const double scale = data->has_stiffness ? stiffness : 0;
        const factors by = {part->engine->mechanics->mass, mass, scale, scale, 0, false};
        multiply_inner(part, by, v, out);
        multiply_outer(part, by, v, true, out);
        for (size_t i = 0; mass != 0 && i < data->couplings.count; i++) {
            const gz_mass_block *coupling = &data->couplings.items[i];
            add_block_product(&coupling->block, coupling->slots, mass, v, out);
        }
        pull_system(data, out);
    }
    multiply_penalties(group, stiffness, v, true, out);
}

static void form_diagonal(const gz_group *group, gz_weights weights, size_t at, size_t count) {
    const gz_mechanics *mechanics = group->engine->mechanics;
    double *diagonal = mechanics->diagonal + at;
    GZ_GROUP_KERNEL(group, gz_scale_each)(count, mechanics->mass + at, weights.mass, diagonal);
    if (mechanics->mass_damping) {
        GZ_GROUP_KERNEL(group, gz_add_multiple)
        (count, diagonal, -weights.damping, mechanics->mass_damping + at, diagonal);
    }
}

/* The blocks hold K, and stay unscaled: all else joins them divided by K's weight. */
static void form_blocks(const gz_group *group, gz_weights weights) {
    gz_group_data *data = group->data;
    data->scale = weights.stiffness;
    if (!data->has_stiffness || weights.stiffness == 0) {
        gz_clear_blocks(group);
        data->scale = 1;
    }
    const double damping = weights.damping / data->scale, mass = weights.mass / data->scale;
    for (size_t i = 0; damping != 0 && i < data->forces.count; i++) {
        gz_force *force = data->forces.items[i];
        if (force->stencil.places && force->add_stiffness && force->rayleigh_stiffness != 0) {
            force->add_stiffness(force, data->blocks, damping * force->rayleigh_stiffness);
        }
        if (force->stencil.places && force->add_damping) {
            force->add_damping(force, data->blocks, damping);
        }
    }
    for (size_t i = 0; i < data->couplings.count; i++) {
        const gz_mass_block *coupling = &data->couplings.items[i];
        gz_add_block(data->blocks + coupling->place,
                     gz_mat3_scale(coupling->block, mass - damping * coupling->rayleigh_mass));
    }
}

static void list_stiff_rows(gz_group_data *data) {
    data->stiff_row_count = 0;
    for (uint32_t row = 0; data->stiff_rows && row < data->inner_count; row++) {
        uint64_t bits[9], any = 0;
        memcpy(bits, data->blocks + row, sizeof bits);
        for (size_t i = 0; i < GZ_COUNT(bits); i++) {
            any |= bits[i];
        }
        data->stiff_rows[data->stiff_row_count] = row;
        data->stiff_row_count += any << 1 != 0; /* But for the sign. */
    }
}

void gz_form_system(gz_group *group, gz_weights weights) {
    GZ_EACH_MEMBER(part, group) {
        gz_group_data *data = part->data;
        data->weights = weights;
        form_diagonal(part, weights, part->first, part->count);
        for (size_t i = 0; i < data->mappings.count; i++) {
            const gz_state *output = data->mappings.items[i]->output;
            if (output->mapping->in_system) {
                form_diagonal(part, weights, output->offset, gz_state_numbers(output));
            }
        }
        if (data->blocks) {
            form_blocks(part, weights);
            list_stiff_rows(data);
        }
        data->multiplier_scale = data->has_stiffness ? weights.stiffness : 0;
        data->has_stiffness = false;
    }
}

static void project_by_function(const gz_group_data *data, bool for_matrix, double *vector) {
    for (size_t i = 0; i < data->projections.count; i++) {
        const gz_projection *projection = data->projections.items[i];
        if (projection->project_change && !(for_matrix && projection->spares_matrix)) {
            projection->project_change(projection, vector);
        }
    }
}

void gz_multiply_unprojected(gz_group *group, double *p, double *out) {
    const gz_mechanics *mechanics = group->engine->mechanics;
    GZ_EACH_MEMBER(part, group) {
        const factors by = {mechanics->diagonal,         1,
                            part->data->scale,           part->data->multiplier_scale,
                            part->data->weights.damping, true};
        multiply_inner(part, by, p, out);
        for (size_t i = 0; i < part->data->stiff_row_count; i++) {
            const uint32_t row = part->data->stiff_rows[i],
                           slot = (uint32_t)(part->first / 3) + row;
            add_block_product(part->data->blocks + row, (gz_slot_pair){slot, slot}, by.scale, p,
                              out);
        }
        if (part->data->maps_system || part->data->outer.count) {
            push_system(part->data, p);
            multiply_outer(part, by, p, false, out);
            pull_system(part->data, out);
        }
    }
    multiply_penalties(group, group->data->weights.stiffness, p, false, out);
}

double gz_multiply_system(gz_group *group, double *p, double *out) {
    gz_multiply_unprojected(group, p, out);
    GZ_EACH_MEMBER(part, group) {
        project_by_function(part->data, false, out);
    }
    return gz_group_mask_and_dot(group, p, out);
}

static bool has_only_multipliers(const gz_group *group) {
    const gz_group_data *data = group->data;
    return data->inner_multipliers && !group->joined && !data->maps_system && !data->outer.count &&
           !data->projections.count && !data->rows_reach_out &&
           (!data->inner_count || data->stiff_rows);
}

double gz_turn_and_multiply(gz_group *group, const double *r, double s, double *p, double *out) {
    if (!has_only_multipliers(group)) {
        gz_group_add_scaled(group, r, s, p, p);
        return gz_multiply_system(group, p, out);
    }
    const gz_group_data *data = group->data;
    const gz_mechanics *mechanics = group->engine->mechanics;
    const factors by = {.multiplier_scale = data->multiplier_scale,
                        .damping = data->weights.damping};
    gz_group_turn_and_widen(group, r, s, p);
    for (size_t i = 0; i < data->inner_multipliers; i++) {
        run_multiplier(group, data->multipliers.items[i], by);
    }
    if (data->stiff_row_count) {
        const size_t at = group->first / 3 * 4;
        GZ_GROUP_KERNEL(group, gz_multiply_listed)
        (data->stiff_rows, data->stiff_row_count, data->blocks, data->scale, mechanics->fours + at,
         mechanics->sums + at);
    }
    if (data->rows.count) {
        GZ_GROUP_KERNEL(group, gz_multiply_rows_by_fours)
        (data->rows.items, data->rows.count, data->terms.items, data->weights.stiffness,
         mechanics->fours, mechanics->sums);
    }
    return gz_group_finish_product(group, p, out);
}

void gz_project_for(gz_group *group, bool for_matrix, double *vector) {
    GZ_EACH_MEMBER(part, group) {
        project_by_function(part->data, for_matrix, vector);
    }
    gz_group_mask(group, vector);
}

void gz_project(gz_group *group, double *vector) {
    gz_project_for(group, false, vector);
}

static bool couples_points(const gz_group *group) {
    GZ_EACH_MEMBER(part, group) {
        for (size_t i = 0; i < part->data->couplings.count; i++) {
            const gz_mass_block *coupling = &part->data->couplings.items[i];
            if (coupling->slots.row != coupling->slots.column) {
                return true;
            }
        }
    }
    return false;
}

bool gz_divide_by_mass(gz_group *group, const double *f, double *out) {
    const double *mass = group->engine->mechanics->mass;
    if (couples_points(group)) {
        return false;
    }
    GZ_EACH_MEMBER(part, group) {
        GZ_GROUP_KERNEL(part, gz_divide_each)
        (part->count, f + part->first, mass + part->first, out + part->first);
        for (size_t i = 0; i < part->data->couplings.count; i++) {
            const gz_mass_block *coupling = &part->data->couplings.items[i];
            const size_t at = 3 * (size_t)coupling->slots.row;
            const gz_mat3 inertia =
                gz_mat3_add(coupling->block, gz_mat3_diagonal(gz_load3(mass + at)));
            gz_store3(out + at, gz_mat3_apply(gz_mat3_inverse(inertia), gz_load3(f + at)));
        }
    }
    return true;
}

void gz_add_separate_gravity(gz_group *group, double h, double *v) {
    const double *gravity = group->engine->mechanics->separate_gravity;
    if (gravity) {
        gz_group_add_scaled(group, v, h, gravity, v);
    }
}
