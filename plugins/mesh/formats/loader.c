#include "loader.h"

#include "base/pose.h"
#include "graph/sofa_scene.h"
#include "world/mesh_parts.h"

#include <string.h>

static bool is_identity(const double *matrix) {
    for (int i = 0; i < 16; i++) {
        if (matrix[i] != (i % 5 == 0)) {
            return false;
        }
    }
    return true;
}

static void compose(const loader *self, double *matrix) {
    const gz_mat3 linear =
        gz_mat3_mul(gz_quat_matrix(gz_quat_from_degrees(gz_load3(self->rotation))),
                    gz_mat3_diagonal(gz_scale(gz_load3(self->scale3d), self->scale)));
    for (int row = 0; row < 3; row++) {
        gz_store3(matrix + 4 * row, linear.row[row]);
        matrix[4 * row + 3] = self->translation[row];
    }
}

static graze_status transform_points(loader *self, gz_component *component, gz_arena *arena) {
    double m[16];
    memcpy(m, self->transformation, sizeof m);
    if (m[12] != 0 || m[13] != 0 || m[14] != 0 || m[15] != 1) {
        return gz_refuse(component, "the last row of \"transformation\" must be 0 0 0 1");
    }
    if (is_identity(m)) {
        compose(self, m);
    }
    if (is_identity(m)) {
        return GRAZE_OK;
    }
    const graze_reals from = self->mesh.points;
    double *to = GZ_NEW(arena, double, from.count);
    GZ_NEED(to);
    for (size_t i = 0; i < from.count; i++) {
        const double *row = m + 4 * (i % 3);
        to[i] = gz_dot(gz_load3(row), gz_load3(from.values + i - i % 3)) + row[3];
        if (!isfinite(to[i])) {
            return gz_refuse(component, "point %zu is not finite once transformed", i / 3);
        }
    }
    self->mesh.points.values = to;
    return GRAZE_OK;
}

static graze_status flip_faces(gz_mesh *mesh, gz_arena *arena) {
    GZ_TRY(gz_list_parts(arena, mesh, (gz_parts){GZ_TRIANGLES, GZ_TRIANGLES, "210", false},
                         &mesh->triangles));
    return gz_list_parts(arena, mesh, (gz_parts){GZ_QUADS, GZ_QUADS, "3210", false}, &mesh->quads);
}

static graze_status add_subelements(gz_mesh *mesh, gz_arena *arena) {
    static const gz_parts steps[] = {
        {GZ_HEXAHEDRA, GZ_QUADS, GZ_HEXAHEDRON_FACES, false},
        {GZ_TETRAHEDRA, GZ_TRIANGLES, "021 013 032 123", false},
        {GZ_QUADS, GZ_EDGES, GZ_QUAD_EDGES, false},
        {GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false},
    };
    for (size_t i = 0; i < GZ_COUNT(steps); i++) {
        GZ_TRY(gz_add_missing_parts(arena, mesh, steps[i]));
    }
    return GRAZE_OK;
}

graze_status finish_mesh(loader *self, gz_component *component, gz_engine *engine) {
    gz_arena *arena = &engine->arena;
    GZ_TRY(transform_points(self, component, arena));
    if (self->triangulate) {
        GZ_TRY(gz_triangulate(arena, &self->mesh));
    }
    if (self->flip_normals) {
        GZ_TRY(flip_faces(&self->mesh, arena));
    }
    if (self->create_subelements) {
        GZ_TRY(add_subelements(&self->mesh, arena));
    }
    if (self->only_attached_points) {
        GZ_TRY(gz_drop_loose_points(arena, &self->mesh));
    }
    component->product = &self->mesh;
    return GRAZE_OK;
}

static void warn_of_flips(const loader *self, const gz_component *component) {
    const bool ignored = component->builder->variant == IGNORES_FLIPS;
    const size_t quads = self->mesh.quads.count;
    const bool differs = ignored ? quads || self->mesh.triangles.count : quads && self->triangulate;
    if (self->flip_normals && differs && gz_sofa_could_run(component)) {
        gz_warn(component, "its faces are flipped; SOFA %s",
                ignored ? "ignores \"flipNormals\" on this tag"
                        : "flips the halves of its quads back again");
    }
}

graze_status load_file(void *instance, gz_component *component, gz_engine *engine) {
    loader *self = instance;
    if (!self->filename) {
        return gz_refuse(component, "it needs a \"filename\"");
    }
    if (!gz_find_attribute(&component->class->about, "transformation")) {
        self->scale = 1;
        for (int i = 0; i < 16; i += 5) {
            self->transformation[i] = 1;
        }
    }
    const gz_mesh_format *format =
        gz_class_interface(component->class, GZ_MESH_FORMAT_ID, GZ_INTERNAL_VERSION);
    const bool split = self->triangulate && component->builder->variant == SPLITS_IN_PLACE;
    const uint32_t options =
        (split ? GZ_SPLIT_QUADS : 0) | (self->handle_seams ? GZ_SPLIT_SEAMS : 0);
    const gz_mesh *mesh;
    GZ_TRY(gz_shared_mesh_as(engine, component, self->filename, format, options, &mesh));
    self->mesh = *mesh;
    warn_of_flips(self, component);
    return finish_mesh(self, component, engine);
}
