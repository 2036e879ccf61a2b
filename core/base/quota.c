#include "base/quota.h"

#include "base/number.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum {
    LINE_SIZE = 64
};

/* These files have no size, so gz_read_file would find them empty. */
static void read_line(const char *folder, const char *name, char line[LINE_SIZE]) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, LINE_SIZE, file)) {
        line[0] = '\0';
    }
    if (file) {
        fclose(file);
    }
}

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. */
static uint32_t quota_of(const char *folder, bool unified) {
    char first[LINE_SIZE], second[LINE_SIZE];
    int64_t quota = 0, period = 0;
    read_line(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", first);
    const char *rest = gz_scan_integer(first, &quota);
    if (!unified) {
        read_line(folder, "cpu.cfs_period_us", second);
        rest = second;
    }
    if (!rest || !gz_scan_integer(gz_skip_space(rest), &period) || quota <= 0 || period <= 0) {
        return UINT32_MAX;
    }
    const int64_t cores = (quota - 1) / period + 1;
    return cores < UINT32_MAX ? (uint32_t)cores : UINT32_MAX;
}

/* The limits of a group's ancestors hold too. A container sees its own group as the root. */
static uint32_t least_on_path(const char *mount, char *group, bool unified) {
    uint32_t least = UINT32_MAX;
    for (char *cut = group + strlen(group); cut; cut = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *cut = '\0';
        snprintf(folder, sizeof folder, "%s%s%s", mount, unified ? "" : "/cpu", group);
        const uint32_t own = quota_of(folder, unified);
        least = own < least ? own : least;
    }
    return least;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));) {
        if (strcmp(name, "cpu") == 0) {
            return true;
        }
    }
    return false;
}

uint32_t gz_cpu_quota(const char *groups, const char *mount) {
    FILE *file = fopen(groups, "re");
    uint32_t least = UINT32_MAX;
    if (!file) {
        return least;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *group = line; /* Of NUMBER:CONTROLLERS:GROUP. */
        line[strcspn(line, "\n")] = '\0';
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        const bool unified = group && !*controllers;
        if (unified || (group && lists_cpu(controllers))) {
            const uint32_t own = least_on_path(mount, group, unified);
            least = own < least ? own : least;
        }
    }
    fclose(file);
    return least;
}
