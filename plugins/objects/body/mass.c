/* Adds up the volumes, centres and second moments of a body's shapes. */
#include "mass.h"

#include "geometry/shapes/moments.h"
#include "graph/shared.h"
#include "world/element.h"

static gz_moments placed_at(gz_moments own, gz_pose pose) {
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    return (gz_moments){own.volume, gz_to_world(pose, own.center),
                        gz_mat3_mul(gz_mat3_mul(turn, own.spread), gz_mat3_transpose(turn))};
}

static gz_moments combined(gz_moments a, gz_moments b) {
    if (a.volume == 0) {
        return b;
    }
    const double volume = a.volume + b.volume;
    const gz_vec3 between = gz_sub(b.center, a.center);
    const gz_mat3 apart = gz_mat3_scale(gz_outer(between, between), a.volume * b.volume / volume);
    return (gz_moments){volume, gz_add_scaled(a.center, between, b.volume / volume),
                        gz_mat3_add(gz_mat3_add(a.spread, b.spread), apart)};
}

static graze_status measure_shape(const gz_model *model, gz_moments *own) {
    if (!gz_is_rigid_mesh(model)) {
        const gz_shape_type *type = gz_shape_types[model->kind];
        *own = model->shapes && type->moments ? type->moments(model->shapes) : (gz_moments){0};
        return GRAZE_OK;
    }
    const gz_triangles source = gz_triangles_of(model);
    gz_arena scratch = {0};
    gz_shells shells;
    const graze_status status = gz_find_shells(&scratch, &source, &shells);
    if (status == GRAZE_OK) {
        *own = combined(gz_solid_moments(&shells), gz_sheet_moments(&shells));
    }
    gz_arena_free(&scratch);
    return status;
}

/* A mesh or hull that many bodies share is measured once. */
static graze_status measure_once(gz_engine *engine, const gz_model *model, gz_moments *own) {
    static const char name[] = "moments";
    const void *shared = model->shapes ? (const void *)model->shapes->hull : model->mesh;
    gz_shared *known = NULL;
    GZ_TRY(shared ? gz_share(engine, shared, name, sizeof name, &known) : GRAZE_OK);
    if (known && known->made) {
        *own = *(gz_moments *)known->made;
        return GRAZE_OK;
    }
    GZ_TRY(measure_shape(model, own));
    GZ_NEED(!known || (known->made = gz_arena_copy(known->arena, own, 1, sizeof *own)));
    return GRAZE_OK;
}

graze_status measure_body(gz_engine *engine, const gz_state *state, gz_moments *total) {
    *total = (gz_moments){0};
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        const gz_model *model = gz_model_at(&engine->world, i);
        if (model->state == state && !(model->flags & GZ_MODEL_SENSOR)) {
            gz_moments own;
            GZ_TRY(measure_once(engine, model, &own));
            *total = combined(*total, model->local ? placed_at(own, *model->local) : own);
        }
    }
    return GRAZE_OK;
}
