/* graze why */
#include "cli/command.h"
#include "cli/inspect/inspect.h"
#include "graph/graph.h"

static graze_status why(gz_invocation *call) {
    uint64_t steps = 0;
    GZ_TRY(gz_option_count(call, "step", 0, &steps));
    GZ_TRY(graze_load_file(call->context, call->arguments.items[0], &call->simulation));
    GZ_TRY(graze_step(call->simulation, steps));
    gz_engine *engine = &call->simulation->engine;
    gz_node *a, *b;
    GZ_TRY(gz_require_node(engine->root, call->arguments.items[1], &a));
    GZ_TRY(gz_require_node(engine->root, call->arguments.items[2], &b));
    GZ_TRY(gz_simulation_detect(call->simulation));
    if (!call->json) {
        return gz_explain(engine, a, b, NULL);
    }
    gz_json json = gz_json_start(&call->out);
    gz_json_put(&json, "step", gz_json_count(engine->world.step));
    gz_json_open_array(&json, "pairs");
    GZ_TRY(gz_explain(engine, a, b, &json));
    return gz_json_finish(&json);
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
