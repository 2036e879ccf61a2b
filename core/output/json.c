/* Streamed JSON, on jansson. */
#include "output/json.h"

#include "output/measures.h"

#include <errno.h>
#include <inttypes.h>

static int write_piece(const char *piece, size_t size, void *output) {
    gz_output_bytes(output, piece, size);
    return 0;
}

static void write_value(gz_output *output, json_t *value) {
    if (!value || json_dump_callback(value, write_piece, output, JSON_ENCODE_ANY) != 0) {
        gz_output_fail(output, ENOMEM);
    }
    json_decref(value);
}

static void start_member(gz_json *json, const char *key) {
    if (!json->empty) {
        gz_output_text(json->output, ",\n ");
    }
    if (key) {
        gz_output_format(json->output, "\"%s\": ", key);
    }
    json->empty = false;
}

static void open_container(gz_json *json, const char *key, bool array) {
    start_member(json, key);
    gz_output_text(json->output, array ? "[" : "{");
    json->arrays = json->arrays << 1 | array;
    json->depth++;
    json->empty = true;
}

gz_json gz_json_start(gz_output *output) {
    gz_json json = {.output = output, .empty = true};
    gz_json_open_object(&json, NULL);
    return json;
}

void gz_json_open_object(gz_json *json, const char *key) {
    open_container(json, key, false);
}

void gz_json_open_array(gz_json *json, const char *key) {
    open_container(json, key, true);
}

void gz_json_close(gz_json *json) {
    gz_output_text(json->output, json->arrays & 1 ? "]" : "}");
    json->arrays >>= 1;
    json->depth--;
    json->empty = false;
}

void gz_json_put(gz_json *json, const char *key, json_t *value) {
    start_member(json, key);
    write_value(json->output, value);
}

graze_status gz_json_finish(gz_json *json) {
    while (json->depth > 0) {
        gz_json_close(json);
    }
    gz_output_text(json->output, "\n");
    return gz_output_flush(json->output);
}

graze_status gz_json_print(gz_output *output, json_t *value) {
    write_value(output, value);
    gz_output_text(output, "\n");
    return gz_output_flush(output);
}

json_t *gz_json_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0) {
        return array;
    }
    json_decref(array);
    return NULL;
}

json_t *gz_json_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *gz_json_reals(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        array = gz_json_append(array, gz_json_real(values[i]));
    }
    return array;
}

json_t *gz_json_vec3(gz_vec3 value) {
    return gz_json_reals((const double[]){value.x, value.y, value.z}, 3);
}

json_t *gz_json_count(uint64_t count) {
    return json_integer((json_int_t)count);
}

json_t *gz_json_hash(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

json_t *gz_json_text(const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    char *ascii = value ? NULL : gz_copy_text(text);
    if (ascii) {
        for (char *c = ascii; *c; c++) {
            if ((unsigned char)*c >= 0x80) {
                *c = '?';
            }
        }
        value = json_string(ascii);
        gz_free(ascii);
    }
    return value;
}

json_t *gz_json_path(gz_node *node) {
    const char *path = gz_node_path(node);
    return path ? gz_json_text(path) : NULL;
}

json_t *gz_json_phases(const gz_engine *engine) {
    json_t *phases = json_object();
    for (gz_phase phase = 0; phase < GZ_PHASES; phase++) {
        if (json_object_set_new(phases, gz_phase_name(phase),
                                gz_json_real(engine->seconds[phase]))) {
            json_decref(phases);
            return NULL;
        }
    }
    return phases;
}
