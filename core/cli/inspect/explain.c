/* Following a pair of models through the pipeline, to the stage that drops it. */
#include "cli/inspect/inspect.h"
#include "collision/index.h"
#include "collision/model_pairs.h"
#include "output/contact_view.h"
#include "world/pair_filter.h"

enum {
    TEXT_SIZE = 320,
    MOST_PAIRS = 1000
};

/* The stage at which a pair ends, and why. */
typedef struct pair_outcome {
    const char *stage;
    char cause[TEXT_SIZE];
    const char *remedy;
    double distance; /* NaN where there is none to give. */
    uint32_t contacts;
} pair_outcome;

/* Has the value true. */
#define CONCLUDE(outcome, stage_, remedy_, ...)                                                    \
    ((outcome)->stage = (stage_), (outcome)->remedy = (remedy_),                                   \
     snprintf((outcome)->cause, TEXT_SIZE, __VA_ARGS__), true)

static const gz_touch *touch_of(const gz_world *world, uint32_t a, uint32_t b) {
    for (size_t i = 0; i < world->found.touches.count; i++) {
        const graze_pair models = gz_touch_models(&world->found.touches.items[i]);
        if (models.a == a && models.b == b) {
            return &world->found.touches.items[i];
        }
    }
    return NULL;
}

static bool dropped_wherever_they_are(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                      pair_outcome *outcome) {
    static const char *const stages[] = {
        [GZ_PAIR_INACTIVE] = "inactive",         [GZ_PAIR_EMPTY] = "empty",
        [GZ_PAIR_ONE_BODY] = "one body",         [GZ_PAIR_BOTH_STATIC] = "both static",
        [GZ_PAIR_BOTH_PLANES] = "both planes",   [GZ_PAIR_NO_SELF_COLLISION] = "self collision",
        [GZ_PAIR_BOTH_SENSORS] = "both sensors", [GZ_PAIR_SHARED_GROUP] = "group",
        [GZ_PAIR_LAYERS_APART] = "layers"};
    if (!engine->pipeline || !gz_node_within(a->source->node, engine->pipeline->node) ||
        !gz_node_within(b->source->node, engine->pipeline->node)) {
        return CONCLUDE(outcome, "no pipeline", "add <CollisionPipeline/> to the root",
                        "no CollisionPipeline stands above both");
    }
    const gz_pair_verdict verdict = gz_judge_pair(a, b);
    if (verdict != GZ_PAIR_KEPT) {
        return CONCLUDE(outcome, stages[verdict], gz_verdict_remedy(verdict), "%s",
                        gz_verdict_cause(verdict));
    }
    const gz_joint *joint = gz_joint_parting(&engine->world, a->state, b->state);
    if (joint) {
        return CONCLUDE(outcome, "joint", "set collide=\"true\" on the joint",
                        "the %s %s (line %llu) joins their bodies", joint->source->tag, joint->path,
                        (unsigned long long)joint->source->place.line);
    }
    return !gz_has_test(engine, a, b) &&
           CONCLUDE(
               outcome, "no test",
               "use other models, or another intersection method: ConvexIntersection tests every "
               "pair",
               "%s has no test for these shapes",
               gz_peek(engine->pipeline->node, GZ_ROLE_INTERSECTION, GZ_AT_OR_BELOW)->tag);
}

static bool dropped_by_boxes(const gz_engine *engine, const gz_model *a, const gz_model *b,
                             pair_outcome *outcome) {
    const graze_box *first = &engine->world.boxes[a->index];
    const graze_box *second = &engine->world.boxes[b->index];
    const double *region = gz_collision_region(engine);
    if (a->kind == GZ_PLANE || b->kind == GZ_PLANE) {
        return false;
    }
    if (region && !(gz_box_in_region(engine, a, first, region) &&
                    gz_box_in_region(engine, b, second, region))) {
        return CONCLUDE(outcome, "filtered", "widen or remove the broad phase's \"box\"",
                        "one is outside the broad phase's box");
    }
    double widest = 0;
    int widest_axis = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double gap = gz_max((double)first->min[axis] - second->max[axis],
                                  (double)second->min[axis] - first->max[axis]);
        widest_axis = gap > widest ? axis : widest_axis;
        widest = gz_max(gap, widest);
    }
    const double margins = gz_box_margin(engine, a) + gz_box_margin(engine, b);
    outcome->distance = widest > 0 ? widest + margins : NAN;
    return widest > 0 &&
           CONCLUDE(outcome, "boxes apart",
                    "bring them closer, look at a later --step, or raise alarmDistance",
                    "their boxes are %.6g apart along %c, and contacts are sought within %.6g",
                    widest + margins, "xyz"[widest_axis], margins);
}

static bool describe_contacts(const gz_engine *engine, const gz_model *a, const gz_model *b,
                              const gz_touch *touch, pair_outcome *outcome) {
    outcome->contacts = touch->count;
    outcome->distance = gz_least_distance(&engine->world.found, touch);
    if ((a->flags | b->flags) & GZ_MODEL_SENSOR) {
        return CONCLUDE(outcome, "sensor", "take \"sensor\" off, if they are to push each other",
                        "their gap is %.6g, and a sensor only gives events", outcome->distance);
    }
    const char *response = gz_response_name(engine, a, b);
    return CONCLUDE(
        outcome, response ? "contact" : "no response",
        response
            ? NULL
            : "add <CollisionResponse response=\"PenalityContactForceField\"/>, and see that no "
              "contactResponse or rule turns it off",
        "%u contact%s, the nearest with a gap of %.6g, handled by %s", touch->count,
        touch->count == 1 ? "" : "s", outcome->distance, response ? response : "nothing");
}

static graze_status follow(const gz_engine *engine, const gz_model *a, const gz_model *b,
                           pair_outcome *outcome) {
    const gz_world *world = &engine->world;
    *outcome = (pair_outcome){.distance = NAN};
    const gz_touch *touch = touch_of(world, a->index, b->index);
    if (touch ? describe_contacts(engine, a, b, touch, outcome)
              : dropped_wherever_they_are(engine, a, b, outcome) ||
                    dropped_by_boxes(engine, a, b, outcome)) {
        return GRAZE_OK;
    }
    gz_nearest nearest;
    GZ_TRY(gz_nearest_elements(engine, a, b, &nearest));
    const double reach = gz_reach(engine->intersection, a, b);
    const bool apart = nearest.distance >= reach && nearest.distance > 0;
    outcome->distance = nearest.distance;
    (void)CONCLUDE(
        outcome, apart ? "elements apart" : "filtered",
        apart ? "bring them closer, look at a later --step, or raise alarmDistance"
              : "the method keeps only some feature pairs: add point and line models, or turn its "
                "filters off",
        "the nearest elements, %u and %u, are %.6g apart, and contacts are sought within %.6g%s",
        nearest.a, nearest.b, nearest.distance, reach,
        apart ? "" : ", but the intersection method filtered them out");
    return GRAZE_OK;
}

static graze_status print_outcome(const gz_engine *engine, gz_json *json, const gz_model *a,
                                  const gz_model *b, const pair_outcome *outcome) {
    GZ_NEED(!a || (gz_node_path(a->source->node) && gz_node_path(b->source->node)));
    if (json) {
        gz_json_put(
            json, NULL,
            json_pack(
                "{so ss so so so sI so}", "models",
                a ? json_pack("[II]", (json_int_t)a->index, (json_int_t)b->index) : json_null(),
                "stage", outcome->stage, "cause", gz_json_text(outcome->cause), "remedy",
                gz_json_text(outcome->remedy), "distance", gz_json_real(outcome->distance),
                "contacts", (json_int_t)outcome->contacts, "meshes", gz_meshes_json(engine, a, b)));
        return GRAZE_OK;
    }
    if (a) {
        printf("%s %s (line %llu) and %s %s (line %llu)\n", gz_node_path(a->source->node),
               a->source->tag, (unsigned long long)a->source->place.line,
               gz_node_path(b->source->node), b->source->tag,
               (unsigned long long)b->source->place.line);
    }
    printf("  %s: %s\n", outcome->stage, outcome->cause);
    if (outcome->remedy) {
        printf("  hint: %s\n", outcome->remedy);
    }
    gz_print_meshes(engine, a, b);
    return GRAZE_OK;
}

static bool lacks_models(gz_node *node, pair_outcome *outcome) {
    *outcome = (pair_outcome){.distance = NAN};
    if (!node->active) {
        return CONCLUDE(outcome, "inactive",
                        "set activated=\"1\" and sleeping=\"0\" on it and on the nodes above",
                        "the node %s is not activated", node->name);
    }
    return !gz_peek(node, GZ_ROLE_MODEL, GZ_AT_OR_BELOW) &&
           CONCLUDE(outcome, "no models", "add a collision model, such as SphereCollisionModel",
                    "the node %s has no collision model, in it or below", node->name);
}

static bool is_within(const gz_model *model, const gz_node *top) {
    return model->source && gz_node_within(model->source->node, top);
}

graze_status gz_explain(gz_engine *engine, gz_node *first, gz_node *second, gz_json *json) {
    const gz_world *world = &engine->world;
    pair_outcome outcome;
    size_t shown = 0;
    if (lacks_models(first, &outcome) || lacks_models(second, &outcome)) {
        return print_outcome(engine, json, NULL, NULL, &outcome);
    }
    for (uint32_t i = 0; i < world->models.count; i++) {
        const gz_model *a = gz_model_at(world, i);
        const bool in_first = is_within(a, first), in_second = is_within(a, second);
        for (uint32_t j = i; (in_first || in_second) && j < world->models.count; j++) {
            const gz_model *b = gz_model_at(world, j);
            if (!(in_first && is_within(b, second)) && !(in_second && is_within(b, first))) {
                continue;
            }
            if (shown++ == MOST_PAIRS) {
                gz_warning(&engine->runtime.report, first->place,
                           "only the first %d pairs are shown" GZ_HINT "name nodes further down",
                           MOST_PAIRS);
                return GRAZE_OK;
            }
            GZ_TRY(follow(engine, a, b, &outcome));
            GZ_TRY(print_outcome(engine, json, a, b, &outcome));
        }
    }
    return GRAZE_OK;
}
