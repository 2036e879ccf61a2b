#include "cli/kit/trial.h"

#include "base/cpu.h"
#include "cli/bench/settings.h"
#include "cli/command.h"
#include "collision/broad/driver.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The functions up to run_child run in the child, whose end frees their memory. */

static int by_ids(const void *first, const void *second) {
    const graze_pair *a = first, *b = second;
    return a->a != b->a ? (a->a < b->a ? -1 : 1) : (a->b > b->b) - (a->b < b->b);
}

static graze_pair lower_first(uint32_t a, uint32_t b) {
    return a < b ? (graze_pair){a, b} : (graze_pair){b, a};
}

static bool is_expected(const gz_raw_pass *raw, const graze_box *a, const graze_box *b) {
    return a != b && graze_boxes_overlap(a, b) && graze_pair_wanted(raw->pass, a, b);
}

static gz_fault judge_reported(const gz_raw_pass *raw, const graze_pair *sorted,
                               const graze_box **by_id, bool exact, graze_pair *wrong_pair) {
    for (size_t i = 0; i < raw->pair_count; i++) {
        const graze_pair pair = *wrong_pair = sorted[i];
        if (pair.b >= raw->pass->id_limit || !by_id[pair.a] || !by_id[pair.b]) {
            return GZ_UNKNOWN_ID;
        }
        if (exact && !is_expected(raw, by_id[pair.a], by_id[pair.b])) {
            return GZ_EXTRA_PAIR;
        }
        if (exact && i && by_ids(&sorted[i - 1], &pair) == 0) {
            return GZ_REPEATED_PAIR;
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault judge_missed(const gz_raw_pass *raw, const graze_pair *sorted,
                             graze_pair *wrong_pair) {
    const graze_box *end = raw->boxes + raw->pass->count;
    for (const graze_box *a = raw->boxes; a < end; a++) {
        for (const graze_box *b = a + 1; b < end; b++) {
            if (is_expected(raw, a, b)) {
                *wrong_pair = lower_first(a->id, b->id);
                if (!bsearch(wrong_pair, sorted, raw->pair_count, sizeof *sorted, by_ids)) {
                    return GZ_MISSED_PAIR;
                }
            }
        }
    }
    return GZ_NO_FAULT;
}

static gz_fault judge(const gz_raw_pass *raw, bool exact, gz_finding *finding) {
    graze_pair *sorted = gz_alloc(raw->pair_count, sizeof *sorted);
    const graze_box **by_id = gz_alloc(raw->pass->id_limit, sizeof *by_id);
    gz_fault fault = GZ_FAILED_CALL;
    finding->code = GRAZE_OUT_OF_MEMORY;
    if (sorted && by_id) {
        for (size_t i = 0; i < raw->pass->count; i++) {
            by_id[raw->boxes[i].id] = &raw->boxes[i];
        }
        for (size_t i = 0; i < raw->pair_count; i++) {
            sorted[i] = lower_first(raw->pairs[i].a, raw->pairs[i].b);
        }
        qsort(sorted, raw->pair_count, sizeof *sorted, by_ids);
        fault = judge_reported(raw, sorted, by_id, exact, &finding->pair);
        fault = fault ? fault : judge_missed(raw, sorted, &finding->pair);
    }
    gz_free(sorted);
    gz_free((void *)by_id);
    return fault;
}

static const gz_class *load_subject(graze_context *context, const gz_subject *subject,
                                    gz_finding *finding) {
    gz_report report = {.callback = gz_print_message};
    gz_classes classes = {0};
    const gz_class *chosen = NULL;
    if (gz_load_library(context->registry, &report, GZ_NOWHERE, subject->library, &classes) !=
        GRAZE_OK) {
        return NULL;
    }
    for (size_t i = 0; i < classes.count; i++) {
        if (gz_is_broad_phase(classes.items[i]) && finding->broad_phases++ == subject->index) {
            chosen = classes.items[i];
            snprintf(finding->name, sizeof finding->name, "%s", chosen->about.name);
        }
    }
    if (!chosen) {
        gz_say(&report, GRAZE_ERROR, GZ_NOWHERE,
               "\"%s\" offers no broad phase of interface version %d", subject->library,
               GRAZE_BROAD_PHASE_VERSION);
    }
    return chosen;
}

static gz_fault run_child(const gz_subject *subject, const gz_case *trial, gz_finding *finding) {
    graze_context *context;
    gz_runtime runtime;
    const gz_class *class = NULL;
    if (graze_context_create(&context) == GRAZE_OK) {
        context->threads = trial->threads;
        class = load_subject(context, subject, finding);
    }
    gz_report report = {.callback = gz_print_message};
    gz_arena arena = {0};
    void *attributes;
    if (class) {
        context->overrides = subject->settings->overrides;
    }
    if (!class || gz_configure(&report, context, &arena, class, &attributes) != GRAZE_OK) {
        return GZ_NOT_LOADED;
    }
    gz_broad_driver *driver = NULL;
    finding->code = gz_runtime_open(&runtime, context);
    runtime.simd = trial->simd;
    if (finding->code ||
        (finding->code = gz_broad_driver_create(&runtime, class, attributes, &driver))) {
        return GZ_FAILED_CALL;
    }
    gz_enter_float_mode();
    for (size_t frame = 0; frame < trial->frame_ends.count; frame++) {
        const size_t start = gz_frame_start(trial, frame);
        gz_raw_pass raw;
        finding->frame = frame;
        finding->code =
            gz_broad_driver_run_raw(driver, trial->boxes.items + start,
                                    trial->frame_ends.items[frame] - start, trial->batch, &raw);
        const gz_fault fault =
            finding->code ? GZ_FAILED_CALL
                          : judge(&raw, gz_broad_phase_traits(class) & GRAZE_BROAD_EXACT, finding);
        if (fault) {
            return fault;
        }
    }
    gz_broad_driver_free(driver);
    return GZ_NO_FAULT;
}

/* `alive` is a pipe whose other end only the child holds. */
static void await_child(pid_t child, int alive, double seconds, gz_finding *finding) {
    struct pollfd watch = {.fd = alive, .events = POLLIN};
    const bool hung = poll(&watch, 1, (int)fmin(ceil(1e3 * seconds), INT_MAX)) == 0;
    if (hung) {
        kill(child, SIGKILL);
    }
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    if (hung || finding->fault == GZ_CRASH) {
        finding->fault = hung ? GZ_HANG : GZ_CRASH;
        finding->code = WIFSIGNALED(status) ? WTERMSIG(status) : -WEXITSTATUS(status);
    }
}

graze_status gz_try_case(gz_report *report, const gz_subject *subject, const gz_case *trial,
                         gz_finding *finding) {
    gz_finding *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    GZ_NEED(shared != MAP_FAILED);
    shared->fault = GZ_CRASH; /* Unless the child lives to say otherwise. */
    int alive[2] = {-1, -1};
    fflush(NULL);
    const pid_t child = pipe(alive) == 0 ? fork() : -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        dup2(STDERR_FILENO, STDOUT_FILENO); /* What the plugin prints stays out of the JSON. */
        shared->fault = run_child(subject, trial, shared);
        fflush(NULL);
        _exit(0);
    }
    const int error = errno;
    close(alive[1]);
    if (child > 0) {
        await_child(child, alive[0], subject->seconds, shared);
    }
    close(alive[0]);
    *finding = *shared;
    munmap(shared, sizeof *shared);
    return child > 0 ? GRAZE_OK
                     : gz_error(report, GZ_NOWHERE, "cannot start a process: %s", strerror(error));
}
