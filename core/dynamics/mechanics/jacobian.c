/* J and its transpose, for a mapping that lists the blocks of J. */
#include "dynamics/mapping.h"

static size_t row_count(const gz_mapping *mapping) {
    return (size_t)mapping->output->size * gz_slots_per_point(mapping->output);
}

/* From the first input's slice of a vector to the entry's three numbers. */
static ptrdiff_t way_to(const gz_mapping *mapping, const gz_jacobian_entry *entry) {
    return (ptrdiff_t)(entry->state->offset + 3 * (size_t)entry->slot) -
           (ptrdiff_t)mapping->input->offset;
}

/* With a null `in`, of the inputs' velocities, wherever those lie. */
static void push(const gz_mapping *mapping, const double *in, double *out) {
    for (size_t row = 0; row < row_count(mapping); row++) {
        gz_vec3 sum = {0};
        for (size_t k = row * mapping->row_length; k < (row + 1) * mapping->row_length; k++) {
            const gz_jacobian_entry *entry = &mapping->entries[k];
            const double *motion =
                in ? in + way_to(mapping, entry) : entry->state->v + 3 * (size_t)entry->slot;
            sum = gz_add(sum, gz_mat3_apply(entry->block, gz_load3(motion)));
        }
        gz_store3(out + 3 * row, sum);
    }
}

static void pull(const gz_mapping *mapping, const double *out, double *in) {
    for (size_t row = 0; row < row_count(mapping); row++) {
        for (size_t k = row * mapping->row_length; k < (row + 1) * mapping->row_length; k++) {
            const gz_jacobian_entry *entry = &mapping->entries[k];
            gz_accumulate3(in + way_to(mapping, entry),
                           gz_mat3_apply_transposed(entry->block, gz_load3(out + 3 * row)));
        }
    }
}

graze_status gz_use_jacobian(gz_arena *arena, gz_mapping *mapping, size_t rows, size_t row_length) {
    GZ_NEED(mapping->entries = GZ_NEW(arena, gz_jacobian_entry, rows * row_length));
    mapping->row_length = row_length;
    mapping->push = push;
    mapping->pull = pull;
    return GRAZE_OK;
}

void gz_map_velocities(const gz_mapping *mapping) {
    push(mapping, NULL, mapping->output->v);
}
