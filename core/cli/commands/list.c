/* graze list */
#include "cli/command.h"
#include "cli/reference/description.h"
#include "graph/graph.h"
#include "output/json.h"

static void print_by_kind(const gz_classes *classes) {
    for (gz_role role = GZ_ROLES - 1; role > GZ_ROLE_ANY; role--) {
        bool headed = false;
        for (size_t i = 0; i < classes->count; i++) {
            const gz_class *class = classes->items[i];
            if (strcmp(gz_class_kind(class), gz_role_name(role)) != 0) {
                continue;
            }
            if (!headed) {
                printf("%s:\n", gz_role_name(role));
            }
            headed = true;
            printf("  %-38s %s\n", class->about.name, class->about.summary);
        }
    }
}

static graze_status print_json(gz_report *report, const gz_classes *classes) {
    gz_output output = gz_standard_output(report);
    gz_json json = gz_json_start(&output);
    gz_json_open_array(&json, "components");
    for (size_t i = 0; i < classes->count; i++) {
        gz_json_put(&json, NULL, gz_class_json(classes->items[i]));
    }
    return gz_json_finish(&json);
}

static int list(gz_invocation *call) {
    gz_classes classes = {0};
    graze_status status = gz_all_classes(call->context->registry, &call->report, &classes);
    if (status == GRAZE_OK && call->json) {
        status = print_json(&call->report, &classes);
    } else if (status == GRAZE_OK && gz_option_text(call, "reference")) {
        gz_print_reference(&classes);
    } else if (status == GRAZE_OK) {
        print_by_kind(&classes);
    }
    gz_array_free(&classes);
    return gz_exit_code(call, status);
}

const gz_command gz_list_command = {
    .name = "list",
    .usage = "",
    .summary = "List the components, by kind.",
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS,
    .options = (const gz_option[]){{"reference", NULL, "with every attribute, in Markdown"}, {0}},
    .run = list,
};
