/* One JSON object, streamed: containers open and close, and jansson writes the values in them.
 *
 *     gz_json json = gz_json_start(&output);
 *     gz_json_open_array(&json, "items");
 *     gz_json_put(&json, NULL, json_pack("{s:o}", "min", gz_json_vec3(min)));
 *     gz_json_close(&json);
 *     return gz_json_finish(&json);
 */
#pragma once

#include "graph/engine.h"
#include "output/output.h"

#include <jansson.h>

typedef struct gz_json {
    gz_output *output;
    uint64_t arrays; /* A bit for each open container, the innermost lowest: set for an array. */
    uint32_t depth;
    bool empty; /* The innermost container. */
} gz_json;

gz_json gz_json_start(gz_output *output);
/* A `key` is a plain word, or null inside an array. */
void gz_json_open_object(gz_json *json, const char *key);
void gz_json_open_array(gz_json *json, const char *key);
void gz_json_close(gz_json *json);
/* Writes and releases `value`. A null one counts as memory having run out. */
void gz_json_put(gz_json *json, const char *key, json_t *value);
/* Closes all that is open, ends the line and flushes. Returns the first failure. */
graze_status gz_json_finish(gz_json *json);
/* Writes a whole value on a line, and releases it. */
graze_status gz_json_print(gz_output *output, json_t *value);

/* Returns `array` with `item` added, or releases both and returns null. */
json_t *gz_json_append(json_t *array, json_t *item);

/* New values, or null if memory runs out. A number that is not finite becomes JSON's null. */
json_t *gz_json_real(double value);
json_t *gz_json_reals(const double *values, size_t count);
json_t *gz_json_vec3(gz_vec3 value);
json_t *gz_json_count(uint64_t count);
/* 16 hex digits. */
json_t *gz_json_hash(uint64_t hash);
/* JSON's null for a null text. If it is not UTF-8, each byte past ASCII becomes "?". */
json_t *gz_json_text(const char *text);
json_t *gz_json_path(gz_node *node);
/* The seconds spent in each phase, by its name. */
json_t *gz_json_phases(const gz_engine *engine);
