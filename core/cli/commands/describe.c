/* graze describe */
#include "cli/command.h"
#include "cli/reference/description.h"
#include "output/json.h"

static graze_status describe(gz_invocation *call) {
    const gz_class *class;
    GZ_TRY(
        gz_require_tag(call->context->registry, &call->report, call->arguments.items[0], &class));
    if (call->json) {
        return gz_json_print(&call->out, gz_class_json(class));
    }
    gz_print_class(class);
    return GRAZE_OK;
}

const gz_command gz_describe_command = {
    .name = "describe",
    .usage = "COMPONENT",
    .summary = "Show a component's attributes, with their defaults and units.",
    .fewest_arguments = 1,
    .most_arguments = 1,
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS,
    .run = describe,
};
