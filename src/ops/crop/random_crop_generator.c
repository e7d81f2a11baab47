#include "kernels/convert.h"
#include "operator/operator.h"
#include "ops/crop/random_window.h"

enum {
    ANCHOR_OUTPUT,
    SHAPE_OUTPUT,
    OUTPUT_COUNT
};

static hr_status setup(const hr_setup *context) {
    return hr_random_window_check(context->args);
}

static hr_status infer(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (in->ndim != 1 || hr_dtype_is_float(in->dtype)) {
        return hr_fail(HR_INVALID, "needs a shape, as a list of integers, not %s",
                       hr_format_spec(in).text);
    }
    inference->outputs[ANCHOR_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    inference->outputs[SHAPE_OUTPUT] = hr_spec_of(HR_INT32, 1, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    if (sample->inputs[0]->shape[0] < 2) {
        return hr_fail(HR_INVALID, "the shape must start with a height and a width");
    }
    sample->outputs[ANCHOR_OUTPUT]->shape[0] = 2;
    sample->outputs[SHAPE_OUTPUT]->shape[0] = 2;
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    double height = hr_load_double(in->data, in->spec.dtype, 0);
    double width = hr_load_double(in->data, in->spec.dtype, 1);
    if (HR_MIN(height, width) < 0 || HR_MAX(height, width) > INT32_MAX) {
        return hr_fail(HR_INVALID, "no image is %g by %g pixels", height, width);
    }
    hr_region window =
        hr_random_window(sample->args, &sample->rng, (int32_t)height, (int32_t)width);
    int32_t *anchor = sample->outputs[ANCHOR_OUTPUT]->data;
    int32_t *shape = sample->outputs[SHAPE_OUTPUT]->data;
    anchor[0] = window.y;
    anchor[1] = window.x;
    shape[0] = window.height;
    shape[1] = window.width;
    return HR_OK;
}

HR_OPERATOR(random_crop_generator) = {
    .info =
        {
            .name = "random_crop_generator",
            .help = "Draws a window for an image of the given shape, HW or HWC, and gives its "
                    "anchor and shape, each as y and x.\n\n"
                    "With the same seed, random_resized_crop draws the same windows.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = OUTPUT_COUNT,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{hr_random_window_rows, 0}},
    .args_size = sizeof(hr_random_window_args),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
};
