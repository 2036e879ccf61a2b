/* Facts about two models. */
#include "cli/inspect/inspect.h"
#include "geometry/mesh/crossing.h"
#include "world/pair_filter.h"

#include <string.h>

bool gz_has_test(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    const gz_intersection *method = engine->intersection;
    return method && method->order(method, a->index < b->index ? a : b,
                                   a->index < b->index ? b : a) != GZ_NO_TEST;
}

bool gz_can_meet(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    return gz_judge_pair(a, b) == GZ_PAIR_KEPT && gz_has_test(engine, a, b);
}

/* An element with a ball around it, which spares most exact tests. */
typedef struct element {
    gz_convex shape;
    double radius;
    uint32_t vertices[3];
} element;

static element element_of(const gz_model *model, uint32_t index) {
    element made = {.vertices = {index, index, index}};
    if (model->kind > GZ_TRIANGLE) {
        const gz_shape shape = gz_model_shape(model, index);
        made.shape = gz_place_shape(&shape, gz_model_pose(model, index));
    } else {
        const uint32_t count = (uint32_t)model->kind - GZ_POINT + 1;
        gz_vec3 corners[3];
        for (uint32_t i = 0; i < 3; i++) {
            made.vertices[i] = count > 1 ? model->mesh->corners[count * index + i % count] : index;
            corners[i] = gz_model_vertex(model, made.vertices[i]);
        }
        made.shape = gz_place_corners(corners, (int)count);
    }
    made.radius = model->kind == GZ_PLANE ? INFINITY : gz_convex_radius(&made.shape);
    return made;
}

static bool share_a_vertex(const element *a, const element *b) {
    for (int i = 0; i < 9; i++) {
        if (a->vertices[i / 3] == b->vertices[i % 3]) {
            return true;
        }
    }
    return false;
}

graze_status gz_nearest_elements(const gz_model *a, const gz_model *b, gz_nearest *nearest) {
    *nearest = (gz_nearest){.distance = INFINITY};
    element *others = gz_alloc(b->element_count, sizeof *others);
    GZ_NEED(others);
    for (uint32_t k = 0; k < b->element_count; k++) {
        others[k] = element_of(b, k);
    }
    for (uint32_t i = 0; i < a->element_count; i++) {
        const element mine = element_of(a, i);
        for (uint32_t k = 0; k < b->element_count; k++) {
            const double least = gz_length(gz_sub(mine.shape.center, others[k].shape.center)) -
                                 mine.radius - others[k].radius;
            if (least >= nearest->distance ||
                (a->node == b->node && share_a_vertex(&mine, &others[k]))) {
                continue;
            }
            const double distance = gz_distance(&mine.shape, &others[k].shape).distance;
            *nearest = distance < nearest->distance ? (gz_nearest){distance, i, k} : *nearest;
        }
    }
    gz_free(others);
    return GRAZE_OK;
}

static bool freeze_mesh(const gz_model *model, graze_simd simd, gz_arena *arena,
                        gz_rigid_mesh *mesh) {
    const uint32_t count =
        model->flags & GZ_MODEL_PLACED ? model->mesh->vertex_count : model->state->size;
    double *vertices = GZ_NEW(arena, double, 3 * (size_t)count);
    for (uint32_t i = 0; vertices && i < count; i++) {
        gz_store3(vertices + 3 * (size_t)i, gz_model_vertex(model, i));
    }
    *mesh = (gz_rigid_mesh){.vertices = vertices,
                            .corners = model->mesh->corners,
                            .vertex_count = count,
                            .triangle_count = model->element_count};
    return vertices && gz_rigid_mesh_build(mesh, GZ_VOLUME_AABB, simd);
}

graze_status gz_count_model_crossings(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                      uint64_t *crossings) {
    const graze_simd simd = engine->runtime.simd;
    gz_arena arena = {0};
    gz_rigid_mesh first = {0}, second = {0};
    const bool built =
        freeze_mesh(a, simd, &arena, &first) && freeze_mesh(b, simd, &arena, &second);
    *crossings =
        built ? gz_count_crossings(&first, GZ_POSE_IDENTITY, &second, GZ_POSE_IDENTITY, simd) : 0;
    gz_rigid_mesh_free(&first);
    gz_rigid_mesh_free(&second);
    gz_arena_free(&arena);
    return built ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

const char *gz_response_name(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    if (!engine->response) {
        return NULL;
    }
    const gz_response *response = engine->response;
    return response->name_for ? response->name_for(response, a, b)
                              : gz_peek(engine->pipeline->node, GZ_ROLE_RESPONSE, GZ_AT_OR_BELOW)
                                    ->class->about.name;
}
