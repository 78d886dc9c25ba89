#define _GNU_SOURCE
#include "base/cores.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/run.h"

static int allowed_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
#ifdef _WIN32
    long online = pthread_num_processors_np();
#else
    long online = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return online > 1 ? (int)online : 1;
}

/* Anything but a positive number sets no limit. */
static int as_limit(double count) {
    return count > 0 && count < INT_MAX ? (int)ceil(count) : INT_MAX;
}

/* Of a list such as "4,2", the first is for the outermost level. */
static int limit_in_environment(const char *name) {
    const char *text = getenv(name);
    return as_limit(text ? (double)strtol(text, NULL, 10) : 0);
}

#ifdef __linux__
enum { LINE_BYTES = 4096 };

/* The first two numbers of a group's file; 0 for any that it lacks. */
static void read_setting(const char *folder, const char *name, double numbers[2]) {
    char path[2 * LINE_BYTES], text[64] = "", *rest = text;
    FILE *file = NULL;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path)
        file = fopen(path, "re");
    if (file) {
        text[fread(text, 1, sizeof text - 1, file)] = '\0';
        (void)fclose(file);
    }
    for (int i = 0; i < 2; i++)
        numbers[i] = (double)strtol(rest, &rest, 10);
}

static int quota_of_group(const char *folder, bool version_2) {
    double quota[2], period[2];
    read_setting(folder, version_2 ? "cpu.max" : "cpu.cfs_quota_us", quota);
    if (version_2)
        return as_limit(quota[0] / quota[1]);
    read_setting(folder, "cpu.cfs_period_us", period);
    return as_limit(quota[0] / period[0]);
}

/* Every ancestor limits a group too. A container may see its own group as the root. */
static int quota_with_ancestors(const char *mount, const char *group, bool version_2) {
    char folder[2 * LINE_BYTES];
    (void)snprintf(folder, sizeof folder, "%s%s%s/", mount, version_2 ? "" : "/cpu", group);
    int least = INT_MAX;
    for (char *end; (end = strrchr(folder + strlen(mount), '/'));) {
        *end = '\0';
        int quota = quota_of_group(folder, version_2);
        least = NF_MIN(least, quota);
    }
    return least;
}

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int nf_cpu_quota(const char *membership, const char *mount) {
    int least = INT_MAX;
    FILE *file = fopen(membership, "re");
    if (!file)
        return least;
    /* Each line is number:controllers:group, and version 2 names no controllers. */
    for (char line[LINE_BYTES], *group; (group = fgets(line, sizeof line, file));) {
        line[strcspn(line, "\n")] = '\0';
        (void)strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        bool version_2 = group && !*controllers;
        if (version_2 || (group && lists_cpu(controllers))) {
            int quota = quota_with_ancestors(mount, group, version_2);
            least = NF_MIN(least, quota);
        }
    }
    (void)fclose(file);
    return least;
}

/* Read once, because the files take longer than a small fit. */
static int own_quota;

static void read_own_quota(void) {
    own_quota = nf_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

static int quota_of_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, read_own_quota);
    return own_quota;
}
#else
static int quota_of_process(void) {
    return INT_MAX;
}
#endif

int nf_available_cores(void) {
    const int limits[] = {quota_of_process(), limit_in_environment("OMP_NUM_THREADS"),
                          limit_in_environment("OMP_THREAD_LIMIT")};
    int least = allowed_cores();
    for (size_t i = 0; i < NF_COUNT(limits); i++)
        least = NF_MIN(least, limits[i]);
    return least;
}
