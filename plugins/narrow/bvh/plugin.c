/* BVHNarrowPhase: tree against tree, then the intersection method on the elements. */
#include "continuous/continuous.h"
#include "schedule.h"
#include "step/stages.h"

typedef struct bvh_narrow_phase {
    gz_narrow_phase stage;
    int32_t volume;
    forest trees;
    element_pass elements;
    schedule work;
    continuous_pass *continuous;
    gz_cloth_solver cloth;
} bvh_narrow_phase;

static graze_status collide(gz_narrow_phase *stage, gz_engine *engine, const graze_pair *pairs,
                            size_t count, gz_contact_set *found) {
    bvh_narrow_phase *self = (bvh_narrow_phase *)stage;
    if (!count) {
        return GRAZE_OK;
    }
    GZ_TRY(forest_update(&self->trees, engine, pairs, count));
    GZ_TRY(element_pass_run(&self->elements, engine, &self->trees, pairs, count));
    const pass_input input = {engine->intersection, &engine->world, pairs, &self->trees,
                              &self->elements};
    return schedule_run(&self->work, engine->runtime.pool, &input, count, found);
}

static graze_status begin_motion(gz_cloth_solver *stage, gz_engine *engine) {
    (void)stage;
    continuous_begin(((bvh_narrow_phase *)engine->narrow_phase)->continuous);
    return GRAZE_OK;
}

static graze_status end_motion(gz_cloth_solver *stage, gz_engine *engine) {
    (void)stage;
    return continuous_end(((bvh_narrow_phase *)engine->narrow_phase)->continuous);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    bvh_narrow_phase *self = instance;
    self->stage.collide = collide;
    component->product = &self->stage;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    (void)component;
    bvh_narrow_phase *self = instance;
    if (engine->narrow_phase != &self->stage || !engine->pipeline) {
        return GRAZE_OK;
    }
    GZ_TRY(forest_plan(&self->trees, engine, (gz_volume)self->volume));
    GZ_TRY(element_pass_plan(&self->elements, engine, &self->trees));
    const gz_pipeline_settings *settings = engine->pipeline->product;
    if (settings->continuous) {
        GZ_TRY(continuous_create(engine, &self->continuous));
    }
    if (self->continuous) {
        self->cloth = (gz_cloth_solver){begin_motion, end_motion};
        engine->cloth_solver = &self->cloth;
    }
    return schedule_create(&self->work, engine->runtime.pool);
}

static void release(void *instance) {
    bvh_narrow_phase *self = instance;
    continuous_free(self->continuous);
    schedule_free(&self->work);
    element_pass_free(&self->elements);
    forest_free(&self->trees);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(bvh_narrow_phase, volume, "boundingVolume", GRAZE_CHOICE, "aabb",
                    "What bounds each node of a tree. It changes the speed, never the contacts.",
                    .choices = "aabb obb sphere"),
    GZ_INERT("nbPairs"),
};

GZ_COMPONENT(bvh, bvh_narrow_phase, "BVHNarrowPhase", "ParallelBVHNarrowPhase DirectSAPNarrowPhase",
             "Finds the elements of two models that are near each other, with a tree for each.",
             attributes, .role = GZ_ROLE_NARROW_PHASE, .build = build, .prepare = prepare,
             .release = release);

GRAZE_PLUGIN(&bvh);
