/* TransformPosition: one affine map on a list of points. */
#include "base/number.h"
#include "base/text.h"
#include "graph/engine.h"

#include <string.h>

/* In the order of their names. */
enum {
    PROJECTION,
    TRANSLATION,
    ROTATION,
    SCALING,
    SCALING_AND_TRANSLATION,
    ALL_THREE,
    FROM_FILE
};

typedef struct affine {
    graze_reals input, output;
    graze_indices fixed;
    double origin[3], normal[3], translation[3], rotation[3], scale[3];
    const char *file;
    int32_t method;
    bool has_map;
    gz_mat3 matrix;
    gz_vec3 shift;
} affine;

/* An ITK .tfm file. SOFA takes its last three numbers, the shift, in reverse. */
static graze_status read_map(affine *self, gz_component *component, gz_engine *engine) {
    gz_text text = {0};
    double n[12];
    const graze_status status =
        self->file ? gz_read_text(&engine->runtime.report, component->place, self->file, &text)
                   : GRAZE_OK;
    const char *at = text.data ? strstr(text.data, "\nParameters:") : NULL;
    at = at ? strchr(at, ':') + 1 : NULL;
    for (size_t i = 0; at && i < GZ_COUNT(n); i++) {
        at = gz_scan_real(gz_skip_space(at), &n[i]);
    }
    const bool whole = at;
    gz_free(text.owned);
    GZ_TRY(status);
    if (!whole) {
        return gz_refuse(component, "\"filename\" must be a .tfm file with twelve \"Parameters:\"");
    }
    self->matrix = (gz_mat3){{gz_load3(n), gz_load3(n + 3), gz_load3(n + 6)}};
    self->shift = gz_v3(n[11], n[10], n[9]);
    return GRAZE_OK;
}

static void compose_map(affine *self) {
    const int32_t method = self->method;
    const gz_vec3 normal = gz_unit_or(gz_load3(self->normal), (gz_vec3){0}),
                  origin = gz_load3(self->origin);
    self->matrix = method == PROJECTION
                       ? gz_mat3_add(GZ_MAT3_IDENTITY, gz_outer(gz_neg(normal), normal))
                   : method >= SCALING ? gz_mat3_diagonal(gz_load3(self->scale))
                                       : GZ_MAT3_IDENTITY;
    if (method == ROTATION || method == ALL_THREE) {
        self->matrix = gz_mat3_mul(gz_quat_matrix(gz_quat_from_degrees(gz_load3(self->rotation))),
                                   self->matrix);
    }
    self->shift = method == PROJECTION || method == SCALING
                      ? gz_sub(origin, gz_mat3_apply(self->matrix, origin))
                  : method == ROTATION ? (gz_vec3){0}
                                       : gz_load3(self->translation);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    affine *self = instance;
    if (self->method != FROM_FILE) {
        compose_map(self);
    } else if (!self->has_map) {
        GZ_TRY(read_map(self, component, engine));
    }
    self->has_map = true;
    double *output = GZ_NEW(&engine->arena, double, self->input.count);
    GZ_NEED(output);
    self->output = (graze_reals){output, self->input.count};
    for (size_t i = 0; i < self->input.count; i += 3) {
        gz_store3(output + i, gz_add(gz_mat3_apply(self->matrix, gz_load3(self->input.values + i)),
                                     self->shift));
    }
    for (size_t i = 0; i < self->fixed.count; i++) {
        const size_t at = 3 * (size_t)self->fixed.values[i];
        if (at >= self->input.count) {
            return gz_refuse(component, "\"fixedIndices\" holds %zu, but there are %zu points",
                             at / 3, self->input.count / 3);
        }
        gz_store3(output + at, gz_load3(self->input.values + at));
    }
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(affine, __VA_ARGS__)
static const graze_attribute attributes[] = {
    ROW(input, "input_position", GRAZE_REALS, NULL, "The points.", .width = 3,
        .aliases = "inputPosition"),
    ROW(output, "output_position", GRAZE_REALS, NULL, "The result.", .width = 3,
        .aliases = "outputPosition", .flags = GZ_OUTPUT),
    ROW(method, "method", GRAZE_CHOICE, "projectOnPlane", "The map.",
        .choices =
            "projectOnPlane translation rotation scale scaleTranslation scaleRotationTranslation fromFile"),
    ROW(origin, "origin", GRAZE_REAL, "0 0 0", "A place on the plane, or the centre of scale.",
        .width = 3, .unit = "m"),
    ROW(normal, "normal", GRAZE_REAL, "0 0 0", "Of the plane.", .width = 3),
    ROW(scale, "scale", GRAZE_REAL, "1 1 1", "Applied first.", .width = 3),
    ROW(rotation, "rotation", GRAZE_REAL, "0 0 0", "About x, then y, then z.", .width = 3,
        .unit = "degrees"),
    ROW(translation, "translation", GRAZE_REAL, "0 0 0", "Applied last.", .width = 3, .unit = "m"),
    ROW(file, "filename", GRAZE_FILE, NULL,
        "An ITK .tfm file. As in SOFA, its shift is read as z y x."),
    ROW(fixed, "fixedIndices", GRAZE_INDICES, NULL, "Points that stay."),
    GZ_INERT("pointSize"),
};

GZ_COMPONENT(affine_engine, affine, "TransformPosition", NULL,
             "Projects, scales, turns or shifts a list of points.", attributes,
             .role = GZ_ROLE_OTHER, .flags = GZ_ENGINE, .build = build);
