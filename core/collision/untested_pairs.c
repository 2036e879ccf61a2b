/* An object is the models of one node. Objects are sorted into kinds by the sorts of their models,
 * so that the search stays linear in their number. */
#include "collision/untested_pairs.h"

#include "world/pair_filter.h"

enum {
    MOST_KINDS = 256,
    EXAMPLES = 8, /* Of each kind, since a filter may keep any two of them apart. */
};

typedef struct object {
    const gz_world *world;
    uint32_t first, end;
} object;

typedef struct object_kind {
    uint64_t sorts;
    bool simulated;
    size_t count;
    object examples[EXAMPLES];
} object_kind;

typedef GZ_ARRAY(object_kind) object_kinds;

static uint64_t sort_bit(const gz_model *model) {
    const unsigned carrier = model->flags & GZ_MODEL_PLACED ? 2 : model->state->kind == GZ_RIGID3;
    return (uint64_t)1 << (carrier * GZ_SHAPE_KINDS + model->kind);
}

static bool note_object(object_kinds *kinds, object found) {
    object_kind wanted = {0};
    for (uint32_t i = found.first; i < found.end; i++) {
        const gz_model *model = gz_model_at(found.world, i);
        if ((model->flags & GZ_MODEL_ACTIVE) && model->element_count) {
            wanted.sorts |= sort_bit(model);
            wanted.simulated |= (model->flags & GZ_MODEL_SIMULATED) != 0;
        }
    }
    size_t k = 0;
    while (k < kinds->count && (kinds->items[k].sorts != wanted.sorts ||
                                kinds->items[k].simulated != wanted.simulated)) {
        k++;
    }
    if (k == kinds->count && k < MOST_KINDS && !gz_array_push(kinds, wanted)) {
        return false;
    }
    if (k < kinds->count && kinds->items[k].count < EXAMPLES) {
        kinds->items[k].examples[kinds->items[k].count++] = found;
    }
    return true;
}

/* One pair of their models that the filters keep, if no such pair has a test. */
static bool find_untested(const gz_intersection *method, object a, object b,
                          const gz_model *pair[2]) {
    uint64_t seen_in_a = 0;
    pair[0] = NULL;
    for (uint32_t i = a.first; i < a.end; i++) {
        const gz_model *one = gz_model_at(a.world, i);
        if (!one->element_count || (seen_in_a & sort_bit(one))) {
            continue;
        }
        seen_in_a |= one->flags & GZ_MODEL_ACTIVE ? sort_bit(one) : 0;
        for (uint32_t j = b.first; j < b.end; j++) {
            const gz_model *other = gz_model_at(b.world, j);
            if (gz_judge_pair(one, other) == GZ_PAIR_KEPT) {
                pair[0] = i < j ? one : other;
                pair[1] = i < j ? other : one;
                if (method->order(method, pair[0], pair[1]) != GZ_NO_TEST) {
                    return false;
                }
            }
        }
    }
    return pair[0] != NULL;
}

static graze_status warn_of_kinds(const gz_engine *engine, const object_kind *a,
                                  const object_kind *b) {
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = a == b ? i + 1 : 0; j < b->count; j++) {
            const gz_model *pair[2];
            if (find_untested(engine->intersection, a->examples[i], b->examples[j], pair)) {
                const char *path = gz_node_path(pair[0]->node);
                GZ_NEED(path);
                gz_warn(pair[1]->source,
                        "the intersection method has no test against the %s in %s, so the two "
                        "objects will pass through each other" GZ_HINT
                        "ConvexIntersection tests solids and triangles; a proximity method needs "
                        "point, line or sphere models to meet a mesh",
                        pair[0]->source->class->about.name, path);
                return GRAZE_OK;
            }
        }
    }
    return GRAZE_OK;
}

static graze_status survey(gz_engine *engine, object_kinds *kinds) {
    const gz_world *world = &engine->world;
    const uint32_t count = engine->world.models.count;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && gz_model_at(world, end)->node == gz_model_at(world, first)->node) {
            end++;
        }
        GZ_NEED(note_object(kinds, (object){world, first, end}));
    }
    for (size_t i = 0; i < kinds->count; i++) {
        for (size_t j = i; j < kinds->count; j++) {
            GZ_TRY(warn_of_kinds(engine, &kinds->items[i], &kinds->items[j]));
        }
    }
    return GRAZE_OK;
}

graze_status gz_warn_of_untested_pairs(gz_engine *engine) {
    object_kinds kinds = {0};
    const graze_status status = survey(engine, &kinds);
    gz_array_free(&kinds);
    return status;
}
