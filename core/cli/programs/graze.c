/* The graze program: picks a command by its name. */
#include "base/words.h"
#include "cli/command.h"

#include <malloc.h>
#include <stdio.h>
#include <string.h>

#define GZ_COMMAND(name) extern const gz_command gz_##name##_command;
#include "command_table.inc"
#undef GZ_COMMAND

static const gz_command *const commands[] = {
#define GZ_COMMAND(name) &gz_##name##_command,
#include "command_table.inc"
#undef GZ_COMMAND
};

static void print_commands(FILE *to) {
    fputs("usage: graze COMMAND [ARGUMENTS] [OPTIONS]\n\n", to);
    for (size_t i = 0; i < GZ_COUNT(commands); i++) {
        fprintf(to, "  %-9s %.*s\n", commands[i]->name, (int)strcspn(commands[i]->summary, "\n"),
                commands[i]->summary);
    }
    fputs("\n`graze COMMAND --help` lists a command's options.\n", to);
}

int main(int argc, char **argv) {
#ifdef M_MMAP_THRESHOLD
    /* glibc would raise this once loading frees its memory, and growing arrays would then leave
     * holes in the heap. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
    if (argc < 2) {
        print_commands(stderr);
        return GZ_EXIT_BAD_INPUT;
    }
    if (gz_word_index("help --help -h", argv[1]) >= 0) {
        print_commands(stdout);
        return GZ_EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("graze %s\n", graze_version());
        return GZ_EXIT_DONE;
    }
    gz_suggestion suggestion = {.wanted = argv[1]};
    for (size_t i = 0; i < GZ_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, argv[1]) == 0) {
            return gz_invoke_command(commands[i], argc - 1, argv + 1);
        }
        gz_suggest(&suggestion, commands[i]->name);
    }
    char hint[GZ_HINT_SIZE];
    gz_say(&(gz_report){.callback = gz_print_message}, GRAZE_ERROR, GZ_NOWHERE,
           "unknown command \"%s\"" GZ_HINT "%s", argv[1],
           suggestion.best[0] ? gz_suggestion_hint(&suggestion, hint) : "see `graze --help`");
    return GZ_EXIT_BAD_INPUT;
}
