#include "check.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/allowance.h"
#include "base/cpu.h"

static const hr_allowance whole_machine = {64, (int64_t)1 << 40};

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void add_folder(const char *path) {
    CHECK(mkdir(path, S_IRWXU) == 0);
}

static void check_groups(const char *membership, int cores, int64_t memory_bytes) {
    put("membership", membership);
    hr_allowance found = hr_allowance_of_groups("membership", ".", whole_machine);
    CHECK(found.cores == cores && found.memory_bytes == memory_bytes);
}

static void test_the_tightest_enclosing_group_counts(void) {
    add_folder("job");
    add_folder("job/task");
    put("job/task/cpu.max", "max 100000\n");
    put("job/task/memory.max", "5000\n");
    put("job/cpu.max", "250000 100000\n");
    put("job/memory.max", "max\n");
    check_groups("0::/job/task\n", 3, 5000);
    check_groups("0::/elsewhere\n", 64, whole_machine.memory_bytes);
    check_groups("nonsense\n", 64, whole_machine.memory_bytes);
}

/* In a container, the group that the path names is mounted as the root. */
static void test_version_1_in_a_container(void) {
    add_folder("cpu,cpuacct");
    add_folder("memory");
    put("cpu,cpuacct/cpu.cfs_quota_us", "800000\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("memory/memory.limit_in_bytes", "7000\n");
    check_groups("9:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n1:name=systemd:/job\n", 8, 7000);
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    check_groups("4:cpu,cpuacct:/\n", 64, whole_machine.memory_bytes);
}

static void test_ranks_share_the_host(void) {
    CHECK(clearenv() == 0);
    hr_allowance alone = hr_allowance_find();
    CHECK(alone.cores >= 1 && alone.cores <= hr_cpu_count());
    CHECK(setenv("SLURM_STEP_TASKS_PER_NODE", "4096(x2),3", 1) == 0);
    hr_allowance shared = hr_allowance_find();
    CHECK(shared.cores == 1 && shared.memory_bytes == alone.memory_bytes / 4096);
    CHECK(setenv("LOCAL_WORLD_SIZE", "2", 1) == 0);
    CHECK(hr_allowance_find().memory_bytes == alone.memory_bytes / 2);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    return remove(path);
}

int main(void) {
    char folder[] = "/tmp/headrace-groups-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    test_the_tightest_enclosing_group_counts();
    test_version_1_in_a_container();
    test_ranks_share_the_host();
    CHECK(nftw(folder, remove_entry, 1, FTW_DEPTH) == 0);
    return 0;
}
