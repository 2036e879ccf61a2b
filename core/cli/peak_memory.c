/* The peak resident size of this program. */
#include "cli/peak_memory.h"

#include "base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define PEAK_KEY "VmHWM:"

/* Preferred, because getrusage also counts the program that this one replaced at exec. */
static long kibibytes_from_proc(void) {
    FILE *status = fopen("/proc/self/status", "re");
    if (!status) {
        return 0;
    }
    long peak = 0;
    char line[256];
    while (peak == 0 && fgets(line, sizeof line, status)) {
        if (gz_starts_with(line, PEAK_KEY)) {
            peak = strtol(line + strlen(PEAK_KEY), NULL, 10);
        }
    }
    fclose(status);
    return peak;
}

double gz_peak_rss_mb(void) {
    long peak = kibibytes_from_proc();
    struct rusage usage;
    if (peak == 0 && getrusage(RUSAGE_SELF, &usage) == 0) {
        peak = usage.ru_maxrss;
    }
    return (double)peak / 1024;
}
