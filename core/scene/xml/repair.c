#include "scene/xml/repair.h"

#include "base/words.h"

#include <string.h>

/* libxml2 compares each attribute of a tag with every other. */
enum {
    MOST_ATTRIBUTES_ON_A_TAG = 1000
};

typedef struct scanner {
    gz_report *report;
    gz_place place;
    const char *start, *at;
    gz_repaired *out;
    size_t depth;
    /* The closing tag of the root, in the output, and the line of one that was taken back. */
    size_t root_close, root_close_length;
    uint64_t root_close_line, reopened_line;
} scanner;

static bool emit(scanner *scan, const char *text, size_t length) {
    const size_t used = scan->out->text.count;
    return gz_array_resize(&scan->out->text, used + length) &&
           memcpy(scan->out->text.items + used, text, length);
}

static size_t count_lines(scanner *scan, size_t length) {
    size_t breaks = 0;
    for (const char *end = scan->at + length; scan->at < end; scan->at++) {
        breaks += *scan->at == '\n' || (*scan->at == '\r' && scan->at[1] != '\n');
    }
    scan->place.line += breaks;
    return breaks;
}

static bool keep(scanner *scan, size_t length) {
    const char *text = scan->at;
    count_lines(scan, length);
    return emit(scan, text, length);
}

static bool drop(scanner *scan, size_t length) {
    bool kept = true;
    for (size_t breaks = count_lines(scan, length); kept && breaks; breaks--) {
        kept = emit(scan, "\n", 1);
    }
    return kept;
}

static void mended(const scanner *scan, const char *fault) {
    gz_warning(scan->report, scan->place, "not well-formed XML, but read as SOFA would: %s", fault);
}

static graze_status drop_through(scanner *scan, size_t opening, const char *closing,
                                 const char *what) {
    const char *end = strstr(scan->at + opening, closing);
    if (!end) {
        return gz_error(scan->report, scan->place, "this %s never ends with %s", what, closing);
    }
    GZ_NEED(drop(scan, (size_t)(end - scan->at) + strlen(closing)));
    return GRAZE_OK;
}

static bool starts_reference(const char *text) {
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#"};
    for (size_t i = 0; i < GZ_COUNT(entities); i++) {
        if (gz_starts_with(text, entities[i])) {
            return true;
        }
    }
    return false;
}

static graze_status scan_value(scanner *scan) {
    const gz_place opened = scan->place;
    const char stops[] = {*scan->at, '<', '&', '\0'};
    GZ_NEED(keep(scan, 1));
    while (*scan->at != stops[0]) {
        if (!*scan->at) {
            return gz_error(scan->report, opened, "this attribute's value has no closing quote");
        }
        const char found = *scan->at;
        if (found == '<' || (found == '&' && !starts_reference(scan->at))) {
            mended(scan, found == '<' ? "a value holds < for &lt;" : "a value holds & for &amp;");
            GZ_NEED(found == '<' ? emit(scan, "&lt;", 4) : emit(scan, "&amp;", 5));
            scan->at++;
        } else {
            GZ_NEED(keep(scan, 1 + strcspn(scan->at + 1, stops)));
        }
    }
    GZ_NEED(keep(scan, 1));
    return GRAZE_OK;
}

/* More elements after the root has closed: that closing tag was the surplus one. */
static void reopen_root(scanner *scan) {
    for (size_t i = 0; i < scan->root_close_length; i++) {
        char *letter = &scan->out->text.items[scan->root_close + i];
        *letter = *letter == '\n' ? '\n' : ' ';
    }
    scan->reopened_line = scan->root_close_line;
    scan->root_close_length = 0;
    scan->depth = 1;
}

static graze_status scan_start_tag(scanner *scan) {
    if (scan->depth == 0 && scan->root_close_length) {
        reopen_root(scan);
    }
    if (scan->depth >= GZ_DEEPEST_NESTING) {
        return gz_error(scan->report, scan->place, "elements nest past the limit of %d deep",
                        GZ_DEEPEST_NESTING);
    }
    GZ_NEED(gz_array_push(&scan->out->tag_lines, (uint32_t)scan->place.line));
    for (int attributes = 0; attributes <= MOST_ATTRIBUTES_ON_A_TAG; attributes++) {
        GZ_NEED(keep(scan, strcspn(scan->at, "\"'>")));
        if (*scan->at != '"' && *scan->at != '\'') {
            scan->depth += scan->at[-1] != '/';
            return GRAZE_OK;
        }
        GZ_TRY(scan_value(scan));
        if (gz_is_letter(*scan->at)) {
            mended(scan, "no space between two attributes");
            GZ_NEED(emit(scan, " ", 1));
        }
    }
    return gz_error(scan->report, scan->place, "a tag is past the limit of %d attributes",
                    MOST_ATTRIBUTES_ON_A_TAG);
}

static graze_status scan_end_tag(scanner *scan) {
    const size_t name_end = strcspn(scan->at, ">"), length = name_end + (scan->at[name_end] == '>');
    if (scan->depth == 0) {
        mended(scan, "a surplus closing tag");
        GZ_NEED(drop(scan, length));
        return GRAZE_OK;
    }
    if (--scan->depth == 0) {
        scan->root_close = scan->out->text.count;
        scan->root_close_length = length;
        scan->root_close_line = scan->place.line;
    }
    GZ_NEED(keep(scan, length));
    return GRAZE_OK;
}

static graze_status scan_markup(scanner *scan) {
    if (gz_starts_with(scan->at, "<!--")) {
        return drop_through(scan, 4, "-->", "comment");
    }
    if (gz_starts_with(scan->at, "<--")) {
        gz_warning(scan->report, scan->place, "not well-formed XML: <-- is taken for <!--");
        return drop_through(scan, 3, "-->", "comment");
    }
    if (gz_starts_with(scan->at, "<?")) {
        if (scan->at != scan->start && gz_starts_with(scan->at, "<?xml ")) {
            gz_warning(scan->report, scan->place, "not well-formed XML: <?xml ...?> is not first");
        }
        return drop_through(scan, 2, "?>", "declaration");
    }
    if (gz_starts_with(scan->at, "<![CDATA[")) {
        return drop_through(scan, 9, "]]>", "CDATA section");
    }
    if (scan->at[1] == '!') {
        return gz_error(scan->report, scan->place,
                        "a DOCTYPE or other <!...> declaration is refused" GZ_HINT
                        "use <Param> for named values and <include> for other files");
    }
    return scan->at[1] == '/' ? scan_end_tag(scan) : scan_start_tag(scan);
}

graze_status gz_repair_xml(gz_report *report, const char *file, const char *text,
                           gz_repaired *repaired) {
    scanner scan = {
        .report = report, .place = {file, 1}, .start = text, .at = text, .out = repaired};
    GZ_NEED(gz_array_reserve(&repaired->text, strlen(text)));
    while (*scan.at) {
        if (*scan.at == '<') {
            GZ_TRY(scan_markup(&scan));
        } else {
            GZ_NEED(keep(&scan, strcspn(scan.at, "<")));
        }
    }
    const gz_place reopened = {file, scan.reopened_line};
    if (scan.reopened_line && scan.depth) {
        return gz_error(report, reopened, "the root node closes here, but more elements follow");
    }
    if (scan.reopened_line) {
        gz_warning(
            report, reopened,
            "not well-formed XML: a surplus closing tag ends the root here, and is ignored; SOFA drops what follows");
    }
    return repaired->tag_lines.count ? GRAZE_OK
                                     : gz_error(report, scan.place, "there is no XML element");
}
