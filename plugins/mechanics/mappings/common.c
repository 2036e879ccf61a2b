/* Finding a mapping's two states, and handing it to the engine. */
#include "common.h"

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
    if (mapping->input->kind == GZ_VEC3 && mapping->output->kind == GZ_RIGID3) {
        return gz_refuse(component, "a mapping from Vec3 to Rigid3 is not supported");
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

/* Maps the rest positions by lending the states those in place of their positions. */
static void map_rest(gz_mapping *mapping) {
    double *input_x = mapping->input->x, *output_x = mapping->output->x;
    mapping->input->x = (double *)mapping->input->rest;
    mapping->output->x = (double *)mapping->output->rest;
    mapping->apply(mapping);
    mapping->input->x = input_x;
    mapping->output->x = output_x;
}

graze_status finish_mapping(mapping_base *self, gz_engine *engine, size_t count) {
    gz_mapping *mapping = &self->mapping;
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
    if (resized || self->maps_rest) {
        map_rest(mapping);
        mapping->apply(mapping);
    }
    mapping->source->product = mapping;
    return GRAZE_OK;
}
