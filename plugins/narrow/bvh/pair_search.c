/* Puts two models in one frame for a tree search. */
#include "pair_search.h"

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
    if (is_mesh(model)) {
        box->min = box->max = gz_model_vertex(model, vertex_of(model, 0, 0));
        for (uint32_t k = 1; k < corners_per_element(model); k++) {
            const gz_vec3 vertex = gz_model_vertex(model, vertex_of(model, 0, k));
            *box = (gz_aabb){gz_min_each(box->min, vertex), gz_max_each(box->max, vertex)};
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
static bool search_with_lone(const forest *trees, const gz_model *model, frame of_b,
                             gz_tree_search search) {
    if (model->kind == GZ_PLANE) {
        const gz_pose plane = gz_pose_relative(of_b.pose, gz_model_pose(model, 0));
        search.a_in_b = &plane;
        return gz_tree_find_below(&search);
    }
    gz_lone_tree lone;
    search.a = &lone.tree;
    if (model->kind == GZ_SPHERE) {
        /* A ball is a point that reaches further, in any frame. */
        const gz_vec3 centre = gz_to_local(of_b.pose, gz_model_pose(model, 0).position);
        search.reach += model->shapes[0].size.x;
        gz_lone_tree_fit(&lone, (gz_aabb){centre, centre}, trees->volume);
        return gz_tree_find_pairs(&search, trees->simd);
    }
    gz_aabb box;
    const frame of_a = bound_lone_element(model, &box);
    gz_lone_tree_fit(&lone, box, trees->volume);
    return search_frames(search, of_a, of_b, trees->simd);
}

bool search_models(const forest *trees, const gz_world *world, uint32_t a, uint32_t b,
                   gz_tree_search search) {
    const model_tree *tree_a = forest_tree(trees, a), *tree_b = forest_tree(trees, b);
    search.reach += (tree_a ? tree_a->radius : 0) + (tree_b ? tree_b->radius : 0);
    if (!tree_a || !tree_b) {
        search.swapped = !tree_b;
        search.b = &(tree_b ? tree_b : tree_a)->tree;
        return search_with_lone(trees, gz_model_at(world, tree_b ? a : b),
                                frame_of_tree(gz_model_at(world, tree_b ? b : a)), search);
    }
    search.a = &tree_a->tree;
    if (a == b) {
        return gz_tree_find_pairs(&search, trees->simd);
    }
    search.b = &tree_b->tree;
    return search_frames(search, frame_of_tree(gz_model_at(world, a)),
                         frame_of_tree(gz_model_at(world, b)), trees->simd);
}
