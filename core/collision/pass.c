/* One collision pass. What lies between two still models is kept, not found again. */
#include "collision/pass.h"

#include "base/clock.h"
#include "collision/broad/driver.h"
#include "collision/kept_contacts.h"
#include "collision/model_bounds.h"
#include "collision/model_pairs.h"
#include "collision/untested_pairs.h"

struct gz_collision_pass {
    gz_engine *engine;
    gz_broad_driver *driver; /* Null without a pipeline. */
    gz_model_bounds bounds;
    gz_model_pairs pairs;
    GZ_ARRAY(graze_pair) stirred; /* The pairs in which a model has moved. */
    gz_contact_set aside;
};

graze_status gz_collision_pass_create(gz_engine *engine, gz_collision_pass **created) {
    gz_collision_pass *pass = *created = gz_alloc(1, sizeof *pass);
    GZ_NEED(pass);
    pass->engine = engine;
    GZ_TRY(gz_model_bounds_create(&pass->bounds, engine));
    if (!engine->broad_phase || !engine->narrow_phase || !engine->intersection) {
        return GRAZE_OK;
    }
    GZ_TRY(gz_model_pairs_create(&pass->pairs, engine));
    GZ_TRY(gz_warn_of_untested_pairs(engine));
    return gz_broad_driver_create(&engine->runtime, engine->broad_phase->class,
                                  engine->broad_phase->instance, &pass->driver);
}

void gz_collision_pass_free(gz_collision_pass *pass) {
    if (!pass) {
        return;
    }
    gz_world *world = &pass->engine->world;
    if (pass->driver) {
        gz_broad_driver_free(pass->driver);
    }
    gz_model_bounds_free(&pass->bounds);
    gz_model_pairs_free(&pass->pairs);
    gz_array_free(&pass->stirred);
    gz_contact_set_free(&pass->aside);
    gz_contact_set_free(&world->found);
    gz_array_free(&world->pairs);
    gz_array_free(&world->pushes);
    gz_free(pass);
}

static graze_status find_pairs(gz_collision_pass *pass) {
    const graze_pair *overlapping;
    size_t count;
    GZ_TRY(gz_broad_driver_find_pairs(pass->driver, pass->bounds.given, pass->bounds.given_count,
                                      &overlapping, &count));
    return gz_model_pairs_update(&pass->pairs, overlapping, count);
}

static graze_status collide(gz_engine *engine, const graze_pair *pairs, size_t count,
                            gz_contact_set *found) {
    GZ_TRY(engine->narrow_phase->collide(engine->narrow_phase, engine, pairs, count, found));
    return gz_zero_forces(found);
}

static graze_status list_stirred_pairs(gz_collision_pass *pass) {
    const gz_world *world = &pass->engine->world;
    const bool *still = pass->bounds.still;
    GZ_NEED(gz_array_reserve(&pass->stirred, world->pairs.count));
    size_t count = 0;
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = pass->stirred.items[count] = world->pairs.items[i];
        count += !(still[pair.a] && still[pair.b]);
    }
    pass->stirred.count = count;
    return GRAZE_OK;
}

static graze_status find_contacts(gz_collision_pass *pass) {
    gz_world *world = &pass->engine->world;
    gz_contact_set *found = &world->found;
    const size_t touches_before = found->touches.count;
    gz_keep_still_contacts(found, pass->bounds.still);
    if (!found->touches.count) {
        return collide(pass->engine, world->pairs.items, world->pairs.count, found);
    }
    GZ_TRY(list_stirred_pairs(pass));
    /* Whichever part is the smaller stands aside. */
    gz_contact_set *fresh = &pass->aside;
    if (2 * found->touches.count < touches_before) {
        GZ_TRY(gz_merge_contacts(&pass->aside, found));
        fresh = found;
    }
    GZ_TRY(collide(pass->engine, pass->stirred.items, pass->stirred.count, fresh));
    return gz_merge_contacts(found, &pass->aside);
}

static void end_phase(gz_engine *engine, gz_phase phase, double *start) {
    const double now = gz_seconds();
    engine->seconds[phase] += now - *start;
    *start = now;
}

graze_status gz_collision_pass_run(gz_collision_pass *pass) {
    gz_engine *engine = pass->engine;
    gz_world *world = &engine->world;
    world->pushes.count = 0;
    if (!pass->driver) {
        return GRAZE_OK;
    }
    double start = gz_seconds();
    world->unchanged = !gz_model_bounds_update(&pass->bounds);
    end_phase(engine, GZ_PHASE_BOUNDS, &start);
    if (world->unchanged) {
        return GRAZE_OK;
    }
    GZ_TRY(find_pairs(pass));
    end_phase(engine, GZ_PHASE_BROAD, &start);
    GZ_TRY(find_contacts(pass));
    end_phase(engine, GZ_PHASE_NARROW, &start);
    return GRAZE_OK;
}
