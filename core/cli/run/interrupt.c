/* Catching SIGINT, SIGTERM and SIGHUP. */
#include "cli/run/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

static atomic_int caught;
static _Atomic(time_t) caught_at;

/* Tools such as timeout and mpirun deliver one request twice, so only a late repeat insists. */
static void note_signal(int number) {
    const time_t now = time(NULL);
    if (!caught) {
        caught_at = now;
        caught = number;
    } else if (now > caught_at + 1 && number != SIGHUP) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void gz_catch_interrupts(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    struct sigaction inherited; /* Under nohup, it stays ignored. */
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
        sigaction(SIGHUP, &action, NULL);
    }
}

int gz_interrupted(void) {
    return caught;
}
