/* graze why */
#include "cli/command.h"
#include "cli/inspect/inspect.h"
#include "graph/graph.h"

static graze_status explain(gz_invocation *call, graze_simulation **loaded) {
    uint64_t steps = 0;
    GZ_TRY(gz_option_count(call, "step", 0, &steps));
    GZ_TRY(graze_load_file(call->context, call->arguments.items[0], loaded));
    gz_engine *engine = &(*loaded)->engine;
    gz_node *a, *b;
    GZ_TRY(gz_require_node(engine->root, call->arguments.items[1], &a));
    GZ_TRY(gz_require_node(engine->root, call->arguments.items[2], &b));
    GZ_TRY(graze_step(*loaded, steps));
    GZ_TRY(gz_simulation_detect(*loaded));
    return gz_explain(engine, a, b, call->json);
}

static int why(gz_invocation *call) {
    graze_simulation *simulation = NULL;
    const graze_status status = explain(call, &simulation);
    graze_simulation_free(simulation);
    return gz_exit_code(call, status);
}

const gz_command gz_why_command = {
    .name = "why",
    .usage = "SCENE NODE_A NODE_B",
    .summary = "Tell which stage drops a pair of nodes and what to change, or show its contacts.",
    .fewest_arguments = 3,
    .most_arguments = 3,
    .takes = GZ_TAKES_JSON | GZ_TAKES_SCENE_OPTIONS,
    .options = (const gz_option[]){{"step", "N", "look after N steps; default 0"}, {0}},
    .run = why,
};
