/* The CPU quota, from files laid out as Linux's control groups are. */
#include "base/quota.h"
#include "support/testing.h"

#include <sys/stat.h>

static uint32_t quota_in(const char *groups) {
    return gz_cpu_quota(write_scratch("groups", groups), scratch_path("."));
}

static void the_least_quota_on_the_path_holds_rounded_up(void **state) {
    (void)state;
    assert_int_equal(quota_in("0::/a/b\n"), UINT32_MAX);
    mkdir(scratch_path("a"), S_IRWXU);
    write_scratch("cpu.max", "max 100000\n");
    assert_int_equal(quota_in("0::/\n"), UINT32_MAX);
    write_scratch("a/cpu.max", "250000 100000\n");
    assert_int_equal(quota_in("0::/a/b\n"), 3);
    write_scratch("cpu.max", "200000 100000\n");
    assert_int_equal(quota_in("0::/a/b\n"), 2);

    mkdir(scratch_path("cpu"), S_IRWXU);
    write_scratch("cpu/cpu.cfs_period_us", "100000\n");
    write_scratch("cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota_in("4:cpu,cpuacct:/docker/x\n"), UINT32_MAX);
    write_scratch("cpu/cpu.cfs_quota_us", "50000\n");
    assert_int_equal(quota_in("5:cpuset:/\n4:cpu,cpuacct:/docker/x\n"), 1);
    assert_int_equal(quota_in("5:cpuset:/\n"), UINT32_MAX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_quota_on_the_path_holds_rounded_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
