/* What this process may really use of the machine. */
#ifndef HR_BASE_ALLOWANCE_H
#define HR_BASE_ALLOWANCE_H

#include <stdint.h>

typedef struct hr_allowance {
    int cores;
    int64_t memory_bytes;
} hr_allowance;

/* Follows the affinity and the control groups, shared fairly among the ranks that torchrun, Ray,
 * MPI or Slurm has started on this host. */
hr_allowance hr_allowance_find(void);

/* The least of `unlimited` and what each enclosing control group allows, of version 1 or 2.
 * `membership` is /proc/self/cgroup, and `mount` /sys/fs/cgroup. */
hr_allowance hr_allowance_of_groups(const char *membership, const char *mount,
                                    hr_allowance unlimited);

#endif
