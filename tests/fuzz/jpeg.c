/* An input is a JPEG file. Our decoders must give libjpeg-turbo's pixels, or decline it. */
#include "arenas.h"
#include "base/digest.h"
#include "codecs/jpeg/cpu.h"
#include "codecs/jpeg/markers.h"
#include "codecs/jpeg/progressive.h"
#include "target.h"

#define MOST_PIXELS (1 << 16)

typedef struct trial {
    hr_image image;
    hr_color color;
    hr_image_target reference; /* the whole image, from libjpeg-turbo */
    bool has_reference;        /* that library did not refuse the file */
    hr_rng rng;
} trial;

static hr_arena scratch;

static int below(trial *test, int limit) {
    CHECK(limit > 0);
    return (int)hr_rng_below(&test->rng, limit);
}

static hr_image_target target_for(const trial *test, hr_region region) {
    int64_t stride = (int64_t)region.width * hr_image_color_channels(test->color);
    uint8_t *pixels = malloc(stride * region.height);
    CHECK(pixels != NULL);
    return (hr_image_target){region, test->color, pixels, stride, false};
}

static hr_image_target random_target(trial *test) {
    const hr_image *image = &test->image;
    hr_region region = {0, 0, image->height, image->width};
    if (below(test, 3)) {
        region.y = below(test, image->height);
        region.x = below(test, image->width);
        region.height = 1 + below(test, image->height - region.y);
        region.width = 1 + below(test, image->width - region.x);
    }
    return target_for(test, region);
}

static void check_pixels(const trial *test, hr_image_target target) {
    CHECK(test->has_reference);
    const uint8_t *expected = test->reference.pixels +
                              target.region.y * test->reference.row_stride +
                              target.region.x * hr_image_color_channels(test->color);
    for (int y = 0; y < target.region.height; y++, expected += test->reference.row_stride) {
        CHECK(memcmp(target.pixels + y * target.row_stride, expected, target.row_stride) == 0);
    }
}

static bool decodes(trial *test, hr_jpeg_job job, bool compares) {
    job.header = &test->image.jpeg;
    job.file = test->image.file;
    job.target = random_target(test);
    bool decoded = false;
    CHECK_OK(hr_jpeg_decode_on_cpu(&job, &scratch, &decoded));
    if (decoded && compares) {
        check_pixels(test, job.target);
    }
    free(job.target.pixels);
    return decoded;
}

static void try_baseline(trial *test) {
    const hr_image *image = &test->image;
    /* The operators leave any other file to the library. */
    bool compares = hr_jpeg_scan_reaches_end(image->file, image->jpeg.scan_begin, image->size);
    int count = hr_jpeg_entry_count(&image->jpeg);
    hr_jpeg_entry *entries = calloc(count, sizeof *entries);
    CHECK(entries != NULL);
    if (below(test, 2)) {
        decodes(test, (hr_jpeg_job){0}, compares);
    } else if (decodes(test, (hr_jpeg_job){.found = entries}, compares)) {
        decodes(test, (hr_jpeg_job){.entries = entries}, compares);
    }
    /* A forged index may change pixels, but must do no other harm. */
    entries[below(test, count)] ^= hr_rng_u64(&test->rng) >> below(test, 64);
    decodes(test, (hr_jpeg_job){.entries = entries}, false);
    free(entries);
}

static void try_progressive(trial *test) {
    hr_image_target target = random_target(test);
    bool decoded = false;
    CHECK_OK(hr_jpeg_decode_progressive(test->image.file, test->image.size, &target, &scratch,
                                        &decoded));
    if (decoded) {
        check_pixels(test, target);
    }
    free(target.pixels);
}

/* Neither the library's pixels nor its verdict may depend on the region. */
static void try_library(trial *test) {
    hr_image_target target = random_target(test);
    CHECK((hr_image_decode(&test->image, &target, &scratch) == HR_OK) == test->has_reference);
    if (test->has_reference) {
        check_pixels(test, target);
    }
    free(target.pixels);
}

static bool run(const uint8_t *bytes, size_t size) {
    trial test = {.rng = hr_rng_at(hr_digest(bytes, size, 0), 0)};
    const hr_image *image = &test.image;
    if (size == 0 || bytes[0] != HR_JPEG_MARK || hr_image_open(bytes, size, &test.image) != HR_OK ||
        strcmp(image->format, "JPEG") != 0 || (int64_t)image->height * image->width > MOST_PIXELS) {
        return false;
    }
    if (!scratch.pool) {
        CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    }
    hr_image_orientation(image);
    arena_filling = (uint8_t)below(&test, UINT8_MAX + 1);
    test.color = (hr_color)below(&test, HR_COLOR_ANY);
    test.reference = target_for(&test, (hr_region){0, 0, image->height, image->width});
    test.has_reference = hr_image_decode(image, &test.reference, &scratch) == HR_OK;
    try_library(&test);
    if (image->is_baseline_jpeg) {
        try_baseline(&test);
    } else if (image->is_progressive_jpeg) {
        try_progressive(&test);
    }
    free(test.reference.pixels);
    hr_arena_reset(&scratch);
    return test.has_reference;
}

const fuzz_target jpeg_target = {"jpeg", run, mutate_bytes};
