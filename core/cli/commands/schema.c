/* graze schema */
#include "base/words.h"
#include "cli/command.h"
#include "graph/graph.h"
#include "graph/settings.h"
#include "scene/language.h"

#include <stdio.h>

/* Any value may be a link or hold an expression, so numbers are left to the loader. */
static const char opening[] =
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
    "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n"
    "<xs:simpleType name=\"_computed\"><xs:restriction base=\"xs:string\">"
    "<xs:pattern value=\"@.*|[\\s\\S]*\\{[\\s\\S]*|\"/></xs:restriction></xs:simpleType>\n"
    "<xs:simpleType name=\"_truth\"><xs:union memberTypes=\"_computed xs:double\"><xs:simpleType>"
    "<xs:restriction base=\"xs:token\">"
    "<xs:pattern value=\"[tT]([rR][uU][eE])?|[fF]([aA][lL][sS][eE])?\"/>"
    "</xs:restriction></xs:simpleType></xs:union></xs:simpleType>\n"
    "<xs:element name=\"Attribute\"/>\n";

static void print_documentation(const char *text, const graze_attribute *row) {
    fputs("<xs:annotation><xs:documentation>", stdout);
    const char *const parts[] = {text, row && row->unit ? " Unit: " : "", row ? row->unit : "",
                                 row && row->fallback ? " Default: " : "",
                                 row ? row->fallback : ""};
    gz_output out = gz_standard_output(NULL); /* A failure shows when the command ends. */
    for (size_t i = 0; i < GZ_COUNT(parts); i++) {
        gz_output_xml(&out, parts[i] ? parts[i] : "");
    }
    fputs("</xs:documentation></xs:annotation>", stdout);
}

static void print_choices(const char *choices) {
    fputs("<xs:simpleType><xs:union memberTypes=\"_computed\"><xs:simpleType>"
          "<xs:restriction base=\"xs:token\">",
          stdout);
    for (gz_word word; gz_next_word(&choices, &word);) {
        printf("<xs:enumeration value=\"%.*s\"/>", (int)word.length, word.text);
    }
    fputs("</xs:restriction></xs:simpleType></xs:union></xs:simpleType>", stdout);
}

/* Of `names`, those that lead to `row`: with a null one, those that the table lacks. */
static void print_attributes(const graze_component *about, const graze_attribute *row,
                             const char *names) {
    const char *rest = names;
    for (gz_word word; gz_next_word(&rest, &word);) {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)word.length, word.text);
        if (gz_find_attribute(about, name) != row) {
            continue;
        }
        printf("  <xs:attribute name=\"%s\"%s>", name,
               row && row->type == GRAZE_BOOL ? " type=\"_truth\"" : "");
        if (row && row->help) {
            print_documentation(row->help, row);
        }
        if (row && row->type == GRAZE_CHOICE) {
            print_choices(row->choices);
        }
        puts("</xs:attribute>");
    }
}

static void print_type(const gz_class *class) {
    const graze_component *about = &class->about;
    const gz_builder *builder = gz_class_builder(class);
    const int tag = gz_language_tag(about->name);
    const bool container =
        tag == GZ_TAG_NODE || tag == GZ_TAG_REPEAT || (builder && builder->role == GZ_ROLE_SPAWN);
    printf("<xs:complexType name=\"%s\" mixed=\"true\">\n  <xs:%s minOccurs=\"0\" "
           "maxOccurs=\"unbounded\"%s\n",
           about->name, container ? "group ref=\"_content\"" : "sequence",
           container ? "/>" : "><xs:element ref=\"Attribute\"/></xs:sequence>");
    for (size_t i = 0; i < about->attribute_count; i++) {
        print_attributes(about, &about->attributes[i], about->attributes[i].name);
        print_attributes(about, &about->attributes[i], about->attributes[i].aliases);
    }
    if (builder || tag == GZ_TAG_NODE) {
        print_attributes(about, NULL, GZ_COMMON_ATTRIBUTES);
    }
    /* A component with "variables" declares further attributes there, and an include passes any on.
     */
    const bool takes_any =
        builder && (builder->role == GZ_ROLE_VISUAL || (builder->flags & GZ_ANY_ATTRIBUTES));
    if (takes_any || tag == GZ_TAG_INCLUDE || gz_find_attribute(about, "variables")) {
        puts("  <xs:anyAttribute processContents=\"skip\"/>");
    }
    puts("</xs:complexType>");
}

static void print_elements(const gz_class *class, const char *names) {
    for (gz_word name; gz_next_word(&names, &name);) {
        printf("  <xs:element name=\"%.*s\" type=\"%s\">", (int)name.length, name.text,
               class->about.name);
        print_documentation(class->about.summary, NULL);
        puts("</xs:element>");
    }
}

static graze_status schema(gz_invocation *call) {
    gz_classes *classes = &call->classes;
    GZ_TRY(gz_all_classes(call->context->registry, &call->report, classes));
    for (size_t i = 0; i < GZ_LANGUAGE_TAGS; i++) {
        GZ_NEED(gz_array_push(classes, &gz_language[i]));
    }
    fputs(opening, stdout);
    print_elements(&gz_language[GZ_TAG_NODE], "Node");
    puts("<xs:group name=\"_content\"><xs:choice>\n  <xs:element name=\"Object\"/>");
    for (size_t i = 0; i < classes->count; i++) {
        print_elements(classes->items[i], classes->items[i]->about.name);
        print_elements(classes->items[i], classes->items[i]->about.aliases);
    }
    for (const gz_shorthand *shorthand = gz_shorthands; shorthand->tag; shorthand++) {
        printf("  <xs:element name=\"%s\"/>\n", shorthand->tag);
    }
    puts("</xs:choice></xs:group>");
    for (size_t i = 0; i < classes->count; i++) {
        print_type(classes->items[i]);
    }
    puts("</xs:schema>");
    return GRAZE_OK;
}

const gz_command gz_schema_command = {
    .name = "schema",
    .usage = "",
    .summary = "Print an XSD of every tag, for completion in editors.",
    .takes = GZ_TAKES_PLUGINS,
    .run = schema,
};
