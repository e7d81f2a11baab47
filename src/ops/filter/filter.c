#include <strings.h>

#include "kernels/filters/correlate.h"
#include "ops/filter/separable.h"

#define MAX_WEIGHTS (1 << 20)

enum {
    DATA,
    WEIGHTS,
    FILL
};
enum {
    MODE_SAME,
    MODE_VALID
};

typedef struct filter_args {
    hr_ints anchor;
    const char *border;
    int mode;
    hr_dtype dtype;
} filter_args;

static const hr_arg_info filter_rows[] = {
    {HR_FIELD(filter_args, anchor, HR_ARG_INTS), HR_DEFAULT(-1),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help =
         "The weight that lies over the pixel being computed: one number, or one for each axis. "
         "-1 stands for half the filter's extent, rounded down. Not used in the valid mode."},
    {HR_FIELD(filter_args, border, HR_ARG_STRING), .default_text = "reflect_101",
     .help = "What lies before a row `abc`: `reflect_101` (cb), `reflect_1001` (ba), `wrap` (bc), "
             "`clamp` (aa) or `constant` (the third input, or 0)."},
    {HR_FIELD(filter_args, mode, HR_ARG_CHOICE), HR_CHOICES("same", "valid"),
     .help = "`same` keeps the input's shape. `valid` keeps the places where the filter meets no "
             "border."},
    {HR_FIELD(filter_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type, if not the input's. Values are not rescaled."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    static const struct {
        const char *name;
        hr_padding padding;
    } borders[] = {
        {"reflect_101", HR_PADDING_REFLECT_101},
        {"reflect101", HR_PADDING_REFLECT_101},
        {"reflect_1001", HR_PADDING_REFLECT_1001},
        {"reflect1001", HR_PADDING_REFLECT_1001},
        {"wrap", HR_PADDING_WRAP},
        {"clamp", HR_PADDING_CLAMP},
        {"constant", HR_PADDING_CONSTANT},
    };
    const filter_args *args = context->args;
    for (int i = 0; i < HR_COUNT(borders); i++) {
        if (strcasecmp(args->border, borders[i].name) == 0) {
            *(hr_padding *)context->state = borders[i].padding;
            return HR_OK;
        }
    }
    return hr_fail(
        HR_INVALID,
        "`border` must be reflect_101, reflect_1001, wrap, clamp or constant, but is \"%s\"",
        args->border);
}

static hr_status infer(hr_inference *inference) {
    const filter_args *args = inference->args;
    HR_TRY(hr_infer_filtered(inference, args->dtype));
    const hr_spec *weights = &inference->inputs[WEIGHTS];
    int axes = hr_find_filtered_axes(&inference->inputs[DATA]).count;
    if (weights->dtype != HR_FLOAT32 || weights->ndim != axes) {
        return hr_fail(HR_INVALID,
                       "the filter must be float32 with %d axes, as many as the input has besides "
                       "frames (F) and channels (C), but is %s with %d",
                       axes, hr_dtype_name(weights->dtype), weights->ndim);
    }
    return HR_OK;
}

/* The kernel's axes are the last of its three. */
static hr_status plan_axis(hr_sample *sample, hr_filtered_axes axes, int axis) {
    const filter_args *args = sample->args;
    int64_t extent = sample->inputs[DATA]->shape[axes.first + axis];
    int64_t window = sample->inputs[WEIGHTS]->shape[axis];
    int64_t anchor = args->mode == MODE_VALID ? 0 : HR_FOR_AXIS(args->anchor, axis);
    int64_t out_extent = args->mode == MODE_VALID ? extent - window + 1 : extent;
    if (anchor < -1 || anchor >= window) {
        return hr_fail(HR_INVALID, "an `anchor` of %lld is outside a filter of %lld",
                       (long long)anchor, (long long)window);
    }
    if (args->mode == MODE_VALID && out_extent < 1) {
        return hr_fail(HR_INVALID,
                       "in the valid mode, a filter of %lld does not fit in an extent of %lld",
                       (long long)window, (long long)extent);
    }
    hr_correlate_job *job = sample->plan;
    int own = HR_CORRELATE_AXES - axes.count + axis;
    job->in_size[own] = (int32_t)extent;
    job->out_size[own] = (int32_t)out_extent;
    job->window[own] = (int32_t)window;
    job->anchor[own] = (int32_t)(anchor < 0 ? window / 2 : anchor);
    sample->outputs[0]->shape[axes.first + axis] = out_extent;
    return HR_OK;
}

static hr_status check_inputs(const hr_sample *sample, hr_filtered_axes axes) {
    const hr_tensor *in = sample->inputs[DATA];
    int width_axis = axes.first + axes.count - 1;
    int64_t rows = hr_shape_volume(in->shape, 0, width_axis);
    int64_t columns = hr_shape_volume(in->shape, width_axis, in->spec.ndim);
    if (HR_MAX(rows, columns) > HR_MAX_CELLS) {
        return hr_fail(HR_INVALID, "%lld rows of %lld values are past the limit of %d",
                       (long long)rows, (long long)columns, HR_MAX_CELLS);
    }
    int64_t weights = hr_tensor_elements(sample->inputs[WEIGHTS]);
    if (weights < 1 || weights > MAX_WEIGHTS) {
        return hr_fail(HR_INVALID, "the filter needs 1 to %d weights, but has %lld", MAX_WEIGHTS,
                       (long long)weights);
    }
    int64_t fills = sample->input_count > FILL ? hr_tensor_elements(sample->inputs[FILL]) : 1;
    if (fills != 1) {
        return hr_fail(HR_INVALID, "the fill value must be one number, but has %lld",
                       (long long)fills);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const filter_args *args = sample->args;
    const hr_tensor *in = sample->inputs[DATA];
    hr_filtered_axes axes = hr_find_filtered_axes(&in->spec);
    HR_TRY(check_inputs(sample, axes));
    HR_TRY(hr_check_per_axis("anchor", args->anchor.count, axes));
    *(hr_correlate_job *)sample->plan = (hr_correlate_job){
        .from = in->spec.dtype,
        .to = sample->outputs[0]->spec.dtype,
        .padding = *(const hr_padding *)sample->state,
        .volumes = (int32_t)hr_shape_volume(in->shape, 0, axes.first),
        .channels = (int32_t)hr_shape_volume(in->shape, axes.first + axes.count, in->spec.ndim),
        .in_size = {1, 1, 1},
        .out_size = {1, 1, 1},
        .window = {1, 1, 1},
    };
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    for (int axis = 0; axis < axes.count; axis++) {
        HR_TRY(plan_axis(sample, axes, axis));
    }
    return HR_OK;
}

/* `fill` may be NULL. */
static hr_correlate_job job_for(const hr_correlate_job *planned, const hr_tensor *in,
                                const hr_tensor *weights, const hr_tensor *fill,
                                const hr_tensor *out) {
    hr_correlate_job job = *planned;
    job.in = in->data;
    job.weights = weights->data;
    job.out = out->data;
    if (fill) {
        job.fill = fill->data;
        job.fill_type = fill->spec.dtype;
    }
    return job;
}

static hr_status run(hr_sample *sample) {
    if (hr_tensor_elements(sample->outputs[0]) == 0) {
        return HR_OK;
    }
    const hr_tensor *fill = sample->input_count > FILL ? sample->inputs[FILL] : NULL;
    hr_correlate_job job = job_for(sample->plan, sample->inputs[DATA], sample->inputs[WEIGHTS],
                                   fill, sample->outputs[0]);
    void *scratch = hr_arena_allocate(sample->scratch, hr_correlate_scratch_size(&job));
    if (!scratch) {
        return HR_NO_MEMORY;
    }
    hr_correlate_run(&job, scratch);
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"correlate", "correlate", HR_CELL_THREADS};
    static const hr_kernel small_kernel = {"correlate", "correlate_small", HR_CELL_THREADS};
    const hr_correlate_job *plans = batch->plans;
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_correlate_job), batch->count);
    hr_job_list small_jobs = jobs;
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *fill = batch->input_count > FILL ? &batch->inputs[FILL][i] : NULL;
        hr_correlate_job job = job_for(&plans[i], &batch->inputs[DATA][i],
                                       &batch->inputs[WEIGHTS][i], fill, &batch->outputs[0][i]);
        if (hr_correlate_is_small(&job)) {
            HR_TRY(hr_job_list_add(&small_jobs, &job,
                                   HR_DIVIDE_UP(hr_correlate_strips(&job), HR_CELL_THREADS)));
            continue;
        }
        int64_t tiles = hr_cell_tiles(hr_correlate_rows(&job), hr_correlate_columns(&job));
        HR_TRY(hr_job_list_add(&jobs, &job, tiles));
    }
    hr_job_list_launch(&small_jobs, &small_kernel);
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(filter) = {
    .info =
        {
            .name = "experimental.filter",
            .help =
                "Correlates each channel with a filter, which is not flipped.\n\n"
                "The second input is the filter: float32, with an axis for each of the data's but "
                "frames (F) and channels (C). The third, if given, is the value of a constant "
                "border. "
                "Both may differ from frame to frame.",
            .min_inputs = 2,
            .max_inputs = 3,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{filter_rows, 0}},
    .args_size = sizeof(filter_args),
    .state_size = sizeof(hr_padding),
    .plan_size = sizeof(hr_correlate_job),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
