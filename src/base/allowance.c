#include "base/allowance.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "base/cpu.h"

#define DECIMAL 10

/* The index-th number in the file, or 0 where there is none, as for "max". */
static int64_t read_number(const char *folder, const char *name, int index) {
    char path[2 * PATH_MAX];
    char text[64] = "";
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return 0;
    }
    char *rest = fgets(text, sizeof text, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; rest && i <= index; i++) {
        number = strtoll(rest, &rest, DECIMAL);
    }
    return number;
}

static int64_t least_positive(int64_t value, int64_t limit) {
    return limit > 0 ? HR_MIN(value, limit) : value;
}

static int64_t cores_of_quota(int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? HR_DIVIDE_UP(quota, period) : 0;
}

static void apply_group(const char *folder, hr_allowance *allowance) {
    int64_t cores = allowance->cores;
    cores = least_positive(cores, cores_of_quota(read_number(folder, "cpu.max", 0),
                                                 read_number(folder, "cpu.max", 1)));
    cores = least_positive(cores, cores_of_quota(read_number(folder, "cpu.cfs_quota_us", 0),
                                                 read_number(folder, "cpu.cfs_period_us", 0)));
    allowance->cores = (int)cores;
    int64_t bytes = least_positive(allowance->memory_bytes, read_number(folder, "memory.max", 0));
    allowance->memory_bytes =
        least_positive(bytes, read_number(folder, "memory.limit_in_bytes", 0));
}

/* A line is "number:controllers:path". Version 2 names no controllers. */
static void apply_line(char *line, const char *mount, hr_allowance *allowance) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    char *path = strsep(&line, "\n");
    if (!path ||
        (controllers[0] && !strstr(controllers, "cpu") && !strstr(controllers, "memory"))) {
        return;
    }
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        char folder[PATH_MAX];
        snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, path);
        apply_group(folder, allowance);
    }
}

hr_allowance hr_allowance_of_groups(const char *membership, const char *mount,
                                    hr_allowance unlimited) {
    hr_allowance allowance = unlimited;
    FILE *file = fopen(membership, "re");
    char line[PATH_MAX];
    while (file && fgets(line, sizeof line, file)) {
        apply_line(line, mount, &allowance);
    }
    if (file) {
        fclose(file);
    }
    return allowance;
}

static int64_t number_in(const char *variable) {
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, DECIMAL) : 0;
}

static int64_t count_local_ranks(void) {
    static const char *const variables[] = {"LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE",
                                            "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"};
    for (int i = 0; i < HR_COUNT(variables); i++) {
        int64_t ranks = number_in(variables[i]);
        if (ranks > 0) {
            return ranks;
        }
    }
    return 1;
}

/* A launcher may have bound each rank to its share already, so it is the launcher's cores that are
 * divided. */
static int count_launchers_cores(int own) {
    cpu_set_t allowed;
    bool is_known = sched_getaffinity(getppid(), sizeof allowed, &allowed) == 0;
    return is_known ? HR_MAX(CPU_COUNT(&allowed), own) : own;
}

hr_allowance hr_allowance_find(void) {
    int own = hr_cpu_count();
    hr_allowance host = {count_launchers_cores(own),
                         sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
    host = hr_allowance_of_groups("/proc/self/cgroup", "/sys/fs/cgroup", host);
    int64_t ranks = count_local_ranks();
    int64_t cores = HR_CLAMP(host.cores / ranks, 1, own);
    return (hr_allowance){(int)least_positive(cores, number_in("SLURM_CPUS_PER_TASK")),
                          host.memory_bytes / ranks};
}
