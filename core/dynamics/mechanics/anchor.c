/* Points that move with a state, and sparse rows pulled back through the mappings. */
#include "dynamics/mechanics/anchor.h"

gz_vec3 gz_anchor_position(const gz_world *world, const gz_anchor *anchor) {
    return anchor_position(world, anchor);
}

gz_vec3 gz_anchor_motion(const gz_world *world, const gz_anchor *anchor, const double *vector) {
    if (anchor->state == GZ_NONE) {
        return (gz_vec3){0};
    }
    const gz_state *state = gz_state_at(world, anchor->state);
    if (state->kind == GZ_VEC3) {
        return interpolate(anchor, vector + state->offset);
    }
    const double *motion = vector + state->offset + 6 * (size_t)anchor->points[0];
    return gz_add(gz_load3(motion), gz_cross(gz_load3(motion + 3), arm_of(state, anchor)));
}

static inline bool merge_term(gz_term term, gz_terms *terms, size_t first) {
    for (size_t i = first; i < terms->count; i++) {
        if (terms->items[i].slot == term.slot) {
            terms->items[i].value = gz_add(terms->items[i].value, term.value);
            return true;
        }
    }
    return gz_array_push(terms, term);
}

bool gz_pull_term(const gz_state *state, gz_term term, gz_row_kind kind, gz_terms *terms,
                  size_t first) {
    const gz_mapping *mapping = state->mapping;
    if (!mapping) {
        return merge_term(term, terms, first);
    }
    if (!(kind == GZ_FORCE_ROW ? mapping->map_forces : mapping->map_constraints)) {
        return true;
    }
    const gz_state *input = mapping->input;
    gz_term parents[GZ_MOST_PARENTS];
    term.slot -= gz_slot(state, 0);
    for (size_t k = 0; k < mapping->row_length; k++) {
        const gz_jacobian_entry *entry = &mapping->entries[term.slot * mapping->row_length + k];
        const gz_term parent = {gz_mat3_apply_transposed(entry->block, term.value),
                                gz_slot(entry->state, 0) + entry->slot};
        if (!gz_pull_term(entry->state, parent, kind, terms, first)) {
            return false;
        }
    }
    const uint32_t count = mapping->entries ? 0 : mapping->pull_term(mapping, term, parents),
                   base = gz_slot(input, 0);
    for (uint32_t i = 0; i < count; i++) {
        const gz_term parent = {parents[i].value, parents[i].slot + base};
        if (!(input->mapping ? gz_pull_term(input, parent, kind, terms, first)
                             : merge_term(parent, terms, first))) {
            return false;
        }
    }
    return true;
}

bool gz_pull_anchor(const gz_world *world, const gz_anchor *anchor, gz_vec3 direction,
                    gz_row_kind kind, gz_terms *terms, size_t first) {
    if (anchor->state == GZ_NONE) {
        return true;
    }
    const gz_state *state = gz_state_at(world, anchor->state);
    gz_term own[4];
    const uint32_t count = anchor_terms(state, anchor, direction, own);
    for (uint32_t i = 0; i < count; i++) {
        if (!gz_pull_term(state, own[i], kind, terms, first)) {
            return false;
        }
    }
    return true;
}
