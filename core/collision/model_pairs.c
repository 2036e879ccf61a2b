/* The pairs of models that go to the narrow phase. */
#include "collision/model_pairs.h"

#include "collision/broad/driver.h"
#include "collision/broad/order.h"
#include "world/pair_filter.h"

const double *gz_collision_region(const gz_engine *engine) {
    const gz_component *named =
        engine->pipeline ? gz_peek(engine->pipeline->node, GZ_ROLE_BROAD_PHASE, GZ_AT_OR_BELOW)
                         : NULL;
    return named && named->instance ? gz_broad_phase_region(named->class, named->instance) : NULL;
}

bool gz_box_in_region(const gz_engine *engine, const gz_model *model, const graze_box *box,
                      const double *region) {
    /* SOFA measures from the region with twice the margin that a box has. */
    const double more =
        model->flags & GZ_MODEL_PLACED ? 0 : gz_box_margin(engine, model) - model->speculative;
    bool meets = true;
    for (int axis = 0; axis < 3 && region && !gz_box_is_empty(box); axis++) {
        meets &= box->max[axis] + more >= region[axis] && box->min[axis] - more <= region[3 + axis];
    }
    return meets;
}

static void keep_within_region(gz_engine *engine, const double *region) {
    gz_world *world = &engine->world;
    size_t kept = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[kept] = world->pairs.items[i];
        kept +=
            gz_box_in_region(engine, gz_model_at(world, pair.a), &world->boxes[pair.a], region) &&
            gz_box_in_region(engine, gz_model_at(world, pair.b), &world->boxes[pair.b], region);
    }
    world->pairs.count = kept;
}

static void drop_jointed(gz_world *world) {
    size_t kept = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[kept] = world->pairs.items[i];
        kept += !gz_joint_parting(world, gz_model_at(world, pair.a)->state,
                                  gz_model_at(world, pair.b)->state);
    }
    world->pairs.count = kept;
}

/* Merges two sorted runs of the world's pairs: from `first` to `middle`, and from there on. */
static graze_status merge_runs(gz_world *world, size_t first, size_t middle) {
    const size_t count = world->pairs.count, added = count - middle;
    GZ_NEED(gz_array_reserve(&world->pairs, count + added));
    graze_pair *all = world->pairs.items, *aside = all + count;
    memcpy(aside, all + middle, added * sizeof *all);
    gz_merge_pairs(all + first, middle - first, aside, added);
    return GRAZE_OK;
}

/* Models with two owners pass every filter but the one on static pairs. */
static bool have_two_owners(const gz_index *index, graze_pair pair) {
    const uint32_t a = index->slots.items[pair.a].owner, b = index->slots.items[pair.b].owner;
    return a != b && a != GZ_NONE && b != GZ_NONE;
}

static bool passes_filters(const gz_world *world, graze_pair pair) {
    return gz_judge_pair(gz_model_at(world, pair.a), gz_model_at(world, pair.b)) == GZ_PAIR_KEPT;
}

static graze_status add_plane_pairs(gz_engine *engine, const gz_model *plane) {
    gz_world *world = &engine->world;
    const gz_pose pose = gz_model_pose(plane, 0);
    const gz_vec3 normal = gz_rotate(pose.rotation, gz_v3(0, 1, 0));
    const double height = gz_dot(normal, pose.position) + gz_box_margin(engine, plane);
    const uint32_t own = plane->index;
    const bool still = engine->index->still.items[own];
    for (size_t next = 0;
         (next = still ? gz_index_next_moved(engine->index, next) : next) < world->models.count;
         next++) {
        const uint32_t i = (uint32_t)next;
        const graze_box *box = &world->boxes[i];
        const gz_vec3 lowest = {normal.x > 0 ? box->min[0] : box->max[0],
                                normal.y > 0 ? box->min[1] : box->max[1],
                                normal.z > 0 ? box->min[2] : box->max[2]};
        if (gz_dot(normal, lowest) <= height && !gz_box_is_empty(box)) {
            const graze_pair pair = i < own ? (graze_pair){i, own} : (graze_pair){own, i};
            const bool both_static = box->flags & world->boxes[own].flags & GRAZE_BOX_STATIC;
            const bool kept = !both_static &&
                              (have_two_owners(engine->index, pair) || passes_filters(world, pair));
            GZ_NEED(!kept || gz_array_push(&world->pairs, pair));
        }
    }
    return GRAZE_OK;
}

graze_status gz_filter_pairs(gz_engine *engine, const double *region, const graze_pair *overlapping,
                             size_t count) {
    gz_world *world = &engine->world;
    const gz_index *index = engine->index;
    const bool *still = index->still.items;
    GZ_NEED(gz_array_reserve(&world->pairs, count));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const graze_pair pair = world->pairs.items[kept] = overlapping[i];
        if (!(still[pair.a] & still[pair.b])) {
            kept += have_two_owners(index, pair) || passes_filters(world, pair);
        }
    }
    world->pairs.count = kept;
    for (size_t i = 0; i < index->unpaired.count; i++) {
        const gz_model *model = gz_model_at(world, index->unpaired.items[i]);
        const size_t before = world->pairs.count;
        if (model->kind == GZ_PLANE) {
            GZ_TRY(add_plane_pairs(engine, model));
        } else if (!still[model->index]) {
            GZ_NEED(gz_array_push(&world->pairs, (graze_pair){model->index, model->index}));
        }
        GZ_TRY(merge_runs(world, kept, before));
    }
    GZ_TRY(merge_runs(world, 0, kept));
    if (world->joints.count) {
        drop_jointed(world);
    }
    if (region) {
        keep_within_region(engine, region);
    }
    return GRAZE_OK;
}
