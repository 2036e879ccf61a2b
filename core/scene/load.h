/* From a scene's text to an engine that is ready to step. */
#pragma once

#include "graph/graph.h"
#include "stages/engine.h"

/* Reads `graph->scene_path`, or `xml` in its place if that is not null, into a graph with no root.
 * Reports every error that it can. */
graze_status gz_read_scene(gz_graph *graph, const char *xml);
/* Builds each component into the engine. It fails if reading reported an error. */
graze_status gz_compile_scene(gz_graph *graph);
/* Of the nodes, components and attributes, but not the broad phase. Before loading ends. */
uint64_t gz_scene_fingerprint(const gz_graph *graph);
