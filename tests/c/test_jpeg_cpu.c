/* Our CPU decoder against libjpeg-turbo, on generated files and on damaged ones. */
#include "check.h"

#include <jpeglib.h>

#include "base/random.h"
#include "codecs/jpeg/cpu.h"
#include "kernels/color.h"

enum {
    GUARD_BYTES = 5, /* after each row */
    GUARD = 0xA5,
};

typedef struct recipe {
    int height, width, components, across, down, quality, restart_interval;
    bool optimize;
    int noise; /* 0 gives a flat page, on which no guess falls into step */
} recipe;

typedef struct file {
    uint8_t *bytes;
    unsigned long size;
    hr_jpeg_header header;
} file;

static hr_rng rng;
static hr_arena scratch;

static int below(int limit) {
    return (int)hr_rng_below(&rng, limit);
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    CHECK(memory != NULL);
    return memory;
}

static recipe random_recipe(int max_extent) {
    static const int qualities[] = {1, 30, 75, 90, 98, 100};
    static const int noises[] = {0, 2, 10, 40, 256};
    recipe how = {.height = 1 + below(max_extent), .width = 1 + below(max_extent)};
    how.components = below(5) ? 3 : 1;
    how.across = 1 + below(2);
    how.down = 1 + below(2);
    how.quality = qualities[below(HR_COUNT(qualities))];
    how.restart_interval = below(3) ? 0 : 1 + below(1 << below(8));
    how.optimize = below(2);
    how.noise = noises[below(HR_COUNT(noises))];
    return how;
}

static file encode(recipe how) {
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
    file result = {0};
    jpeg_create_compress(&jpeg);
    jpeg_mem_dest(&jpeg, &result.bytes, &result.size);
    jpeg.image_height = how.height;
    jpeg.image_width = how.width;
    jpeg.input_components = how.components;
    jpeg.in_color_space = how.components == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, how.quality, below(2));
    jpeg.comp_info[0].h_samp_factor = how.across;
    jpeg.comp_info[0].v_samp_factor = how.down;
    jpeg.restart_interval = how.restart_interval;
    jpeg.optimize_coding = how.optimize;
    /* Chroma mostly shares its tables, but need not. */
    for (int c = 1; c < how.components; c++) {
        jpeg.comp_info[c].dc_tbl_no = below(8) != 0;
        jpeg.comp_info[c].ac_tbl_no = below(8) != 0;
    }
    errors.trace_level = -1;
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t *row = allocate((size_t)how.width * how.components);
    for (int y = 0; y < how.height; y++) {
        for (int i = 0; i < how.width * how.components; i++) {
            int ramp = (i / how.components + y) * (i % how.components + 1);
            row[i] = how.noise ? ramp + below(how.noise) : 200;
        }
        jpeg_write_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    free(row);
    CHECK(hr_jpeg_parse_header(result.bytes, result.size, &result.header));
    return result;
}

static void ignore_message(j_common_ptr jpeg, int level) {
    (void)jpeg;
    (void)level;
}

static uint8_t *decode_with_libjpeg(const file *input, hr_color color) {
    struct jpeg_error_mgr errors;
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors)};
    errors.emit_message = ignore_message;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, input->bytes, input->size);
    jpeg_read_header(&jpeg, TRUE);
    jpeg.out_color_space = color == HR_COLOR_GRAY ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_start_decompress(&jpeg);
    size_t row_bytes = (size_t)jpeg.output_width * jpeg.output_components;
    uint8_t *pixels = allocate(row_bytes * jpeg.output_height);
    while (jpeg.output_scanline < jpeg.output_height) {
        uint8_t *row = pixels + jpeg.output_scanline * row_bytes;
        jpeg_read_scanlines(&jpeg, &row, 1);
        for (size_t i = 0; color != HR_COLOR_GRAY && i < row_bytes; i += 3) {
            hr_store_color(row + i, color, row[i], row[i + 1], row[i + 2]);
        }
    }
    jpeg_destroy_decompress(&jpeg);
    return pixels;
}

static hr_region random_region(const hr_jpeg_header *header) {
    hr_region region = {.y = below(header->height), .x = below(header->width)};
    region.height = 1 + below(header->height - region.y);
    region.width = 1 + below(header->width - region.x);
    return region;
}

static hr_region whole(const hr_jpeg_header *header) {
    return (hr_region){0, 0, header->height, header->width};
}

/* Whether our decoder takes the job. If it does, its pixels must be those of `image`. */
static bool decodes(hr_jpeg_job job, hr_region region, const uint8_t *image) {
    int channels = hr_color_channels(job.target.color);
    size_t row_bytes = (size_t)region.width * channels;
    size_t stride = row_bytes + GUARD_BYTES;
    uint8_t *pixels = memset(allocate(stride * region.height), GUARD, stride * region.height);
    job.target = (hr_image_target){region, job.target.color, pixels, stride};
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

static void damage(file *input) {
    const hr_jpeg_header *header = &input->header;
    uint32_t offset = header->scan_begin + below(header->scan_end - header->scan_begin);
    uint32_t length = 1 + below(HR_MIN(header->scan_end - offset, 40));
    uint8_t *place = input->bytes + offset;
    switch (below(6)) {
    case 0:
        memmove(place, place + length, input->size - offset - length);
        input->size -= length;
        break;
    case 1: /* bits that are no code */
        for (uint32_t i = 0; i < length; i++) {
            place[i] = i % 2 ? 0 : UINT8_MAX;
        }
        break;
    case 2:
        memset(place, below(2) ? UINT8_MAX : 0, length);
        break;
    case 3: /* tables and sizes */
        input->bytes[below(header->scan_begin)] = below(256);
        break;
    default:
        *place ^= 1 << below(8);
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

static void test_wrong_entries_are_declined(void) {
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
        CHECK(!decodes(job, whole(&input.header), image));
        free(entries);
        free(image);
        free(input.bytes);
    }
}

int main(void) {
    rng = hr_rng_at(1, 0);
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    test_sound_files();
    test_wide_files();
    test_damaged_files();
    test_wrong_entries_are_declined();
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
