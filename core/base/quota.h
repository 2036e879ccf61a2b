/* The share of the processors that Linux's control groups allow, as a container sets it. */
#pragma once

#include <stdint.h>

/* In cores, rounded up; UINT32_MAX if there is no limit. `groups` is a file like /proc/self/cgroup,
 * and `mount` a folder like /sys/fs/cgroup. */
uint32_t gz_cpu_quota(const char *groups, const char *mount);
