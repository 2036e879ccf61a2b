/* graze list */
#include "cli/command.h"
#include "graph/graph.h"
#include "output/json.h"

#include <stdio.h>

static gz_role role_of_class(const gz_class *class) {
    const gz_builder *builder = gz_class_builder(class);
    return builder ? builder->role : GZ_ROLE_OTHER;
}

static void print_by_role(const gz_classes *classes) {
    for (gz_role role = GZ_ROLES - 1; role > GZ_ROLE_ANY; role--) {
        bool headed = false;
        for (size_t i = 0; i < classes->count; i++) {
            const gz_class *class = classes->items[i];
            if (role_of_class(class) != role) {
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
    json_t *components = json_array();
    bool whole = components;
    for (size_t i = 0; whole && i < classes->count; i++) {
        const gz_class *class = classes->items[i];
        whole =
            !json_array_append_new(components, json_pack("{ss ss ss}", "name", class->about.name,
                                                         "kind", gz_role_name(role_of_class(class)),
                                                         "summary", class->about.summary));
    }
    json_t *list = json_pack("{so}", "components", components);
    if (!whole) {
        json_decref(list);
        return GRAZE_OUT_OF_MEMORY;
    }
    return gz_json_print(report, list);
}

static int list(gz_invocation *call) {
    gz_classes classes = {0};
    graze_status status = gz_all_classes(call->context->registry, &call->report, &classes);
    if (status == GRAZE_OK && call->json) {
        status = print_json(&call->report, &classes);
    } else if (status == GRAZE_OK) {
        print_by_role(&classes);
    }
    gz_array_free(&classes);
    return gz_exit_code(call, status);
}

const gz_command gz_list_command = {
    .name = "list",
    .usage = "",
    .summary = "List the components, by kind.",
    .takes = GZ_TAKES_JSON | GZ_TAKES_PLUGINS,
    .run = list,
};
