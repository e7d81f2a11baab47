#include "ops/torchvision/actions.h"

#include <math.h>

#include "kernels/augment/neighbours.h"

#define BLUR_PASSES 3 /* of a box, along each axis */
#define MAX_BLUR_SIGMA 1000.0
#define FULL_TURN 360.0
#define DEGREE (M_PI / 180)
#define SINE_PRECISION 1e15

static void plain(const hr_leaf_action *action, const hr_action_call *call, hr_step *step) {
    *step = (hr_step){.kind = action->kind, .amount = (float)call->amount};
}

static void flip(const hr_leaf_action *action, const hr_action_call *call, hr_step *step) {
    hr_step_window upside_down = {.top = call->height - 1, .down = -1, .across = 1};
    hr_step_window mirrored = {.left = call->width - 1, .down = 1, .across = -1};
    *step =
        (hr_step){.kind = HR_STEP_WINDOW, .window = action->is_vertical ? upside_down : mirrored};
}

static int64_t to_fixed(double value) {
    return (int64_t)floor(value * (1 << HR_NEAREST_BITS) + 0.5);
}

static hr_step affine(const hr_action_call *call, double matrix[2][3]) {
    hr_step step = {.kind = call->sampling, .fill = call->fill};
    if (step.kind != HR_STEP_NEAREST) {
        memcpy(step.matrix, matrix, sizeof step.matrix);
        return step;
    }
    for (int axis = 0; axis < 2; axis++) {
        const double *row = matrix[axis];
        step.fixed[axis][0] = to_fixed(row[0]);
        step.fixed[axis][1] = to_fixed(row[1]);
        step.fixed[axis][2] = to_fixed(row[2] + row[0] / 2 + row[1] / 2);
    }
    return step;
}

static void shear(const hr_leaf_action *action, const hr_action_call *call, hr_step *step) {
    double matrix[2][3] = {{1, 0, 0}, {0, 1, 0}};
    matrix[action->is_vertical][!action->is_vertical] = call->amount;
    *step = affine(call, matrix);
}

/* The picture moves left, or up. By whole pixels, any filter just copies. */
static void shift(const hr_leaf_action *action, const hr_action_call *call, hr_step *step) {
    int32_t side = action->is_vertical ? call->height : call->width;
    double pixels = action->is_relative ? call->amount * side : call->amount;
    pixels = HR_CLAMP(action->is_whole ? truncf((float)pixels) : pixels, -side, side);
    if (call->sampling == HR_STEP_NEAREST || pixels == floor(pixels)) {
        *step = HR_COPY_STEP;
        step->fill = call->fill;
        int32_t *start = action->is_vertical ? &step->window.top : &step->window.left;
        *start = (int32_t)floor(pixels + 0.5);
        return;
    }
    double matrix[2][3] = {{1, 0, 0}, {0, 1, 0}};
    matrix[action->is_vertical][2] = pixels;
    *step = affine(call, matrix);
}

/* Anticlockwise, about the centre. Rounding the sines makes quarter turns exact. */
static void rotate(const hr_leaf_action *action, const hr_action_call *call, hr_step *step) {
    (void)action;
    double angle = -fmod(call->amount, FULL_TURN) * DEGREE;
    double cosine = rint(cos(angle) * SINE_PRECISION) / SINE_PRECISION;
    double sine = rint(sin(angle) * SINE_PRECISION) / SINE_PRECISION;
    double x = call->width / 2.0;
    double y = call->height / 2.0;
    double matrix[2][3] = {
        {cosine, sine, x - (cosine * x + sine * y)},
        {-sine, cosine, y - (cosine * y - sine * x)},
    };
    *step = affine(call, matrix);
}

/* The radius, with a fraction, of the box that has this variance (Gwosdek and others, 2011). */
static float box_radius(float variance) {
    float whole = floorf((sqrtf(12 * variance + 1) - 1) / 2);
    float excess = (2 * whole + 1) * (whole * (whole + 1) - 3 * variance);
    return whole + excess / (6 * (variance - (whole + 1) * (whole + 1)));
}

/* Pillow's GaussianBlur filter. */
static void blur(const hr_leaf_action *action, const hr_action_call *call, hr_step *steps) {
    float sigma = (float)fmin(fabs(call->amount), MAX_BLUR_SIGMA);
    float radius = box_radius(sigma * sigma / BLUR_PASSES);
    const uint32_t one = 1U << HR_BOX_BITS;
    hr_box_blur box = {.radius = (int32_t)radius};
    box.inner_weight = (uint32_t)((float)one / (2 * radius + 1));
    box.outer_weight = (one - (2 * box.radius + 1) * box.inner_weight) / 2;
    for (int pass = 0; pass < action->step_count; pass++) {
        box.is_vertical = pass >= BLUR_PASSES;
        steps[pass] = (hr_step){.kind = HR_STEP_BOX_BLUR, .box = box};
    }
}

static const hr_leaf_action actions[] = {
    {"contrast", plain, 1, .kind = HR_STEP_CONTRAST},
    {"autocontrast", plain, 1, .kind = HR_STEP_AUTOCONTRAST},
    {"equalize", plain, 1, .kind = HR_STEP_EQUALIZE},
    {"brightness", plain, 1, .kind = HR_STEP_BRIGHTNESS},
    {"posterize", plain, 1, .kind = HR_STEP_POSTERIZE},
    {"solarize", plain, 1, .kind = HR_STEP_SOLARIZE},
    {"solarize_add", plain, 1, .kind = HR_STEP_SOLARIZE_ADD},
    {"saturation", plain, 1, .kind = HR_STEP_SATURATION},
    {"hue", plain, 1, .kind = HR_STEP_HUE},
    {"sharpness", plain, 1, .kind = HR_STEP_SHARPNESS},
    {"blur", blur, .step_count = 2 * BLUR_PASSES},
    {"rotate", rotate, .step_count = 1},
    {"flip_x", flip, 1, .is_vertical = false},
    {"flip_y", flip, 1, .is_vertical = true},
    {"shear_x", shear, 1, .is_vertical = false},
    {"shear_y", shear, 1, .is_vertical = true},
    {"shift_x", shift, 1, .is_vertical = false},
    {"shift_y", shift, 1, .is_vertical = true},
    {"relative_shift_x", shift, 1, .is_relative = true},
    {"relative_shift_y", shift, 1, .is_relative = true, .is_vertical = true},
    {"whole_relative_shift_x", shift, 1, .is_relative = true, .is_whole = true},
    {"whole_relative_shift_y", shift, 1, .is_relative = true, .is_whole = true,
     .is_vertical = true},
};

const hr_leaf_action *hr_find_action(const char *name) {
    for (int i = 0; i < HR_COUNT(actions); i++) {
        if (strcmp(actions[i].name, name) == 0) {
            return &actions[i];
        }
    }
    return NULL;
}
