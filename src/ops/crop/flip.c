#include "ops/crop/view.h"

typedef struct flip_args {
    int64_t horizontal, vertical, depthwise;
} flip_args;

static const hr_arg_info flip_rows[] = {
    {HR_FIELD(flip_args, horizontal, HR_ARG_INT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "If not 0, left and right change places. It is on unless switched off."},
    {HR_FIELD(flip_args, vertical, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "If not 0, top and bottom change places."},
    {HR_FIELD(flip_args, depthwise, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "If not 0, a volume's planes are reversed. A clip's frames never are."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    return hr_view_infer(inference, HR_GUESS_CLIP);
}

static hr_status plan(hr_sample *sample) {
    const flip_args *args = sample->args;
    hr_view *view = hr_view_start(sample, HR_GUESS_CLIP);
    if (args->horizontal) {
        hr_view_reverse(view, 'W');
    }
    if (args->vertical) {
        hr_view_reverse(view, 'H');
    }
    if (args->depthwise) {
        hr_view_reverse(view, 'D');
    }
    hr_view_finish(sample);
    return HR_OK;
}

HR_OPERATOR(flip) = {
    .info =
        {
            .name = "flip",
            .help = "Reverses images, clips or volumes along the chosen axes.\n\n"
                    "Input with no layout is taken as HW, HWC, FHWC or FDHWC.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{flip_rows, 0}},
    .args_size = sizeof(flip_args),
    .infer = infer,
    .plan = plan,
    HR_VIEW_OPERATOR,
};
