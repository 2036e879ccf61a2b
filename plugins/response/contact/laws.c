/* Reading responses, their parameters and the rules that choose between them. */
#include "manager.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/words.h"

#include <stdio.h>

enum {
    LONGEST_LAW = 512
};

static const struct {
    const char *name, *aliases, *parameters;
    contact_law defaults;
} known_laws[] = {
    [LAW_NONE] = {"nullptr", "null", "", {.kind = LAW_NONE}},
    [LAW_PENALTY] = {"PenalityContactForceField", "default", "", {.kind = LAW_PENALTY}},
    [LAW_STICK_SPRINGS] = {"StickContactForceField",
                           "stick",
                           "keepAlive",
                           {.kind = LAW_STICK_SPRINGS, .keep_alive = true}},
    [LAW_FRICTION] = {"FrictionContactConstraint",
                      "FrictionContact",
                      "mu tol",
                      {.kind = LAW_FRICTION, .friction = 0.8}},
    [LAW_AUGMENTED] = {"AugmentedLagrangianResponseConstraint",
                       "",
                       "mu tol epsilon",
                       {.kind = LAW_AUGMENTED}},
    [LAW_STICK] = {"StickContactConstraint",
                   "",
                   "keepAlive",
                   {.kind = LAW_STICK, .keep_alive = true}},
};

const char *law_name(law_kind kind) {
    return known_laws[kind].name;
}

static graze_status find_law(const gz_component *source, const char *name, contact_law *law) {
    gz_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < GZ_COUNT(known_laws); i++) {
        if (strcmp(name, known_laws[i].name) == 0 ||
            gz_word_index(known_laws[i].aliases, name) >= 0) {
            *law = known_laws[i].defaults;
            return GRAZE_OK;
        }
        gz_suggest(&suggestion, known_laws[i].name);
        gz_suggest(&suggestion, known_laws[i].aliases);
    }
    char hint[GZ_HINT_SIZE];
    return gz_refuse(source, "there is no response \"%s\"" GZ_HINT "%s", name,
                     suggestion.best[0] ? gz_suggestion_hint(&suggestion, hint)
                                        : "the usual ones are PenalityContactForceField and "
                                          "FrictionContactConstraint");
}

static graze_status set_parameter(const gz_component *source, contact_law *law, const char *name,
                                  const char *text) {
    const char *known = known_laws[law->kind].parameters;
    if (gz_word_index(known, name) < 0) {
        gz_suggestion suggestion = {.wanted = name};
        char hint[GZ_HINT_SIZE];
        gz_suggest(&suggestion, known);
        gz_warn(source, "%s has no parameter \"%s\"" GZ_HINT "%s", law_name(law->kind), name,
                gz_suggestion_hint(&suggestion, hint));
        return GRAZE_OK;
    }
    const graze_attribute parameters[] = {
        GRAZE_ATTRIBUTE(contact_law, friction, "mu", GRAZE_REAL, NULL, "",
                        .flags = GRAZE_NOT_NEGATIVE),
        GRAZE_ATTRIBUTE(contact_law, tolerance, "tol", GRAZE_REAL, NULL, "",
                        .flags = GRAZE_NOT_NEGATIVE),
        GRAZE_ATTRIBUTE(contact_law, gain, "epsilon", GRAZE_REAL, NULL, "",
                        .flags = GRAZE_NOT_NEGATIVE),
        GRAZE_ATTRIBUTE(contact_law, keep_alive, "keepAlive", GRAZE_BOOL, NULL, ""),
    };
    const graze_component table = {GRAZE_ATTRIBUTES(parameters)};
    gz_parsing parsing = {0};
    const graze_status status =
        gz_parse_attribute(gz_find_attribute(&table, name), text, law, &parsing);
    if (status == GRAZE_BAD_INPUT || parsing.surplus) {
        return gz_refuse(source, "the response's parameter \"%s\" %s", name,
                         status ? parsing.problem : "takes one value");
    }
    return status;
}

static char *trimmed(char *text) {
    text += gz_skip_space(text) - text;
    for (char *end = text + strlen(text); end > text && gz_is_space(end[-1]); end--) {
        end[-1] = '\0';
    }
    return text;
}

/* `text` is "Name" or "Name?a=1&b=2", and is cut up. */
static graze_status parse_law(const gz_component *source, char *text, contact_law *law) {
    GZ_TRY(find_law(source, trimmed(strsep(&text, "?")), law));
    while (text) {
        char *value = strsep(&text, "&");
        const char *name = trimmed(strsep(&value, "="));
        if (*name) {
            GZ_TRY(set_parameter(source, law, name, value ? trimmed(value) : "1"));
        }
    }
    return GRAZE_OK;
}

/* The value of the attribute that the word "$name$" at `text` stands for. */
static graze_status read_variable(const gz_component *source, const char **text, gz_word *value) {
    const char *end = strchr(*text + 1, '$');
    char name[LONGEST_LAW];
    snprintf(name, sizeof name, "%.*s", end ? (int)(end - *text - 1) : 0, *text + 1);
    value->text = end ? gz_written(source, name) : NULL;
    if (!value->text) {
        return gz_refuse(source,
                         "the variable at \"%.40s\" has no value" GZ_HINT
                         "name it in \"variables\", and give it as an attribute",
                         *text);
    }
    value->length = strlen(value->text);
    *text = end + 1;
    return GRAZE_OK;
}

static graze_status read_law(const gz_component *source, gz_word written, contact_law *law) {
    char text[LONGEST_LAW];
    size_t length = 0;
    for (const char *next = written.text; next < written.text + written.length;) {
        gz_word part = {next, 1};
        if (*next == '$') {
            GZ_TRY(read_variable(source, &next, &part));
        } else {
            next++;
        }
        if (length + part.length >= sizeof text) {
            return gz_refuse(source, "a response is longer than %d characters", LONGEST_LAW - 1);
        }
        memcpy(text + length, part.text, part.length);
        length += part.length;
    }
    text[length] = '\0';
    return parse_law(source, text, law);
}

static graze_status add_law(contact_manager *self, const gz_component *manager, gz_word written) {
    contact_law law;
    GZ_TRY(read_law(manager, written, &law));
    GZ_NEED(gz_array_push(&self->laws, law));
    self->law_counts[law.kind]++;
    return GRAZE_OK;
}

static bool next_rule(const char **rules, gz_word rule[3]) {
    return gz_next_word(rules, &rule[0]) && gz_next_word(rules, &rule[1]) &&
           gz_next_word(rules, &rule[2]);
}

static gz_word usual_law(const contact_manager *self, char text[LONGEST_LAW + 1]) {
    snprintf(text, LONGEST_LAW + 1, "%s%c%s", self->response_name,
             strchr(self->response_name, '?') ? '&' : '?',
             self->parameters ? self->parameters : "");
    return (gz_word){text, strlen(text)};
}

graze_status change_parameters(void *instance, gz_component *component, gz_engine *engine,
                               const graze_attribute *attribute) {
    (void)attribute;
    contact_manager *self = instance;
    char text[LONGEST_LAW + 1];
    GZ_TRY(gz_remember(engine, self->laws.items, sizeof *self->laws.items));
    return read_law(component, usual_law(self, text), self->laws.items);
}

graze_status read_manager_laws(contact_manager *self, const gz_component *manager) {
    char text[LONGEST_LAW + 1];
    GZ_TRY(add_law(self, manager, usual_law(self, text)));
    if (self->parameters && (strstr(self->parameters, " =") || strstr(self->parameters, "& "))) {
        gz_warn(manager, "\"responseParams\" has a space beside a name, so SOFA would ignore that "
                         "parameter" GZ_HINT "write it as in mu=0.1&tol=0");
    }
    const char *rules = self->rules, *unread = rules;
    for (gz_word rule[3]; next_rule(&rules, rule); unread = rules) {
        GZ_TRY(add_law(self, manager, rule[2]));
        self->rule_count++;
    }
    if (unread && *gz_skip_space(unread)) {
        gz_warn(manager,
                "\"%.60s\" is no whole rule" GZ_HINT
                "a rule is three words: two models, groups or *, then a response",
                gz_skip_space(unread));
    }
    return GRAZE_OK;
}

static bool fits(const gz_model *model, gz_word word) {
    int64_t group;
    if (gz_scan_integer(word.text, &group) != word.text + word.length) {
        return gz_word_is(word, "*") ||
               (model->source->name && gz_word_is(word, model->source->name));
    }
    for (size_t i = 0; i < model->group_count; i++) {
        if (model->groups[i] == (uint32_t)group) {
            return true;
        }
    }
    return false;
}

void match_rules(contact_manager *self, const gz_model *model) {
    rule_match *match = self->matches.items + model->index * self->rule_count;
    gz_word rule[3];
    for (const char *rules = self->rules; next_rule(&rules, rule); match++) {
        *match = (rule_match){fits(model, rule[0]), fits(model, rule[1])};
    }
}

graze_status read_own_law(contact_manager *self, const gz_model *model) {
    if (!model->response) {
        return GRAZE_OK;
    }
    contact_law law;
    GZ_TRY(read_law(model->source, (gz_word){model->response, strlen(model->response)}, &law));
    if (law.kind >= LAW_FRICTION) {
        GZ_TRY(gz_require_constraint_loop(self->engine, model->source));
    }
    for (const char *letter = model->response; *letter; letter++) {
        law.text_hash = gz_splitmix64(law.text_hash ^ (uint8_t)*letter);
    }
    contact_law *own = self->models.items[model->index].own_law = gz_alloc(1, sizeof law);
    GZ_NEED(own);
    *own = law;
    self->law_counts[law.kind]++;
    return GRAZE_OK;
}

const contact_law *law_between(const contact_manager *self, uint32_t a, uint32_t b) {
    const contact_law *own_a = self->models.items[a].own_law,
                      *own_b = self->models.items[b].own_law;
    if (own_a || own_b) {
        const bool at_odds = own_a && own_b && own_a->text_hash != own_b->text_hash && !self->rules;
        return at_odds ? self->laws.items : own_a ? own_a : own_b;
    }
    const rule_match *of_a = self->matches.items + a * self->rule_count;
    const rule_match *of_b = self->matches.items + b * self->rule_count;
    for (size_t r = 0; r < self->rule_count; r++) {
        if ((of_a[r].first && of_b[r].second) || (of_b[r].first && of_a[r].second)) {
            return &self->laws.items[1 + r];
        }
    }
    return self->laws.items;
}
