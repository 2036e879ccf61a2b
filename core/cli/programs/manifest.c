/* Run by the build: graze_manifest OUT LIBRARY... -- LINE... lists the names and extensions of each
 * library, and then the lines as they are. */
#include "base/file.h"
#include "cli/command.h"
#include "host/registry.h"

#include <stdio.h>
#include <string.h>

static graze_status list_library(gz_registry *registry, const char *path, FILE *out) {
    gz_report report = {.callback = gz_print_message};
    gz_classes classes = {0};
    const graze_status status = gz_load_library(registry, &report, GZ_NOWHERE, path, &classes);
    fputs(path + gz_folder_length(path), out);
    for (size_t i = 0; i < classes.count; i++) {
        const graze_component *about = &classes.items[i]->about;
        const char *extensions = classes.items[i]->extensions;
        fprintf(out, " %s %s %s", about->name, about->aliases ? about->aliases : "",
                extensions ? extensions : "");
    }
    fputc('\n', out);
    gz_array_free(&classes);
    return status;
}

int main(int argc, char **argv) {
    FILE *out = argc > 1 ? fopen(argv[1], "w") : NULL;
    if (!out) {
        perror("cannot write the manifest");
        return GZ_EXIT_FAILED;
    }
    gz_registry *registry = gz_registry_create();
    bool failed = !registry;
    int i = 2;
    for (; registry && i < argc && strcmp(argv[i], "--") != 0; i++) {
        failed |= list_library(registry, argv[i], out) != GRAZE_OK;
    }
    while (++i < argc) {
        fprintf(out, "%s\n", argv[i]);
    }
    gz_registry_free(registry);
    failed |= fclose(out) != 0;
    if (failed) {
        remove(argv[1]);
    }
    return failed ? GZ_EXIT_FAILED : GZ_EXIT_DONE;
}
