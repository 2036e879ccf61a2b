/* graze plugin */
#include "cli/kit/kit.h"

static graze_status plugin(gz_invocation *call) {
    const char *action = call->arguments.items[0], *subject = call->arguments.items[1];
    if (strcmp(action, "new") == 0) {
        return gz_new_plugin(call, subject);
    }
    if (strcmp(action, "verify") == 0) {
        return gz_verify_plugin(call, subject);
    }
    return gz_error(&call->report, GZ_NOWHERE, "`graze plugin` takes new or verify, not \"%s\"",
                    action);
}

static const gz_option options[] = {
    {"kind", "KIND",
     "new: broad (the default), narrow, intersection, response, shape, controller or force"},
    {"seed", "N", "verify: make other cases; default 1"},
    {"set", "KEY=VALUE", "verify: set a component's Class.attribute; repeatable"},
    {"timeout", "SECONDS", "verify: when a case counts as hung; default 10"},
    {"out", "FILE", "verify: where to save a failure; default NAME-failure.boxes, .json or .scn"},
    {"replay", "FILE", "verify: run this saved failure, box trace or scene in place of the cases"},
    {0},
};

const gz_command gz_plugin_command = {
    .name = "plugin",
    .usage = "new NAME | verify LIBRARY",
    .summary = "Start a plugin of any kind, or verify one.",
    .fewest_arguments = 2,
    .most_arguments = 2,
    .takes = GZ_TAKES_JSON,
    .options = options,
    .run = plugin,
};
