/* Which response each pair of models gets. All names are resolved at load. */
#pragma once

#include "collision/stages.h"

typedef enum law_kind {
    LAW_NONE,
    LAW_PENALTY,
    LAW_STICK_SPRINGS,
    LAW_FRICTION, /* From here on, the laws are Lagrangian constraints. */
    LAW_AUGMENTED,
    LAW_STICK,
} law_kind;

/* A response with its parameters. */
typedef struct contact_law {
    law_kind kind;
    double friction, tolerance, gain;
    bool keep_alive;
    const gz_component *source;
} contact_law;

typedef struct law_book {
    GZ_ARRAY(contact_law) laws; /* The default, then one for each rule, then the models' own. */
    uint32_t *own;              /* For each model: its own law, or 0. */
    size_t rule_count;
    bool by_rules;
    uint8_t *matches; /* For each model and rule: bit 0 if it fits the first name, 1 the second. */
    uint32_t kinds;   /* A bit for each kind among the laws. */
} law_book;

/* `rules` is null for a manager that has none. */
graze_status read_manager_laws(law_book *book, const gz_component *manager, const char *response,
                               const char *parameters, const char *rules);
/* Once the models are built: reads their own responses, and matches them with the rules. */
graze_status read_model_laws(law_book *book, gz_engine *engine, const char *rules);
const contact_law *law_between(const law_book *book, uint32_t a, uint32_t b);
const char *law_name(law_kind kind);

static inline bool is_constraint(law_kind kind) {
    return kind >= LAW_FRICTION;
}
