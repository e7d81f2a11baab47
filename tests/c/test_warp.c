/* The warp's fast paths against its definition. */
#include "check.h"
#include "device/memory.h"
#include "kernels/warp/warp.h"

#define CASES 1500
#define LONGEST 300 /* past one span of a row */
#define TALLEST 6
#define MOST_CHANNELS 5
#define MOST_VALUES (LONGEST * TALLEST * MOST_CHANNELS)

static float input[MOST_VALUES + HR_MEMORY_SLACK];
static float tables[2][LONGEST * TALLEST];

static int32_t draw_up_to(hr_rng *rng, int32_t most) {
    return 1 + (int32_t)hr_rng_below(rng, most);
}

static float draw_within(hr_rng *rng, float bound) {
    return bound * (2 * (float)hr_rng_unit(rng) - 1);
}

static hr_extents draw_extents(hr_rng *rng) {
    return (hr_extents){draw_up_to(rng, hr_rng_below(rng, 4) ? 20 : LONGEST),
                        draw_up_to(rng, TALLEST), 1};
}

static void draw_tables(hr_rng *rng) {
    static const float wild[] = {NAN, INFINITY, -INFINITY, 3e9F, -0.0F, 0.5F, 1};
    for (int axis = 0; axis < 2; axis++) {
        for (int i = 0; i < HR_COUNT(tables[axis]); i++) {
            bool is_wild = hr_rng_below(rng, 10) == 0;
            tables[axis][i] =
                is_wild ? wild[hr_rng_below(rng, HR_COUNT(wild))] : draw_within(rng, 9);
        }
    }
}

static hr_map draw_map(hr_rng *rng, hr_extents output) {
    hr_map map = {.kind = (hr_map_kind)hr_rng_below(rng, HR_MAP_GRID + 1)};
    switch (map.kind) {
    case HR_MAP_AFFINE:
        for (int row = 0; row < 2; row++) {
            for (int column = 0; column < 4; column++) {
                map.affine.rows[row][column] = (float)(row == column) + draw_within(rng, 0.7F);
            }
        }
        break;
    case HR_MAP_SPHERE:
        map.sphere = (hr_map_sphere){draw_within(rng, 9), 2, (float)draw_up_to(rng, 30)};
        break;
    case HR_MAP_JITTER:
        map.jitter = (hr_map_jitter){hr_rng_u64(rng), draw_up_to(rng, 9)};
        break;
    case HR_MAP_GRID:
        map.grid = (hr_map_grid){draw_within(rng, 0.3F), draw_within(rng, 0.3F), 0.2F, -1, 0.6F};
        break;
    default:
        map.tables = (hr_map_tables){tables[0], tables[1], output.x, 0.5F};
    }
    return map;
}

static void test_fast_paths_match_the_reference(hr_rng *rng) {
    hr_warp warp = {.in = input};
    warp.from = hr_rng_below(rng, 2) ? HR_UINT8 : HR_FLOAT32;
    warp.to = hr_rng_below(rng, 2) ? HR_UINT8 : HR_FLOAT32;
    warp.input = draw_extents(rng);
    warp.output = draw_extents(rng);
    warp.channels = draw_up_to(rng, MOST_CHANNELS);
    warp.fills = hr_rng_below(rng, 2);
    warp.fill = draw_within(rng, 400);
    warp.interp = hr_rng_below(rng, 3) ? HR_INTERP_LINEAR : HR_INTERP_NN;
    warp.map = draw_map(rng, warp.output);
    for (int32_t i = 0; i < warp.input.x * warp.input.y * warp.channels; i++) {
        hr_store_float(input, warp.from, i, 128 + draw_within(rng, 200));
    }
    size_t size = hr_dtype_size(warp.to) * warp.output.x * warp.output.y * warp.channels;
    void *expected = malloc(size);
    void *actual = malloc(size);
    CHECK(expected && actual);
    warp.out = expected;
    hr_warp_run_reference(&warp);
    warp.out = actual;
    hr_warp_run(&warp);
    CHECK(memcmp(actual, expected, size) == 0);
    free(expected);
    free(actual);
}

int main(void) {
    hr_rng rng = hr_rng_at(1, 0);
    draw_tables(&rng);
    for (int index = 0; index < CASES; index++) {
        test_fast_paths_match_the_reference(&rng);
    }
    return 0;
}
