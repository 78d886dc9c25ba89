/* How many threads this process should run. */
#ifndef NF_BASE_CORES_H
#define NF_BASE_CORES_H

/* The least of the cores that it may use, its CPU quota, OMP_NUM_THREADS and OMP_THREAD_LIMIT. */
int nf_available_cores(void);

#ifdef __linux__
/* The tightest CPU quota of Linux's control groups, rounded up to whole cores; INT_MAX if there is
 * none. `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
int nf_cpu_quota(const char *membership, const char *mount);
#endif

#endif
