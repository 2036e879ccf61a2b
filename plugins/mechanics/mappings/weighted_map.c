/* A mapping whose output points are fixed weighted sums of its input points. */
#include "common.h"

static void apply(gz_mapping *mapping) {
    const mapping_base *self = (mapping_base *)mapping;
    const gz_state *in = mapping->input, *out = mapping->output;
    GZ_KERNEL_FOR(self->simd, interpolate_points)
    (&self->weighted, out->size, in->x, out->x, in->v, out->v);
}

static void push(const gz_mapping *mapping, const double *in, double *out) {
    const mapping_base *self = (const mapping_base *)mapping;
    GZ_KERNEL_FOR(self->simd, interpolate_points)
    (&self->weighted, mapping->output->size, in, out, NULL, NULL);
}

static double weight_at(const weighted_map *how, size_t at) {
    return how->weights ? how->weights[at] : 1;
}

static void pull(const gz_mapping *mapping, const double *out, double *in) {
    const weighted_map *how = &((const mapping_base *)mapping)->weighted;
    const size_t count = mapping->output->size;
    for (size_t i = 0; (i = skip_unloaded(out, i, count)) < count; i++) {
        const gz_vec3 force = gz_load3(out + 3 * i);
        if (force.x == 0 && force.y == 0 && force.z == 0) {
            continue;
        }
        for (size_t at = i * how->width; at < (i + 1) * how->width; at++) {
            gz_accumulate3(in + 3 * (size_t)how->parents[at], gz_scale(force, weight_at(how, at)));
        }
    }
}

static uint32_t pull_term(const gz_mapping *mapping, gz_term term, gz_term *parents) {
    const weighted_map *how = &((const mapping_base *)mapping)->weighted;
    uint32_t count = 0;
    for (size_t at = (size_t)term.slot * how->width, end = at + how->width; at < end; at++) {
        if (weight_at(how, at) != 0) {
            parents[count++] =
                (gz_term){gz_scale(term.value, weight_at(how, at)), how->parents[at]};
        }
    }
    return count;
}

static graze_status note_distinct_copies(mapping_base *self, size_t count) {
    bool *taken = gz_alloc(self->mapping.input->size, sizeof *taken), distinct = true;
    GZ_NEED(taken);
    for (size_t i = 0; i < count; i++) {
        distinct &= !taken[self->weighted.parents[i]];
        taken[self->weighted.parents[i]] = true;
    }
    gz_free(taken);
    self->mapping.copied = distinct ? self->weighted.parents : NULL;
    return GRAZE_OK;
}

graze_status add_weighted_map(mapping_base *self, gz_engine *engine, size_t count) {
    if (!self->weighted.weights) {
        GZ_TRY(note_distinct_copies(self, count));
    }
    self->mapping.apply = apply;
    self->mapping.push = push;
    self->mapping.pull = pull;
    self->mapping.pull_term = pull_term;
    return finish_mapping(self, engine, count);
}
