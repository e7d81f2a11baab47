#include "ops/warp/warper.h"

#include "device/jobs.h"

/* The axes of a layout [F][D]HW[C]. */
typedef struct warp_layout {
    const char *letters;
    bool sequence, volume, has_channels;
} warp_layout;

/* False if the layout does not suit. */
static bool read_layout(const hr_spec *spec, warp_layout *layout) {
    static const char *const by_rank[HR_MAX_DIMS + 1] = {[2] = "HW", [3] = "HWC", [4] = "DHWC"};
    const char *rest = spec->layout[0] != '\0' ? spec->layout : by_rank[spec->ndim];
    *layout = (warp_layout){.letters = rest};
    if (!rest) {
        return false;
    }
    layout->sequence = *rest == 'F';
    rest += layout->sequence;
    layout->volume = *rest == 'D';
    rest += layout->volume;
    layout->has_channels = strcmp(rest, "HWC") == 0;
    return layout->has_channels || strcmp(rest, "HW") == 0;
}

static hr_status check_interp(hr_interp interp, bool volume) {
    if (interp == HR_INTERP_GAUSSIAN) {
        return hr_fail(HR_INVALID, "INTERP_GAUSSIAN is only for resizing");
    }
    if (volume && (interp == HR_INTERP_CUBIC || interp == HR_INTERP_LANCZOS3)) {
        return hr_fail(HR_INVALID, "a volume needs INTERP_NN or INTERP_LINEAR");
    }
    return HR_OK;
}

hr_status hr_warper_infer(hr_inference *inference, hr_dtype dtype, hr_interp interp,
                          bool takes_volumes) {
    const hr_spec *input = &inference->inputs[0];
    warp_layout layout;
    if (!read_layout(input, &layout) || (layout.volume && !takes_volumes)) {
        return hr_fail(HR_INVALID,
                       "the layout must be %s, or a sequence of such, but the input has %d axes "
                       "and the layout \"%s\"",
                       takes_volumes ? "HWC or DHWC" : "HWC", input->ndim, input->layout);
    }
    inference->outputs[0] =
        hr_spec_of(dtype == HR_NO_TYPE ? input->dtype : dtype, input->ndim, layout.letters);
    return check_interp(interp, layout.volume);
}

static hr_status check_size(const char *role, const hr_tensor *tensor, warp_layout layout) {
    double elements = 1;
    bool fits = true;
    for (int axis = layout.sequence; axis < tensor->spec.ndim; axis++) {
        fits = fits && tensor->shape[axis] <= HR_WARP_MAX_EXTENT;
        elements *= (double)tensor->shape[axis];
    }
    if (!fits || elements > INT32_MAX) {
        return hr_fail(HR_BAD_SAMPLE,
                       "an %s of shape %s is too large: the limits are %d pixels a side and %d "
                       "values in a frame",
                       role, hr_format_shape(tensor->shape, tensor->spec.ndim).text,
                       HR_WARP_MAX_EXTENT, INT32_MAX);
    }
    return HR_OK;
}

/* As in DALI, a fill that these types cannot hold saturates before it is blended. */
static float fill_for(hr_dtype dtype, float value) {
    switch (dtype) {
    case HR_UINT8:
        return hr_round_uint8(value);
    case HR_INT16:
        return (float)hr_round_narrow(value, INT16_MIN, INT16_MAX);
    default:
        return value;
    }
}

hr_status hr_warper_start(hr_sample *sample, hr_warp_sampling sampling) {
    const hr_tensor *input = sample->inputs[0];
    warp_layout layout;
    read_layout(&input->spec, &layout);
    HR_TRY(check_size("input", input, layout));
    const int64_t *plane = input->shape + layout.sequence + layout.volume;
    hr_extents extents = {(int32_t)plane[1], (int32_t)plane[0],
                          layout.volume ? (int32_t)plane[-1] : 1};
    hr_dtype to = sample->outputs[0]->spec.dtype;
    hr_warp_plan *plan = sample->plan;
    plan->frames = layout.sequence ? input->shape[0] : 1;
    plan->warp = (hr_warp){
        .from = input->spec.dtype,
        .to = to,
        .input = extents,
        .output = extents,
        .channels = layout.has_channels ? (int32_t)plane[2] : 1,
        .volume = layout.volume,
        .fills = sampling.fills,
        .fill = fill_for(to, sampling.fill),
        .interp = sampling.interp == HR_INTERP_TRIANGULAR ? HR_INTERP_LINEAR : sampling.interp,
        .map = {.kind = HR_MAP_AFFINE, .affine = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}},
    };
    return HR_OK;
}

hr_status hr_warper_extent(double extent, int32_t *result) {
    if (!(extent >= 0 && extent <= HR_WARP_MAX_EXTENT)) {
        return hr_fail(HR_INVALID, "an output extent must be from 0 to %d, but is %g",
                       HR_WARP_MAX_EXTENT, extent);
    }
    *result = (int32_t)extent;
    return HR_OK;
}

hr_status hr_warper_finish(hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    hr_tensor *output = sample->outputs[0];
    hr_warp_plan *plan = sample->plan;
    warp_layout layout;
    read_layout(&input->spec, &layout);
    memcpy(output->shape, input->shape, sizeof output->shape);
    int64_t *plane = output->shape + layout.sequence + layout.volume;
    plane[0] = plan->warp.output.y;
    plane[1] = plan->warp.output.x;
    if (layout.volume) {
        plane[-1] = plan->warp.output.z;
    }
    HR_TRY(check_size("output", output, layout));
    if (hr_tensor_elements(output) == 0) {
        plan->frames = 0;
    } else if (hr_tensor_elements(input) == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the input is empty, and cannot fill an output that is not");
    }
    return HR_OK;
}

static hr_warp warp_of_frame(const hr_warp_plan *plan, const hr_tensor *in, const hr_tensor *out,
                             int64_t frame) {
    hr_warp warp = plan->warp;
    warp.in = (const char *)in->data + hr_tensor_bytes(in) / plan->frames * frame;
    warp.out = (char *)out->data + hr_tensor_bytes(out) / plan->frames * frame;
    if (plan->frame_affine) {
        warp.map.affine = plan->frame_affine[frame];
    }
    return warp;
}

hr_status hr_warper_run(hr_sample *sample) {
    const hr_warp_plan *plan = sample->plan;
    for (int64_t frame = 0; frame < plan->frames; frame++) {
        hr_warp warp = warp_of_frame(plan, sample->inputs[0], sample->outputs[0], frame);
        hr_warp_run(&warp);
    }
    return HR_OK;
}

hr_status hr_warper_launch(hr_launch *batch) {
    const hr_warp_plan *plans = batch->plans;
    int64_t frames = 0;
    for (int i = 0; i < batch->count; i++) {
        frames += plans[i].frames;
    }
    if (frames > INT32_MAX) {
        return hr_fail(HR_INVALID, "a batch can have at most %d frames", INT32_MAX);
    }
    hr_job_list list = hr_job_list_of(batch->queue, sizeof(hr_warp), (int)frames);
    for (int i = 0; i < batch->count; i++) {
        for (int64_t frame = 0; frame < plans[i].frames; frame++) {
            hr_warp warp =
                warp_of_frame(&plans[i], &batch->inputs[0][i], &batch->outputs[0][i], frame);
            HR_TRY(hr_warp_enqueue(&list, &warp));
        }
    }
    hr_warp_launch(&list);
    return HR_OK;
}
