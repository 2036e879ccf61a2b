/* VTK's XML formats, .vtu and .vtp: arrays as text, base64 or appended bytes, with or without zlib.
 */
#include "base/number.h"
#include "vtk.h"

#include <libxml/parser.h>
#include <nettle/base64.h>
#include <string.h>
#include <zlib.h>

enum {
    GREATEST_INFLATION = 1032 /* Of deflate. */
};

typedef GZ_ARRAY(char) byte_list;

/* Bytes as they are, or in base64. */
typedef struct byte_stream {
    const char *at, *end;
    bool base64;
    struct base64_decode_ctx decoder;
} byte_stream;

typedef struct xml_reader {
    parser *in;
    byte_stream appended;
    number_encoding byte_order;
    number_type header_type;
    bool compressed;
    byte_list header, packed, bytes;
    vtk_cells cells;
} xml_reader;

static const char *attribute_of(const xmlNode *node, const char *name) {
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        if (strcmp((const char *)attribute->name, name) == 0 && attribute->children) {
            return (const char *)attribute->children->content;
        }
    }
    return "";
}

/* The first element of this name from `node` on. */
static const xmlNode *seek(const xmlNode *node, const char *name) {
    while (node &&
           (node->type != XML_ELEMENT_NODE || strcmp((const char *)node->name, name) != 0)) {
        node = node->next;
    }
    return node;
}

static const xmlNode *child_of(const xmlNode *node, const char *name) {
    return node ? seek(node->children, name) : NULL;
}

/* The next byte, or -1. Padding may stand anywhere, as a header is often encoded by itself. */
static int next_byte(byte_stream *from) {
    while (from->at < from->end) {
        const char c = *from->at++;
        uint8_t byte = (uint8_t)c;
        if (from->base64 && c == '=') {
            base64_decode_init(&from->decoder);
            continue;
        }
        const int made = from->base64 ? base64_decode_single(&from->decoder, &byte, c) : 1;
        if (made) {
            return made < 0 ? -1 : byte;
        }
    }
    return -1;
}

static void take_bytes(parser *in, byte_stream *from, double count, byte_list *to) {
    bool whole = count <= (double)(from->end - from->at);
    to->count = 0;
    if (whole && parse_ok(in) && allocated(in, gz_array_resize(to, (size_t)count))) {
        for (size_t i = 0; i < to->count; i++) {
            const int byte = next_byte(from);
            whole &= byte >= 0;
            to->items[i] = (char)byte;
        }
    }
    if (!whole) {
        reject(in, "the data of this array ends early");
    }
}

static void set_cursor(parser *in, const char *start, size_t size, number_encoding encoding) {
    in->start = in->at = start ? start : "";
    in->end = in->at + size;
    in->encoding = encoding;
}

/* Leaves the parser at the start of `count` numbers of the header. */
static void take_header(xml_reader *xml, byte_stream *from, double count) {
    take_bytes(xml->in, from, count * xml->header_type.size, &xml->header);
    set_cursor(xml->in, xml->header.items, xml->header.count, xml->byte_order);
}

static void inflate_block(xml_reader *xml, double size) {
    const size_t start = xml->bytes.count;
    if (size > GREATEST_INFLATION * (double)xml->packed.count || (double)start + size > INT32_MAX) {
        reject(xml->in, "a compressed block claims an impossible %.15g bytes", size);
    }
    if (!parse_ok(xml->in) ||
        !allocated(xml->in, gz_array_resize(&xml->bytes, start + (size_t)size))) {
        return;
    }
    uLongf made = (uLongf)size;
    const int result = uncompress((Bytef *)xml->bytes.items + start, &made,
                                  (const Bytef *)xml->packed.items, xml->packed.count);
    if (allocated(xml->in, result != Z_MEM_ERROR) && (result != Z_OK || (double)made != size)) {
        reject(xml->in, "the compressed data of this array is damaged");
    }
}

static void unpack(xml_reader *xml, byte_stream from) {
    parser *in = xml->in;
    base64_decode_init(&from.decoder);
    take_header(xml, &from, xml->compressed ? 3 : 1);
    const double first = read_value(in, xml->header_type);
    xml->bytes.count = 0;
    if (!xml->compressed) {
        take_bytes(in, &from, first, &xml->bytes);
        return;
    }
    const double usual = read_value(in, xml->header_type), last = read_value(in, xml->header_type);
    take_header(xml, &from, first);
    while (in->at < in->end && parse_ok(in)) {
        take_bytes(in, &from, read_value(in, xml->header_type), &xml->packed);
        inflate_block(xml, in->at == in->end && last > 0 ? last : usual);
    }
}

static byte_stream text_of(const xmlNode *array) {
    for (const xmlNode *node = array->children; node; node = node->next) {
        const char *text = (const char *)node->content;
        if (node->type == XML_TEXT_NODE && text && *gz_skip_space(text)) {
            return (byte_stream){text, text + strlen(text), .base64 = true};
        }
    }
    const char *nothing = "";
    return (byte_stream){nothing, nothing, .base64 = true};
}

static byte_stream appended_at(xml_reader *xml, const char *offset_text) {
    byte_stream from = xml->appended;
    int64_t offset;
    if (!gz_parse_integer(offset_text, &offset) || offset < 0 || offset > from.end - from.at) {
        reject(xml->in, "the offset \"%.20s\" is outside the appended data", offset_text);
        return from;
    }
    from.at += offset;
    return from;
}

static void read_array(xml_reader *xml, const xmlNode *array, real_list *list) {
    parser *in = xml->in;
    if (!array || !parse_ok(in)) {
        return;
    }
    in->fixed_line = (uint64_t)xmlGetLineNo(array);
    const char *format = attribute_of(array, "format"), *name = attribute_of(array, "type");
    const number_type type = vtk_number_type(in, (gz_word){name, strlen(name)});
    const byte_stream text = text_of(array);
    if (strcmp(format, "binary") != 0 && strcmp(format, "appended") != 0) {
        set_cursor(in, text.at, (size_t)(text.end - text.at), AS_TEXT);
        while (!exhausted(in)) {
            append_values(in, type, 1, list);
        }
        return;
    }
    unpack(xml, *format == 'b' ? text : appended_at(xml, attribute_of(array, "offset")));
    set_cursor(in, xml->bytes.items, xml->bytes.count, xml->byte_order);
    append_values(in, type, xml->bytes.count / type.size, list);
}

static const xmlNode *array_named(const xmlNode *group, const char *name) {
    const xmlNode *array = child_of(group, "DataArray");
    while (array && strcmp(attribute_of(array, "Name"), name) != 0) {
        array = seek(array->next, "DataArray");
    }
    return array;
}

static void read_piece(xml_reader *xml, const xmlNode *piece) {
    static const struct {
        const char *tag;
        int type;
    } groups[] = {{"Cells", 0},
                  {"Lines", VTK_POLY_LINE},
                  {"Polys", VTK_POLYGON},
                  {"Strips", VTK_TRIANGLE_STRIP}};
    parser *in = xml->in;
    const size_t first_point = point_count(in);
    double promised = 0;
    read_array(xml, child_of(child_of(piece, "Points"), "DataArray"), &in->points);
    if (!gz_parse_real(attribute_of(piece, "NumberOfPoints"), &promised) ||
        3 * floor(promised) != (double)(in->points.count - 3 * first_point)) {
        reject(in, "NumberOfPoints is %.15g, but the points have %zu coordinates", promised,
               in->points.count - 3 * first_point);
    }
    for (size_t i = 0; i < GZ_COUNT(groups); i++) {
        const xmlNode *group = child_of(piece, groups[i].tag);
        xml->cells.type = groups[i].type;
        read_array(xml, array_named(group, "types"), &xml->cells.types);
        read_array(xml, array_named(group, "offsets"), &xml->cells.ends);
        read_array(xml, array_named(group, "connectivity"), &xml->cells.connectivity);
        add_vtk_cells(in, &xml->cells, first_point);
    }
}

static void read_document(xml_reader *xml, const xmlNode *root) {
    parser *in = xml->in;
    in->fixed_line = (uint64_t)xmlGetLineNo(root);
    const xmlNode *data = child_of(root, "UnstructuredGrid");
    data = data ? data : child_of(root, "PolyData");
    if (!data) {
        reject(in, "there is no UnstructuredGrid or PolyData in it");
    }
    const char *compressor = attribute_of(root, "compressor");
    xml->compressed = *compressor != '\0';
    if (xml->compressed && strcmp(compressor, "vtkZLibDataCompressor") != 0) {
        reject(in, "%.40s is not read" GZ_HINT "save it with zlib, or uncompressed", compressor);
    }
    const bool big = strcmp(attribute_of(root, "byte_order"), "BigEndian") == 0;
    xml->byte_order = big ? AS_BIG_ENDIAN : AS_LITTLE_ENDIAN;
    xml->header_type =
        (number_type){'u', strcmp(attribute_of(root, "header_type"), "UInt64") ? 4 : 8};
    const xmlNode *appended = child_of(root, "AppendedData");
    xml->appended.base64 = appended && strcmp(attribute_of(appended, "encoding"), "base64") == 0;
    for (const xmlNode *piece = child_of(data, "Piece"); piece && parse_ok(in);
         piece = seek(piece->next, "Piece")) {
        read_piece(xml, piece);
    }
}

static const char *find_text(const char *from, const char *end, const char *text) {
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

/* Appended bytes are not XML, so the text is cut off before them, and closed. */
static xmlDoc *parse_document(xml_reader *xml, xmlParserCtxt *context) {
    static const char closing[] = "</AppendedData></VTKFile>";
    parser *in = xml->in;
    const char *tag = find_text(in->at, in->end, "<AppendedData");
    const char *mark = tag ? find_text(tag, in->end, "_") : NULL, *end = mark ? mark : in->end;
    xml->appended = (byte_stream){mark ? mark + 1 : end, .end = in->end};
    const size_t size = (size_t)(end - in->at), added = mark ? sizeof closing - 1 : 0;
    if (find_text(in->at, end, "<!DOCTYPE") || size + added > INT32_MAX) {
        reject(in, "a DOCTYPE is refused, as is a text of 2 GiB");
    }
    if (!parse_ok(in) || !allocated(in, gz_array_resize(&xml->bytes, size + added))) {
        return NULL;
    }
    memcpy(xml->bytes.items, in->at, size);
    memcpy(xml->bytes.items + size, closing, added);
    xmlDoc *document =
        xmlCtxtReadMemory(context, xml->bytes.items, (int)(size + added), NULL, "ISO-8859-1",
                          XML_PARSE_NONET | XML_PARSE_HUGE | XML_PARSE_BIG_LINES |
                              XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlError *error = xmlCtxtGetLastError(context);
    if (!document && allocated(in, error && error->code != XML_ERR_NO_MEMORY && error->message)) {
        in->fixed_line = (uint64_t)error->line;
        reject(in, "the XML is not well-formed: %s", error->message);
    }
    return document;
}

void read_vtk_xml(parser *in) {
    xml_reader xml = {.in = in};
    xmlParserCtxt *context = xmlNewParserCtxt();
    xmlDoc *document = allocated(in, context != NULL) ? parse_document(&xml, context) : NULL;
    if (document && xmlDocGetRootElement(document)) {
        read_document(&xml, xmlDocGetRootElement(document));
    }
    set_cursor(in, NULL, 0, AS_TEXT);
    xmlFreeDoc(document);
    xmlFreeParserCtxt(context);
    gz_array_free(&xml.header);
    gz_array_free(&xml.packed);
    gz_array_free(&xml.bytes);
    free_vtk_cells(&xml.cells);
}
