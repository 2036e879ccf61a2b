/* SIGINT and SIGTERM as a request to stop after the present step. */
#pragma once

/* Another signal, a second or more after the first, ends the program at once. */
void gz_catch_interrupts(void);
/* The signal that has arrived, or 0. */
int gz_interrupted(void);
