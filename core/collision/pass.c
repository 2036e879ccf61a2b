/* One collision pass. What lies between two still models is kept, not found again. */
#include "collision/pass.h"

#include "base/clock.h"
#include "collision/broad/driver.h"
#include "collision/broad/order.h"
#include "collision/crowding.h"
#include "collision/gaps.h"
#include "collision/kept_contacts.h"
#include "collision/model_pairs.h"
#include "collision/untested_pairs.h"

typedef __typeof__(((gz_world *)NULL)->pairs) pair_list;

struct gz_collision_pass {
    gz_engine *engine;
    gz_broad_driver *driver; /* Null without a pipeline. */
    gz_index index;
    const double *region;
    gz_object_kinds kinds;
    /* The pairs in which a model has moved, unless those are all the world's. */
    pair_list moving;
    gz_contact_set aside;
    const double *prepared_x; /* The world's `x` when the method last prepared every model. */
    double alarm_distance;    /* That the boxes were made for. */
    uint64_t restores;
    gz_gaps gaps;
    uint32_t probed_models; /* How many there were at the last look for crowds. */
};

gz_gaps *gz_gaps_of(gz_collision_pass *pass) {
    return &pass->gaps;
}

/* Keeps the world's pairs in which both models are marked. */
static void keep_pairs(gz_world *world, const bool *marked) {
    graze_pair *pairs = world->pairs.items;
    size_t count = 0;
    for (size_t i = 0, end = world->pairs.count; i < end; i++) {
        const graze_pair pair = pairs[count] = pairs[i];
        count += marked[pair.a] & marked[pair.b];
    }
    world->pairs.count = count;
}

/* Outputs read the pairs and touches between steps, and a slot may be used again at once. */
static void drop_removed(gz_collision_pass *pass) {
    gz_world *world = &pass->engine->world;
    const gz_slots removed = world->changes.models.removed;
    const bool restored = pass->restores != world->restores; /* The touches are no pass's. */
    bool *stays = pass->index.still.items, any_seen = false;
    for (size_t i = 0; i < removed.count; i++) {
        const uint32_t slot = removed.items[i];
        if (slot < pass->index.slots.count && (restored || pass->index.slots.items[slot].seen)) {
            memset(stays, true, any_seen ? 0 : pass->index.slots.count);
            stays[slot] = false;
            any_seen = true;
        }
    }
    if (any_seen) {
        gz_keep_still_contacts(&world->found, stays, NULL);
        keep_pairs(world, stays);
    }
}

static graze_status prepare_model(gz_collision_pass *pass, uint32_t slot) {
    gz_intersection *method = pass->engine->intersection;
    const gz_model *model = gz_model_at(&pass->engine->world, slot);
    return model->source ? method->prepare_model(method, &pass->index, model) : GRAZE_OK;
}

/* A joint that comes, goes or changes turns a pair off or on. */
static graze_status follow_joints(gz_collision_pass *pass) {
    gz_world *world = &pass->engine->world;
    const gz_slot_changes *joints = &world->changes.joints;
    for (size_t i = 0; i < joints->added.count; i++) {
        gz_index_review_joint(&pass->index, gz_joint_at(world, joints->added.items[i]));
    }
    for (size_t i = 0; i < joints->changed.count; i++) {
        gz_index_review_joint(&pass->index, gz_joint_at(world, joints->changed.items[i]));
    }
    GZ_NEED(!(joints->added.count + joints->removed.count) ||
            gz_list_joints(world, joints->added.count));
    return GRAZE_OK;
}

graze_status gz_collision_pass_prepare(gz_collision_pass *pass) {
    const gz_world *world = &pass->engine->world;
    const gz_slot_changes *models = &world->changes.models;
    drop_removed(pass);
    GZ_TRY(gz_index_prepare(&pass->index));
    GZ_TRY(follow_joints(pass));
    if (!pass->driver) {
        return GRAZE_OK;
    }
    for (size_t i = 0; i < models->added.count; i++) {
        GZ_TRY(prepare_model(pass, models->added.items[i]));
    }
    for (size_t i = 0; i < models->changed.count; i++) {
        GZ_TRY(prepare_model(pass, models->changed.items[i]));
    }
    /* Noted now, as a later epoch may move `x` back to the same address. */
    if (world->changes.mechanics || pass->prepared_x != world->x) {
        pass->prepared_x = NULL;
    }
    /* Every box and every kept contact depends on the alarm distance. */
    const double alarm = pass->engine->intersection->alarm_distance;
    for (uint32_t i = 0; i < world->models.count && alarm != pass->alarm_distance; i++) {
        const gz_model *model = gz_model_at(world, i);
        GZ_TRY(model->source ? gz_index_plan_box(&pass->index, model) : GRAZE_OK);
    }
    pass->alarm_distance = alarm;
    GZ_TRY(gz_gaps_prepare(&pass->gaps, pass->engine));
    return gz_warn_of_untested_pairs(&pass->kinds, pass->engine);
}

graze_status gz_collision_pass_create(gz_engine *engine, gz_collision_pass **created) {
    gz_collision_pass *pass = *created = gz_alloc(1, sizeof *pass);
    GZ_NEED(pass);
    pass->engine = pass->index.engine = engine;
    engine->index = &pass->index;
    if (engine->broad_phase && engine->narrow_phase && engine->intersection) {
        pass->region = gz_collision_region(engine);
        pass->alarm_distance = engine->intersection->alarm_distance;
        GZ_TRY(gz_broad_driver_create(&engine->runtime, engine->broad_phase->class,
                                      engine->broad_phase->instance, &pass->driver));
    }
    GZ_TRY(gz_collision_pass_prepare(pass));
    pass->prepared_x = engine->world.x;
    return GRAZE_OK;
}

void gz_collision_pass_free(gz_collision_pass *pass) {
    if (!pass) {
        return;
    }
    gz_world *world = &pass->engine->world;
    if (pass->driver) {
        gz_broad_driver_free(pass->driver);
    }
    gz_index_free(&pass->index);
    gz_gaps_free(&pass->gaps);
    gz_array_free(&pass->kinds);
    gz_array_free(&pass->moving);
    gz_contact_set_free(&pass->aside);
    gz_contact_set_free(&world->found);
    gz_array_free(&world->pairs);
    gz_free(pass);
}

static void swap_pairs(gz_collision_pass *pass) {
    gz_world *world = &pass->engine->world;
    const pair_list own = pass->moving;
    pass->moving = world->pairs;
    world->pairs = own;
}

static graze_status find_pairs(gz_collision_pass *pass, const pair_list **moving) {
    gz_world *world = &pass->engine->world;
    const gz_index *index = &pass->index;
    const graze_pair *overlapping;
    size_t count;
    GZ_TRY(gz_broad_driver_collect(
        pass->driver, (gz_given_boxes){index->given, index->given_count,
                                       index->suspects.count ? index->suspects.items : NULL}));
    GZ_TRY(gz_broad_driver_order(pass->driver, &overlapping, &count));
    keep_pairs(world, index->still.items);
    const size_t kept = world->pairs.count;
    *moving = kept ? &pass->moving : &world->pairs;
    if (!kept) {
        return gz_filter_pairs(pass->engine, pass->region, overlapping, count);
    }
    swap_pairs(pass);
    const graze_status status = gz_filter_pairs(pass->engine, pass->region, overlapping, count);
    swap_pairs(pass);
    GZ_TRY(status);
    GZ_NEED(gz_array_resize(&world->pairs, kept + pass->moving.count));
    gz_merge_pairs(world->pairs.items, kept, pass->moving.items, pass->moving.count);
    return GRAZE_OK;
}

static graze_status collide(gz_engine *engine, const graze_pair *pairs, size_t count,
                            gz_contact_set *found) {
    GZ_TRY(engine->narrow_phase->collide(engine->narrow_phase, engine, pairs, count, found));
    GZ_NEED(gz_array_resize(&found->forces, found->contacts.count));
    memset(found->forces.items, 0, found->forces.count * sizeof(gz_vec3));
    return GRAZE_OK;
}

static graze_status find_contacts(gz_collision_pass *pass, const pair_list *moving) {
    gz_world *world = &pass->engine->world;
    gz_contact_set *found = &world->found;
    const bool *still = pass->index.still.items;
    /* Of the kept contacts and the fresh ones, the fewer go into `aside`, to keep it small. */
    if (2 * moving->count < world->pairs.count && found->touches.count) {
        GZ_TRY(collide(pass->engine, moving->items, moving->count, &pass->aside));
        gz_keep_still_contacts(found, still, &pass->aside);
    } else {
        gz_keep_still_contacts(found, still, NULL);
        if (!found->touches.count) {
            return collide(pass->engine, world->pairs.items, world->pairs.count, found);
        }
        GZ_TRY(gz_merge_contacts(&pass->aside, found));
        GZ_TRY(collide(pass->engine, moving->items, moving->count, found));
    }
    return gz_merge_contacts(found, &pass->aside);
}

/* After a restore even a sleeping body may be elsewhere, and no contact can be kept. */
static graze_status catch_up(gz_collision_pass *pass) {
    const gz_world *world = &pass->engine->world;
    for (uint32_t i = 0; i < world->models.count && pass->restores != world->restores; i++) {
        pass->index.slots.items[i].rested = false;
    }
    pass->restores = world->restores;
    for (uint32_t i = 0; i < world->models.count && pass->prepared_x != world->x; i++) {
        GZ_TRY(prepare_model(pass, i));
    }
    pass->prepared_x = world->x;
    return GRAZE_OK;
}

static void end_phase(gz_engine *engine, gz_phase phase, double *start) {
    const double now = gz_seconds();
    engine->seconds[phase] += now - *start;
    *start = now;
}

graze_status gz_collision_pass_run(gz_collision_pass *pass) {
    gz_engine *engine = pass->engine;
    gz_world *world = &engine->world;
    GZ_TRY(gz_index_cover(&pass->index));
    if (!pass->driver) {
        return GRAZE_OK;
    }
    double start = gz_seconds();
    GZ_TRY(catch_up(pass));
    bool moved;
    GZ_TRY(gz_index_update_boxes(&pass->index, &moved));
    world->unchanged = !moved;
    end_phase(engine, GZ_PHASE_BOUNDS, &start);
    if (world->unchanged) {
        return GRAZE_OK;
    }
    if (world->models.count / 2 > pass->probed_models) {
        GZ_TRY(gz_probe_for_crowds(world));
        pass->probed_models = world->models.count;
    }
    const pair_list *moving;
    GZ_TRY(find_pairs(pass, &moving));
    GZ_TRY(gz_limit_pairs(world));
    end_phase(engine, GZ_PHASE_BROAD, &start);
    GZ_TRY(find_contacts(pass, moving));
    end_phase(engine, GZ_PHASE_NARROW, &start);
    return GRAZE_OK;
}
