/* A group's system matrix as an operator: a diagonal, scaled blocks, and a row for each penalty. */
#include "dynamics/mechanics/data.h"

typedef struct shared_product {
    gz_block_product product;
    const gz_row_range *ranges;
    graze_simd simd;
} shared_product;

static void multiply_range(void *context, size_t task, uint32_t worker) {
    const shared_product *job = context;
    (void)worker;
    if (job->product.edges) {
        GZ_KERNEL_FOR(job->simd, gz_multiply_edges)(&job->product, job->ranges + task);
    } else {
        GZ_KERNEL_FOR(job->simd, gz_multiply_blocks)(&job->product, job->ranges + task);
    }
}

/* The factors of one product: out = diagonal_scale * diagonal * p + scale * blocks * p. */
typedef struct factors {
    const double *diagonal;
    double diagonal_scale, scale;
} factors;

static void multiply_inner(const gz_group *group, factors by, const double *p, double *out) {
    const gz_group_data *data = group->data;
    const gz_runtime *runtime = &group->engine->runtime;
    const size_t at = group->first;
    if (!data->inner_count || by.scale == 0) {
        GZ_GROUP_KERNEL(group, gz_multiply_each)
        (group->count, by.diagonal_scale, by.diagonal + at, p + at, out + at);
        return;
    }
    const gz_mat3 *blocks = !data->edges || data->has_point_forces ? data->blocks : NULL;
    shared_product job = {{data->starts, data->columns, blocks, data->edges, by.diagonal + at,
                           p + at, out + at, by.diagonal_scale, by.scale},
                          data->ranges,
                          runtime->simd};
    if (data->range_count == 1) {
        multiply_range(&job, 0, 0);
        return;
    }
    gz_parallel_for(data->pool, data->range_count, multiply_range, &job);
    for (uint32_t i = 0; i < data->range_count; i++) {
        GZ_GROUP_KERNEL(group, gz_add_mirrored)(&job.product, data->ranges + i);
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
        const factors by = {part->engine->mechanics->mass, mass,
                            data->has_stiffness ? stiffness : 0};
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
    data->has_stiffness = false;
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
        }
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
        const factors by = {mechanics->diagonal, 1, part->data->scale};
        multiply_inner(part, by, p, out);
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
