/* Mappings that draw on several states, or on all the points of one. */
#include "base/words.h"
#include "common.h"
#include "dynamics/mass.h"

#include <string.h>

typedef struct several {
    mapping_base base;
    const char *links;
    graze_indices pairs;
    gz_component *frames, *mass;
    int32_t index;
    bool from_end;
} several;

static graze_status find_inputs(several *self, gz_component *component, gz_engine *engine) {
    gz_mapping *mapping = &self->base.mapping;
    const char *rest = self->links;
    GZ_NEED(mapping->others = GZ_NEW(&engine->arena, gz_state *, rest ? strlen(rest) : 0));
    for (gz_word word; gz_next_word(&rest, &word);) {
        const char *link = gz_arena_text(&engine->arena, word.text, word.length);
        gz_component *found;
        GZ_NEED(link);
        GZ_TRY(gz_follow_link(component, link, GZ_ROLE_STATE, &found));
        GZ_TRY(self->base.input
                   ? gz_require_state(component, found, &mapping->others[mapping->other_count++])
                   : GRAZE_OK);
        self->base.input = self->base.input ? self->base.input : found;
    }
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    for (uint32_t i = 0; i <= mapping->other_count; i++) {
        const gz_state *input = gz_input_of(mapping, i);
        if (input->kind != mapping->output->kind &&
            (input->kind != GZ_RIGID3 || mapping->output->kind != GZ_VEC3)) {
            return gz_refuse(component, "it cannot copy a %s state into a %s state",
                             gz_kinds[input->kind].name, gz_kinds[mapping->output->kind].name);
        }
    }
    return GRAZE_OK;
}

static void copy_points(gz_mapping *mapping) {
    const size_t width = gz_position_width(mapping->output),
                 slots = gz_slots_per_point(mapping->output);
    for (size_t i = 0; i < mapping->output->size; i++) {
        const gz_jacobian_entry *entry = &mapping->entries[i * slots];
        const size_t point = entry->slot / gz_slots_per_point(entry->state);
        memcpy(mapping->output->x + i * width,
               entry->state->x + point * gz_position_width(entry->state), width * sizeof(double));
    }
    gz_map_velocities(mapping);
}

static graze_status add_copies(several *self, gz_engine *engine) {
    gz_mapping *mapping = &self->base.mapping;
    const size_t count = self->pairs.count / 2;
    const uint32_t slots = gz_slots_per_point(mapping->output);
    GZ_TRY(gz_use_jacobian(&engine->arena, mapping, count * slots, 1));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *pair = self->pairs.values + 2 * i;
        if (pair[0] > mapping->other_count) {
            return gz_refuse(mapping->source, "\"indexPairs\" names input %u, but there are %u",
                             pair[0], mapping->other_count + 1);
        }
        const gz_state *input = gz_input_of(mapping, pair[0]);
        GZ_TRY(gz_check_points(mapping->source, "indexPairs", (graze_indices){pair + 1, 1}, input));
        for (uint32_t k = 0; k < slots; k++) {
            mapping->entries[i * slots + k] = (gz_jacobian_entry){
                input, pair[1] * gz_slots_per_point(input) + k, GZ_MAT3_IDENTITY};
        }
    }
    mapping->apply = copy_points;
    return finish_mapping(&self->base, engine, count);
}

static graze_status build_subset(void *instance, gz_component *component, gz_engine *engine) {
    GZ_TRY(find_inputs(instance, component, engine));
    return add_copies(instance, engine);
}

static graze_status build_identity(void *instance, gz_component *component, gz_engine *engine) {
    several *self = instance;
    const gz_mapping *mapping = &self->base.mapping;
    GZ_TRY(find_inputs(self, component, engine));
    size_t count = 0;
    for (uint32_t i = 0; i <= mapping->other_count; i++) {
        count += gz_input_of(mapping, i)->size;
    }
    uint32_t *next = GZ_NEW(&engine->arena, uint32_t, 2 * count);
    GZ_NEED(next);
    self->pairs = (graze_indices){next, 2 * count};
    for (uint32_t i = 0; i <= mapping->other_count; i++) {
        for (uint32_t point = 0; point < gz_input_of(mapping, i)->size; point++) {
            *next++ = i;
            *next++ = point;
        }
    }
    return add_copies(self, engine);
}

static void place_in_frame(gz_mapping *mapping) {
    const uint32_t frame = (uint32_t)((several *)mapping)->index;
    const gz_state *frames = mapping->others[0];
    const gz_pose pose = gz_load_pose(frames->x + 7 * (size_t)frame);
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    for (uint32_t i = 0; i < mapping->output->size; i++) {
        const gz_vec3 arm = gz_mat3_apply(turn, gz_state_point(mapping->input, i));
        gz_jacobian_entry *row = mapping->entries + 3 * (size_t)i;
        row[0] = (gz_jacobian_entry){mapping->input, i, turn};
        row[1] = (gz_jacobian_entry){frames, 2 * frame, GZ_MAT3_IDENTITY};
        row[2] = (gz_jacobian_entry){frames, 2 * frame + 1, gz_cross_matrix(gz_neg(arm))};
        gz_store3(mapping->output->x + 3 * (size_t)i, gz_add(pose.position, arm));
    }
    gz_map_velocities(mapping);
}

static graze_status build_floating(void *instance, gz_component *component, gz_engine *engine) {
    several *self = instance;
    gz_mapping *mapping = &self->base.mapping;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    if (!self->frames || mapping->input->kind != GZ_VEC3 || mapping->output->kind != GZ_VEC3) {
        return gz_refuse(
            component,
            "it maps the Vec3 state \"input1\" and the Rigid3 state \"input2\" to a Vec3 state");
    }
    GZ_NEED(mapping->others = GZ_NEW(&engine->arena, gz_state *, 1));
    GZ_TRY(gz_require_state_of(component, self->frames, GZ_RIGID3, mapping->others));
    mapping->other_count = 1;
    GZ_TRY(gz_check_points(component, "index", (graze_indices){(uint32_t *)&self->index, 1},
                           *mapping->others));
    self->index =
        self->from_end ? (int32_t)mapping->others[0]->size - 1 - self->index : self->index;
    GZ_TRY(gz_use_jacobian(&engine->arena, mapping, mapping->input->size, 3));
    mapping->apply = place_in_frame;
    return finish_mapping(&self->base, engine, mapping->input->size);
}

static void find_centre(gz_mapping *mapping) {
    const double *masses = ((const gz_mass *)((several *)mapping)->mass->product)->lumped;
    const gz_state *input = mapping->input;
    double total = 0;
    gz_vec3 centre = {0};
    for (uint32_t i = 0; i < input->size; i++) {
        total += masses[i];
    }
    for (uint32_t i = 0; i < input->size; i++) {
        const double share = total > 0 ? masses[i] / total : 1.0 / input->size;
        mapping->entries[i] = (gz_jacobian_entry){input, i * gz_slots_per_point(input),
                                                  gz_mat3_scale(GZ_MAT3_IDENTITY, share)};
        centre = gz_add_scaled(centre, gz_state_point(input, i), share);
    }
    gz_store3(mapping->output->x, centre);
    gz_map_velocities(mapping);
}

static graze_status build_centre(void *instance, gz_component *component, gz_engine *engine) {
    several *self = instance;
    gz_mapping *mapping = &self->base.mapping;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    GZ_TRY(gz_find(mapping->input->source->node, GZ_ROLE_MASS, GZ_IN_NODE, &self->mass));
    const gz_mass *mass = self->mass ? self->mass->product : NULL;
    if (!mass || !mass->lumped || mass->state != mapping->input ||
        mapping->output->kind != GZ_VEC3) {
        return gz_refuse(component, "it maps a state with a mass in its node to a Vec3 state");
    }
    GZ_TRY(gz_use_jacobian(&engine->arena, mapping, 1, mapping->input->size));
    mapping->apply = find_centre;
    self->base.unassembled_in_sofa = true;
    return finish_mapping(&self->base, engine, 1);
}

#define ROW(...) GRAZE_ATTRIBUTE(several, __VA_ARGS__)
#define INPUTS                                                                                     \
    ROW(links, "input", GRAZE_TEXT, NULL, "Links to the states, under one solver.",                \
        .flags = GZ_AS_WRITTEN),                                                                   \
        OUTPUT_ATTRIBUTES(several)

static const graze_attribute identity_attributes[] = {INPUTS};
static const graze_attribute subset_attributes[] = {
    INPUTS,
    ROW(pairs, "indexPairs", GRAZE_INDICES, NULL,
        "For each output point: its input, from 0, and its point there.", .width = 2),
};
static const graze_attribute floating_attributes[] = {
    MAPPING_ROW(several, input, "input1", GZ_LINK, NULL, "The points, in the frame's coordinates.",
                .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(frames, "input2", GZ_LINK, NULL, "The frames, under the same solver.",
        .flags = GZ_LINK_TO(GZ_ROLE_STATE)),
    ROW(index, "index", GRAZE_INT, "0", "The frame that carries all.", .flags = GRAZE_NOT_NEGATIVE),
    ROW(from_end, "indexFromEnd", GRAZE_BOOL, "0", "Count the index from the last frame."),
    OUTPUT_ATTRIBUTES(several),
    GZ_LACKING("repartition", ""),
    GZ_LACKING("globalToLocalCoords", "0"),
    GZ_LACKING("rootAngularForceScaleFactor", "1"),
    GZ_LACKING("rootLinearForceScaleFactor", "1"),
};
static const graze_attribute centre_attributes[] = {MAPPING_ATTRIBUTES(several)};

GZ_COMPONENT(identity_multi_mapping, several, "IdentityMultiMapping", NULL,
             "Copies every point of several states, one after another.", identity_attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .flags = GZ_ANY_TEMPLATE,
             .build = build_identity);
GZ_COMPONENT(subset_multi_mapping, several, "SubsetMultiMapping", NULL,
             "Copies some points of several states.", subset_attributes, .role = GZ_ROLE_MAPPING,
             .prepare = prepare_mapping, .flags = GZ_ANY_TEMPLATE, .build = build_subset);
GZ_COMPONENT(floating_frame_mapping, several, "DeformableOnRigidFrameMapping", NULL,
             "Carries the points of a deformable state on a rigid frame.", floating_attributes,
             .role = GZ_ROLE_MAPPING, .prepare = prepare_mapping, .build = build_floating);
GZ_COMPONENT(centre_mapping, several, "CenterOfMassMapping", NULL,
             "Maps a state to its centre of mass.", centre_attributes, .role = GZ_ROLE_MAPPING,
             .prepare = prepare_mapping, .build = build_centre);
