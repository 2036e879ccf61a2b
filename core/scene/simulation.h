/* A scene from loading to its last step. */
#pragma once

#include "step/step.h"

struct graze_simulation {
    gz_engine engine;
    gz_graph *graph;
    gz_collision_pass *pass;
    struct gz_query_index *queries; /* Null until the first query. */
    uint64_t past_epochs;           /* Before the last reload. */
    const char *xml;                /* The scene's text, if it did not come from a file. */
    uint64_t fingerprint;           /* Of the scene's components and attributes, after overrides. */
    graze_status failure;           /* Of an earlier step. */
    double load_seconds, step_seconds;
};

/* Reads the file at `path`, or if `xml` is not null that text in its place. */
graze_status gz_simulation_load(const graze_context *context, const char *path, const char *xml,
                                graze_simulation **simulation);
/* Loads the scene again at the same address, and lets `finish` work on it. If either fails, the
 * simulation is as it was. */
graze_status gz_simulation_reload(graze_simulation *simulation,
                                  graze_status (*finish)(graze_simulation *fresh, void *user),
                                  void *user);
void gz_simulation_free(graze_simulation *simulation);
/* One collision pass with no response, and no motion. */
graze_status gz_simulation_detect(graze_simulation *simulation);
graze_status gz_simulation_step(graze_simulation *simulation);
uint64_t gz_simulation_hash(const graze_simulation *simulation);
