/* BVHNarrowPhase: tree against tree, then the intersection method on the elements. */
#include "schedule.h"
#include "sofa_watch.h"

typedef struct bvh_narrow_phase {
    gz_narrow_phase stage;
    element_pass elements;
    schedule work;
    sofa_watch watch;
} bvh_narrow_phase;

static graze_status queue_trees(const gz_engine *engine, const graze_pair *pairs, size_t count) {
    const gz_intersection *method = engine->intersection;
    gz_index *index = engine->index;
    for (size_t i = 0; i < count && index->mesh_count; i++) {
        if (!gz_index_compound(index, pairs[i].a) && !gz_index_compound(index, pairs[i].b)) {
            continue;
        }
        const gz_model *a = gz_model_at(&engine->world, pairs[i].a);
        const gz_model *b = gz_model_at(&engine->world, pairs[i].b);
        if (method->order(method, a, b) != GZ_NO_TEST) {
            GZ_TRY(gz_index_queue_tree(index, a));
            GZ_TRY(gz_index_queue_tree(index, b));
        }
    }
    return GRAZE_OK;
}

static graze_status collide(gz_narrow_phase *stage, gz_engine *engine, const graze_pair *pairs,
                            size_t count, gz_contact_set *found) {
    bvh_narrow_phase *self = (bvh_narrow_phase *)stage;
    if (!count) {
        return GRAZE_OK;
    }
    const graze_status queued = queue_trees(engine, pairs, count);
    gz_index_fit_trees(engine->index);
    GZ_TRY(queued);
    GZ_TRY(element_pass_run(&self->elements, engine, pairs, count));
    const pass_input input = {engine->intersection, &engine->world,  pairs,
                              engine->index,        &self->elements, NULL};
    GZ_TRY(schedule_run(&self->work, engine->runtime.pool, &input, count, found));
    if (self->watch.watched) {
        sofa_watch_contacts(&self->watch, engine, found);
    }
    return conclude_tests(engine->intersection);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    bvh_narrow_phase *self = instance;
    self->stage.collide = collide;
    component->product = &self->stage;
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    bvh_narrow_phase *self = instance;
    if (engine->narrow_phase != &self->stage || !engine->pipeline) {
        return GRAZE_OK;
    }
    element_pass_prepare(&self->elements, engine);
    GZ_TRY(sofa_watch_prepare(&self->watch, component, engine));
    return self->work.threads ? GRAZE_OK : schedule_create(&self->work, engine->runtime.pool);
}

static void release(void *instance) {
    bvh_narrow_phase *self = instance;
    schedule_free(&self->work);
    element_pass_free(&self->elements);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(bvh_narrow_phase, stage.volume, "boundingVolume", GRAZE_CHOICE, "aabb",
                    "What bounds each node of a tree. It changes the speed, never the contacts.",
                    .choices = "aabb obb sphere"),
    GZ_INERT("nbPairs"),
};

GZ_COMPONENT(bvh, bvh_narrow_phase, "BVHNarrowPhase", "ParallelBVHNarrowPhase DirectSAPNarrowPhase",
             "Finds the elements of two models that are near each other, with a tree for each.",
             attributes, .role = GZ_ROLE_NARROW_PHASE, .build = build, .prepare = prepare,
             .release = release);

extern const graze_component narrow_phase_adapter;

GRAZE_PLUGIN(&bvh, &narrow_phase_adapter);
