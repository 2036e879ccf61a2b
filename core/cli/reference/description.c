#include "cli/reference/description.h"

#include "base/words.h"
#include "graph/graph.h"
#include "output/json.h"
#include "scene/change.h"
#include "scene/language.h"

#include <ctype.h>

/* Such as "force field". */
static const char *kind_of(const gz_class *class) {
    const gz_builder *builder = gz_class_builder(class);
    return builder ? gz_role_name(builder->role) : "structure";
}

graze_status gz_require_tag(gz_registry *registry, gz_report *report, const char *name,
                            const gz_class **found) {
    const int tag = gz_language_tag(name);
    if (tag < GZ_LANGUAGE_TAGS) {
        *found = &gz_language[tag];
        return GRAZE_OK;
    }
    const gz_shorthand *shorthand = gz_find_shorthand(name);
    if (shorthand) {
        const char *second = shorthand->parts[1].tag;
        gz_say(report, GRAZE_NOTE, GZ_NOWHERE, "%s is short for %s%s%s", name,
               shorthand->parts[0].tag, second ? " and " : "", second ? second : "");
    }
    return gz_require_class(registry, report, GZ_NOWHERE,
                            shorthand ? shorthand->parts[0].tag : name, found);
}

static bool has_field(const graze_attribute *attribute) {
    return attribute->type != GRAZE_IGNORED && attribute->type != GZ_UNSUPPORTED;
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static const char *describe_values(const graze_attribute *attribute, char text[GZ_PROBLEM_SIZE]) {
    const size_t used = strlen(gz_describe_type(attribute, text));
    if (attribute->min < attribute->max) {
        snprintf(text + used, GZ_PROBLEM_SIZE - used, ", %g to %g", attribute->min, attribute->max);
    } else if (attribute->flags & (GRAZE_POSITIVE | GRAZE_NOT_NEGATIVE)) {
        snprintf(text + used, GZ_PROBLEM_SIZE - used,
                 attribute->flags & GRAZE_POSITIVE ? ", > 0" : ", >= 0");
    }
    return text;
}

/* `quote` goes on both sides of each word. Counts them in `printed`. */
static void print_words(const char *heading, const char *words, const char *quote,
                        size_t *printed) {
    for (gz_word word; gz_next_word(&words, &word); ++*printed) {
        printf("%s%s%.*s%s", *printed ? ", " : heading, quote, (int)word.length, word.text, quote);
    }
}

static void print_names_of_type(const graze_component *about, uint32_t type, const char *heading,
                                const char *quote) {
    size_t printed = 0;
    for (size_t i = 0; i < about->attribute_count; i++) {
        if (about->attributes[i].type == type) {
            print_words(heading, about->attributes[i].name, quote, &printed);
            print_words(heading, about->attributes[i].aliases, quote, &printed);
        }
    }
    fputs(printed ? ".\n" : "", stdout);
}

static void print_other_names(const graze_component *about, const char *quote) {
    size_t printed = 0;
    print_words("\nAlso answers to: ", about->aliases, quote, &printed);
    fputs(printed ? ".\n" : "", stdout);
    print_names_of_type(about, GRAZE_IGNORED, "\nAccepted, and of no effect: ", quote);
    print_names_of_type(about, GZ_UNSUPPORTED, "\nAn error unless at the default: ", quote);
}

void gz_print_class(const gz_class *class) {
    const graze_component *about = &class->about;
    printf("%s (%s)\n%s\n\n", about->name, kind_of(class), about->summary);
    for (size_t i = 0; i < about->attribute_count; i++) {
        const graze_attribute *row = &about->attributes[i];
        char values[GZ_PROBLEM_SIZE];
        size_t aliases = 0;
        if (has_field(row)) {
            printf("  %s: %s%s%s%s%s", row->name, describe_values(row, values),
                   row->unit ? "; in " : "", or_empty(row->unit), row->fallback ? "; default " : "",
                   or_empty(row->fallback));
            print_words("; also called ", row->aliases, "", &aliases);
            fputs(gz_is_changeable(class, row) ? "; can change in a run" : "", stdout);
            printf("\n      %s\n", or_empty(row->help));
        }
    }
    print_other_names(about, "");
}

static void print_cell(const char *text) {
    for (text = or_empty(text); *text; text++) {
        printf(strchr("|<*", *text) ? "\\%c" : "%c", *text);
    }
    fputs(" | ", stdout);
}

static void print_section(const gz_class *class) {
    const graze_component *about = &class->about;
    printf("\n### %s\n\n%s\n", about->name, about->summary);
    const char *heading =
        "\n| Attribute | Takes | Default | Unit | Meaning |\n|---|---|---|---|---|\n";
    for (size_t i = 0; i < about->attribute_count; i++) {
        const graze_attribute *row = &about->attributes[i];
        char values[GZ_PROBLEM_SIZE];
        size_t names = 1;
        if (has_field(row)) {
            printf("%s| `%s`", heading, row->name);
            heading = "";
            print_words("", row->aliases, "`", &names);
            print_cell("");
            print_cell(describe_values(row, values));
            print_cell(row->fallback);
            print_cell(row->unit);
            printf("%s |\n", or_empty(row->help));
        }
    }
    size_t printed = 0;
    for (size_t i = 0; i < about->attribute_count; i++) {
        if (gz_is_changeable(class, &about->attributes[i])) {
            print_words("\nCan change in a run: ", about->attributes[i].name, "`", &printed);
        }
    }
    fputs(printed ? ".\n" : "", stdout);
    print_other_names(about, "`");
}

void gz_print_by_kind(const gz_classes *classes, void (*heading)(const char *kind),
                      void (*entry)(const gz_class *class)) {
    /* From states to stages, as a scene is built up, and then the few kinds before them. */
    for (int turn = 0; turn < GZ_ROLES; turn++) {
        const gz_role role = (gz_role)((GZ_ROLE_STATE + turn) % GZ_ROLES);
        const char *kind = role == GZ_ROLE_ANY ? "" : gz_role_name(role);
        bool headed = false;
        for (size_t i = 0; i < classes->count; i++) {
            if (strcmp(kind_of(classes->items[i]), kind) != 0) {
                continue;
            }
            if (!headed) {
                heading(kind);
            }
            headed = true;
            entry(classes->items[i]);
        }
    }
}

static void print_chapter(const char *kind) {
    printf("\n## %c%s\n", toupper(kind[0]), kind + 1);
}

static void print_contents_line(const char *kind) {
    printf("\n- **%c%s**", toupper(kind[0]), kind + 1);
}

static void print_link(const gz_class *class) {
    printf("\n  [%s](#", class->about.name);
    for (const char *letter = class->about.name; *letter; letter++) {
        putchar(tolower(*letter));
    }
    putchar(')');
}

void gz_print_reference(const gz_classes *classes) {
    puts(
        "# Component reference\n\n"
        "Written by `scripts/generate-docs` from the attribute tables. `graze describe NAME` shows "
        "one entry.\n\n## Contents");
    print_contents_line("structure");
    for (size_t i = 0; i < GZ_LANGUAGE_TAGS; i++) {
        print_link(&gz_language[i]);
    }
    gz_print_by_kind(classes, print_contents_line, print_link);
    puts("\n\n## Structure");
    for (size_t i = 0; i < GZ_LANGUAGE_TAGS; i++) {
        print_section(&gz_language[i]);
    }
    gz_print_by_kind(classes, print_chapter, print_section);
}

static json_t *words_json(const char *words) {
    json_t *array = json_array();
    for (gz_word word; gz_next_word(&words, &word);) {
        array = gz_json_append(array, json_stringn(word.text, word.length));
    }
    return array;
}

json_t *gz_class_json(const gz_class *class) {
    const graze_component *about = &class->about;
    json_t *attributes = json_array();
    for (size_t i = 0; i < about->attribute_count; i++) {
        const graze_attribute *row = &about->attributes[i];
        char values[GZ_PROBLEM_SIZE];
        if (*row->name) {
            attributes = gz_json_append(
                attributes,
                json_pack("{so so so so so so sb}", "name", gz_json_text(row->name), "aliases",
                          words_json(row->aliases), "type",
                          gz_json_text(describe_values(row, values)), "default",
                          gz_json_text(row->fallback), "unit", gz_json_text(row->unit), "help",
                          gz_json_text(row->help), "changeable", gz_is_changeable(class, row)));
        }
    }
    return json_pack("{so ss so so so}", "name", gz_json_text(about->name), "kind", kind_of(class),
                     "summary", gz_json_text(about->summary), "aliases", words_json(about->aliases),
                     "attributes", attributes);
}
