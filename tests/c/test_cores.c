/* The default number of threads. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/cores.h"
#include "support/check.h"

#ifdef _WIN32
#define setenv(name, text, overwrite) _putenv_s(name, text)
#define unsetenv(name) _putenv_s(name, "")
#endif

TEST(the_openmp_variables_limit_the_default_alone) {
    const char *const names[] = {"OMP_NUM_THREADS", "OMP_THREAD_LIMIT"};
    unsetenv(names[0]), unsetenv(names[1]);
    int cores = nf_thread_count(NF_UNSET);
    const struct {
        const char *text;
        int threads;
    } cases[] = {{"1", 1},      {" 1,8", 1},    {"", cores},       {"0", cores},
                 {"-1", cores}, {"all", cores}, {"100000", cores}, {"99999999999999999999", cores}};
    for (int name = 0; name < 2; name++) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            setenv(names[name], cases[i].text, 1);
            assert_int_equal(nf_thread_count(NF_UNSET), cases[i].threads);
            assert_int_equal(nf_thread_count(3), 3);
        }
        unsetenv(names[name]);
    }
}

#ifdef __linux__
/* `files` are paths and their contents in turn. A path that ends in a slash is a folder. */
static int quota_among(const char *const *files) {
    char root[] = "/tmp/nearfit-cgroup-XXXXXX", path[256];
    assert_non_null(mkdtemp(root));
    size_t count = 0;
    for (; files[count]; count += 2) {
        (void)snprintf(path, sizeof path, "%s/%s", root, files[count]);
        if (path[strlen(path) - 1] == '/') {
            assert_int_equal(mkdir(path, 0700), 0);
            continue;
        }
        FILE *file = fopen(path, "w");
        assert_non_null(file);
        (void)fputs(files[count + 1], file);
        (void)fclose(file);
    }
    (void)snprintf(path, sizeof path, "%s/groups", root);
    int quota = nf_cpu_quota(path, root);
    for (; count > 0; count -= 2) {
        (void)snprintf(path, sizeof path, "%s/%s", root, files[count - 2]);
        assert_int_equal(remove(path), 0);
    }
    assert_int_equal(remove(root), 0);
    return quota;
}

#define QUOTA_AMONG(...) quota_among((const char *const[]){__VA_ARGS__, NULL})

TEST(a_quota_is_rounded_up_to_whole_cores) {
    assert_int_equal(QUOTA_AMONG("groups", "0::/\n", "cpu.max", "250000 100000\n"), 3);
    assert_int_equal(QUOTA_AMONG("groups", "0::/\n", "cpu.max", "10000 100000\n"), 1);
    assert_int_equal(QUOTA_AMONG("groups", "0::/\n", "cpu.max", "max 100000\n"), INT_MAX);
    assert_int_equal(QUOTA_AMONG("groups", "nonsense\n", "cpu.max", "1 1\n"), INT_MAX);
    assert_int_equal(QUOTA_AMONG("cpu.max", "1 1\n"), INT_MAX);
}

TEST(the_tightest_of_a_group_and_its_ancestors_counts) {
    assert_int_equal(QUOTA_AMONG("groups", "0::/pod/job\n", "pod/", "", "pod/job/", "",
                                 "pod/cpu.max", "200000 100000\n", "pod/job/cpu.max",
                                 "400000 100000\n"),
                     2);
}

TEST(version_1_in_a_container_that_sees_its_group_as_the_root) {
    const char *groups = "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n0::/\n";
    assert_int_equal(QUOTA_AMONG("groups", groups, "cpu/", "", "cpu/cpu.cfs_period_us", "50000\n",
                                 "cpu/cpu.cfs_quota_us", "200000\n"),
                     4);
    assert_int_equal(QUOTA_AMONG("groups", groups, "cpu/", "", "cpu/cpu.cfs_period_us", "50000\n",
                                 "cpu/cpu.cfs_quota_us", "-1\n"),
                     INT_MAX);
}
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_openmp_variables_limit_the_default_alone),
#ifdef __linux__
        cmocka_unit_test(a_quota_is_rounded_up_to_whole_cores),
        cmocka_unit_test(the_tightest_of_a_group_and_its_ancestors_counts),
        cmocka_unit_test(version_1_in_a_container_that_sees_its_group_as_the_root),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
