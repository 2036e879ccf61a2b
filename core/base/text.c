/* libxml2 tells the encoding, as in appendix F of XML 1.0, and iconv converts it. */
#include "base/text.h"

#include "base/memory.h"

#include <iconv.h>
#include <libxml/encoding.h>

enum {
    SIGNATURE_BYTES = 4,
    UTF8_MARK_BYTES = 3,
    MOST_GROWTH = 3 /* One byte of a code page may take three in UTF-8. */
};

uint64_t gz_line_at(const char *text, size_t offset) {
    uint64_t line = 1;
    for (size_t i = 0; i < offset; i++) {
        line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    }
    return line;
}

static xmlCharEncoding signature(const gz_text *text, size_t most_bytes) {
    const size_t size = text->size < most_bytes ? text->size : most_bytes;
    return xmlDetectCharEncoding((const unsigned char *)text->data, (int)size);
}

static bool has_utf8_mark(const gz_text *text) {
    return signature(text, UTF8_MARK_BYTES) == XML_CHAR_ENCODING_UTF8;
}

static graze_status convert(gz_report *report, const char *file, const char *encoding,
                            gz_text *text) {
    size_t unread = text->size, room = MOST_GROWTH * text->size;
    GZ_NEED(text->owned = gz_alloc(room + 1, 1));
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return gz_error(report, ((gz_place){file, 1}), "unknown encoding \"%s\"", encoding);
    }
    char *in = (char *)text->data, *out = text->owned;
    const bool whole = iconv(converter, &in, &unread, &out, &room) != (size_t)-1;
    iconv_close(converter);
    text->data = text->owned;
    text->size = (size_t)(out - text->owned);
    return whole ? GRAZE_OK
                 : gz_error(report, ((gz_place){file, gz_line_at(text->data, text->size)}),
                            "the text is not valid %s", encoding);
}

graze_status gz_decode_text(gz_report *report, const char *file, const char *bytes, size_t size,
                            const char *declared, gz_text *text) {
    *text = (gz_text){bytes, size, NULL};
    const xmlCharEncoding found = signature(text, SIGNATURE_BYTES);
    if (found == XML_CHAR_ENCODING_UTF16LE || found == XML_CHAR_ENCODING_UTF16BE) {
        GZ_TRY(convert(report, file, found == XML_CHAR_ENCODING_UTF16LE ? "UTF-16LE" : "UTF-16BE",
                       text));
    } else if (declared && !has_utf8_mark(text)) {
        GZ_TRY(convert(report, file, declared, text));
    }
    if (has_utf8_mark(text)) {
        text->data += UTF8_MARK_BYTES;
        text->size -= UTF8_MARK_BYTES;
    }
    return GRAZE_OK;
}

graze_status gz_read_text(gz_report *report, gz_place asked_from, const char *path, gz_text *text) {
    gz_bytes bytes;
    *text = (gz_text){0};
    GZ_TRY(gz_read_file(report, asked_from, path, &bytes));
    const graze_status status = gz_decode_text(report, path, bytes.data, bytes.size, NULL, text);
    if (text->owned) {
        gz_free(bytes.data);
    } else {
        text->owned = bytes.data;
    }
    return status;
}
