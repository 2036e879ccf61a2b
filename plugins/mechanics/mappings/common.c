/* Finding a mapping's two states, and handing it to the engine. */
#include "common.h"

#include "dynamics/solver.h"

graze_status find_mapped_states(mapping_base *self, gz_component *component, gz_engine *engine) {
    gz_mapping *mapping = &self->mapping;
    const gz_node *parent = component->node->parent;
    gz_component *input = self->input;
    if (!input && !(parent && (input = gz_peek(parent, GZ_ROLE_STATE, GZ_AT_OR_ABOVE)))) {
        return gz_refuse(component, "there is no state above its node" GZ_HINT "name an \"input\"");
    }
    mapping->source = component;
    mapping->map_forces &= self->mechanical;
    mapping->map_constraints &= self->mechanical;
    self->simd = engine->runtime.simd;
    GZ_TRY(gz_require_state(component, input, &mapping->input));
    GZ_TRY(gz_require_state(component, self->output, &mapping->output));
    if (mapping->output->source->edit != component->edit) {
        return gz_refuse(component, "its output was there before it" GZ_HINT
                                    "add a mapping together with its output");
    }
    if (!mapping->input->size) {
        return gz_refuse(component, "its input has no points");
    }
    return GRAZE_OK;
}

graze_status find_frames_and_points(mapping_base *self, gz_component *component,
                                    gz_engine *engine) {
    GZ_TRY(find_mapped_states(self, component, engine));
    if (self->mapping.input->kind != GZ_RIGID3 || self->mapping.output->kind != GZ_VEC3) {
        return gz_refuse(component, "it maps a Rigid3 state to a Vec3 state");
    }
    return GRAZE_OK;
}

static void swap_with_rest(const gz_mapping *mapping) {
    for (uint32_t i = 0; i <= mapping->other_count + 1; i++) {
        gz_state *state = i > mapping->other_count ? mapping->output : gz_input_of(mapping, i);
        bool repeated = false;
        for (uint32_t k = 0; k < i; k++) {
            repeated |= gz_input_of(mapping, k) == state;
        }
        double *x = state->x;
        state->x = repeated ? x : (double *)state->rest;
        state->rest = repeated ? state->rest : x;
    }
}

/* Maps the rest positions by lending the states those in place of their positions. */
static void map_rest(gz_mapping *mapping) {
    swap_with_rest(mapping);
    mapping->apply(mapping);
    swap_with_rest(mapping);
}

graze_status finish_mapping(mapping_base *self, gz_engine *engine, size_t count) {
    gz_mapping *mapping = &self->mapping;
    if (mapping->source->product) { /* In a remesh, which has given the output its points. */
        return GRAZE_OK;
    }
    const bool resized = count != mapping->output->size;
    if (resized && gz_master_state(mapping->input) != mapping->output &&
        !mapping->output->mapping) {
        if (gz_peek(mapping->output->source->node, GZ_ROLE_MAPPING, GZ_IN_NODE) !=
                mapping->source &&
            count < mapping->output->size) {
            return gz_refuse(mapping->source,
                             "it maps %zu points onto a state of %u" GZ_HINT
                             "put it in its output's node",
                             count, mapping->output->size);
        }
        GZ_TRY(gz_resize_state(engine, mapping->output, count));
    }
    GZ_TRY(gz_add_mapping(engine, mapping));
    if (resized && !self->keeps_rest && !self->maps_rest &&
        gz_peek(mapping->output->source->node, GZ_ROLE_FORCE, GZ_IN_NODE)) {
        gz_warn(mapping->source,
                "its output has no rest positions of its own, so it gets the input's; "
                "in SOFA they are all at the origin" GZ_HINT
                "applyRestPosition=\"true\" makes the two agree");
    }
    const gz_component *mass = gz_peek(mapping->output->source->node, GZ_ROLE_MASS, GZ_IN_NODE);
    if (resized && mass && mass->serial < mapping->source->serial) {
        gz_warn(mass,
                "it covers all the points that the mapping makes; in SOFA only those that are "
                "there before it" GZ_HINT "put the %s first",
                mapping->source->tag);
    }
    if ((resized && !self->keeps_rest) || self->maps_rest) {
        map_rest(mapping);
        mapping->apply(mapping);
    }
    mapping->source->product = mapping;
    return GRAZE_OK;
}

static bool has_mass_or_stiffness(const gz_node *top) {
    for (const gz_node *node = top; node; node = gz_next_node(node, top)) {
        for (const gz_component *at = node->components; at; at = at->next) {
            const gz_force *force = at->builder->role == GZ_ROLE_FORCE ? at->product : NULL;
            if (at->builder->role == GZ_ROLE_MASS || (force && force->add_stiffness)) {
                return true;
            }
        }
    }
    return false;
}

graze_status prepare_mapping(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    const mapping_base *self = instance;
    const gz_mapping *mapping = component->product;
    const bool differs = mapping && mapping->map_forces == self->unassembled_in_sofa;
    if (differs && gz_sofa_assembles(mapping->output->group) &&
        has_mass_or_stiffness(mapping->output->source->node)) {
        gz_warn_once(
            component, "%s",
            mapping->map_forces
                ? "it passes mass and stiffness up; SOFA leaves those out of its assembled matrix"
                : "it passes no forces up, and so no mass or stiffness; SOFA puts those into "
                  "its assembled matrix all the same");
    }
    return GRAZE_OK;
}
