/* Local containers: many of them, few descriptors, no limit on size, and a root that goes away. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include "check.h"
#include "io/file.h"
#include "io/storage.h"

enum {
    SHARDS = 300,
    DESCRIPTORS = 64,
    THREADS = 8,
    READS = 2000,
    NAME_SIZE = 16,
};

static char root[] = "storage-XXXXXX";
static int folder;
static hr_storage *storage;

static void write_at(const char *name, int64_t offset, int value) {
    int file = openat(folder, name, O_WRONLY | O_CREAT, 0600);
    CHECK(pwrite(file, &value, sizeof value, offset) == sizeof value);
    close(file);
}

static const char *shard_name(char name[NAME_SIZE], int shard) {
    snprintf(name, NAME_SIZE, "%d", shard);
    return name;
}

static void check_shard(int shard) {
    char name[NAME_SIZE];
    int value = -1;
    hr_extent extent = {shard_name(name, shard), shard, sizeof value};
    hr_storage_expect(storage, extent);
    CHECK_OK(hr_storage_read(storage, extent, &value));
    CHECK(value == shard);
}

static void *read_shards(void *seed) {
    for (int i = 0; i < READS; i++) {
        check_shard(rand_r(seed) % SHARDS);
    }
    return NULL;
}

static void test_threads_share_few_descriptors(void) {
    pthread_t threads[THREADS];
    unsigned seeds[THREADS];
    for (int i = 0; i < THREADS; i++) {
        seeds[i] = i;
        CHECK(pthread_create(&threads[i], NULL, read_shards, &seeds[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static void test_descriptors_are_given_up_when_none_is_left(void) {
    int taken[DESCRIPTORS];
    int count = 0;
    for (int copy = dup(folder); copy >= 0; copy = dup(folder)) {
        taken[count++] = copy;
    }
    CHECK(count > DESCRIPTORS / 2);
    for (int shard = 0; shard < SHARDS; shard++) {
        check_shard(shard);
    }
    while (count > 0) {
        close(taken[--count]);
    }
}

static void test_a_large_container(void) {
    int value = 0;
    int64_t size = 0;
    write_at("large", hr_limit(HR_LIMIT_FILE_BYTES), 7);
    CHECK_OK(hr_storage_measure(storage, "large", &size));
    CHECK(size == hr_limit(HR_LIMIT_FILE_BYTES) + (int64_t)sizeof value);
    CHECK_OK(hr_storage_read(storage, (hr_extent){"large", size - 4, 4}, &value));
    CHECK(value == 7);
    CHECK_FAILS(hr_storage_read(storage, (hr_extent){"large", size - 3, 4}, &value), HR_BAD_SAMPLE,
                "cut short");
    CHECK_FAILS(hr_storage_read_whole(storage, "large", NULL, NULL), HR_BAD_SAMPLE,
                "past the limit");
    CHECK(unlinkat(folder, "large", 0) == 0);
}

static void test_a_removed_root_is_an_outage(void) {
    int64_t size = 0;
    CHECK_FAILS(hr_storage_measure(storage, "other", &size), HR_BAD_SAMPLE, "No such file");
    CHECK(rmdir(root) == 0);
    CHECK_FAILS(hr_storage_measure(storage, "other", &size), HR_IO_ERROR, "data set's folder");
    CHECK_FAILS(hr_storage_read_whole(storage, "other", NULL, NULL), HR_IO_ERROR, "folder");
}

int main(void) {
    char name[NAME_SIZE];
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTORS, DESCRIPTORS}) == 0);
    CHECK(mkdtemp(root));
    CHECK_OK(hr_folder_open(root, &folder));
    for (int shard = 0; shard < SHARDS; shard++) {
        write_at(shard_name(name, shard), shard, shard);
    }
    CHECK_OK(hr_storage_open(root, &(hr_storage_options){0}, &storage));
    test_threads_share_few_descriptors();
    test_descriptors_are_given_up_when_none_is_left();
    test_a_large_container();
    for (int shard = 0; shard < SHARDS; shard++) {
        CHECK(unlinkat(folder, shard_name(name, shard), 0) == 0);
    }
    test_a_removed_root_is_an_outage();
    hr_storage_close(storage);
    return 0;
}
