/* SIGINT and SIGTERM as a request to stop after the present step. */
#pragma once

enum {
    GZ_EXIT_SIGNAL = 128 /* Plus its number, as a shell reports it. */
};

/* Another signal, a second or more after the first, ends the program at once. */
void gz_catch_interrupts(void);
/* The signal that has arrived, or 0. */
int gz_interrupted(void);
