/* The cells of models and states, and solids cut into triangles. */
#include "output/cells.h"

#include "base/elementary.h"
#include "geometry/convex/hull.h"

gz_cells gz_model_cells(const gz_model *model) {
    return (gz_cells){model->kind == GZ_POINT ? NULL : model->mesh->corners, model->element_count,
                      1 + (uint32_t)(model->kind - GZ_POINT)};
}

gz_mesh gz_state_mesh(const gz_state *state) {
    const gz_component *found = gz_peek(state->source->node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE);
    const gz_topology *topology = found ? found->product : NULL;
    return topology && topology->point_count <= state->size ? topology->mesh : (gz_mesh){0};
}

static bool add_triangle(gz_tessellator *self, uint32_t a, uint32_t b, uint32_t c) {
    return gz_array_push(&self->corners, a) && gz_array_push(&self->corners, b) &&
           gz_array_push(&self->corners, c);
}

/* Anticlockwise from outside. */
static graze_status add_polygon(gz_tessellator *self, const uint32_t *corners, uint32_t count) {
    for (uint32_t i = 2; i < count; i++) {
        GZ_NEED(add_triangle(self, corners[0], corners[i - 1], corners[i]));
    }
    return GRAZE_OK;
}

static graze_status add_hull(gz_tessellator *self, const gz_hull *hull) {
    for (uint32_t i = 0; i < hull->vertex_count; i++) {
        GZ_NEED(gz_array_push(&self->vertices, hull->vertices[i]));
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        GZ_TRY(add_polygon(self, hull->corners + hull->faces[i].first, hull->faces[i].count));
    }
    return GRAZE_OK;
}

static graze_status add_box(gz_tessellator *self, gz_vec3 half) {
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int corner = 0; corner < 8; corner++) {
        const gz_vec3 signs = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        GZ_NEED(gz_array_push(&self->vertices, gz_mul_each(signs, half)));
    }
    for (size_t i = 0; i < GZ_COUNT(faces); i++) {
        GZ_TRY(add_polygon(self, faces[i], 4));
    }
    return GRAZE_OK;
}

static graze_status add_square(gz_tessellator *self, double half) {
    for (int corner = 0; corner < 4; corner++) {
        GZ_NEED(gz_array_push(&self->vertices,
                              gz_v3(corner & 1 ? half : -half, 0, corner & 2 ? half : -half)));
    }
    return add_polygon(self, (const uint32_t[]){0, 2, 3, 1}, 4);
}

/* A ring about the y axis, through (x, y, 0) and (0, y, z). */
static graze_status add_ring(gz_tessellator *self, uint32_t sides, gz_vec3 through) {
    for (uint32_t i = 0; i < sides; i++) {
        const double angle = 2 * M_PI * i / sides;
        GZ_NEED(gz_array_push(&self->vertices, gz_v3(through.x * gz_cos(angle), through.y,
                                                     through.z * gz_sin(angle))));
    }
    return GRAZE_OK;
}

/* Joins the rings so far, which run upwards, and closes them at y = -pole and y = pole. */
static graze_status join_rings(gz_tessellator *self, uint32_t sides, double pole) {
    const uint32_t bottom = (uint32_t)self->vertices.count, last_ring = bottom - sides;
    GZ_NEED(gz_array_push(&self->vertices, gz_v3(0, -pole, 0)));
    GZ_NEED(gz_array_push(&self->vertices, gz_v3(0, pole, 0)));
    for (uint32_t i = 0; i < sides; i++) {
        const uint32_t next = (i + 1) % sides;
        GZ_NEED(add_triangle(self, bottom, i, next));
        GZ_NEED(add_triangle(self, bottom + 1, last_ring + next, last_ring + i));
        for (uint32_t ring = 0; ring < last_ring; ring += sides) {
            const uint32_t quad[] = {ring + i, ring + sides + i, ring + sides + next, ring + next};
            GZ_TRY(add_polygon(self, quad, 4));
        }
    }
    return GRAZE_OK;
}

static graze_status add_cylinder(gz_tessellator *self, uint32_t sides, gz_vec3 size) {
    GZ_TRY(add_ring(self, sides, gz_v3(size.x, -size.y, size.x)));
    GZ_TRY(add_ring(self, sides, gz_v3(size.x, size.y, size.x)));
    return join_rings(self, sides, size.y);
}

/* An ellipsoid whose two halves are each moved `apart` along y. */
static graze_status add_rounded(gz_tessellator *self, uint32_t sides, gz_vec3 radii, double apart) {
    const int quarter = (int)sides / 4;
    for (int ring = 1 - quarter; ring < quarter; ring++) {
        const double latitude = M_PI_2 * ring / quarter;
        const gz_vec3 on =
            gz_mul_each(radii, gz_v3(gz_cos(latitude), gz_sin(latitude), gz_cos(latitude)));
        if (ring < 0 || (ring == 0 && apart > 0)) {
            GZ_TRY(add_ring(self, sides, gz_v3(on.x, on.y - apart, on.z)));
        }
        if (ring >= 0) {
            GZ_TRY(add_ring(self, sides, gz_v3(on.x, on.y + apart, on.z)));
        }
    }
    return join_rings(self, sides, radii.y + apart);
}

static graze_status add_solid(gz_tessellator *self, gz_shape shape, uint32_t sides,
                              double half_size) {
    const gz_vec3 ball = {shape.size.x, shape.size.x, shape.size.x};
    switch (shape.kind) {
    case GZ_SPHERE:
        return add_rounded(self, sides, ball, 0);
    case GZ_CAPSULE:
        return add_rounded(self, sides, ball, shape.size.y);
    case GZ_ELLIPSOID:
        return add_rounded(self, sides, shape.size, 0);
    case GZ_CYLINDER:
        return add_cylinder(self, sides, shape.size);
    case GZ_BOX:
        return add_box(self, shape.size);
    case GZ_HULL:
    case GZ_SUPPORTED:
        return add_hull(self, shape.hull);
    default:
        return add_square(self, half_size);
    }
}

graze_status gz_piece_mesh(gz_tessellator *tessellator, const gz_model *model, uint32_t piece,
                           uint32_t sides, double half_size, gz_cell_mesh *surface) {
    if (gz_is_mesh_model(model)) {
        *surface =
            (gz_cell_mesh){model->mesh->vertices, model->mesh->vertex_count, gz_model_cells(model)};
        return GRAZE_OK;
    }
    tessellator->vertices.count = tessellator->corners.count = 0;
    GZ_TRY(add_solid(tessellator, gz_model_shape(model, piece), sides, half_size));
    *surface = (gz_cell_mesh){(const double *)tessellator->vertices.items,
                              tessellator->vertices.count,
                              {tessellator->corners.items, tessellator->corners.count / 3, 3}};
    return GRAZE_OK;
}

void gz_tessellator_free(gz_tessellator *tessellator) {
    gz_array_free(&tessellator->vertices);
    gz_array_free(&tessellator->corners);
}
