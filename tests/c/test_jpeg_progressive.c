/* Our decoder of progressive files against libjpeg-turbo, over random sequences of scans. */
#include "jpeg_files.h"

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/progression.h"
#include "codecs/jpeg/progressive.h"

enum {
    GUARD = 0xA5,
    MAX_SHIFT = 2,
};

typedef struct script {
    jpeg_scan_info scans[HR_JPEG_MAX_SCANS];
    int count;
} script;

static hr_arena scratch;

/* A first scan, and then a refinement for each bit that it left out. */
static void add_band(script *plan, jpeg_scan_info scan) {
    scan.Al = below(MAX_SHIFT + 1);
    for (; scan.Al >= 0; scan.Ah = scan.Al--) {
        plan->scans[plan->count++] = scan;
    }
}

static script random_script(int components) {
    script plan = {0};
    int alone = components == 1 ? 1 : below(components + 1);
    for (int c = 0; c < alone; c++) {
        add_band(&plan, (jpeg_scan_info){.comps_in_scan = 1, .component_index = {c}});
    }
    if (alone < components) {
        add_band(&plan, (jpeg_scan_info){.comps_in_scan = components - alone,
                                         .component_index = {alone, alone + 1, alone + 2}});
    }
    for (int c = 0; c < components; c++) {
        int last = HR_JPEG_BLOCK_VALUES - 1;
        int split = below(2) ? last : 1 + below(last);
        add_band(&plan, (jpeg_scan_info){1, {c}, .Ss = 1, .Se = split});
        if (split < last) {
            add_band(&plan, (jpeg_scan_info){1, {c}, .Ss = split + 1, .Se = last});
        }
    }
    return plan;
}

/* Its header gives the size, and all its scans as one. */
static file progressive_file(int max_extent) {
    recipe how = random_recipe(max_extent);
    script plan = random_script(how.components);
    how.restart_interval = 0;
    how.scans = plan.scans;
    how.scan_count = plan.count;
    file input = encode(how);
    hr_jpeg_progression progression;
    CHECK(hr_jpeg_parse_progression(input.bytes, input.size, &progression));
    CHECK(progression.scan_count == plan.count);
    input.header = progression.header;
    input.header.scan_begin = progression.scans[0].begin;
    input.header.scan_end = progression.scans[plan.count - 1].end;
    return input;
}

/* Whether our decoder takes the region. If it does, its pixels must be libjpeg-turbo's. */
static bool decodes(const file *input, hr_region region) {
    hr_color color = below(2) ? HR_COLOR_RGB : (hr_color)below(HR_COLOR_ANY);
    size_t channels = hr_color_channels(color);
    size_t stride = region.width * channels + 1;
    uint8_t *pixels = memset(allocate(stride * region.height), GUARD, stride * region.height);
    hr_image_target target = {region, color, pixels, (int64_t)stride, false};
    bool decoded = false;
    CHECK_OK(hr_jpeg_decode_progressive(input->bytes, input->size, &target, &scratch, &decoded));
    uint8_t *image = decoded ? decode_with_libjpeg(input, color) : NULL;
    for (int y = 0; y < region.height; y++) {
        size_t first = (size_t)(region.y + y) * input->header.width + region.x;
        CHECK(!image || memcmp(pixels + y * stride, image + first * channels, stride - 1) == 0);
        CHECK(pixels[(y + 1) * stride - 1] == GUARD);
    }
    free(image);
    free(pixels);
    return decoded;
}

static void test_sound_files(int count, int max_extent) {
    for (int i = 0; i < count; i++) {
        file input = progressive_file(max_extent);
        CHECK(decodes(&input, whole(&input.header)));
        CHECK(decodes(&input, random_region(&input.header)));
        free(input.bytes);
    }
}

static void test_damaged_files(int count) {
    int decoded = 0;
    for (int i = 0; i < count; i++) {
        file input = progressive_file(50);
        damage(&input);
        hr_jpeg_progression progression;
        if (hr_jpeg_parse_progression(input.bytes, input.size, &progression) &&
            progression.header.height * (int64_t)progression.header.width < 1 << 18) {
            input.header = progression.header;
            decoded +=
                decodes(&input, below(2) ? whole(&input.header) : random_region(&input.header));
        }
        free(input.bytes);
    }
    CHECK(decoded > count / 20 && decoded < count * 3 / 4);
}

int main(void) {
    rng = hr_rng_at(3, 0);
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    test_sound_files(200, 6);
    test_sound_files(600, 50);
    test_sound_files(30, 400);
    test_damaged_files(4000);
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
