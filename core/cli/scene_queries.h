/* Puts the lines of a query file to a scene, and words the answers. */
#pragma once

#include "cli/command.h"
#include "cli/queries.h"
#include "output/json.h"

/* Answers the lines that ask the call's simulation. Adds this thread's processor time to `seconds`,
 * without that of building the trees. */
graze_status gz_ask_scene(gz_invocation *call, gz_queries *queries, gz_answer *answers,
                          double *seconds);
json_t *gz_scene_answer_as_json(graze_simulation *simulation, gz_query_kind kind,
                                const gz_answer *answer);
graze_status gz_print_scene_answer(gz_invocation *call, gz_query_kind kind,
                                   const gz_answer *answer);
void gz_print_vector(gz_output *output, const char *name, gz_vec3 v);
