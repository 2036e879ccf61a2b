/* Meshes, and what is made of them, are kept once for all the models that use them. */
#include "model_tag.h"

#include "graph/mesh_reader.h"

graze_status scaled_mesh(const draft *self, const gz_mesh *given, const gz_mesh **scaled) {
    const graze_reals scale = self->tag->scale;
    *scaled = given;
    if (!scale.count) {
        return GRAZE_OK;
    }
    if (scale.count != 1 && scale.count != 3) {
        return gz_refuse(self->component, "\"scale\" takes 1 or 3 numbers, not %zu", scale.count);
    }
    const double *s = scale.values;
    const struct {
        gz_mesh mesh;
        gz_vec3 factors;
    } key = {*given, scale.count == 3 ? gz_load3(s) : gz_v3(*s, *s, *s)};
    gz_shared *shared;
    GZ_TRY(share_made(self, &key, sizeof key, &shared));
    if ((*scaled = shared->made)) {
        return GRAZE_OK;
    }
    gz_mesh *copy = gz_arena_copy(shared->arena, given, 1, sizeof *given);
    double *points = GZ_NEW(shared->arena, double, given->points.count);
    GZ_NEED(copy && points);
    for (size_t i = 0; i < given->points.count; i++) {
        points[i] = given->points.values[i] * gz_axis(key.factors, (int)(i % 3));
        if (!isfinite(points[i])) {
            return gz_refuse(self->component, "\"scale\" makes point %zu overflow", i / 3);
        }
    }
    copy->points.values = points;
    *scaled = shared->made = copy;
    return GRAZE_OK;
}

graze_status mesh_in_file(const draft *self, const gz_mesh **mesh) {
    GZ_TRY(gz_shared_mesh(self->engine, self->component, self->tag->filename, mesh));
    if (!(*mesh)->points.count) {
        return gz_refuse(self->component, "%s has no points", self->tag->filename);
    }
    return scaled_mesh(self, *mesh, mesh);
}
