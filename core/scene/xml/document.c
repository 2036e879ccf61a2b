#include "scene/xml/document.h"

#include "base/name_map.h"
#include "base/text.h"
#include "base/words.h"
#include "scene/xml/repair.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum {
    ENCODING_NAME_SIZE = 48
};

typedef struct open_element {
    gz_element *element, *last_child;
} open_element;

typedef struct reader {
    gz_report *report;
    const char *file;
    gz_arena *arena, *tag_arena;
    gz_name_map names;
    gz_repaired repaired;
    xmlParserCtxtPtr parser;
    graze_status status;
    size_t tags_read, depth;
    gz_element *root;
    open_element open[GZ_DEEPEST_NESTING];
} reader;

const char *gz_element_value(const gz_element *element, const char *name) {
    for (uint32_t i = element->setting_count; i-- > 0;) {
        if (strcmp(element->settings[i].name, name) == 0) {
            return element->settings[i].value;
        }
    }
    return NULL;
}

/* Each name is stored once. */
static const char *shared_name(reader *self, const xmlChar *prefix, const xmlChar *local) {
    if (prefix) {
        return gz_arena_format(self->tag_arena, "%s:%s", prefix, local);
    }
    const size_t length = strlen((const char *)local);
    char *name = gz_name_map_get(&self->names, NULL, (const char *)local, length);
    if (!name) {
        name = gz_arena_text(self->tag_arena, (const char *)local, length);
        name = name && gz_name_map_put(&self->names, NULL, name, length, name) ? name : NULL;
    }
    return name;
}

static graze_status add_element(reader *self, const char *tag, int count, const xmlChar **fields) {
    /* libxml2 gives five pointers for each attribute. */
    enum {
        LOCAL_NAME,
        PREFIX,
        URI,
        VALUE,
        VALUE_END,
        FIELDS
    };
    if (self->depth == GZ_DEEPEST_NESTING || self->tags_read == self->repaired.tag_lines.count) {
        return gz_error(self->report, ((gz_place){self->file, (uint64_t)self->parser->input->line}),
                        "not well-formed XML");
    }
    gz_element *element = GZ_NEW(self->arena, gz_element, 1);
    gz_setting *settings = GZ_NEW(self->arena, gz_setting, (size_t)count);
    GZ_NEED(tag && element && settings);
    for (int i = 0; i < count; i++, fields += FIELDS) {
        GZ_NEED(settings[i].name = shared_name(self, fields[PREFIX], fields[LOCAL_NAME]));
        GZ_NEED(settings[i].value = gz_arena_text(self->arena, (const char *)fields[VALUE],
                                                  (size_t)(fields[VALUE_END] - fields[VALUE])));
    }
    *element =
        (gz_element){.tag = tag,
                     .settings = settings,
                     .setting_count = (uint32_t)count,
                     .place = {self->file, self->repaired.tag_lines.items[self->tags_read++]}};
    if (self->depth) {
        open_element *parent = &self->open[self->depth - 1];
        *(parent->last_child ? &parent->last_child->next : &parent->element->first_child) = element;
        parent->last_child = element;
    } else {
        self->root = element;
    }
    self->open[self->depth++] = (open_element){element, NULL};
    return GRAZE_OK;
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes) {
    (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    reader *self = context;
    if (self->status == GRAZE_OK) {
        self->status =
            add_element(self, shared_name(self, prefix, name), attribute_count, attributes);
    }
}

/* <Attribute type="a"><Data value="v"/></Attribute> is SOFA's long form of a="v". */
static graze_status fold_long_forms(reader *self, gz_element *element) {
    size_t count = element->setting_count;
    for (const gz_element *child = element->first_child; child; child = child->next) {
        count += strcmp(child->tag, "Attribute") == 0;
    }
    if (count == element->setting_count) {
        return GRAZE_OK;
    }
    gz_setting *settings = GZ_NEW(self->arena, gz_setting, count);
    GZ_NEED(settings);
    element->settings =
        memcpy(settings, element->settings, element->setting_count * sizeof *settings);
    for (gz_element **link = &element->first_child, *child; (child = *link);) {
        if (strcmp(child->tag, "Attribute") != 0) {
            link = &child->next;
            continue;
        }
        const gz_setting setting = {
            gz_element_value(child, "type"),
            gz_element_value(child->first_child ? child->first_child : child, "value")};
        if (!setting.name || !setting.value) {
            return gz_error(self->report, child->place,
                            "an Attribute needs a \"type\", and inside it <Data value=\"...\"/>");
        }
        settings[element->setting_count++] = setting;
        *link = child->next;
    }
    return GRAZE_OK;
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    reader *self = context;
    if (self->status != GRAZE_OK) {
        return;
    }
    gz_element *element = self->open[--self->depth].element;
    const char *type =
        strcmp(element->tag, "Object") == 0 ? gz_element_value(element, "type") : NULL;
    self->status = fold_long_forms(self, element);
    if (type) {
        element->tag = shared_name(self, NULL, (const xmlChar *)type);
        self->status = element->tag ? self->status : GRAZE_OUT_OF_MEMORY;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < element->setting_count; i++) {
            if (strcmp(element->settings[i].name, "type") != 0) {
                element->settings[kept++] = element->settings[i];
            }
        }
        element->setting_count = kept;
    }
}

#if LIBXML_VERSION >= 21200
typedef const xmlError xml_error;
#else
typedef xmlError xml_error;
#endif

static void on_error(void *context, xml_error *error) {
    reader *self = context;
    if (self->status != GRAZE_OK || error->level != XML_ERR_FATAL) {
        return;
    }
    const char *text = error->message ? error->message : "";
    /* Older releases of libxml2 give bad UTF-8 no code of its own. */
    const bool encoding = error->code == XML_ERR_INVALID_ENCODING ||
                          (error->code == XML_ERR_INVALID_CHAR && strstr(text, "UTF-8"));
    self->status =
        gz_error(self->report, ((gz_place){self->file, (uint64_t)error->line}),
                 "not well-formed XML: %.*s" GZ_HINT "%s", (int)strcspn(text, "\n"), text,
                 encoding ? "save the file as UTF-8, or begin it with <?xml "
                            "version=\"1.0\" encoding=\"ISO-8859-1\"?>"
                          : "");
}

static graze_status parse(reader *self) {
    if (self->repaired.text.count > INT_MAX) {
        return gz_error(self->report, ((gz_place){self->file, 0}), "past the limit of 2 GiB");
    }
    GZ_NEED(self->parser = xmlCreateMemoryParserCtxt(self->repaired.text.items,
                                                     (int)self->repaired.text.count));
    /* The repair pass has refused any DOCTYPE, so NOENT decodes only the predefined entities. */
    xmlCtxtUseOptions(self->parser, XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_NOENT);
    *self->parser->sax = (xmlSAXHandler){.initialized = XML_SAX2_MAGIC,
                                         .startElementNs = on_start,
                                         .endElementNs = on_end,
                                         .serror = on_error};
    self->parser->userData = self;
    const bool failed = xmlParseDocument(self->parser) != 0 || !self->root;
    xmlFreeParserCtxt(self->parser);
    xmlResetLastError();
    return failed && self->status == GRAZE_OK
               ? gz_error(self->report, ((gz_place){self->file, 0}), "not well-formed XML")
               : self->status;
}

static void note_unknown_encoding(void *name, xml_error *error) {
    if (error->code == XML_ERR_UNSUPPORTED_ENCODING && error->str1) {
        snprintf(name, ENCODING_NAME_SIZE, "%s", error->str1);
    }
}

/* Has libxml2 read the encoding declaration in a document of its own, since all the rest may need
 * repair. `name` stays empty for UTF-8. */
static void read_declaration(const char *bytes, char name[ENCODING_NAME_SIZE]) {
    const char *start = gz_starts_with(bytes, "<?xml") ? strstr(bytes, "encoding") : NULL;
    const char *end = strchr(bytes, '>');
    if (!start || !end || end < start) {
        return;
    }
    char alone[4 * ENCODING_NAME_SIZE];
    snprintf(alone, sizeof alone, "<?xml version='1.0' %.*s><a/>", (int)(end - start), start);
    /* A decoder's errors go to the thread's handler, which by default prints them. */
    const xmlStructuredErrorFunc callers = xmlStructuredError;
    void *callers_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(name, note_unknown_encoding);
    xmlDocPtr document = xmlReadMemory(alone, (int)strlen(alone), NULL, NULL, XML_PARSE_RECOVER);
    xmlSetStructuredErrorFunc(callers_context, callers);
    const char *found = document ? (const char *)document->encoding : NULL;
    /* Editors save as UTF-8 under a declaration that still says UTF-16. */
    if (found && strcasecmp(found, "UTF-8") != 0 && strncasecmp(found, "UTF-16", 6) != 0) {
        snprintf(name, ENCODING_NAME_SIZE, "%s", found);
    }
    xmlFreeDoc(document);
    xmlResetLastError();
}

static graze_status decode_and_repair(reader *self, gz_bytes bytes, gz_text *text) {
    char declared[ENCODING_NAME_SIZE] = "";
    read_declaration(bytes.data, declared);
    GZ_TRY(gz_decode_text(self->report, self->file, bytes.data, bytes.size,
                          declared[0] ? declared : NULL, text));
    const size_t length = strlen(text->data);
    if (length < text->size) {
        return gz_error(self->report, ((gz_place){self->file, gz_line_at(text->data, length)}),
                        "a zero byte: this is not an XML text");
    }
    return gz_repair_xml(self->report, self->file, text->data, &self->repaired);
}

graze_status gz_parse_document(gz_report *report, const char *file, gz_bytes bytes, gz_arena *arena,
                               gz_arena *tag_arena, gz_element **root) {
    reader self = {.report = report, .file = file, .arena = arena, .tag_arena = tag_arena};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, xmlInitParser);
    gz_text text = {0};
    graze_status status = decode_and_repair(&self, bytes, &text);
    gz_free(text.owned);
    gz_free(bytes.data);
    if (status == GRAZE_OK) {
        status = parse(&self);
    }
    gz_array_free(&self.repaired.text);
    gz_array_free(&self.repaired.tag_lines);
    gz_name_map_free(&self.names);
    *root = status == GRAZE_OK ? self.root : NULL;
    return status;
}
