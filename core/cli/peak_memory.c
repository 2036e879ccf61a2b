/* The peak resident size of this program. */
#include "cli/peak_memory.h"

#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PEAK_KEY "VmHWM:"

/* Not getrusage, which also counts the program that this one replaced at exec. */
double gz_peak_rss_mb(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) {
        return 0;
    }
    long kibibytes = 0;
    char line[256];
    while (kibibytes == 0 && fgets(line, sizeof line, status)) {
        if (gz_starts_with(line, PEAK_KEY)) {
            kibibytes = strtol(line + strlen(PEAK_KEY), NULL, 10);
        }
    }
    fclose(status);
    return (double)kibibytes / 1024;
}
