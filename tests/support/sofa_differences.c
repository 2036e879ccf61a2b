#include "support/sofa_differences.h"

#include <string.h>

void expect_warnings(const char *pattern, const char *text, int expected) {
    const char *gap = strchr(pattern, '$');
    const char *xml = format_text("<Node dt='0.01'>%.*s%s%s</Node>", (int)(gap - pattern), pattern,
                                  text, gap + 1);
    trial *scene = load_scene(xml);
    step_scene(scene, 5);
    int count = 0;
    for (const char *at = scene->messages; at && (at = strstr(at, "SOFA"));
         at = strstr(at, "warning: ")) {
        count++;
    }
    if (count != expected) {
        fail_msg("%s gives: %s", xml, scene->messages);
    }
    close_trial(scene);
}

void expect_one_warning_where_each_counts(const difference *differences, size_t count) {
    for (size_t i = 0; i < count; i++) {
        expect_warnings(differences[i].scene, differences[i].parting, 1);
        expect_warnings(differences[i].scene, differences[i].agreeing, 0);
    }
}
