#include "scene/xml/encoding.h"

#include "base/memory.h"

#include <iconv.h>
#include <libxml/encoding.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_ENCODING_NAME = 40
};

static const char *declared_encoding(const char *text, char name[LONGEST_ENCODING_NAME + 1]) {
    const char *end = strncmp(text, "<?xml", 5) == 0 ? strstr(text, "?>") : NULL;
    const char *at = end ? memmem(text, (size_t)(end - text), "encoding", 8) : NULL;
    /* Editors save as UTF-8 under a declaration that still says UTF-16; that could not be read. */
    const bool named = at && sscanf(at + 8, "%*[ =]%*[\"']%40[A-Za-z0-9._-]", name) == 1 &&
                       strncasecmp(name, "UTF-16", 6) != 0;
    return named ? name : "UTF-8";
}

static const char *encoding_of(const gz_bytes *bytes, char name[LONGEST_ENCODING_NAME + 1]) {
    switch (xmlDetectCharEncoding((const unsigned char *)bytes->data, bytes->size < 4 ? 0 : 4)) {
    case XML_CHAR_ENCODING_UTF16LE:
        return "UTF-16LE";
    case XML_CHAR_ENCODING_UTF16BE:
        return "UTF-16BE";
    default:
        return declared_encoding(bytes->data, name);
    }
}

static uint64_t line_after(const char *text, size_t size) {
    uint64_t line = 1;
    for (size_t i = 0; i < size; i++) {
        line += text[i] == '\n';
    }
    return line;
}

static graze_status convert(gz_report *report, const char *file, const char *encoding,
                            gz_bytes *bytes) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return gz_error(report, ((gz_place){file, 1}), "unknown encoding \"%s\"", encoding);
    }
    size_t unread = bytes->size, room = 3 * bytes->size;
    char *in = bytes->data, *converted = gz_alloc(room + 1, 1), *out = converted;
    const bool whole = converted && iconv(converter, &in, &unread, &out, &room) != (size_t)-1;
    iconv_close(converter);
    GZ_NEED(converted);
    gz_free(bytes->data);
    *bytes = (gz_bytes){converted, (size_t)(out - converted)};
    return whole ? GRAZE_OK
                 : gz_error(report, ((gz_place){file, line_after(converted, bytes->size)}),
                            "the text is not valid %s", encoding);
}

graze_status gz_xml_to_utf8(gz_report *report, const char *file, gz_bytes *bytes) {
    char name[LONGEST_ENCODING_NAME + 1];
    const char *encoding = encoding_of(bytes, name);
    if (strcasecmp(encoding, "UTF-8") != 0) {
        GZ_TRY(convert(report, file, encoding, bytes));
    }
    if (strncmp(bytes->data, "\xef\xbb\xbf", 3) == 0) {
        bytes->size -= 3;
        memmove(bytes->data, bytes->data + 3, bytes->size + 1);
    }
    const size_t length = strlen(bytes->data);
    return length == bytes->size
               ? GRAZE_OK
               : gz_error(report, ((gz_place){file, line_after(bytes->data, length)}),
                          "a zero byte: this is not an XML text");
}
