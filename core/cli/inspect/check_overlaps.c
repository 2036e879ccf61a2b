/* Bodies that overlap at the start. */
#include "cli/inspect/inspect.h"
#include "output/contact_view.h"

/* Shapes that are set flush overlap by rounding, up to this share of their size. */
static const double rounding_share = 1e-4;

static double narrowest_side(const graze_box *box) {
    double side = INFINITY;
    for (int axis = 0; axis < 3 && box->min[0] <= box->max[0]; axis++) {
        side = gz_min(side, (double)box->max[axis] - box->min[axis]);
    }
    return side;
}

static graze_status check_depth(const gz_world *world, const gz_touch *touch) {
    const graze_pair models = gz_touch_models(touch);
    const double depth = -gz_least_distance(&world->found, touch);
    const uint32_t flags =
        gz_model_at(world, models.a)->flags | gz_model_at(world, models.b)->flags;
    if (!(flags & GZ_MODEL_SENSOR) &&
        depth > rounding_share * gz_min(narrowest_side(&world->boxes[models.a]),
                                        narrowest_side(&world->boxes[models.b]))) {
        const gz_model *other = gz_model_at(world, models.a);
        GZ_NEED(gz_node_path(other->source->node));
        gz_warn(gz_model_at(world, models.b)->source,
                "it overlaps %s (line %llu) by %.4g at the start" GZ_HINT
                "move them apart, or the response will push them",
                gz_node_path(other->source->node), (unsigned long long)other->source->place.line,
                depth);
    }
    return GRAZE_OK;
}

/* A mesh has no inside, so no contact between two of them is ever deep. */
static graze_status check_crossing(const gz_engine *engine, const gz_model *a, const gz_model *b) {
    if (a->kind != GZ_TRIANGLE || b->kind != GZ_TRIANGLE || a->object == b->object ||
        ((a->flags | b->flags) & GZ_MODEL_SENSOR)) {
        return GRAZE_OK;
    }
    uint64_t crossings;
    GZ_TRY(gz_count_model_crossings(engine, a, b, &crossings));
    GZ_NEED(gz_node_path(a->source->node));
    if (crossings) {
        gz_warn(b->source,
                "it overlaps %s (line %llu) at the start: %llu pairs of triangles cross" GZ_HINT
                "move them apart; meshes that cross stay tangled",
                gz_node_path(a->source->node), (unsigned long long)a->source->place.line,
                (unsigned long long)crossings);
    }
    return GRAZE_OK;
}

graze_status gz_check_overlaps(gz_engine *engine) {
    const gz_world *world = &engine->world;
    for (size_t i = 0; i < world->found.touches.count; i++) {
        GZ_TRY(check_depth(world, &world->found.touches.items[i]));
    }
    for (size_t i = 0; i < world->pairs.count; i++) {
        const graze_pair pair = world->pairs.items[i];
        GZ_TRY(check_crossing(engine, gz_model_at(world, pair.a), gz_model_at(world, pair.b)));
    }
    return GRAZE_OK;
}
