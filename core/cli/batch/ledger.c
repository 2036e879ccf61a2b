/* The journal has a line that identifies the batch, and then a line of JSON for each result. */
#include "cli/batch/ledger.h"

#include "base/file.h"
#include "base/words.h"
#include "cli/run/summary.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define OPTIONS_OF_NO_EFFECT "out threads broad-phase json"

enum {
    HEADING_SIZE = 64
};

static uint64_t mix_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

/* Of all that decides the results. The first run's fingerprint covers includes and meshes. */
static graze_status identify(const gz_plan *plan, char heading[HEADING_SIZE]) {
    gz_invocation *call = plan->call;
    gz_bytes scene;
    GZ_TRY(gz_read_file(&call->report, GZ_NOWHERE, plan->scene, &scene));
    uint64_t hash = mix_text(XXH3_64bits(scene.data, scene.size), GZ_VERSION);
    gz_free(scene.data);
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *option = &call->options.items[i];
        if (gz_word_index(OPTIONS_OF_NO_EFFECT, option->name) < 0) {
            hash = mix_text(mix_text(hash, option->name), option->value);
        }
    }
    json_t *dry_run;
    GZ_TRY(gz_dry_run(plan, &dry_run));
    hash = mix_text(hash, json_string_value(json_object_get(dry_run, "fingerprint")));
    json_decref(dry_run);
    snprintf(heading, HEADING_SIZE, "graze batch %016" PRIx64 "\n", hash);
    return GRAZE_OK;
}

static graze_status refuse_journal(const gz_ledger *ledger, const char *cause) {
    gz_say(&ledger->plan->call->report, GRAZE_ERROR, (gz_place){ledger->journal_path, 0},
           "cannot write this file: %s", cause);
    return GRAZE_IO_ERROR;
}

static graze_status append_line(gz_ledger *ledger, const char *text) {
    /* The line break comes first, to end a line that an earlier batch left half written. */
    if (ledger->journal &&
        (fprintf(ledger->journal, "\n%s", text) < 0 || fflush(ledger->journal))) {
        return refuse_journal(ledger, strerror(errno));
    }
    return GRAZE_OK;
}

/* Ignores what is no result of a run that still lacks one. */
static graze_status keep(gz_ledger *ledger, const json_t *result, const char *text) {
    json_int_t run;
    const char *status;
    if (json_unpack((json_t *)result, "{s:I,s:s}", "run", &run, "status", &status) != 0 ||
        (size_t)run >= ledger->plan->run_count || ledger->results[run]) {
        return GRAZE_OK;
    }
    GZ_NEED(ledger->results[run] = gz_arena_text(&ledger->plan->call->arena, text, strlen(text)));
    ledger->done++;
    ledger->refused += strcmp(status, gz_status_word(GRAZE_BAD_INPUT)) == 0;
    ledger->failed += strcmp(status, gz_status_word(GRAZE_OK)) != 0;
    return GRAZE_OK;
}

static graze_status read_results(gz_ledger *ledger) {
    char *line = NULL;
    size_t capacity = 0;
    graze_status status = GRAZE_OK;
    while (status == GRAZE_OK && getline(&line, &capacity, ledger->journal) > 0) {
        json_t *result = json_loads(line, 0, NULL);
        status = keep(ledger, result, line);
        json_decref(result);
    }
    free(line);
    ledger->resumed = ledger->done;
    return status;
}

static graze_status open_journal(gz_ledger *ledger, const char *heading) {
    GZ_NEED(ledger->journal_path =
                gz_arena_format(&ledger->plan->call->arena, "%s.journal", ledger->plan->table));
    FILE *journal = fopen(ledger->journal_path, "a+e");
    if (!journal) {
        return refuse_journal(ledger, strerror(errno));
    }
    /* Unlike flock, lockf is not inherited by the runs, which may be a moment late to end. */
    if (lockf(fileno(journal), F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
        fclose(journal);
        return refuse_journal(ledger, "another batch is writing it");
    }
    ledger->journal = journal;
    char found[HEADING_SIZE] = "";
    if (fgets(found, sizeof found, journal) && strcmp(found, heading) == 0) {
        return read_results(ledger);
    }
    if (found[0]) {
        gz_warning(&ledger->plan->call->report, ((gz_place){ledger->journal_path, 0}),
                   "the scene or the options have changed, so the batch starts afresh");
    }
    rewind(journal);
    const bool begun =
        ftruncate(fileno(journal), 0) == 0 && fputs(heading, journal) >= 0 && fflush(journal) == 0;
    return begun ? GRAZE_OK : refuse_journal(ledger, strerror(errno));
}

static bool is_stream(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (!S_ISREG(facts.st_mode) || strcmp(path, "/dev/stdout") == 0);
}

graze_status gz_ledger_open(gz_ledger *ledger, const gz_plan *plan) {
    *ledger = (gz_ledger){.plan = plan};
    GZ_NEED(ledger->results = GZ_NEW(&plan->call->arena, const char *, plan->run_count));
    GZ_TRY(gz_output_probe(&plan->call->report, plan->table));
    char heading[HEADING_SIZE];
    GZ_TRY(identify(plan, heading));
    return is_stream(plan->table) ? GRAZE_OK : open_journal(ledger, heading);
}

bool gz_ledger_take(gz_ledger *ledger, size_t *run) {
    while (ledger->next < ledger->plan->run_count) {
        *run = ledger->next++;
        if (!ledger->results[*run]) {
            return true;
        }
    }
    return false;
}

graze_status gz_ledger_add(gz_ledger *ledger, json_t *result) {
    char *text = json_dumps(result, JSON_COMPACT);
    graze_status status = text ? keep(ledger, result, text) : GRAZE_OUT_OF_MEMORY;
    status = status == GRAZE_OK ? append_line(ledger, text) : status;
    free(text);
    json_decref(result);
    return status;
}

void gz_ledger_close(gz_ledger *ledger, bool concluded) {
    if (ledger->journal) {
        if (concluded || ledger->done == 0) {
            unlink(ledger->journal_path);
        }
        fclose(ledger->journal);
    }
}
