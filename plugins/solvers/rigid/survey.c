/* What the solver learns once, at load, of the world's bodies and models. */
#include "solver.h"

#include "geometry/convex/hull.h"

#include <string.h>

/* A mesh or a flat shape counts as this thick for its radius. */
static const double thinnest = 0.05;

static double mesh_radius(const gz_model_mesh *mesh) {
    double squared = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        squared = gz_max(squared, gz_length_squared(gz_load3(mesh->vertices + 3 * i)));
    }
    return sqrt(squared);
}

static double half_width(const gz_shape *shape) {
    if (shape->kind == GZ_CAPSULE) {
        return shape->size.x;
    }
    if (shape->kind != GZ_HULL) {
        return gz_min(shape->size.x, gz_min(shape->size.y, shape->size.z));
    }
    double least = shape->hull->face_count ? INFINITY : 0;
    for (uint32_t i = 0; i < shape->hull->face_count; i++) {
        const gz_hull_face *face = &shape->hull->faces[i];
        least = gz_min(least, face->offset - gz_dot(face->normal, shape->hull->middle));
    }
    return least;
}

static void measure_model(body_notes *notes, const gz_model *model, double radius) {
    const gz_body *body = model->state->body;
    const gz_vec3 none = {0, 0, 0};
    const double offset = gz_length(gz_sub(model->local ? model->local->position : none,
                                           body->principal ? body->principal->position : none));
    const double width = model->shapes ? half_width(model->shapes) : 0;
    const double thickness = width > 1e-3 * radius ? width : thinnest * radius;
    notes->reach = (float)gz_max(notes->reach, offset + radius);
    notes->swing = (float)gz_max(notes->swing, offset + (model->kind == GZ_SPHERE ? 0 : radius));
    notes->thickness = (float)gz_min(notes->thickness, thickness);
}

static void survey_models(solver *self) {
    const gz_world *world = self->world;
    const gz_model_mesh *measured = NULL;
    double radius = 0;
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *model = gz_model_at(world, i);
        const uint32_t body = model->state ? model->state->index : self->fixed;
        const bool senses_only = model->response && strcmp(model->response, "nullptr") == 0;
        self->surfaces[i] = (surface){body, sqrtf(model->friction), model->restitution,
                                      senses_only ? NAN : (float)model->contact_distance, GZ_NONE};
        self->any_bounce |= model->restitution > 0;
        if (!(model->flags & GZ_MODEL_PLACED)) {
            /* An obstacle that the animation loop may move lets nothing sleep on it. */
            self->notes[body].disturbed |= (model->flags & GZ_MODEL_MOVING) != 0;
        } else if (model->state && model->element_count && model->kind != GZ_PLANE &&
                   self->notes[body].motion != GZ_STATIC) {
            if (model->shapes || model->mesh != measured) {
                radius = model->shapes ? gz_shape_radius(model->shapes) : mesh_radius(model->mesh);
                measured = model->mesh;
            }
            measure_model(&self->notes[body], model, radius);
        }
    }
}

static graze_status allocate_tables(solver *self) {
    gz_arena *arena = &self->engine->arena;
    const size_t bodies = (size_t)self->fixed + 1, models = self->world->models.count;
    GZ_NEED(self->notes = GZ_NEW(arena, body_notes, bodies));
    GZ_NEED(self->bodies = GZ_NEW(arena, solver_body, bodies));
    GZ_NEED(self->drives = GZ_NEW(arena, body_drive, bodies));
    GZ_NEED(self->centers = GZ_NEW(arena, gz_vec3, bodies));
    GZ_NEED(self->islands = GZ_NEW(arena, island_node, bodies));
    GZ_NEED(self->taken = GZ_NEW(arena, uint64_t, bodies));
    GZ_NEED(self->members = GZ_NEW(arena, uint32_t, bodies));
    GZ_NEED(self->surfaces = GZ_NEW(arena, surface, models));
    GZ_NEED(self->ground_counts = GZ_NEW(arena, uint32_t, models));
    return GRAZE_OK;
}

graze_status prepare_tables(solver *self) {
    self->fixed = self->world->states.count;
    GZ_TRY(allocate_tables(self));
    for (uint32_t i = 0; i <= self->fixed; i++) {
        const gz_body *body = i < self->fixed ? gz_state_at(self->world, i)->body : NULL;
        body_notes *notes = &self->notes[i];
        notes->motion = (uint8_t)(body ? body->motion : GZ_STATIC);

        notes->thickness = INFINITY;
        notes->slept = i == self->fixed;
        notes->steps_asleep = notes->slept ? DORMANT : 0;
        if (notes->motion == GZ_KINEMATIC) {
            GZ_NEED(gz_array_push(&self->kinematic, i));
        }
    }
    return GRAZE_OK;
}

void survey_world(solver *self) {
    for (uint32_t i = 0; i < self->fixed; i++) {
        const gz_state *state = gz_state_at(self->world, i);
        if (is_dynamic(self, i)) {
            self->notes[i].mass = (float)state->body->mass;
            self->gravity_varies |=
                gz_length(gz_sub(*state->source->node->gravity, self->world->gravity)) > 0;
        }
    }
    survey_models(self);
}
