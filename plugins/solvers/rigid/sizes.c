#include "sizes.h"

#include "collision/index.h"
#include "geometry/convex/hull.h"

/* Parts of a shape's radius. A sheet, or a shape no wider than `flat`, counts as `thinnest`. */
static const double flat = 1e-3, thinnest = 0.05;

static double least_of(gz_vec3 v) {
    return gz_min(v.x, gz_min(v.y, v.z));
}

double curvature_of(const gz_shape *shape) {
    if (shape->kind == GZ_ELLIPSOID) {
        const double longest = gz_shape_radius(shape);
        return longest * longest / gz_max(least_of(shape->size), flat * longest);
    }
    if (shape->kind == GZ_SUPPORTED) {
        return gz_shape_radius(shape);
    }
    const bool round =
        shape->kind == GZ_SPHERE || shape->kind == GZ_CAPSULE || shape->kind == GZ_CYLINDER;
    return round ? shape->size.x : 0;
}

/* `points` has 3 numbers for each of `count`. */
static double farthest_from(gz_vec3 center, const double *points, size_t count) {
    double squared = 0;
    for (size_t i = 0; i < count; i++) {
        squared = gz_max(squared, gz_length_squared(gz_sub(gz_load3(points + 3 * i), center)));
    }
    return sqrt(squared);
}

static void measure_mesh(const solver *self, const gz_model *model, gz_vec3 center,
                         measured_mesh *last) {
    const gz_model_mesh *mesh = model->mesh;
    if (mesh != last->mesh || gz_length_squared(gz_sub(center, last->center)) > 0) {
        const gz_indexed_mesh *indexed = gz_index_mesh(self->engine->index, model->index);
        const gz_concave_mesh *solid = indexed->adjacency.rigid;
        *last =
            (measured_mesh){mesh, center, gz_length(gz_sub(indexed->box.max, indexed->box.min)) / 2,
                            farthest_from(center, mesh->vertices, mesh->vertex_count),
                            solid ? solid->thickness / 2 : 0};
    }
}

static double half_width(const gz_shape *shape) {
    if (shape->kind == GZ_CAPSULE) {
        return shape->size.x;
    }
    if (!shape->hull) {
        return least_of(shape->size);
    }
    double least = shape->hull->face_count ? INFINITY : 0;
    for (uint32_t i = 0; i < shape->hull->face_count; i++) {
        const gz_hull_face *face = &shape->hull->faces[i];
        least = gz_min(least, face->offset - gz_dot(face->normal, shape->hull->middle));
    }
    return least;
}

static void measure_model(const solver *self, body_notes *notes, collider *own,
                          const gz_model *model, measured_mesh *last) {
    const gz_pose *principal = model->state->body->principal;
    const gz_vec3 center = gz_to_local(model->local ? *model->local : GZ_POSE_IDENTITY,
                                       principal ? principal->position : gz_v3(0, 0, 0));
    const double offset = gz_length(center);
    double radius, reach, width;
    if (!model->shapes) {
        measure_mesh(self, model, center, last);
        radius = last->radius, reach = last->reach, width = last->width;
    } else if (model->shapes->hull) {
        const gz_hull *hull = model->shapes->hull;
        radius = farthest_from(hull->middle, &hull->vertices->x, hull->vertex_count);
        reach = farthest_from(center, &hull->vertices->x, hull->vertex_count);
        width = half_width(model->shapes);
    } else {
        radius = gz_shape_radius(model->shapes), reach = offset + radius;
        width = half_width(model->shapes);
    }
    own->rocking = own->curvature > 0 ? (float)offset : 0;
    own->rocking += model->kind == GZ_ELLIPSOID ? own->curvature - (float)width : 0;
    notes->radius = (float)gz_max(notes->radius, reach);
    notes->spin_radius =
        (float)gz_max(notes->spin_radius, model->kind == GZ_SPHERE ? offset : reach);
    if (radius > 0) {
        notes->thickness =
            (float)gz_min(notes->thickness, width > flat * radius ? width : thinnest * radius);
    }
}

void measure_body(solver *self, uint32_t body, measured_mesh *last) {
    body_notes *notes = &self->notes[body];
    uint32_t shapes = 0;
    notes->radius = notes->spin_radius = 0;
    notes->thickness = INFINITY;
    const gz_state *state = notes->motion == GZ_STATIC ? NULL : state_of(self, body);
    for (uint32_t i = state ? state->body->first_model : 0; state && i < state->body->model_end;
         i++) {
        const gz_model *model = gz_model_at(self->world, i);
        if (model->state == state && model->element_count && model->kind != GZ_PLANE) {
            measure_model(self, notes, &self->colliders.items[i], model, last);
            shapes++;
        }
    }
    notes->compound = shapes > 1;
    if (!(notes->radius > 0)) { /* A dynamic body with no size turns like a ball of radius 1. */
        notes->radius = is_dynamic(self, body) ? 1 : INFINITY;
    }
    if (!(notes->thickness > 0 && notes->thickness < INFINITY)) {
        notes->thickness = (float)(thinnest * notes->radius);
    }
}
