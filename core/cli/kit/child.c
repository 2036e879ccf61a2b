#include "cli/kit/child.h"

#include "cli/kit/guard.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

gz_fault gz_blame(gz_finding *finding, gz_fault fault, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->cause, sizeof finding->cause, format, arguments);
    va_end(arguments);
    return fault;
}

/* The oldest lines make room. */
static void keep_message(void *user, const graze_message *message) {
    static const char *const severities[] = {"error", "warning", "note"};
    gz_finding *finding = user;
    char line[sizeof finding->reports / 2], place[sizeof line / 2] = "";
    if (message->file) {
        snprintf(place, sizeof place, "%s:%llu: ", message->file,
                 (unsigned long long)message->line);
    }
    snprintf(line, sizeof line, "%s%s: %s%s%s", place, severities[message->severity], message->text,
             message->hint ? "; " : "", message->hint ? message->hint : "");
    while (strlen(finding->reports) + strlen(line) + 2 > sizeof finding->reports) {
        const char *rest = strchr(finding->reports, '\n') + 1;
        memmove(finding->reports, rest, strlen(rest) + 1);
    }
    const size_t used = strlen(finding->reports);
    snprintf(finding->reports + used, sizeof finding->reports - used, "%s\n", line);
}

graze_context *gz_open_subject(const gz_subject *subject, gz_finding *finding,
                               const gz_class **class) {
    graze_context *context;
    if (graze_context_create(&context) != GRAZE_OK) {
        return NULL;
    }
    graze_context_on_message(context, keep_message, finding);
    gz_report report = gz_context_report(context);
    if (graze_context_load_plugin(context, subject->library) != GRAZE_OK ||
        gz_require_class(context->registry, &report, GZ_NOWHERE, subject->name, class) !=
            GRAZE_OK) {
        return NULL;
    }
    gz_guard_class((gz_class *)*class);
    return context;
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
    if (hung) {
        finding->fault = gz_blame(finding, GZ_HANG, "it hung, with no answer within the timeout");
    } else if (finding->fault == GZ_CRASH && WIFSIGNALED(status)) {
        finding->signal = WTERMSIG(status);
        gz_blame(finding, GZ_CRASH, "it crashed (%s)", strsignal(finding->signal));
    } else if (finding->fault == GZ_CRASH || (!finding->fault && status)) {
        /* A sanitizer may let it finish, and only change the exit code. */
        finding->fault =
            gz_blame(finding, GZ_CRASH, "it crashed (exit code %d)", WEXITSTATUS(status));
    }
}

static gz_fault run(gz_experiment *experiment, const gz_subject *subject, const void *input,
                    gz_finding *finding) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO); /* What the plugin prints stays out of the JSON. */
    const gz_fault fault = experiment(subject, input, finding);
    fflush(NULL);
    return fault;
}

graze_status gz_run_in_child(gz_report *report, gz_experiment *experiment,
                             const gz_subject *subject, const void *input, gz_finding *finding) {
    gz_finding *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    GZ_NEED(shared != MAP_FAILED);
    shared->fault = GZ_CRASH; /* Unless the child lives to say otherwise. */
    int alive[2] = {-1, -1};
    fflush(NULL);
    const pid_t child = pipe(alive) == 0 ? fork() : -1;
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        shared->fault = run(experiment, subject, input, shared);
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

static volatile sig_atomic_t final_code;

static void exit_at_once(int signal) {
    (void)signal;
    _exit(final_code);
}

void gz_run_and_exit(gz_experiment *experiment, const gz_subject *subject, const void *input,
                     int exit_code) {
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    static char stack[1 << 16]; /* For a plugin that has used up its own. */
    final_code = exit_code;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (size_t i = 0; i < GZ_COUNT(crashes); i++) {
        sigaction(crashes[i],
                  &(struct sigaction){.sa_handler = exit_at_once, .sa_flags = SA_ONSTACK}, NULL);
    }
    fflush(NULL);
    run(experiment, subject, input, &(gz_finding){0});
    _exit(exit_code);
}
