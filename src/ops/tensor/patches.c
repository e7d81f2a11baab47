/* The packed patches of a sample's images or clips, and their grids. */
#include "kernels/move/patches.h"

#include "device/jobs.h"
#include "operator/operator.h"

#define GRID_AXES 3
#define MAX_SIDE 256

typedef struct patch_args {
    int64_t patch_size, merge_size, temporal_patch_size;
    hr_floats mean, std;
    hr_dtype dtype;
    bool end_to_end;
} patch_args;

typedef struct patch_state {
    uint32_t values[HR_PATCH_CHANNELS * HR_PATCH_LEVELS];
} patch_state;

#define SIDE_ROW(field, text)                                                                      \
    {HR_FIELD(patch_args, field, HR_ARG_INT), .flags = HR_ARG_REQUIRED, HR_RANGE(1, MAX_SIDE),     \
     .help = (text)}

static const hr_arg_info form_rows[] = {
    SIDE_ROW(patch_size, "The side of a patch, in pixels."),
    SIDE_ROW(merge_size, "The side of a square of patches that follow each other."),
    SIDE_ROW(temporal_patch_size, "The frames in a patch."),
    {0},
};

static const hr_arg_info value_rows[] = {
    {HR_FIELD(patch_args, mean, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED,
     .help = "For each channel, of values from 0 to 1."},
    {HR_FIELD(patch_args, std, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED, .help = "Likewise."},
    {HR_FIELD(patch_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32), .help = "Of the output."},
    {HR_FIELD(patch_args, end_to_end, HR_ARG_BOOL), .flags = HR_ARG_UNRECORDED,
     .help = "Waits for the batch's shapes, to lay its samples out on the host as on the GPU."},
    {0},
};

static const hr_kernel kernel = {"patches", "cut_patches", HR_PATCHING_THREADS};

static uint32_t bits_of(float value, hr_dtype dtype) {
    if (dtype == HR_FLOAT32) {
        return hr_float_bits(value);
    }
    return dtype == HR_FLOAT16 ? hr_float_to_half(value) : hr_float_to_bfloat(value);
}

static hr_status setup(const hr_setup *context) {
    const patch_args *args = context->args;
    if (!hr_dtype_is_float(args->dtype) || args->dtype == HR_FLOAT64) {
        return hr_fail(HR_INVALID, "dtype must be FLOAT, FLOAT16 or BFLOAT16, not %s",
                       hr_dtype_name(args->dtype));
    }
    if (args->mean.count != HR_PATCH_CHANNELS || args->std.count != HR_PATCH_CHANNELS) {
        return hr_fail(HR_INVALID, "mean and std need a value each for red, green and blue");
    }
    uint32_t *bits = ((patch_state *)context->state)->values;
    for (int channel = 0; channel < HR_PATCH_CHANNELS; channel++) {
        if (!(args->std.values[channel] > 0)) {
            return hr_fail(HR_INVALID, "std must be positive");
        }
        for (int level = 0; level < HR_PATCH_LEVELS; level++) {
            float centred = (float)level / UINT8_MAX - args->mean.values[channel];
            *bits++ = bits_of(centred / args->std.values[channel], args->dtype);
        }
    }
    return HR_OK;
}

static hr_status check_inputs(const hr_inference *inference) {
    for (int i = 0; i < inference->input_count; i++) {
        const hr_spec *spec = &inference->inputs[i];
        if (spec->dtype != HR_UINT8 ||
            (strcmp(spec->layout, "HWC") != 0 && strcmp(spec->layout, "FHWC") != 0)) {
            return hr_fail(HR_INVALID, "takes uint8 with the layout HWC or FHWC, but got %s",
                           hr_format_spec(spec).text);
        }
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(((const patch_args *)inference->args)->dtype, 2, "");
    return check_inputs(inference);
}

/* All but where its output and its values lie. */
static hr_patching_job job_of(const patch_args *args, const hr_tensor *input) {
    int rows_axis = hr_spec_axis(&input->spec, 'H');
    return (hr_patching_job){
        .in = input->data,
        .form = {(int32_t)args->patch_size, (int32_t)args->merge_size,
                 (int32_t)args->temporal_patch_size, (int32_t)hr_dtype_size(args->dtype)},
        .frames = (int32_t)hr_shape_volume(input->shape, 0, rows_axis),
        .height = (int32_t)input->shape[rows_axis],
        .width = (int32_t)input->shape[rows_axis + 1],
    };
}

static int64_t output_bytes(const hr_patching_job *job) {
    return hr_patch_count(job) * hr_patch_elements(job->form) * job->form.element_size;
}

static hr_status check_shape(const patch_args *args, const hr_tensor *input) {
    const int64_t *frame = &input->shape[hr_spec_axis(&input->spec, 'H')];
    int side = (int)(args->patch_size * args->merge_size);
    bool fits = frame[0] % side == 0 && frame[1] % side == 0 && frame[2] == HR_PATCH_CHANNELS &&
                hr_store_fits(frame[0], frame[1], frame[2]);
    int64_t frames = hr_shape_volume(input->shape, 0, hr_spec_axis(&input->spec, 'H'));
    if (frames > HR_MAX_VIDEO_FRAMES) {
        return hr_fail(HR_INVALID, "the shape %s is past the limit of %d frames",
                       hr_format_shape(input->shape, input->spec.ndim).text, HR_MAX_VIDEO_FRAMES);
    }
    if (!fits && frames * frame[0] * frame[1] > 0) {
        return hr_fail(HR_INVALID, "takes RGB whose sides are multiples of %d, not the shape %s",
                       side, hr_format_shape(input->shape, input->spec.ndim).text);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    int64_t *shape = sample->outputs[0]->shape;
    for (int i = 0; i < sample->input_count; i++) {
        HR_TRY(check_shape(sample->args, sample->inputs[i]));
        hr_patching_job job = job_of(sample->args, sample->inputs[i]);
        shape[0] += hr_patch_count(&job);
        shape[1] = hr_patch_elements(job.form);
    }
    return HR_OK;
}

static bool lies_end_to_end(const void *args) {
    return ((const patch_args *)args)->end_to_end;
}

static hr_status lay_out(hr_whole_batch *batch) {
    int64_t *offsets = hr_arena_allocate(batch->memory, (batch->count + 1) * sizeof *offsets);
    if (!offsets) {
        return HR_NO_MEMORY;
    }
    offsets[0] = 0;
    for (int sample = 0; sample < batch->count; sample++) {
        offsets[sample + 1] = offsets[sample];
        for (int i = 0; i < batch->input_count; i++) {
            hr_patching_job job = job_of(batch->args, &batch->inputs[i][sample]);
            offsets[sample + 1] += output_bytes(&job);
        }
    }
    batch->offsets = offsets;
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    uint8_t *out = sample->outputs[0]->data;
    for (int i = 0; i < sample->input_count; i++) {
        hr_patching_job job = job_of(sample->args, sample->inputs[i]);
        job.values = ((const patch_state *)sample->state)->values;
        job.out = out;
        hr_cut_patches(&job);
        out += output_bytes(&job);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    const uint32_t *values = hr_queue_upload(batch->queue, batch->state, sizeof(patch_state));
    if (!values) {
        return HR_NO_MEMORY;
    }
    hr_job_list jobs =
        hr_job_list_of(batch->queue, sizeof(hr_patching_job), batch->count * batch->input_count);
    for (int sample = 0; sample < batch->count; sample++) {
        uint8_t *out = batch->outputs[0][sample].data;
        for (int i = 0; i < batch->input_count; i++) {
            hr_patching_job job = job_of(batch->args, &batch->inputs[i][sample]);
            job.values = values;
            job.out = out;
            int64_t tiles = HR_DIVIDE_UP(hr_patch_count(&job), HR_PATCHES_PER_TILE);
            if (tiles > 0) {
                HR_TRY(hr_job_list_add(&jobs, &job, tiles));
                out += output_bytes(&job);
            }
        }
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(patches) = {
    .info =
        {
            .name = "_patches",
            .help = "Normalises images or clips, and gives a row for each of their patches.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{form_rows, 0}, {value_rows, 0}},
    .args_size = sizeof(patch_args),
    .state_size = sizeof(patch_state),
    .takes_whole_batch = lies_end_to_end,
    .summarize = lay_out,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};

static hr_status infer_grids(hr_inference *inference) {
    inference->outputs[0] = hr_spec_of(HR_INT64, 2, "");
    return check_inputs(inference);
}

static hr_status plan_grids(hr_sample *sample) {
    int64_t *shape = sample->outputs[0]->shape;
    for (int i = 0; i < sample->input_count; i++) {
        shape[0] += hr_tensor_elements(sample->inputs[i]) > 0 ? 1 : 0;
    }
    shape[1] = GRID_AXES;
    return HR_OK;
}

static hr_status write_grids(hr_sample *sample) {
    int64_t *extent = sample->outputs[0]->data;
    for (int i = 0; i < sample->input_count; i++) {
        if (hr_tensor_elements(sample->inputs[i]) > 0) {
            hr_patching_job job = job_of(sample->args, sample->inputs[i]);
            *extent++ = HR_DIVIDE_UP(job.frames, job.form.depth);
            *extent++ = job.height / job.form.size;
            *extent++ = job.width / job.form.size;
        }
    }
    return HR_OK;
}

HR_OPERATOR(patch_grids) = {
    .info =
        {
            .name = "_patch_grids",
            .help = "Counts the patches in time, down and across, for each input that has any.",
            .min_inputs = 1,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{form_rows, 0}},
    .args_size = sizeof(patch_args),
    .infer = infer_grids,
    .plan = plan_grids,
    .run = write_grids,
};
