/* torchvision's Pad, CenterCrop and RandomCrop. */
#include "ops/torchvision/draws.h"
#include "ops/torchvision/steps.h"

typedef enum placement {
    PLACE_WHOLE,
    PLACE_CENTER,
    PLACE_RANDOM,
} placement;

typedef struct crop_args {
    int placement;
    hr_ints size, before, after, fill;
    bool pad_if_needed;
    int padding_mode;
} crop_args;

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(crop_args, placement, HR_ARG_CHOICE), HR_CHOICES("whole", "center", "random"),
     .help = "Which part of the padded image to give."},
    {HR_FIELD(crop_args, size, HR_ARG_INTS), HR_DEFAULT(1, 1), HR_RANGE(1, HR_STEP_MAX_SIDE),
     .help = "The height and width of that part, unless it is the whole."},
    {HR_FIELD(crop_args, before, HR_ARG_INTS), HR_DEFAULT(0, 0),
     HR_RANGE(-HR_STEP_MAX_SIDE, HR_STEP_MAX_SIDE),
     .help = "The padding at the top and on the left."},
    {HR_FIELD(crop_args, after, HR_ARG_INTS), HR_DEFAULT(0, 0),
     HR_RANGE(-HR_STEP_MAX_SIDE, HR_STEP_MAX_SIDE),
     .help = "The padding at the bottom and on the right."},
    {HR_FIELD(crop_args, fill, HR_ARG_INTS), HR_DEFAULT(0, 0, 0), HR_RANGE(0, UINT8_MAX),
     .help = "The colour of constant padding."},
    {HR_FIELD(crop_args, pad_if_needed, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "For a random part: pads both ends of a side that is too short by what it lacks."},
    {HR_FIELD(crop_args, padding_mode, HR_ARG_CHOICE),
     HR_CHOICES("constant", "edge", "reflect", "symmetric"), .help = "What the padding holds."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const crop_args *args = context->args;
    if (args->size.count != 2 || args->before.count != 2 || args->after.count != 2 ||
        args->fill.count != HR_RGB) {
        return hr_fail(HR_INVALID, "a size or a padding needs two numbers, and `fill` three");
    }
    return HR_OK;
}

/* Sets the output's extent along an axis, and gives where it starts in the input. */
static hr_status place(hr_sample *sample, int axis, int32_t *start) {
    const crop_args *args = sample->args;
    int64_t before = args->before.values[axis];
    int64_t padded = before + sample->inputs[0]->shape[axis] + args->after.values[axis];
    int64_t size = args->placement == PLACE_WHOLE ? padded : args->size.values[axis];
    int64_t room = padded - size;
    if (size < 1 || size > HR_STEP_MAX_SIDE) {
        return hr_fail(HR_BAD_SAMPLE, "a side would have %lld pixels, but must have 1 to %d",
                       (long long)size, HR_STEP_MAX_SIDE);
    }
    if (args->placement == PLACE_RANDOM && room < 0 && !args->pad_if_needed) {
        return hr_fail(HR_BAD_SAMPLE, "a crop of %s does not fit an image of %s",
                       hr_format_shape(args->size.values, 2).text,
                       hr_format_shape(sample->inputs[0]->shape, 2).text);
    }
    int64_t offset = room < 0 ? room / 2 : (int64_t)rint((double)room / 2);
    if (args->placement == PLACE_RANDOM) {
        offset = HR_MIN(room, 0) + hr_draw_up_to(&sample->rng, HR_MAX(room, -room));
    }
    sample->outputs[0]->shape[axis] = size;
    *start = (int32_t)(offset - before);
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const crop_args *args = sample->args;
    const int64_t *fill = args->fill.values;
    hr_steps *steps = sample->plan;
    HR_TRY(hr_steps_start(sample, 1));
    hr_step step = HR_COPY_STEP;
    step.fill = hr_rgb_of((int32_t)fill[0], (int32_t)fill[1], (int32_t)fill[2]);
    step.window.padding = (hr_step_padding)args->padding_mode;
    HR_TRY(place(sample, 0, &step.window.top));
    HR_TRY(place(sample, 1, &step.window.left));
    steps->list[steps->count++] = step;
    return HR_OK;
}

static bool input_region(const hr_sample *sample, hr_region *region) {
    const hr_step_window *window = &((const hr_steps *)sample->plan)->list[0].window;
    const int64_t *in = sample->inputs[0]->shape;
    const int64_t *out = sample->outputs[0]->shape;
    *region = (hr_region){window->top, window->left, (int32_t)out[0], (int32_t)out[1]};
    return region->y >= 0 && region->x >= 0 && region->y + out[0] <= in[0] &&
           region->x + out[1] <= in[1];
}

HR_OPERATOR(torchvision_crop) = {
    .info =
        {
            .name = "_torchvision.crop",
            .help = "Pads an image, and gives all of it, its centre or a random part.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_RANDOM | HR_OP_INTERNAL,
        },
    .arg_groups = {{crop_rows, 0}},
    .args_size = sizeof(crop_args),
    .plan_size = sizeof(hr_steps),
    .setup = setup,
    .infer = hr_steps_infer,
    .plan = plan,
    .run = hr_steps_run,
    .launch = hr_steps_launch,
    .input_region = input_region,
};
