/* The journal has a line that identifies the batch, and then a line of JSON for each result. */
#include "cli/batch/ledger.h"

#include "base/inputs.h"
#include "base/words.h"
#include "cli/batch/survey.h"
#include "cli/run/summary.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#define OPTIONS_OF_NO_EFFECT "out threads broad-phase json"

enum {
    HEADING_SIZE = 64,
    /* Locks on the journal's bytes: one for whoever uses it just now, then one for each rank. */
    TURN_LOCK = 0,
    FIRST_RANK_LOCK = 1
};

static uint64_t mix_text(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
}

/* Of all that decides the results. */
static void identify(const gz_plan *plan, char heading[HEADING_SIZE]) {
    gz_invocation *call = plan->call;
    uint64_t hash = mix_text(0, GZ_VERSION);
    const gz_input *input;
    for (size_t i = 0; (input = gz_input_at(i)); i++) {
        hash = XXH3_64bits_withSeed(&input->hash, sizeof input->hash, hash);
    }
    for (size_t i = 0; i < call->options.count; i++) {
        const gz_given_option *option = &call->options.items[i];
        if (gz_word_index(OPTIONS_OF_NO_EFFECT, option->name) < 0) {
            hash = mix_text(mix_text(hash, option->name), option->value);
        }
    }
    snprintf(heading, HEADING_SIZE, "graze batch %016" PRIx64 "\n", hash);
}

static graze_status refuse_journal(const gz_ledger *ledger, const char *cause) {
    gz_say(&ledger->plan->call->report, GRAZE_ERROR, (gz_place){ledger->journal_path, 0},
           "cannot write %s: %s", ledger->journal_path ? "this file" : "a temporary file", cause);
    return GRAZE_IO_ERROR;
}

/* Unlike flock, these are not inherited by the runs, which may be a moment late to end. A length
 * of 0 has no end. False only if another process holds it. */
static bool lock(FILE *journal, int command, short type, off_t first, off_t length) {
    const struct flock range = {.l_type = type, .l_start = first, .l_len = length};
    return fcntl(fileno(journal), command, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

static void take_turn(const gz_ledger *ledger) {
    lock(ledger->journal, F_SETLKW, F_WRLCK, TURN_LOCK, 1);
}

static void end_turn(const gz_ledger *ledger) {
    lock(ledger->journal, F_SETLK, F_UNLCK, TURN_LOCK, 1);
}

static bool is_own(const gz_plan *plan, size_t run) {
    return run % plan->ranks == plan->rank;
}

/* Ignores what is no result of a run that still lacks one. */
static void keep(gz_ledger *ledger, const json_t *result, off_t place) {
    json_int_t run;
    const char *status;
    if (json_unpack((json_t *)result, "{s:I,s:s}", "run", &run, "status", &status) != 0 ||
        (size_t)run >= ledger->plan->variations.combinations || ledger->results[run]) {
        return;
    }
    ledger->results[run] = place;
    ledger->done++;
    ledger->left -= is_own(ledger->plan, (size_t)run);
    ledger->refused += strcmp(status, gz_status_word(GRAZE_BAD_INPUT)) == 0;
    ledger->failed += strcmp(status, gz_status_word(GRAZE_OK)) != 0;
}

/* From the journal's present place on. A run whose files have changed is to be done again. */
static graze_status read_results(gz_ledger *ledger) {
    char *line = NULL;
    size_t capacity = 0;
    graze_status status = GRAZE_OK;
    off_t place = ftello(ledger->journal);
    while (status == GRAZE_OK && getline(&line, &capacity, ledger->journal) > 0) {
        json_t *result = json_loads(line, 0, NULL);
        bool same;
        status = gz_hold_files_of(result, &same);
        if (same) {
            keep(ledger, result, place);
        }
        json_decref(result);
        place = ftello(ledger->journal);
    }
    free(line);
    return status;
}

static bool starts_with(FILE *journal, const char *heading, bool *empty) {
    char found[HEADING_SIZE] = "";
    *empty = fseeko(journal, 0, SEEK_SET) != 0 || !fgets(found, sizeof found, journal);
    return strcmp(found, heading) == 0;
}

static graze_status resume_or_begin(gz_ledger *ledger) {
    FILE *journal = ledger->journal;
    char heading[HEADING_SIZE];
    bool empty;
    identify(ledger->plan, heading);
    if (starts_with(journal, heading, &empty)) {
        return read_results(ledger);
    }
    if (!lock(journal, F_SETLK, F_WRLCK, FIRST_RANK_LOCK, 0)) {
        return refuse_journal(ledger, "another batch is writing it");
    }
    if (!empty) {
        gz_warning(&ledger->plan->call->report, ((gz_place){ledger->journal_path, 0}),
                   "the scene, its files or the options have changed, so the batch starts afresh");
    }
    const bool begun = fseeko(journal, 0, SEEK_SET) == 0 && ftruncate(fileno(journal), 0) == 0 &&
                       fputs(heading, journal) >= 0 && fflush(journal) == 0;
    GZ_TRY(begun ? GRAZE_OK : refuse_journal(ledger, strerror(errno)));
    lock(journal, F_SETLK, F_UNLCK, FIRST_RANK_LOCK, 0);
    return GRAZE_OK;
}

static graze_status open_journal(gz_ledger *ledger) {
    const gz_plan *plan = ledger->plan;
    ledger->journal = ledger->journal_path ? fopen(ledger->journal_path, "a+e") : tmpfile();
    if (!ledger->journal) {
        return refuse_journal(ledger, strerror(errno));
    }
    take_turn(ledger);
    graze_status status = resume_or_begin(ledger);
    if (status == GRAZE_OK &&
        !lock(ledger->journal, F_SETLK, F_WRLCK, FIRST_RANK_LOCK + plan->rank, plan->ranks > 1)) {
        status = refuse_journal(ledger, "another batch is writing it");
    }
    end_turn(ledger);
    if (status != GRAZE_OK) {
        fclose(ledger->journal);
        ledger->journal = NULL;
    }
    ledger->resumed = ledger->done;
    return status;
}

static bool is_stream(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && (!S_ISREG(facts.st_mode) || strcmp(path, "/dev/stdout") == 0);
}

graze_status gz_ledger_open(gz_ledger *ledger, const gz_plan *plan) {
    gz_invocation *call = plan->call;
    const size_t share =
        (plan->variations.combinations + plan->ranks - 1 - plan->rank) / plan->ranks;
    *ledger = (gz_ledger){.plan = plan, .left = share};
    GZ_NEED(ledger->results = GZ_NEW(&call->arena, off_t, plan->variations.combinations));
    GZ_TRY(gz_survey_files(plan, plan->rank == 0));
    GZ_TRY(gz_output_probe(&call->report, plan->table));
    for (size_t i = 0; i < plan->series_count; i++) {
        GZ_TRY(gz_output_probe(&call->report, plan->series[i].path));
    }
    if (!is_stream(plan->table)) {
        GZ_NEED(ledger->journal_path = gz_arena_format(&call->arena, "%s.journal", plan->table));
        GZ_TRY(gz_spare_inputs(&call->report, ledger->journal_path));
    } else if (plan->ranks > 1) {
        return gz_error(&call->report, ((gz_place){plan->table, 0}),
                        "the ranks meet in a journal beside the table, so --out must be a file");
    }
    return open_journal(ledger);
}

bool gz_ledger_take(gz_ledger *ledger, size_t *run) {
    while (ledger->next < ledger->plan->variations.combinations) {
        *run = ledger->next++;
        if (!ledger->results[*run] && is_own(ledger->plan, *run)) {
            return true;
        }
    }
    return false;
}

static graze_status append(gz_ledger *ledger, const json_t *result) {
    FILE *journal = ledger->journal;
    /* The line break comes first, to end a line that an earlier batch left half written. */
    const bool placed = fseeko(journal, 0, SEEK_END) == 0 && fputc('\n', journal) != EOF;
    const off_t place = ftello(journal);
    if (!placed || json_dumpf(result, journal, JSON_COMPACT) != 0 || fflush(journal) != 0) {
        return refuse_journal(ledger, strerror(errno));
    }
    keep(ledger, result, place);
    bool same;
    return gz_hold_files_of(result, &same);
}

graze_status gz_ledger_add(gz_ledger *ledger, json_t *result) {
    GZ_NEED(result);
    take_turn(ledger);
    const graze_status status = append(ledger, result);
    end_turn(ledger);
    json_decref(result);
    return status;
}

json_t *gz_ledger_result(const gz_ledger *ledger, size_t run) {
    return fseeko(ledger->journal, ledger->results[run], SEEK_SET) == 0
               ? json_loadf(ledger->journal, JSON_DISABLE_EOF_CHECK, NULL)
               : NULL;
}

graze_status gz_ledger_gather(gz_ledger *ledger, bool *complete) {
    *complete = false;
    if (ledger->plan->ranks > 1) {
        take_turn(ledger);
        if (access(ledger->journal_path, F_OK) != 0) {
            return GRAZE_OK; /* Another rank has written the tables. */
        }
        GZ_TRY(fseeko(ledger->journal, 0, SEEK_SET) == 0 ? read_results(ledger)
                                                         : refuse_journal(ledger, strerror(errno)));
    }
    *complete = ledger->done == ledger->plan->variations.combinations;
    return GRAZE_OK;
}

void gz_ledger_close(gz_ledger *ledger, bool concluded) {
    if (ledger->journal) {
        const bool unused = ledger->done == 0 && ledger->plan->ranks == 1;
        if (ledger->journal_path && (concluded || unused)) {
            unlink(ledger->journal_path);
        }
        fclose(ledger->journal);
    }
}
