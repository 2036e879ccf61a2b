/* An object is the models of one node. Objects are sorted into kinds by the sorts of their models,
 * so that the search stays linear in their number. */
#include "collision/untested_pairs.h"

#include "world/pair_filter.h"

enum {
    MOST_KINDS = 256,
    EXAMPLES = 8, /* Of each kind, since a filter may keep any two of them apart. */
};

typedef struct object {
    gz_id first;
    uint32_t end;
} object;

typedef struct gz_object_kind {
    uint64_t sorts;
    bool simulated;
    object examples[EXAMPLES];
    bool warned_with[MOST_KINDS];
} object_kind;

static uint64_t sort_bit(const gz_engine *engine, const gz_model *model) {
    const unsigned carrier = model->flags & GZ_MODEL_PLACED ? 2
                             : gz_is_swept(engine, model)   ? 3
                                                            : model->state->kind == GZ_RIGID3;
    return (uint64_t)1 << (carrier * GZ_SHAPE_KINDS + model->kind);
}

static bool exists(const gz_world *world, object example) {
    return example.end && example.end <= world->models.count &&
           gz_table_id(&world->models, example.first.index).generation == example.first.generation;
}

/* One pair of their models that the filters keep, if no such pair has a test. */
static bool find_untested(const gz_engine *engine, object a, object b, const gz_model *pair[2]) {
    const gz_intersection *method = engine->intersection;
    uint64_t seen_in_a = 0;
    pair[0] = NULL;
    for (uint32_t i = a.first.index; i < a.end; i++) {
        const gz_model *one = gz_model_at(&engine->world, i);
        if (!one->element_count || (seen_in_a & sort_bit(engine, one))) {
            continue;
        }
        seen_in_a |= one->flags & GZ_MODEL_ACTIVE ? sort_bit(engine, one) : 0;
        for (uint32_t j = b.first.index; j < b.end; j++) {
            const gz_model *other = gz_model_at(&engine->world, j);
            if (gz_judge_pair(one, other) == GZ_PAIR_KEPT) {
                pair[0] = i < j ? one : other;
                pair[1] = i < j ? other : one;
                if (method->order(method, pair[0], pair[1]) != GZ_NO_TEST ||
                    gz_is_swept(engine, one) || gz_is_swept(engine, other)) {
                    return false;
                }
            }
        }
    }
    return pair[0] != NULL;
}

static graze_status compare_with_kind(const gz_engine *engine, object added,
                                      const object_kind *kind, bool *warned) {
    for (size_t i = 0; i < EXAMPLES && !*warned; i++) {
        const gz_model *pair[2];
        if (exists(&engine->world, kind->examples[i]) &&
            find_untested(engine, kind->examples[i], added, pair)) {
            const char *path = gz_node_path(pair[0]->source->node);
            GZ_NEED(path);
            gz_warn(pair[1]->source,
                    "the intersection method has no test against the %s in %s, so the two "
                    "objects will pass through each other" GZ_HINT
                    "ConvexIntersection tests solids and triangles; a proximity method needs "
                    "point, line or sphere models to meet a mesh",
                    pair[0]->source->class->about.name, path);
            *warned = true;
        }
    }
    return GRAZE_OK;
}

/* If its kind has room for one more example, compares it with all the examples and keeps it. */
static graze_status note_object(gz_object_kinds *kinds, const gz_engine *engine, object added) {
    uint64_t sorts = 0;
    bool simulated = false;
    for (uint32_t i = added.first.index; i < added.end; i++) {
        const gz_model *model = gz_model_at(&engine->world, i);
        if ((model->flags & GZ_MODEL_ACTIVE) && model->element_count) {
            sorts |= sort_bit(engine, model);
            simulated |= (model->flags & GZ_MODEL_SIMULATED) != 0;
        }
    }
    size_t own = 0, place = 0;
    while (own < kinds->count &&
           (kinds->items[own].sorts != sorts || kinds->items[own].simulated != simulated)) {
        own++;
    }
    if (own == MOST_KINDS) {
        return GRAZE_OK;
    }
    GZ_NEED(own < kinds->count ||
            gz_array_push(kinds, (object_kind){.sorts = sorts, .simulated = simulated}));
    object_kind *kind = &kinds->items[own];
    while (place < EXAMPLES && exists(&engine->world, kind->examples[place])) {
        place++;
    }
    if (place == EXAMPLES) {
        return GRAZE_OK;
    }
    for (size_t k = 0; k < kinds->count; k++) {
        GZ_TRY(compare_with_kind(engine, added, &kinds->items[k], &kind->warned_with[k]));
        kinds->items[k].warned_with[own] = kind->warned_with[k];
    }
    kind->examples[place] = added;
    return GRAZE_OK;
}

graze_status gz_warn_of_untested_pairs(gz_object_kinds *kinds, const gz_engine *engine) {
    const gz_world *world = &engine->world;
    const gz_slots added = world->changes.models.added;
    for (size_t i = 0; i < added.count;) {
        object next = {gz_table_id(&world->models, added.items[i]), added.items[i]};
        const gz_node *node = gz_model_at(world, next.end)->source->node;
        while (i < added.count && added.items[i] == next.end &&
               gz_model_at(world, next.end)->source->node == node) {
            next.end++;
            i++;
        }
        GZ_TRY(note_object(kinds, engine, next));
    }
    return GRAZE_OK;
}
