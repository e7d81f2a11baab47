/* The entry-point index, in memory and stored. */
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/digest.h"
#include "check.h"
#include "codecs/jpeg/index_file.h"

enum {
    FILE_BYTES = 4000,
    ENTRIES = 2,
    ROOMY = 1 << 30,
    THREADS = 4,
};

static const hr_jpeg_header header = {
    .height = 32, .width = 32, .component_count = 1, .luma_across = 1, .luma_down = 1};
static uint8_t contents[FILE_BYTES];
static char folder[PATH_MAX / 2], path[PATH_MAX];

/* The file 7.jpg of the folder "images", whose entries are 7 and 8. */
static const uint8_t version_1[] = {
    'H',  'R',  'I',  'N',  'D',  'E',  'X',  0,    /* magic */
    0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, /* version */
    0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, /* records */
    0x63, 0xD1, 0x75, 0x54, 0x01, 0x57, 0x48, 0x3C, /* checksum */
    0xC5, 0x1D, 0x51, 0x7D, 0xE0, 0x15, 0x3C, 0xC0, /* key */
    0x23, 0xB7, 0x0E, 0x58, 0x6B, 0x79, 0x9D, 0x8D, /* digest */
    0xA0, 0x0F, 0x00, 0x00, 0x02, 0x00, 0x00, 0x00, /* size and entry count */
    0x07, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, /* first entry */
    0x08, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, /* second entry */
    0xC6, 0x41, 0x65, 0x31, 0x98, 0x63, 0x64, 0x3D, /* checksum */
};

static hr_jpeg_index *create(size_t limit) {
    hr_jpeg_index *index = NULL;
    CHECK_OK(hr_jpeg_index_create(limit, &index));
    return index;
}

static hr_jpeg_lookup look_up(hr_jpeg_index *index, int number) {
    char name[32];
    snprintf(name, sizeof name, "%d.jpg", number);
    return hr_jpeg_index_look_up(index, (hr_origin){.folder = "images", .name = name}, contents,
                                 FILE_BYTES, &header);
}

static bool has(hr_jpeg_index *index, int number) {
    const hr_jpeg_entry *entries = look_up(index, number).entries;
    CHECK(!entries || (entries[0] == (hr_jpeg_entry)number && entries[1] == entries[0] + 1));
    return entries != NULL;
}

static bool learn(hr_jpeg_index *index, int number) {
    hr_jpeg_lookup found = look_up(index, number);
    hr_jpeg_entry entries[ENTRIES] = {number, number + 1};
    return found.wants_entries && hr_jpeg_index_add(index, &found.identity, entries);
}

static void write_file(const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

static bool file_holds(const void *bytes, size_t size) {
    uint8_t stored[sizeof version_1 + 1];
    FILE *file = fopen(path, "rb");
    CHECK(file != NULL);
    bool same = fread(stored, 1, sizeof stored, file) == size && memcmp(stored, bytes, size) == 0;
    fclose(file);
    return same;
}

static void test_digests_agree(void) {
    for (size_t size = 0; size <= FILE_BYTES; size += 1 + size / 50) {
        uint64_t seed = size % 3;
        uint64_t expected = hr_digest_reference(contents, size, seed);
        CHECK(hr_digest(contents, size, seed) == expected);
#if defined(__x86_64__)
        bool has_avx2 = hr_cpu_features() & HR_CPU_AVX2;
        CHECK(!has_avx2 || hr_digest_avx2(contents, size, seed) == expected);
#endif
    }
}

static void test_identity(void) {
    hr_jpeg_index *index = create(ROOMY);
    CHECK(learn(index, 1) && has(index, 1) && !look_up(index, 1).wants_entries);
    CHECK(!has(index, 2)); /* equal bytes under another name */
    hr_origin origin = {.folder = "other", .name = "1.jpg"};
    CHECK(!hr_jpeg_index_look_up(index, origin, contents, FILE_BYTES, &header).entries);
    origin.folder = "images";
    CHECK(!hr_jpeg_index_look_up(index, origin, contents, FILE_BYTES - 1, &header).entries);
    CHECK(!hr_jpeg_index_look_up(index, origin, contents, 1000, &header).wants_entries);
    origin.name = NULL;
    CHECK(!hr_jpeg_index_look_up(index, origin, contents, FILE_BYTES, &header).wants_entries);

    contents[FILE_BYTES / 2] ^= 1;
    CHECK(!has(index, 1) && learn(index, 1) && has(index, 1));
    contents[FILE_BYTES / 2] ^= 1;
    CHECK(!has(index, 1));
    hr_jpeg_index_destroy(index);
}

/* The larger limit takes two chunks. */
static void test_limit(void) {
    enum {
        RECORD_COST = 88 + ENTRIES * 8
    };
    const int limits[] = {1, RECORD_COST, 10000, 6 << 20};
    for (int i = 0; i < HR_COUNT(limits); i++) {
        hr_jpeg_index *index = create(limits[i]);
        int count = 0;
        while (learn(index, count)) {
            count++;
        }
        CHECK(count <= limits[i] / RECORD_COST && count >= (limits[i] - 1000) / RECORD_COST);
        CHECK(count == 0 || (has(index, 0) && has(index, count - 1)));
        hr_jpeg_index_destroy(index);
    }
}

/* A record of 104 bytes is within 4% of 4,000 bytes by 56, and past 4% of 1,000 by 64. */
static void test_files_share_their_room(void) {
    hr_jpeg_index *index = create(ROOMY);
    hr_origin small = {.folder = "images", .name = "small.jpg"};
    CHECK(learn(index, 1));
    CHECK(!hr_jpeg_index_look_up(index, small, contents, 1000, &header).wants_entries);
    CHECK(learn(index, 2));
    hr_jpeg_lookup first = hr_jpeg_index_look_up(index, small, contents, 1000, &header);
    hr_jpeg_lookup second = hr_jpeg_index_look_up(
        index, (hr_origin){.folder = "images", .name = "other.jpg"}, contents, 1000, &header);
    const hr_jpeg_entry entries[ENTRIES] = {0};
    CHECK(first.wants_entries && hr_jpeg_index_add(index, &first.identity, entries));
    CHECK(second.wants_entries && !hr_jpeg_index_add(index, &second.identity, entries));

    /* Saved records come back in any order, so all are taken. */
    CHECK_OK(hr_jpeg_index_save(index, path));
    hr_jpeg_index_destroy(index);
    index = create(ROOMY);
    CHECK_OK(hr_jpeg_index_load(index, path));
    CHECK(hr_jpeg_index_look_up(index, small, contents, 1000, &header).entries != NULL);
    CHECK(remove(path) == 0);
    hr_jpeg_index_destroy(index);
}

static void *learn_many(void *index) {
    for (int number = 0; number < 3000; number++) {
        learn(index, number);
        CHECK(has(index, number));
        if (number == 1500) {
            CHECK_OK(hr_jpeg_index_save(index, path));
        }
    }
    return NULL;
}

static void *save_own(void *number) {
    hr_jpeg_index *index = create(ROOMY);
    CHECK(learn(index, *(int *)number));
    CHECK_OK(hr_jpeg_index_save(index, path));
    hr_jpeg_index_destroy(index);
    return NULL;
}

static void test_threads_and_merging(void) {
    hr_jpeg_index *index = create(ROOMY);
    pthread_t threads[2 * THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = 10000 + i;
        CHECK(pthread_create(&threads[i], NULL, learn_many, index) == 0);
        CHECK(pthread_create(&threads[THREADS + i], NULL, save_own, &numbers[i]) == 0);
    }
    for (int i = 0; i < HR_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
    }
    hr_jpeg_index_destroy(index);
    index = create(ROOMY);
    CHECK_OK(hr_jpeg_index_load(index, path));
    for (int i = 0; i < THREADS; i++) {
        CHECK(has(index, numbers[i]) && has(index, 500 * i));
    }
    hr_jpeg_index_destroy(index);
}

static void test_version_1(void) {
    unlink(path);
    hr_jpeg_index *index = create(ROOMY);
    CHECK_OK(hr_jpeg_index_load(index, path));
    CHECK(learn(index, 7));
    for (int repeat = 0; repeat < 2; repeat++) {
        CHECK_OK(hr_jpeg_index_save(index, path));
        CHECK(file_holds(version_1, sizeof version_1));
    }
    hr_jpeg_index_destroy(index);
    index = create(ROOMY);
    CHECK_OK(hr_jpeg_index_load(index, path));
    CHECK(has(index, 7));
    hr_jpeg_index_destroy(index);
}

static void test_damage(void) {
    hr_jpeg_index *index = create(ROOMY);
    for (size_t i = 0; i < sizeof version_1; i++) {
        uint8_t bytes[sizeof version_1];
        memcpy(bytes, version_1, sizeof bytes);
        write_file(bytes, i);
        CHECK_FAILS(hr_jpeg_index_load(index, path), HR_BAD_SAMPLE, "damaged");
        bytes[i] ^= 1 << i % 8;
        write_file(bytes, sizeof bytes);
        CHECK_FAILS(hr_jpeg_index_load(index, path), HR_BAD_SAMPLE, "damaged");
    }
    CHECK(learn(index, 7));
    CHECK_OK(hr_jpeg_index_save(index, path));
    CHECK(file_holds(version_1, sizeof version_1));
    hr_jpeg_index_destroy(index);
}

static void test_what_is_left_alone(void) {
    uint64_t newer[4];
    memcpy(newer, version_1, sizeof newer);
    newer[1] = 2;
    newer[3] = hr_digest(newer, 3 * sizeof *newer, 0);
    write_file(newer, sizeof newer);
    hr_jpeg_index *index = create(ROOMY);
    CHECK_FAILS(hr_jpeg_index_load(index, path), HR_INVALID, "version 2");
    CHECK_FAILS(hr_jpeg_index_save(index, path), HR_INVALID, "version 2");
    CHECK(file_holds(newer, sizeof newer));
    CHECK_FAILS(hr_jpeg_index_load(index, folder), HR_INVALID, "not a regular file");
    hr_jpeg_index_destroy(index);
}

int main(void) {
    for (int i = 0; i < FILE_BYTES; i++) {
        contents[i] = i % 251;
    }
    snprintf(folder, sizeof folder, "%s/headrace-index-XXXXXX", P_tmpdir);
    CHECK(mkdtemp(folder) != NULL);
    snprintf(path, sizeof path, "%s/index", folder);
    test_digests_agree();
    test_identity();
    test_limit();
    test_files_share_their_room();
    test_threads_and_merging();
    test_version_1();
    test_damage();
    test_what_is_left_alone();

    /* No draft remains. */
    CHECK(unlink(path) == 0);
    snprintf(path, sizeof path, "%s/index.lock", folder);
    CHECK(unlink(path) == 0 && rmdir(folder) == 0);
    return 0;
}
