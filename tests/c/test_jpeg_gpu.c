/* Our GPU decoder against libjpeg-turbo. Through a pipeline, a declined file would pass too. */
#include "jpeg_files.h"

#include "codecs/jpeg/cpu.h"
#include "codecs/jpeg/cuda/layout.h"
#include "device/event.h"

enum {
    BATCH = 12,
    GUARD_BYTES = 5, /* after each row */
    GUARD = 0xA5,
    NO_GPU = 77,
    FRAME_SIZE_OFFSET = 5, /* of the height and the width, from the frame's marker */
};

typedef struct trial {
    file input;
    hr_region region;
    const hr_jpeg_entry *entries;
    bool wants_entries;
    hr_jpeg_outcome outcome;
} trial;

static hr_gpu *gpu;
static hr_queue *queue;
static hr_arena pinned;
static void *done;

static size_t stride_of(hr_region region, hr_color color) {
    return (size_t)region.width * hr_color_channels(color) + GUARD_BYTES;
}

/* To an address of any alignment. */
static uint8_t *upload(const uint8_t *bytes, size_t size) {
    int misalignment = below(HR_JPEG_GROUP_BYTES);
    uint8_t *copy = hr_queue_scratch(queue, size + misalignment);
    CHECK(copy != NULL);
    hr_queue_copy(queue, copy + misalignment, bytes, size);
    return copy + misalignment;
}

static void check_pixels(const trial *test, hr_color color, const uint8_t *pixels) {
    bool decoded = !(test->outcome.flags & HR_JPEG_DECLINED);
    uint8_t *image = decoded ? decode_with_libjpeg(&test->input, color) : NULL;
    hr_region region = test->region;
    size_t stride = stride_of(region, color);
    for (int y = 0; y < region.height; y++) {
        const uint8_t *row = pixels + y * stride;
        size_t first = (size_t)(region.y + y) * test->input.header.width + region.x;
        first *= hr_color_channels(color);
        CHECK(!decoded || memcmp(row, image + first, stride - GUARD_BYTES) == 0);
        CHECK(decoded || (row[0] == 0 && memcmp(row, row + 1, stride - GUARD_BYTES - 1) == 0));
        CHECK(row[stride - GUARD_BYTES] == GUARD && row[stride - 1] == GUARD);
    }
    free(image);
}

/* Decodes a batch. Each image must have libjpeg-turbo's pixels, or be declined and blank. */
static void decode(trial *tests, int count) {
    hr_color color = below(2) ? HR_COLOR_RGB : (hr_color)below(HR_COLOR_ANY);
    hr_jpeg_request requests[BATCH];
    uint8_t *pixels[BATCH];
    size_t sizes[BATCH];
    hr_queue_begin(queue, &pinned);
    for (int i = 0; i < count; i++) {
        const trial *test = &tests[i];
        sizes[i] = stride_of(test->region, color) * test->region.height;
        pixels[i] = memset(allocate(sizes[i]), GUARD, sizes[i]);
        requests[i] = (hr_jpeg_request){
            .header = &test->input.header,
            .file = upload(test->input.bytes, test->input.size),
            .region = test->region,
            .pixels = upload(pixels[i], sizes[i]),
            .row_stride = (int64_t)stride_of(test->region, color),
            .entries = test->entries,
            .wants_entries = test->wants_entries,
        };
    }
    hr_jpeg_outcome *outcomes = NULL;
    CHECK_OK(hr_jpeg_decode_on_gpu(queue, requests, count, color, &outcomes));
    for (int i = 0; i < count; i++) {
        hr_queue_copy(queue, pixels[i], requests[i].pixels, sizes[i]);
    }
    CHECK_OK(hr_queue_submit(queue, done));
    CHECK_OK(hr_event_wait(gpu, done));
    for (int i = 0; i < count; i++) {
        tests[i].outcome = outcomes[i];
        check_pixels(&tests[i], color, pixels[i]);
        free(pixels[i]);
    }
}

static void finish(trial *tests, int count) {
    for (int i = 0; i < count; i++) {
        free(tests[i].input.bytes);
    }
    hr_arena_reset(&pinned);
}

static trial trial_of(file input) {
    hr_region region = below(3) ? random_region(&input.header) : whole(&input.header);
    return (trial){.input = input, .region = region, .wants_entries = below(2)};
}

static bool has_restart_markers(const hr_jpeg_header *header) {
    int mcus = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    return header->restart_interval > 0 && header->restart_interval < mcus;
}

/* One index serves both devices. */
static void check_entries_match_the_cpus(const trial *test) {
    const hr_jpeg_header *header = &test->input.header;
    size_t size = hr_jpeg_entry_count(header) * sizeof(hr_jpeg_entry);
    uint8_t pixel = 0;
    hr_image_target target = {{0, 0, 1, 1}, HR_COLOR_GRAY, &pixel, 1, false};
    hr_jpeg_job job = {header, test->input.bytes, target, .found = allocate(size)};
    bool decoded = false;
    CHECK_OK(hr_jpeg_decode_on_cpu(&job, &pinned, &decoded));
    CHECK(decoded && memcmp(job.found, test->outcome.entries, size) == 0);
    free(job.found);
}

/* Decodes each file once, and then again at another region with the entries that this gave. */
static void check_sound_batch(const recipe *recipes, int count) {
    trial tests[BATCH];
    for (int i = 0; i < count; i++) {
        tests[i] = trial_of(encode(recipes[i]));
    }
    decode(tests, count);
    for (int i = 0; i < count; i++) {
        trial first = tests[i];
        bool has_none = first.wants_entries && has_restart_markers(&first.input.header);
        CHECK(first.outcome.flags == (has_none ? HR_JPEG_NO_ENTRIES : 0));
        tests[i] = trial_of(first.input);
        tests[i].wants_entries = false;
        if (first.wants_entries && !has_none) {
            check_entries_match_the_cpus(&first);
            tests[i].entries = first.outcome.entries;
        }
    }
    decode(tests, count);
    for (int i = 0; i < count; i++) {
        CHECK(tests[i].outcome.flags == 0);
    }
    finish(tests, count);
}

static void test_sound_files(int batches, int max_extent) {
    for (int batch = 0; batch < batches; batch++) {
        recipe recipes[BATCH];
        for (int i = 0; i < BATCH; i++) {
            recipes[i] = random_recipe(max_extent);
        }
        check_sound_batch(recipes, BATCH);
    }
}

/* The flat pages never fall into step, so each of their tiles has to catch up. */
static void test_files_of_many_tiles(void) {
    const recipe recipes[] = {
        {400, 500, 3, 1, 1, .quality = 100, .noise = 256},
        {500, 600, 3, 2, 2, .quality = 98, .noise = 40, .optimize = true},
        {500, 300, 1, 1, 1, .quality = 100, .noise = 256},
        {300, 700, 3, 2, 1, .quality = 98, .noise = 256, .restart_interval = 44},
        {1500, 1500, 3, 1, 1, .quality = 90},
        {2000, 2000, 3, 2, 2, .quality = 90},
    };
    check_sound_batch(recipes, HR_COUNT(recipes));
}

/* Harm that is rare among random bytes. */
static void mutate(file *input) {
    const hr_jpeg_header *header = &input->header;
    uint8_t *scan = input->bytes + header->scan_begin;
    int length = (int)(header->scan_end - header->scan_begin);
    uint8_t *frame = memmem(input->bytes, header->scan_begin, "\xFF\xC0", 2);
    switch (below(8)) {
    case 0: /* a marker, which is mostly a restart marker; the end marker follows the scan */
        scan += below(length);
        scan[0] = UINT8_MAX;
        scan[1] = below(4) ? JPEG_RST0 + below(8) : below(256);
        break;
    case 1: /* noise, with no marker */
        for (int i = below(length); i < length; i++) {
            scan[i] = below(UINT8_MAX);
        }
        break;
    case 2: /* a height or a width that the data does not suit */
        if (frame) {
            frame[FRAME_SIZE_OFFSET + below(4)] ^= 1 << below(8);
        }
        break;
    default:
        damage(input);
    }
}

/* With up to three mutations, and a header that still sends it to the GPU. */
static file mutated_file(void) {
    for (;;) {
        file input = encode(random_recipe(below(20) ? 50 : 300));
        bool suits_gpu = true;
        for (int left = below(2) ? 1 : 2 + below(2); left > 0 && suits_gpu; left--) {
            mutate(&input);
            suits_gpu = hr_jpeg_parse_header(input.bytes, input.size, &input.header) &&
                        input.header.height * (int64_t)input.header.width < 1 << 18 &&
                        input.header.scan_end > input.header.scan_begin;
        }
        if (suits_gpu) {
            return input;
        }
        free(input.bytes);
    }
}

/* Every fourth file is sound, and must be decoded whatever its neighbours hold. */
static void test_mutated_files(long wanted) {
    long mutated = 0;
    long declined = 0;
    while (mutated < wanted) {
        trial tests[BATCH];
        for (int i = 0; i < BATCH; i++) {
            tests[i] = trial_of(i % 4 ? mutated_file() : encode(random_recipe(50)));
        }
        decode(tests, BATCH);
        for (int i = 0; i < BATCH; i++) {
            bool is_declined = tests[i].outcome.flags & HR_JPEG_DECLINED;
            CHECK(i % 4 || !is_declined);
            mutated += i % 4 != 0;
            declined += is_declined;
        }
        finish(tests, BATCH);
    }
    printf("%ld mutated files: %ld were declined, and the others have libjpeg-turbo's pixels\n",
           mutated, declined);
    CHECK(declined > mutated / 10 && declined < mutated * 9 / 10);
}

static void test_wrong_entries_are_declined(void) {
    trial tests[BATCH];
    for (int i = 0; i < BATCH; i++) {
        file input = encode((recipe){70 + i, 90, 3, 1 + i % 2, 1, .quality = 90, .noise = 40});
        tests[i] = (trial){input, whole(&input.header), .wants_entries = true};
    }
    decode(tests, BATCH);
    for (int i = 0; i < BATCH; i++) {
        hr_jpeg_entry *entries = (hr_jpeg_entry *)tests[i].outcome.entries;
        int count = hr_jpeg_entry_count(&tests[i].input.header);
        entries[1 + below(count - 1)] ^= (hr_jpeg_entry)1 << below(64);
        tests[i].entries = entries;
        tests[i].wants_entries = false;
    }
    decode(tests, BATCH);
    for (int i = 0; i < BATCH; i++) {
        CHECK(tests[i].outcome.flags == HR_JPEG_DECLINED);
    }
    finish(tests, BATCH);
}

static void test_very_long_restart_intervals_are_declined(void) {
    recipe how = {1100, 1100, 1, 1, 1, 50, .restart_interval = HR_JPEG_MAX_INTERVAL_BLOCKS + 1};
    trial test = trial_of(encode(how));
    decode(&test, 1);
    CHECK(test.outcome.flags == HR_JPEG_DECLINED);
    finish(&test, 1);
}

static void test_all(int effort) {
    test_sound_files(5 * effort, 6);
    test_sound_files(10 * effort, 40);
    test_sound_files(2 * effort, 400);
    test_files_of_many_tiles();
    test_mutated_files(270L * effort);
    test_wrong_entries_are_declined();
    test_very_long_restart_intervals_are_declined();
}

/* For a real GPU, a number multiplies the random files; "mutated" and a count tries only those. */
int main(int argc, char **argv) {
    long number = argc > 1 ? strtol(argv[argc - 1], NULL, 10) : 1;
    if (hr_gpu_open(0, &gpu) != HR_OK) {
        puts(hr_last_error());
        return NO_GPU;
    }
    rng = hr_rng_at(2, 0);
    hr_pool *gpu_pool = NULL;
    pinned.block_size = 1 << 20;
    CHECK_OK(hr_pool_create(HR_MEMORY_GPU, gpu, &gpu_pool));
    CHECK_OK(hr_pool_create(HR_MEMORY_PINNED, gpu, &pinned.pool));
    CHECK_OK(hr_queue_create(gpu_pool, &queue));
    CHECK_OK(hr_event_create(gpu, &done));

    if (argc > 2 && strcmp(argv[1], "mutated") == 0) {
        test_mutated_files(number);
    } else {
        test_all((int)number);
    }

    hr_event_destroy(gpu, done);
    hr_queue_destroy(queue);
    hr_arena_release(&pinned);
    hr_pool_close(pinned.pool);
    hr_pool_close(gpu_pool);
    return 0;
}
