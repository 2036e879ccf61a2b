/* From a scene's text to an engine that is ready to step. */
#pragma once

#include "graph/engine.h"
#include "graph/graph.h"

/* Reads `graph->scene_path`, or `xml` in its place if that is not null, into a graph with no root.
 * Reports every error that it can. */
graze_status gz_read_scene(gz_graph *graph, const char *xml);
/* Builds each component into the engine. It fails if reading reported an error. */
graze_status gz_compile_scene(gz_graph *graph);
/* Of the components, their attributes and their files, but not the broad phase. Before loading
 * ends. */
graze_status gz_fingerprint_scene(const gz_graph *graph, uint64_t *fingerprint);
