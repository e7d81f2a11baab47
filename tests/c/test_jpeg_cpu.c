/* Our CPU decoder against libjpeg-turbo, on generated files and on damaged ones. */
#include "jpeg_files.h"

#include "codecs/jpeg/cpu.h"

enum {
    GUARD_BYTES = 5, /* after each row */
    GUARD = 0xA5,
};

static hr_arena scratch;

/* Whether our decoder takes the job. If it does, its pixels must be those of `image`. */
static bool decodes(hr_jpeg_job job, hr_region region, const uint8_t *image) {
    int channels = hr_color_channels(job.target.color);
    size_t row_bytes = (size_t)region.width * channels;
    size_t stride = row_bytes + GUARD_BYTES;
    uint8_t *pixels = memset(allocate(stride * region.height), GUARD, stride * region.height);
    job.target = (hr_image_target){region, job.target.color, pixels, stride, false};
    bool decoded = false;
    CHECK_OK(hr_jpeg_decode_on_cpu(&job, &scratch, &decoded));
    for (int y = 0; y < region.height; y++) {
        const uint8_t *row = pixels + y * stride;
        size_t first = (size_t)(region.y + y) * job.header->width + region.x;
        CHECK(!decoded || memcmp(row, image + first * channels, row_bytes) == 0);
        CHECK(row[row_bytes] == GUARD && row[stride - 1] == GUARD);
    }
    free(pixels);
    return decoded;
}

/* Tries regions with and without entries. Gives whether the whole image was decoded. */
static bool check_file(const file *input, bool is_sound) {
    const hr_jpeg_header *header = &input->header;
    hr_color color = below(2) ? HR_COLOR_RGB : (hr_color)below(HR_COLOR_ANY);
    uint8_t *image = decode_with_libjpeg(input, color);
    hr_jpeg_entry *entries = allocate(hr_jpeg_entry_count(header) * sizeof *entries);
    hr_jpeg_job plain = {header, input->bytes, .target.color = color};
    hr_jpeg_job finding = plain;
    finding.found = entries;
    hr_jpeg_job indexed = plain;
    indexed.entries = entries;

    bool decoded = decodes(plain, whole(header), image);
    bool has_entries = decodes(finding, random_region(header), image);
    CHECK(has_entries || !decoded);
    CHECK(!has_entries || decodes(indexed, whole(header), image) == decoded);
    for (int i = 0; i < 4; i++) {
        hr_region region = random_region(header);
        CHECK(decodes(plain, region, image) || !decoded);
        CHECK(!has_entries || decodes(indexed, region, image) || !decoded);
    }
    CHECK(decoded || !is_sound);
    free(entries);
    free(image);
    return decoded;
}

static void check_recipe(recipe how) {
    file input = encode(how);
    check_file(&input, true);
    free(input.bytes);
}

static void test_sound_files(void) {
    for (int i = 0; i < 900; i++) {
        check_recipe(random_recipe(i % 3 ? 40 : 6));
    }
    for (int i = 0; i < 60; i++) {
        check_recipe(random_recipe(400));
    }
}

/* Their planes fill several bands, down to bands of one MCU row. */
static void test_wide_files(void) {
    for (int i = 0; i < 12; i++) {
        recipe how = random_recipe(1);
        how.height = 50 + below(60);
        how.width = 1000 + below(4000);
        check_recipe(how);
    }
}

static void test_damaged_files(void) {
    enum {
        TRIALS = 2000
    };
    int decoded = 0;
    int declined = 0;
    for (int i = 0; i < TRIALS; i++) {
        file input = encode(random_recipe(i % 20 ? 50 : 200));
        damage(&input);
        if (hr_jpeg_parse_header(input.bytes, input.size, &input.header) &&
            input.header.height * (int64_t)input.header.width < 1 << 18) {
            *(check_file(&input, false) ? &decoded : &declined) += 1;
        }
        free(input.bytes);
    }
    CHECK(decoded > TRIALS / 10 && declined > TRIALS / 10);
}

/* An entry that is passed over may be wrong without harm. */
static void test_wrong_entries_give_no_wrong_pixels(void) {
    int declined = 0;
    for (int i = 0; i < 100; i++) {
        recipe how = random_recipe(1);
        how.height = how.width = 64 + below(50);
        file input = encode(how);
        uint8_t *image = decode_with_libjpeg(&input, HR_COLOR_RGB);
        int count = hr_jpeg_entry_count(&input.header);
        hr_jpeg_entry *entries = allocate(count * sizeof *entries);
        hr_jpeg_job job = {&input.header, input.bytes, .found = entries};
        CHECK(decodes(job, whole(&input.header), image));
        entries[1 + below(count - 1)] ^= (hr_jpeg_entry)1 << below(64);
        job.entries = entries;
        declined += !decodes(job, whole(&input.header), image);
        free(entries);
        free(image);
        free(input.bytes);
    }
    CHECK(declined > 25);
}

int main(void) {
    rng = hr_rng_at(1, 0);
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    test_sound_files();
    test_wide_files();
    test_damaged_files();
    test_wrong_entries_give_no_wrong_pixels();
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
