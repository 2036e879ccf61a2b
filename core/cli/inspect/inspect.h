/* Questions about a loaded scene, for `graze check` and `graze why`. They read the world after a
 * collision pass, and change nothing. */
#pragma once

#include "geometry/convex/distance.h"
#include "output/json.h"
#include "scene/simulation.h"

/* Whether the scene's intersection method has a test for these two. */
bool gz_has_test(const gz_engine *engine, const gz_model *a, const gz_model *b);
/* Whether any position could give them a contact. */
bool gz_can_meet(const gz_engine *engine, const gz_model *a, const gz_model *b);

/* The models that each is checked against: all, or a sample if that would take too long. */
typedef struct gz_partners {
    GZ_ARRAY(const gz_model *) models;
    size_t searches_left; /* Through all models, for one that meets none of the sample. */
} gz_partners;

/* For so many checks. Free `models` even if this fails. */
graze_status gz_choose_partners(const gz_world *world, size_t checks, gz_partners *partners);

/* The nearest two elements. Within one node, those that share a vertex are passed
 * over. `distance` is infinite if there are none. */
typedef struct gz_nearest {
    double distance;
    uint32_t a, b;
} gz_nearest;

graze_status gz_nearest_elements(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                 gz_nearest *nearest);
/* Where two triangle models cut through each other. */
graze_status gz_count_model_crossings(const gz_engine *engine, const gz_model *a, const gz_model *b,
                                      uint64_t *crossings);

/* The response that the scene has for this pair, by name, or null for none. */
const char *gz_response_name(const gz_engine *engine, const gz_model *a, const gz_model *b);

/* These warn, through the engine's report. */
graze_status gz_check_triangles(const gz_model *model);
graze_status gz_check_overlaps(gz_engine *engine);
void gz_check_joints(const gz_world *world);
void gz_check_partners(gz_engine *engine, const gz_model *model, gz_partners *partners);

/* Prints what became of each pair of models at or below the two nodes: as items of the open
 * array of `json`, or if that is null as text. */
graze_status gz_explain(gz_engine *engine, gz_node *first, gz_node *second, gz_json *json);

/* The rigid meshes of a pair that is tested whole; `a` may be null. The list is null if memory runs
 * out, and the nodes' paths must have been made. */
json_t *gz_meshes_json(const gz_engine *engine, const gz_model *a, const gz_model *b);
void gz_print_meshes(const gz_engine *engine, const gz_model *a, const gz_model *b);
