/* Methods that are asked before the scene's own. They wrap its functions in place, so the rest of
 * the engine sees one method, with one pair of distances. */
#include "method.h"

typedef struct gz_chain {
    hosted_method method;
    struct gz_chain *next;
    gz_intersection last; /* In the first link: the functions that it has wrapped. */
    bool joined;
} gz_chain;

/* The link that has a test for two models, which may come in either order; or null. */
static const gz_intersection *link_for(const gz_intersection *last, const gz_model *a,
                                       const gz_model *b, gz_pair_order *order) {
    for (const gz_chain *link = last->chain; link; link = link->next) {
        const gz_intersection *stage = &link->method.stage;
        *order = a->index <= b->index ? stage->order(stage, a, b) : stage->order(stage, b, a);
        if (*order != GZ_NO_TEST) {
            return stage;
        }
    }
    return NULL;
}

static gz_pair_order order(const gz_intersection *last, const gz_model *a, const gz_model *b) {
    gz_pair_order given;
    return link_for(last, a, b, &given) ? given : last->chain->last.order(last, a, b);
}

static bool test(const gz_intersection *last, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts) {
    const gz_intersection *link = link_for(last, a, b, &(gz_pair_order){0});
    return link ? link->test(link, a, b, candidates, count, contacts)
                : last->chain->last.test(last, a, b, candidates, count, contacts);
}

static bool takes_whole(const gz_intersection *last, const gz_model *a, const gz_model *b) {
    return last->chain->last.takes_whole(last, a, b) && !link_for(last, a, b, &(gz_pair_order){0});
}

static size_t thin(const gz_intersection *last, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count) {
    return link_for(last, a, b, &(gz_pair_order){0})
               ? count
               : last->chain->last.thin(last, a, b, contacts, count);
}

static graze_status prepare_model(gz_intersection *last, gz_index *index, const gz_model *model) {
    GZ_TRY(last->chain->last.prepare_model(last, index, model));
    for (gz_chain *link = last->chain; link; link = link->next) {
        GZ_TRY(link->method.stage.prepare_model(&link->method.stage, index, model));
    }
    return GRAZE_OK;
}

static graze_status conclude(gz_intersection *last) {
    GZ_TRY(last->chain->last.conclude ? last->chain->last.conclude(last) : GRAZE_OK);
    for (gz_chain *link = last->chain; link; link = link->next) {
        GZ_TRY(link->method.stage.conclude(&link->method.stage));
    }
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    gz_chain *self = instance;
    gz_intersection *last = engine->intersection;
    if (self->joined) {
        return GRAZE_OK;
    }
    self->joined = true;
    if (!last || !gz_node_within(component->node, engine->pipeline->node)) {
        gz_warn(component, "it is not used, as there is no CollisionPipeline in its node or above");
        return GRAZE_OK;
    }
    if (!last->chain) {
        self->last = *last;
        last->prepare_model = prepare_model;
        last->order = order;
        last->test = test;
        last->takes_whole = last->takes_whole ? takes_whole : NULL;
        last->thin = last->thin ? thin : NULL;
        last->conclude = conclude;
    }
    gz_chain **end = &last->chain;
    while (*end) {
        end = &(*end)->next;
    }
    *end = self;
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {GZ_INERT("")};

GZ_ADAPTER_COMPONENT(chained_method_adapter, gz_chain, GRAZE_INTERSECTION_ID, attributes,
                     .role = GZ_ROLE_CHAINED_METHOD, .build = build_method, .prepare = prepare,
                     .release = release_method);
