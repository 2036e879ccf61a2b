#include "graph/settings.h"

#include "base/number.h"
#include "base/words.h"
#include "graph/data_path.h"
#include "graph/link.h"
#include "graph/linked_values.h"
#include "world/model.h"

#include <string.h>

static size_t row_of(const gz_component *component, const graze_attribute *attribute) {
    return (size_t)(attribute - component->class->about.attributes);
}

static bool is_given(const gz_component *component, const graze_attribute *attribute) {
    const size_t row = row_of(component, attribute);
    return component->given[row / 64] >> row % 64 & 1;
}

static void mark_given(gz_component *component, const graze_attribute *attribute) {
    const size_t row = row_of(component, attribute);
    component->given[row / 64] |= (uint64_t)1 << row % 64;
}

bool gz_given(const gz_component *component, const char *attribute) {
    const graze_attribute *row = gz_find_attribute(&component->class->about, attribute);
    return row && is_given(component, row);
}

void gz_withdraw(gz_component *component, const char *attribute) {
    const size_t row = row_of(component, gz_find_attribute(&component->class->about, attribute));
    component->given[row / 64] &= ~((uint64_t)1 << row % 64);
}

const char *gz_written(const gz_component *component, const char *name) {
    for (uint32_t i = component->setting_count; i-- > 0;) {
        if (strcmp(component->settings[i].name, name) == 0) {
            return component->settings[i].value;
        }
    }
    return NULL;
}

static void *field_of(const gz_component *component, const graze_attribute *attribute) {
    return (char *)component->instance + attribute->offset;
}

static bool is_written(const gz_component *component, const graze_attribute *attribute) {
    for (uint32_t i = 0; i < component->setting_count; i++) {
        if (gz_find_attribute(&component->class->about, component->settings[i].name) == attribute) {
            return true;
        }
    }
    return false;
}

static bool is_decoration(const char *name) {
    return gz_starts_with(name, "show") || gz_starts_with(name, "draw") ||
           gz_starts_with(name, "NO") || *name == '_';
}

static bool is_own_tag(const gz_component *component) {
    const gz_class *class = component->class;
    return class->guest_interface ? !(class->about.flags & GRAZE_SOFA_TAG)
                                  : component->builder->flags & GZ_OWN_TAG;
}

/* SOFA's own scenes carry retired attributes, so on its tags only a likely slip is an error. */
static graze_status judge_unknown(const gz_component *component, const char *name) {
    const bool own_tag = is_own_tag(component) || (!component->class->bundled &&
                                                   gz_role_of(component) == GZ_ROLE_BROAD_PHASE);
    if (gz_word_index(GZ_COMMON_ATTRIBUTES, name) >= 0 || gz_starts_with(name, "xmlns") ||
        gz_starts_with(name, "xsi:") || (!own_tag && is_decoration(name))) {
        return GRAZE_OK;
    }
    const graze_component *about = &component->class->about;
    /* A component with "variables" declares further attributes there, and reads them itself. */
    if (gz_find_attribute(about, "variables") &&
        gz_word_index(gz_written(component, "variables"), name) >= 0) {
        return GRAZE_OK;
    }
    gz_suggestion suggestion = {.wanted = name};
    gz_suggest(&suggestion, GZ_COMMON_ATTRIBUTES);
    for (size_t i = 0; i < about->attribute_count; i++) {
        gz_suggest(&suggestion, about->attributes[i].name);
        gz_suggest(&suggestion, about->attributes[i].aliases);
    }
    const graze_attribute *meant =
        *suggestion.best ? gz_find_attribute(about, suggestion.best) : NULL;
    const bool slip = meant && meant->type != GRAZE_IGNORED && !(meant->flags & GZ_ADDED_LATER) &&
                      suggestion.edits <= 2 && !is_written(component, meant);
    char hint[GZ_HINT_SIZE];
    gz_say_of(component, own_tag || slip ? GRAZE_ERROR : GRAZE_WARNING,
              "unknown attribute \"%s\"%s" GZ_HINT "%s", name, own_tag || slip ? "" : " is ignored",
              gz_suggestion_hint(&suggestion, hint));
    return own_tag || slip ? GRAZE_BAD_INPUT : GRAZE_OK;
}

static graze_status report_parsing(const gz_component *component, const char *name,
                                   graze_status status, const gz_parsing *parsing) {
    if (status == GRAZE_BAD_INPUT) {
        return gz_refuse(component, "\"%s\" %s", name, parsing->problem);
    }
    if (status == GRAZE_OK && parsing->surplus) {
        if (is_own_tag(component)) {
            return gz_refuse(component, "\"%s\" has more numbers than it takes", name);
        }
        gz_warn(component, "\"%s\" has more numbers than it takes, so %s", name,
                parsing->dropped ? "it is ignored, as in SOFA" : "the rest are ignored");
    }
    return status;
}

static graze_status copy_linked(gz_component *component, const graze_attribute *attribute,
                                gz_component *target, const graze_attribute *source) {
    gz_parsing parsing = {.arena = component->node->graph->arena};
    const gz_live_link link = {component,
                               target,
                               attribute,
                               source,
                               (uint8_t)gz_item_width(target, source),
                               .to_width = (uint8_t)gz_item_width(component, attribute)};
    const void *holder = target->instance;
    graze_attribute row = *source;
    graze_reals items;
    if (link.from_width) {
        items = *(const graze_reals *)field_of(target, source);
        GZ_TRY(gz_convert_items(parsing.arena, link.from_width, link.to_width, &items));
        holder = &items;
        row.offset = 0;
    }
    mark_given(component, attribute);
    GZ_TRY(report_parsing(component, attribute->name,
                          gz_copy_attribute(attribute, component->instance, &row, holder, &parsing),
                          &parsing));
    GZ_TRY(gz_note_live_link(link));
    /* A list is shared, unless the next change of its source may free it. */
    return target->tables ? gz_own_value(attribute, component->instance, parsing.arena) : GRAZE_OK;
}

static graze_status build_source(const gz_component *component, gz_component *target,
                                 const char *link) {
    if (gz_role_of(target) == GZ_ROLE_VISUAL) {
        return gz_refuse(component,
                         "\"%s\" takes a value from a %s, which has no part in the physics", link,
                         target->tag);
    }
    if (target->progress == GZ_READING && target != component) {
        return gz_refuse(component, "the link \"%s\" is part of a cycle of links", link);
    }
    GZ_TRY(gz_build(target));
    return target->instance
               ? GRAZE_OK
               : gz_refuse(
                     component,
                     "\"%s\" takes a value from a %s, which offers its values only to what is loaded with it",
                     link, target->tag);
}

/* SOFA resolves a link to a value as it reads the scene, and never again. */
static void warn_of_later_source(const gz_component *component, const gz_component *source,
                                 const char *link) {
    if (component->edit && source->edit == component->edit && source->serial > component->serial &&
        !is_own_tag(component) && !is_own_tag(source)) {
        gz_warn(component,
                "its %s comes after it, so in SOFA the link \"%s\" would give it nothing" GZ_HINT
                "put the %s first",
                source->tag, link, source->tag);
    }
}

static graze_status link_value(gz_component *component, const graze_attribute *attribute,
                               const gz_setting *setting) {
    gz_component *target;
    const char *name;
    GZ_TRY(gz_follow_attribute_link(component, setting->value, &target, &name));
    GZ_TRY(build_source(component, target, setting->value));
    warn_of_later_source(component, target, setting->value);
    const graze_attribute *source =
        gz_find_attribute(&target->class->about, name ? name : setting->name);
    if (!source || !gz_field_size(source)) {
        return gz_refuse(component, "\"%s\" links to \"%s\", but %s offers no such value",
                         setting->name, setting->value, target->tag);
    }
    return copy_linked(component, attribute, target, source);
}

static graze_status find_file(gz_component *component, const graze_attribute *attribute) {
    const char **field = field_of(component, attribute), *name = *field;
    if (name) {
        GZ_TRY(gz_find_data_file(component->node->graph, component->place.file, name, field));
    }
    return !name || *field || (attribute->flags & GZ_OPTIONAL_FILE)
               ? GRAZE_OK
               : gz_refuse(component, "cannot find the file \"%s\"" GZ_DATA_PATH_HINT, name);
}

static graze_status apply(gz_component *component, const gz_setting *setting) {
    const graze_attribute *attribute = gz_find_attribute(&component->class->about, setting->name);
    if (!attribute) {
        return judge_unknown(component, setting->name);
    }
    const char *text = gz_skip_space(setting->value);
    if (attribute->type == GRAZE_IGNORED) {
        return GRAZE_OK;
    }
    if (attribute->type == GZ_LINK) {
        if (!*text || strcmp(text, "@") == 0) {
            return GRAZE_OK;
        }
        mark_given(component, attribute);
        const gz_role role =
            attribute->flags & GZ_TO_STATE ? GZ_ROLE_STATE : (gz_role)(attribute->flags >> 24);
        return gz_follow_link(component, text, role, field_of(component, attribute));
    }
    if (*text == '@' && attribute->type != GZ_UNSUPPORTED && !(attribute->flags & GZ_AS_WRITTEN)) {
        return link_value(component, attribute, setting);
    }
    if (*text || attribute->type == GRAZE_REALS || attribute->type == GRAZE_INDICES) {
        mark_given(component, attribute);
    }
    gz_parsing parsing = {.arena = component->node->graph->arena};
    GZ_TRY(report_parsing(component, setting->name,
                          gz_parse_attribute(attribute, text, component->instance, &parsing),
                          &parsing));
    return attribute->type == GRAZE_FILE ? find_file(component, attribute) : GRAZE_OK;
}

graze_status gz_apply_again(gz_component *component, const graze_attribute *attribute,
                            const char *value) {
    gz_withdraw(component, attribute->name);
    memcpy(field_of(component, attribute),
           (const char *)component->class->defaults + attribute->offset, gz_field_size(attribute));
    return apply(component, &(gz_setting){attribute->name, value});
}

static const graze_attribute *namesake(const graze_attribute *attribute, const gz_component *in) {
    const graze_component *about = &in->class->about;
    const graze_attribute *found = gz_find_attribute(about, attribute->name);
    const char *aliases = attribute->aliases;
    for (gz_word alias; !found && gz_next_word(&aliases, &alias);) {
        for (size_t i = 0; !found && i < about->attribute_count; i++) {
            found = gz_word_is(alias, about->attributes[i].name) ? &about->attributes[i] : NULL;
        }
    }
    return found;
}

static bool open_to_src(const graze_attribute *attribute) {
    return attribute && gz_field_size(attribute) && attribute->type != GZ_LINK &&
           attribute->type != GRAZE_FILE && !(attribute->flags & GZ_NOT_BY_SRC);
}

/* A list that the source leaves empty, or a value that it leaves at its default, is not linked. */
static bool holds_value(const gz_component *component, const graze_attribute *attribute) {
    if (attribute->type == GRAZE_REALS) {
        return ((const graze_reals *)field_of(component, attribute))->count;
    }
    if (attribute->type == GRAZE_INDICES) {
        return ((const graze_indices *)field_of(component, attribute))->count;
    }
    return is_given(component, attribute) ||
           memcmp(field_of(component, attribute),
                  (const char *)component->class->defaults + attribute->offset,
                  gz_field_size(attribute)) != 0;
}

static graze_status apply_src(gz_component *component) {
    const char *link = gz_written(component, "src");
    if (!link || !*link) {
        return GRAZE_OK;
    }
    gz_component *target;
    GZ_TRY(gz_follow_link(component, link, GZ_ROLE_ANY, &target));
    /* SOFA's templates leave a bare @ on their containers, where it is harmless. */
    if (target == component && gz_role_of(component) == GZ_ROLE_STATE && strcmp(link, "@") == 0) {
        return gz_refuse(component, "\"src\" is a bare @, which names nothing" GZ_HINT
                                    "name a loader or a topology, as in src=\"@loader\"");
    }
    GZ_TRY(build_source(component, target, link));
    warn_of_later_source(component, target, link);
    const graze_component *about = &component->class->about;
    for (size_t i = 0; i < about->attribute_count; i++) {
        const graze_attribute *attribute = &about->attributes[i];
        if (!open_to_src(attribute) || is_given(component, attribute)) {
            continue;
        }
        const graze_attribute *source = namesake(attribute, target);
        if (open_to_src(source) && holds_value(target, source)) {
            GZ_TRY(copy_linked(component, attribute, target, source));
        }
    }
    return GRAZE_OK;
}

graze_status gz_apply_settings(gz_component *component) {
    graze_status outcome = GRAZE_OK;
    for (uint32_t i = 0; i <= component->setting_count; i++) {
        const graze_status status = i < component->setting_count
                                        ? apply(component, &component->settings[i])
                                        : apply_src(component);
        GZ_NEED(status != GRAZE_OUT_OF_MEMORY);
        outcome = status == GRAZE_OK ? outcome : status;
    }
    return outcome;
}

graze_status gz_warn_of_missing_files(const gz_component *component) {
    for (uint32_t i = 0; i < component->setting_count; i++) {
        const gz_setting *setting = &component->settings[i];
        const graze_attribute *row = gz_find_attribute(&component->class->about, setting->name);
        const char *path = "";
        if (row && row->type == GRAZE_FILE && *setting->value && *setting->value != '@') {
            GZ_TRY(gz_find_data_file(component->node->graph, component->place.file, setting->value,
                                     &path));
        }
        if (!path) {
            gz_warn(component, "cannot find the file \"%s\", which the physics does not use",
                    setting->value);
        }
    }
    return GRAZE_OK;
}

gz_setting *gz_copy_settings(gz_arena *arena, const gz_setting *settings, uint32_t count) {
    gz_setting *copy = GZ_NEW(arena, gz_setting, count);
    for (uint32_t i = 0; copy && i < count; i++) {
        copy[i] = (gz_setting){gz_arena_text(arena, settings[i].name, strlen(settings[i].name)),
                               gz_arena_text(arena, settings[i].value, strlen(settings[i].value))};
        copy = copy[i].name && copy[i].value ? copy : NULL;
    }
    return copy;
}

bool gz_keeps_settings(const gz_component *component) {
    const gz_role role = gz_role_of(component);
    const gz_model *model = role == GZ_ROLE_MODEL ? component->product : NULL;
    return model ? model->response && strchr(model->response, '$')
                 : role == GZ_ROLE_LOADER && component->progress == GZ_UNBUILT;
}
