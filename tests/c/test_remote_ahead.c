/* What reading ahead asks for and holds. The linker puts these transfers in the real ones' place,
 * and each ends as soon as it starts. */
#include "check.h"
#include "io/remote/ahead.h"

#define URL "https://web.test/shard"
#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)

struct hr_transfer {
    hr_extent extent;
    int references;
};

static int64_t requests, held_bytes, most_held_bytes;

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming) */
hr_status __wrap_hr_transfer_start(hr_transfers *transfers, const hr_request *request,
                                   hr_transfer **transfer) {
    (void)transfers;
    *transfer = malloc(sizeof **transfer);
    CHECK(*transfer);
    **transfer = (hr_transfer){request->extent, 1};
    requests++;
    held_bytes += request->extent.size;
    most_held_bytes = HR_MAX(most_held_bytes, held_bytes);
    return HR_OK;
}

hr_transfer *__wrap_hr_transfer_retain(hr_transfer *transfer) {
    transfer->references++;
    return transfer;
}

void __wrap_hr_transfer_release(hr_transfer *transfer) {
    if (transfer && --transfer->references == 0) {
        held_bytes -= transfer->extent.size;
        free(transfer);
    }
}

bool __wrap_hr_transfer_has_ended(const hr_transfer *transfer) {
    return transfer != NULL;
}

int __wrap_hr_transfers_in_flight(const hr_transfers *transfers) {
    return transfers != NULL;
}
/* NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming) */

typedef struct run {
    hr_ahead *ahead;
    int64_t size, stride; /* of the samples */
    int64_t misses;       /* reads that were not expected */
} run;

static run begin(int64_t size, int64_t stride) {
    run reader = {.size = size, .stride = stride};
    requests = most_held_bytes = 0;
    CHECK_OK(hr_ahead_create(NULL, HR_DEFAULT_CONNECTIONS, &reader.ahead));
    return reader;
}

static void finish(const run *reader) {
    hr_ahead_destroy(reader->ahead);
    CHECK(held_bytes == 0);
}

static hr_extent sample_at(const run *reader, int64_t position) {
    return (hr_extent){URL, position * reader->stride, reader->size};
}

static void expect_from(const run *reader, int64_t position) {
    int nearest = hr_ahead_restarts(reader->ahead) ? 1 : HR_REMOTE_DISTANCE;
    for (int ahead = nearest; ahead <= HR_REMOTE_DISTANCE; ahead++) {
        hr_request request = {.extent = sample_at(reader, position + ahead)};
        hr_ahead_expect(reader->ahead, &request, true);
    }
}

static void read_at(run *reader, int64_t position) {
    hr_extent wanted = sample_at(reader, position);
    hr_transfer *transfer = hr_ahead_claim(reader->ahead, wanted).transfer;
    reader->misses += !transfer;
    if (transfer) {
        hr_extent got = transfer->extent;
        CHECK(got.offset <= wanted.offset && got.offset + got.size >= wanted.offset + wanted.size);
    }
    hr_transfer_release(transfer);
}

static void read_samples(run *reader, int64_t first, int64_t count) {
    for (int64_t position = first; position < first + count; position++) {
        expect_from(reader, position);
        read_at(reader, position);
    }
}

static void test_neighbours_are_joined(void) {
    run reader = begin(100 * KIB, 101 * KIB);
    read_samples(&reader, 0, 10000);
    CHECK(reader.misses == 1);
    CHECK(requests < 11500 / 19);
    finish(&reader);
}

static void test_large_samples_stay_within_the_budget(void) {
    run reader = begin(20 * MIB, 40 * MIB);
    read_samples(&reader, 0, 3000);
    CHECK(reader.misses == 1);
    CHECK(most_held_bytes > 200 * MIB && most_held_bytes < 300 * MIB);
    finish(&reader);
}

static void test_a_seek_starts_afresh(void) {
    run reader = begin(KIB, MIB);
    read_samples(&reader, 0, 100);
    read_samples(&reader, 1000000, 3000);
    CHECK(reader.misses < 40);
    CHECK(held_bytes <= HR_REMOTE_DISTANCE / 2 * KIB);
    finish(&reader);
}

/* As where each epoch's last samples are left out. */
static void test_what_is_never_read_is_dropped(void) {
    run reader = begin(KIB, MIB);
    for (int64_t position = 0; position < 30000; position++) {
        expect_from(&reader, position);
        if (position % 100 < 90) {
            read_at(&reader, position);
        }
    }
    CHECK(reader.misses == 1);
    CHECK(most_held_bytes < HR_REMOTE_DISTANCE * KIB);
    finish(&reader);
}

int main(void) {
    test_neighbours_are_joined();
    test_large_samples_stay_within_the_budget();
    test_a_seek_starts_afresh();
    test_what_is_never_read_is_dropped();
    return 0;
}
