#include "cli/command.h"

#include "base/inputs.h"
#include "base/number.h"
#include "base/words.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_OPTIONS = 64 /* Of one command. */
};

static const struct {
    uint32_t taken_with;
    gz_option option;
} shared_options[] = {
    {GZ_TAKES_SCENE_OPTIONS,
     {"set", "KEY=VALUE", "set a Param, Class.attribute or /node/component.attribute; repeatable"}},
    {GZ_TAKES_SCENE_OPTIONS,
     {"path", "DIR", "also search DIR for meshes and includes; repeatable"}},
    {GZ_TAKES_PLUGINS, {"plugin", "LIBRARY", "load a plugin; repeatable"}},
    {GZ_TAKES_BROAD_PHASE, {"broad-phase", "NAME", "use this broad phase"}},
    {GZ_TAKES_THREADS, {"threads", "N", "use N threads; default: all cores"}},
    {GZ_TAKES_JSON, {"json", NULL, "print one JSON object, and nothing else"}},
    {0, {"help", NULL, "show this help"}},
};

/* The command's own options, then the shared ones that it takes; null past the last. */
static const gz_option *option_at(const gz_command *command, size_t index) {
    for (const gz_option *own = command->options; own && own->name; own++) {
        if (index-- == 0) {
            return own;
        }
    }
    for (size_t i = 0; i < GZ_COUNT(shared_options); i++) {
        if (!(shared_options[i].taken_with & ~command->takes) && index-- == 0) {
            return &shared_options[i].option;
        }
    }
    return NULL;
}

static void print_help(const gz_command *command) {
    printf("usage: graze %s %s%s[OPTIONS]\n\n%s\n\n", command->name, command->usage,
           *command->usage ? " " : "", command->summary);
    const gz_option *option;
    for (size_t i = 0; (option = option_at(command, i)); i++) {
        const int used = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s %s\n", used < 26 ? 26 - used : 0, "", option->help);
    }
}

void gz_print_message(void *user, const graze_message *message) {
    static const char *const severities[] = {"error", "warning", "note"};
    (void)user;
    char line[24] = "";
    if (message->file && message->line) {
        snprintf(line, sizeof line, ":%" PRIu64, message->line);
    }
    fprintf(stderr, "%s%s: %s: %s\n", message->file ? message->file : "graze", line,
            severities[message->severity], message->text);
    if (message->hint) {
        fprintf(stderr, "  hint: %s\n", message->hint);
    }
}

static graze_status find_option(const gz_command *command, gz_invocation *call, const char *word,
                                const gz_option **found) {
    char name[64];
    const char *bare = word + (word[1] == '-' ? 2 : 1);
    snprintf(name, sizeof name, "%.*s", (int)strcspn(bare, "="), bare);
    gz_suggestion suggestion = {.wanted = strcmp(word, "-h") ? name : "help"};
    for (size_t i = 0; (*found = option_at(command, i)); i++) {
        if (strcmp((*found)->name, suggestion.wanted) == 0) {
            return GRAZE_OK;
        }
        gz_suggest(&suggestion, (*found)->name);
    }
    if (suggestion.best[0]) {
        return gz_error(&call->report, GZ_NOWHERE, "unknown option %s" GZ_HINT "did you mean --%s?",
                        word, suggestion.best);
    }
    return gz_error(&call->report, GZ_NOWHERE, "unknown option %s" GZ_HINT "see `graze %s --help`",
                    word, command->name);
}

/* argv[0] is the command's name. getopt allows abbreviations, which a later option could make
 * ambiguous, so find_option checks each name in full. */
static graze_status read_words(const gz_command *command, gz_invocation *call, int argc,
                               char **argv) {
    struct option table[MOST_OPTIONS + 1] = {0};
    const gz_option *option;
    for (size_t i = 0; i < MOST_OPTIONS && (option = option_at(command, i)); i++) {
        table[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL, 0};
    }
    opterr = optind = 0;
    /* The leading - asks for arguments in their place, as option 1. */
    for (int at = 1, found; (found = getopt_long_only(argc, argv, "-h", table, NULL)) != -1;
         at = optind) {
        if (found == 1) {
            GZ_NEED(gz_array_push(&call->arguments, optarg));
            continue;
        }
        GZ_TRY(find_option(command, call, argv[at], &option));
        if (found == '?') {
            return gz_error(&call->report, GZ_NOWHERE, "--%s takes %s", option->name,
                            option->value ? option->value : "no value");
        }
        GZ_NEED(
            gz_array_push(&call->options, (gz_given_option){option->name, optarg ? optarg : ""}));
    }
    while (optind < argc) {
        GZ_NEED(gz_array_push(&call->arguments, argv[optind++]));
    }
    return GRAZE_OK;
}

static graze_status apply_override(gz_invocation *call, const char *setting) {
    char key[1024];
    const size_t length = strcspn(setting, "=");
    if (!length || !setting[length] || length >= sizeof key) {
        return gz_error(&call->report, GZ_NOWHERE, "--set takes KEY=VALUE, not \"%s\"", setting);
    }
    snprintf(key, sizeof key, "%.*s", (int)length, setting);
    return graze_context_override(call->context, key, setting + length + 1);
}

static graze_status apply_shared_options(const gz_command *command, gz_invocation *call) {
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *given = &call->options.items[i];
        if (strcmp(given->name, "set") == 0) {
            GZ_TRY(apply_override(call, given->value));
        } else if (strcmp(given->name, "path") == 0) {
            GZ_TRY(graze_context_add_path(call->context, given->value));
        } else if (strcmp(given->name, "plugin") == 0) {
            GZ_TRY(graze_context_load_plugin(call->context, given->value));
        }
    }
    call->json = gz_option_text(call, "json");
    uint64_t threads = 0;
    if (command->takes & GZ_TAKES_THREADS) {
        GZ_TRY(gz_option_count(call, "threads", 1, &threads));
    }
    GZ_TRY(graze_context_set_threads(call->context,
                                     threads < UINT32_MAX ? (uint32_t)threads : UINT32_MAX));
    return graze_context_set_broad_phase(call->context, gz_option_text(call, "broad-phase"));
}

static graze_status prepare(const gz_command *command, gz_invocation *call) {
    if (call->arguments.count < command->fewest_arguments ||
        call->arguments.count > command->most_arguments) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "too %s arguments" GZ_HINT "usage: graze %s %s [OPTIONS]",
                        call->arguments.count < command->fewest_arguments ? "few" : "many",
                        command->name, command->usage);
    }
    GZ_TRY(graze_context_create(&call->context));
    graze_context_on_message(call->context, gz_print_message, NULL);
    return apply_shared_options(command, call);
}

static int exit_code_of(graze_status status, int signal) {
    if (status == GRAZE_OK) {
        return signal ? GZ_EXIT_SIGNAL + signal : GZ_EXIT_DONE;
    }
    return status == GRAZE_DIVERGED || status == GRAZE_PLUGIN_FAILED ? GZ_EXIT_FAILED
                                                                     : GZ_EXIT_BAD_INPUT;
}

int gz_invoke_command(const gz_command *command, int argc, char **argv) {
    /* A closed pipe or a size limit then fails the write, which is reported like a full disk. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    gz_start_noting_inputs();
    gz_invocation call = {.report = {.callback = gz_print_message}, .argv = argv + 1};
    call.out = gz_standard_output(&call.report);
    graze_status status = read_words(command, &call, argc, argv);
    if (status == GRAZE_OK && gz_option_text(&call, "help")) {
        print_help(command);
    } else {
        status = status == GRAZE_OK ? prepare(command, &call) : status;
        status = status == GRAZE_OK ? command->run(&call) : status;
    }
    status = gz_output_close(&call.out, status);
    if (!call.report.errors) {
        gz_conclude(&call.report, GZ_NOWHERE, status);
    }
    graze_simulation_free(call.simulation);
    gz_runtime_close(&call.runtime);
    gz_array_free(&call.classes);
    gz_arena_free(&call.arena);
    graze_context_free(call.context);
    gz_array_free(&call.arguments);
    gz_array_free(&call.options);
    gz_stop_noting_inputs();
    return exit_code_of(status, call.signal);
}

const char *gz_option_text(const gz_invocation *call, const char *name) {
    for (size_t i = call->options.count; i-- > 0;) {
        if (strcmp(call->options.items[i].name, name) == 0) {
            return call->options.items[i].value;
        }
    }
    return NULL;
}

graze_status gz_option_count(gz_invocation *call, const char *name, uint64_t least,
                             uint64_t *value) {
    const char *text = gz_option_text(call, name);
    int64_t number;
    if (!text) {
        return GRAZE_OK;
    }
    if (!gz_parse_integer(text, &number) || number < 0 || (uint64_t)number < least) {
        return gz_error(&call->report, GZ_NOWHERE,
                        "--%s takes a whole number from %" PRIu64 " up, not \"%s\"", name, least,
                        text);
    }
    *value = (uint64_t)number;
    return GRAZE_OK;
}

graze_status gz_option_real(gz_invocation *call, const char *name, double least, double *value) {
    const char *text = gz_option_text(call, name);
    if (text && (!gz_parse_real(text, value) || *value < least)) {
        return gz_error(&call->report, GZ_NOWHERE, "--%s takes a number from %g up, not \"%s\"",
                        name, least, text);
    }
    return GRAZE_OK;
}
