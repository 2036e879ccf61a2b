/* A contact manager: it turns each touching pair of models into rows, by that pair's law. */
#pragma once

#include "base/sort.h"
#include "step/contact_row.h"
#include "step/stages.h"
#include "world/warm_start.h"

typedef enum law_kind {
    LAW_NONE,
    LAW_PENALTY,
    LAW_STICK_SPRINGS,
    LAW_FRICTION, /* From here on, the laws are Lagrangian constraints. */
    LAW_AUGMENTED,
    LAW_STICK,
    LAW_KINDS,
} law_kind;

/* A response with its parameters. */
typedef struct contact_law {
    law_kind kind;
    double friction, tolerance, gain;
    bool keep_alive;
    uint64_t text_hash; /* Two models agree on a law only if they write it alike. */
} contact_law;

/* Which of a rule's two names a model fits. */
typedef struct rule_match {
    bool first, second;
} rule_match;

enum {
    MOST_SPLITS = 28 /* The digits of two paths must fit one key. */
};

/* The digits that lead to an element in SOFA's tree: a bit for each split, then its index in the
 * leaf. */
typedef struct tree_path {
    uint32_t splits; /* The first is the highest bit. */
    uint32_t index;
    uint8_t split_count, index_bits;
} tree_path;

/* SOFA numbers models from 1 as it meets them: in a pair of boxes, and again in a contact. */
typedef enum numbering_kind {
    BY_BOXES,
    BY_CONTACTS,
    NUMBERINGS,
} numbering_kind;

typedef struct numbering {
    uint32_t last;
    uint64_t pairs_met;
    graze_pair first;
} numbering;

/* Zeroed in a vacant slot. */
typedef struct model_entry {
    contact_law *own_law; /* From its `contactResponse`, or null. */
    tree_path *paths;     /* For each element; null for a single one, or if no order counts. */
    uint32_t numbers[NUMBERINGS];
    uint32_t group, node_order; /* Of its node; the solver group may be GZ_NONE. */
    bool live;
    bool has_friction; /* The scene gives it a "contactFriction". */
} model_entry;

/* A penalty that pushed at the start of the step. */
typedef struct active_penalty {
    uint32_t row;
    double gap;
} active_penalty;

/* A penalty with a dynamic RigidBody on side b. */
typedef struct body_penalty {
    gz_constraint_row row;
    gz_vec3 position;
    double depth;            /* Negative while there is a gap. */
    double force;            /* In the present substep. */
    double settled, pending; /* Its mean over the step: from final substeps, and from the rest. */
    bool swapped;            /* The row runs against its contact. */
} body_penalty;

/* It holds its two points `offset` apart, and may outlive its detection. */
typedef struct bilateral_contact {
    gz_constraint_row row;
    gz_vec3 offset, impulse;
} bilateral_contact;

/* Those of one touch are sorted by id. */
typedef struct cached_impulse {
    uint64_t id;
    gz_vec3 impulse;
} cached_impulse;

typedef GZ_WARM_START(cached_impulse) impulse_cache;

typedef struct contact_manager {
    gz_response response;
    gz_constraint constraint;
    gz_coupling coupling;
    const char *response_name, *parameters, *variables;
    const char *rules; /* Null for a manager that can have none. */

    gz_engine *engine;
    const gz_component *source;
    GZ_ARRAY(contact_law) laws; /* The default, then one for each rule. */
    size_t rule_count;
    uint32_t law_counts[LAW_KINDS]; /* Among those and the models' own. */
    GZ_ARRAY(model_entry) models;
    GZ_ARRAY(rule_match) matches; /* For each model and rule. */
    uint32_t pipeline_group, pipeline_order;
    bool solves_constraints; /* The loop does, and so it runs the solvers before detection. */
    /* The intersection method, until it has warned that SOFA's misplaces some contacts. */
    const gz_component *misplacing;
    gz_shape_kind misplaced_on; /* Those of a sphere with this. */
    bool watches_frames; /* A model is on frames, and no warning has told of their turning. */

    GZ_ARRAY(active_penalty) active_penalties;
    GZ_ARRAY(body_penalty) body_penalties;
    double since, substep; /* Of the coupling's last start. */
    GZ_ARRAY(gz_constraint_row) friction_rows;
    GZ_ARRAY(bilateral_contact) bilaterals, last_bilaterals; /* By pair. */
    numbering numberings[NUMBERINGS];
    bool warm_starts;
    impulse_cache cache, next_cache;

    /* Scratch. The two lists that are sorted have room for as many again. */
    GZ_ARRAY(gz_keyed) queue, elements;
    GZ_ARRAY(uint32_t) kept, buckets, chains; /* `kept` indexes the world's contacts. */
} contact_manager;

static inline bool is_live(const contact_manager *self, uint32_t model) {
    return model < self->models.count && self->models.items[model].live;
}

static inline bool has_constraint_laws(const contact_manager *self) {
    return self->law_counts[LAW_FRICTION] || self->law_counts[LAW_AUGMENTED] ||
           self->law_counts[LAW_STICK];
}

/* Rises in the order of the world's touches. */
static inline uint64_t pair_key(graze_pair models) {
    return gz_touch_key((gz_touch){.a = models.a, .b = models.b});
}

static inline bool is_on_body(const gz_model *model) {
    return model->state && model->state->body;
}

static inline bool moves_body(const gz_world *world, const gz_anchor *anchor) {
    return anchor->state != GZ_NONE && gz_is_dynamic_body(gz_state_at(world, anchor->state));
}

static inline gz_constraint_row contact_row(const gz_engine *engine, const gz_touch *touch,
                                            uint32_t contact, gz_constraint_law law) {
    return gz_contact_row(engine, touch, contact, law, GZ_ON_QUADS);
}

/* laws.c */
const char *law_name(law_kind kind);
graze_status read_manager_laws(contact_manager *self, const gz_component *manager);
graze_status change_parameters(void *instance, gz_component *component, gz_engine *engine,
                               const graze_attribute *attribute);
graze_status read_own_law(contact_manager *self, const gz_model *model);
void match_rules(contact_manager *self, const gz_model *model);
const contact_law *law_between(const contact_manager *self, uint32_t a, uint32_t b);

/* models.c: brings the tables and the caches into line with the world's changes. */
graze_status follow_changes(contact_manager *self);

/* checkpoint.c */
void archive_manager(void *instance, gz_archive *chunk);

/* duplicates.c: both fill `kept` with some contacts of the touch. */
graze_status keep_nearest_of_each_id(contact_manager *self, const gz_touch *touch);
graze_status keep_first_in_each_place(contact_manager *self, const gz_touch *touch);

/* contact_order.c */
/* While the model is in its first position. */
graze_status find_tree_paths(contact_manager *self, const gz_model *model);
/* Rises in the order in which SOFA meets the contacts of a touch. */
uint64_t contact_rank(const contact_manager *self, const gz_touch *touch,
                      const gz_contact *contact);
/* Fills `elements` with the touch's contacts, counted from its first. */
graze_status order_contacts(contact_manager *self, const gz_touch *touch);

/* pair_order.c */
/* The model in whose node SOFA puts a pair's contacts, or null for the pipeline's node. */
const model_entry *host_of(const contact_manager *self, graze_pair models);
/* Of the pair's blocks, once order_touches has numbered its models. */
uint64_t block_rank(const contact_manager *self, graze_pair models);
/* Fills `queue` with the touches, in the order in which they are solved. */
graze_status order_touches(contact_manager *self);

/* penalty.c */
double explicit_stiffness(const gz_response *response, const gz_model *a, const gz_model *b);
uint32_t implicit_group(const contact_manager *self, const gz_constraint_row *row);
graze_status add_penalties(contact_manager *self, const gz_touch *touch);
graze_status add_stick_springs(contact_manager *self, const bilateral_contact *held);
graze_status list_active_penalties(contact_manager *self);
graze_status measure_penalties(gz_response *response, gz_engine *engine);

/* bodies.c */
graze_status add_body_penalty(contact_manager *self, gz_constraint_row penalty);
gz_coupling penalty_coupling(void);
void measure_body_penalties(const contact_manager *self);

/* friction.c */
/* From the touches in `queue`. */
graze_status find_friction_rows(contact_manager *self);
graze_status constrain_friction(contact_manager *self, gz_constraint_set *set);
graze_status keep_friction(contact_manager *self, const gz_constraint_block *blocks);
/* Appends; the pairs must come in order. False if memory runs out. */
bool cache_impulse(impulse_cache *cache, uint64_t pair, cached_impulse entry);

/* differences.c */
void warn_of_friction(contact_manager *self, const gz_constraint_block *blocks);
void warn_of_stick_springs(const contact_manager *self, const gz_touch *touch);
void warn_of_stick_rows(const contact_manager *self, const gz_constraint_set *set);

/* stick.c */
graze_status update_bilaterals(contact_manager *self);
graze_status constrain_bilaterals(contact_manager *self, gz_constraint_set *set);
void keep_bilaterals(contact_manager *self, const gz_constraint_block *blocks);
