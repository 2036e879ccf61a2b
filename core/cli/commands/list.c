/* graze list */
#include "cli/command.h"
#include "cli/reference/description.h"
#include "output/json.h"

static void print_kind(const char *kind) {
    printf("%s:\n", kind);
}

static void print_line(const gz_class *class) {
    const graze_component *about = &class->about;
    printf("  %-38s %s\n", about->name, about->summary);
}

static graze_status list(gz_invocation *call) {
    GZ_TRY(gz_all_classes(call->context->registry, &call->report, &call->classes));
    if (call->json) {
        gz_json json = gz_json_start(&call->out);
        gz_json_open_array(&json, "components");
        for (size_t i = 0; i < call->classes.count; i++) {
            gz_json_put(&json, NULL, gz_class_json(call->classes.items[i]));
        }
        return gz_json_finish(&json);
    }
    if (gz_option_text(call, "reference")) {
        gz_print_reference(&call->classes);
    } else {
        gz_print_by_kind(&call->classes, print_kind, print_line);
    }
    return GRAZE_OK;
}

const gz_command gz_list_command = {
    .name = "list",
    .usage = "",
    .summary = "List the components, by kind.",
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS,
    .options = (const gz_option[]){{"reference", NULL, "with every attribute, in Markdown"}, {0}},
    .run = list,
};
