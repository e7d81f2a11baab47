/* The loops of each augmentation step against its definition, one pixel at a time. */
#include "base/random.h"
#include "check.h"
#include "kernels/augment/neighbours.h"

#define CASES 100
#define MAX_HEIGHT 12
#define MAX_WIDTH 150
#define MAX_BYTES (MAX_HEIGHT * MAX_WIDTH * HR_RGB + 1)

static double draw_signed(hr_rng *rng, double limit) {
    return (2 * hr_rng_unit(rng) - 1) * limit;
}

static int32_t draw_side(hr_rng *rng, int32_t limit) {
    return 1 + (int32_t)hr_rng_below(rng, limit);
}

static void draw_map(hr_rng *rng, hr_step *step) {
    for (int axis = 0; axis < 2; axis++) {
        for (int term = 0; term < 3; term++) {
            double value = (axis == term) + draw_signed(rng, term == 2 ? MAX_HEIGHT : 0.3);
            if (step->kind == HR_STEP_NEAREST) {
                step->fixed[axis][term] = (int64_t)(value * (1 << HR_NEAREST_BITS));
            } else {
                step->matrix[axis][term] = value;
            }
        }
    }
}

static hr_step draw_step(hr_rng *rng, hr_step_kind kind) {
    hr_step step = {.kind = kind, .fill = hr_rng_u32(rng)};
    if (kind >= HR_STEP_NEAREST) {
        draw_map(rng, &step);
    } else if (kind == HR_STEP_WINDOW) {
        step.window = (hr_step_window){
            .top = (int32_t)draw_signed(rng, MAX_HEIGHT),
            .left = (int32_t)draw_signed(rng, MAX_WIDTH),
            .down = hr_rng_below(rng, 2) ? 1 : -1,
            .across = hr_rng_below(rng, 2) ? 1 : -1,
            .padding = (hr_step_padding)hr_rng_below(rng, HR_STEP_PAD_SYMMETRIC + 1),
        };
    } else if (kind == HR_STEP_BOX_BLUR) {
        const uint32_t eighth = 1U << (HR_BOX_BITS - 3);
        step.box = (hr_box_blur){1, 2 * eighth, eighth, hr_rng_below(rng, 2)};
    } else {
        step.amount = (float)draw_signed(rng, hr_rng_below(rng, 2) ? 2 : UINT8_MAX);
    }
    return step;
}

static void test_matches_reference(hr_rng *rng, hr_step_kind kind) {
    uint8_t in[MAX_BYTES];
    uint8_t found[MAX_BYTES] = {0};
    uint8_t expected[MAX_BYTES] = {0};
    for (int i = 0; i < MAX_BYTES; i++) {
        in[i] = (uint8_t)hr_rng_u32(rng);
    }
    hr_step_job job = {.step = draw_step(rng, kind), .in = in, .out = found};
    job.height = draw_side(rng, MAX_HEIGHT);
    job.width = draw_side(rng, MAX_WIDTH);
    job.out_height = kind == HR_STEP_WINDOW ? draw_side(rng, MAX_HEIGHT) : job.height;
    job.out_width = kind == HR_STEP_WINDOW ? draw_side(rng, MAX_WIDTH) : job.width;
    hr_step_run(&job);
    job.out = expected;
    hr_step_run_reference(&job);
    CHECK(memcmp(found, expected, sizeof found) == 0);
}

int main(void) {
    for (int kind = 0; kind <= HR_STEP_FADING; kind++) {
        for (int i = 0; i < CASES; i++) {
            hr_rng rng = hr_rng_at(kind, i);
            test_matches_reference(&rng, (hr_step_kind)kind);
        }
    }
    return 0;
}
