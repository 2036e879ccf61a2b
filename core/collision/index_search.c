/* Puts two models, or a model and a box, in one frame for a tree search. */
#include "collision/index.h"
#include "world/element.h"

/* Where a tree's own frame stands; `in_world` spares the search a rotation. */
typedef struct frame {
    gz_pose pose;
    bool in_world;
} frame;

static frame frame_of_tree(const gz_model *model) {
    if (model->flags & GZ_MODEL_PLACED && (model->state || model->local)) {
        return (frame){gz_model_pose(model, 0), false};
    }
    return (frame){GZ_POSE_IDENTITY, true};
}

/* Bounds a model's one element in the frame that suits it, and returns that frame. */
static frame bound_lone_element(const gz_model *model, gz_aabb *box) {
    if (gz_is_mesh(model)) {
        gz_vec3 corners[3];
        *box = GZ_EMPTY_AABB;
        for (uint32_t k = gz_element_corners(model, 0, corners); k--;) {
            *box = gz_aabb_with(*box, corners[k]);
        }
        return (frame){GZ_POSE_IDENTITY, true};
    }
    const gz_shape shape = gz_model_shape(model, 0);
    *box = gz_shape_bounds(&shape, GZ_POSE_IDENTITY);
    return (frame){gz_model_pose(model, 0), false};
}

static bool search_frames(gz_tree_search search, frame of_a, frame of_b, graze_simd simd) {
    gz_pose a_in_b;
    if (!of_a.in_world || !of_b.in_world) {
        a_in_b = gz_pose_relative(of_b.pose, of_a.pose);
        search.a_in_b = &a_in_b;
    }
    return gz_tree_find_pairs(&search, simd);
}

/* The search's `b` is set, and stands in `of_b`. */
static bool search_with_lone(const gz_model *model, frame of_b, gz_tree_search search,
                             graze_simd simd) {
    if (model->kind == GZ_PLANE) {
        const gz_pose plane = gz_pose_relative(of_b.pose, gz_model_pose(model, 0));
        search.a_in_b = &plane;
        return gz_tree_find_below(&search);
    }
    gz_lone_tree lone;
    search.a = &lone.tree;
    if (model->kind == GZ_SPHERE) {
        /* In any frame, a sphere is its centre with a longer reach. */
        const gz_vec3 centre = gz_to_local(of_b.pose, gz_model_pose(model, 0).position);
        search.reach += model->shapes[0].size.x;
        gz_lone_tree_fit(&lone, (gz_aabb){centre, centre}, search.b->volume);
        return gz_tree_find_pairs(&search, simd);
    }
    gz_aabb box;
    const frame of_a = bound_lone_element(model, &box);
    gz_lone_tree_fit(&lone, box, search.b->volume);
    return search_frames(search, of_a, of_b, simd);
}

bool gz_index_find_pairs(const gz_index *self, const gz_model *a, const gz_model *b,
                         gz_tree_search search) {
    const graze_simd simd = self->engine->runtime.simd;
    const gz_indexed_mesh *of_a = gz_index_compound(self, a->index);
    const gz_indexed_mesh *of_b = gz_index_compound(self, b->index);
    if (!of_a && !of_b) {
        return a == b || search.slice || search.visit(search.context, &(gz_element_pair){0, 0}, 1);
    }
    search.reach += (of_a ? of_a->radius : 0) + (of_b ? of_b->radius : 0);
    if (!of_a || !of_b) {
        search.swapped = !of_b;
        search.b = &(of_b ? of_b : of_a)->tree;
        return search_with_lone(of_b ? a : b, frame_of_tree(of_b ? b : a), search, simd);
    }
    search.a = &of_a->tree;
    if (a == b) {
        return gz_tree_find_pairs(&search, simd);
    }
    search.b = &of_b->tree;
    return search_frames(search, frame_of_tree(a), frame_of_tree(b), simd);
}

bool gz_index_find_near(const gz_index *self, const gz_model *model, gz_aabb box, double reach,
                        gz_pair_visitor *visit, void *context) {
    const gz_indexed_mesh *mesh = self->meshes.items[model->index];
    gz_lone_tree lone;
    gz_lone_tree_fit(&lone, box, mesh->tree.volume);
    const gz_tree_search search = {&lone.tree, &mesh->tree, .reach = reach + mesh->radius,
                                   .visit = visit, .context = context};
    return gz_tree_find_pairs(&search, self->engine->runtime.simd);
}
