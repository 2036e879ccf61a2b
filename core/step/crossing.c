/* Whether a body passed through a sensor between the two ends of a step, by conservative
 * advancement (Mirtich, 1996). The bodies are put back on their way, and the scene's own narrow
 * phase measures the gap, so it serves for every shape. The way is taken to be straight, with a
 * steady turn. */
#include "collision/index.h"
#include "step/events.h"

enum {
    EXACT_ADVANCES = 64
};
/* Of the way: after so many none is shorter, or a body that skims the sensor would never pass. */
static const double least_advance = 1.0 / 256;
/* Of the way: a smaller gap is closed. A thin sensor is never overlapped, only reached. */
static const double closed = 1e-6;

typedef struct body_way {
    gz_model *model;
    double speculative;           /* As the step left it. */
    gz_pose end;                  /* Of its frame. */
    gz_vec3 center, travel, turn; /* Of its centre of mass: where it started, and how it went. */
    gz_quat rotation;
    double swing; /* The most that the turn moves a point. */
} body_way;

static body_way way_of(const gz_engine *engine, uint32_t slot) {
    const gz_world *world = &engine->world;
    body_way way = {.model = gz_model_at(world, slot)};
    const gz_state *state = way.model->state;
    way.speculative = way.model->speculative;
    if (state) {
        const gz_pose start = gz_load_pose(engine->events->start.items + (state->x - world->x));
        const gz_vec3 own_center =
            state->body->principal ? state->body->principal->position : gz_v3(0, 0, 0);
        const graze_box *box = &world->boxes[slot];
        way.end = gz_load_pose(state->x);
        way.rotation = start.rotation;
        way.center = gz_to_world(start, own_center);
        way.travel = gz_sub(gz_to_world(way.end, own_center), way.center);
        way.turn =
            gz_quat_rotation_vector(gz_quat_mul(way.end.rotation, gz_quat_inverse(start.rotation)));
        const gz_vec3 low = gz_sub(gz_v3(box->min[0], box->min[1], box->min[2]), way.center);
        const gz_vec3 high = gz_sub(gz_v3(box->max[0], box->max[1], box->max[2]), way.center);
        way.swing =
            gz_length(way.turn) * gz_length(gz_max_each(gz_abs_each(low), gz_abs_each(high)));
    }
    return way;
}

static void place(const body_way *way, double share) {
    const gz_state *state = way->model->state;
    if (state) {
        gz_pose frame = {
            gz_add_scaled(way->center, way->travel, share),
            gz_quat_mul(gz_quat_from_rotation_vector(gz_scale(way->turn, share)), way->rotation)};
        if (state->body->principal) {
            frame.position =
                gz_sub(frame.position, gz_rotate(frame.rotation, state->body->principal->position));
        }
        gz_store_pose(state->x, frame);
    }
}

static void put_back(const body_way *way) {
    way->model->speculative = way->speculative;
    if (way->model->state) {
        gz_store_pose(way->model->state->x, way->end);
    }
}

static graze_status advance(gz_engine *engine, graze_pair pair, const body_way ways[2],
                            bool *crosses) {
    gz_contact_set *found = &engine->events->found;
    const gz_vec3 travel = gz_sub(ways[1].travel, ways[0].travel);
    const double swing = ways[0].swing + ways[1].swing, whole = gz_length(travel) + swing;
    const bool convex = ways[0].model->shapes && ways[1].model->shapes;
    double share = 0;
    for (int i = 0; share < 1 && whole > 0; i++) {
        for (int side = 0; side < 2; side++) {
            place(&ways[side], share);
            ways[side].model->speculative = (1 - share) * whole / 2;
        }
        found->touches.count = found->contacts.count = 0;
        GZ_TRY(engine->narrow_phase->collide(engine->narrow_phase, engine, &pair, 1, found));
        if (!found->contacts.count) {
            break;
        }
        const double gap = gz_least_distance(found, found->touches.items);
        const double along = gz_dot(travel, found->contacts.items->normal);
        const double closing =
            convex ? swing + (found->touches.items->a == pair.a ? -along : along) : whole;
        if (closing <= 0 || (*crosses = gap < closed * whole && (gap < 0 || share > 0))) {
            break;
        }
        share += gz_max(gap / closing, i < EXACT_ADVANCES ? closed : least_advance);
    }
    return GRAZE_OK;
}

graze_status gz_crosses_sensor(gz_engine *engine, graze_pair pair, bool *crosses) {
    const body_way ways[2] = {way_of(engine, pair.a), way_of(engine, pair.b)};
    *crosses = false;
    const graze_status status = advance(engine, pair, ways, crosses);
    put_back(&ways[0]);
    put_back(&ways[1]);
    return status;
}
