#include "ops/random/distribution.h"

#include <inttypes.h>

#include "device/jobs.h"

/* Up to here, thousands of floats round to each integer. */
#define LARGEST_INTEGER_FROM_FLOATS 4096

#define SHAPE_ROW                                                                                  \
    {HR_FIELD(hr_distribution_args, shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),         \
     .flags = HR_ARG_PER_SAMPLE,                                                                   \
     .help = "The shape of each sample. By default, that of the input, or else a scalar."}

const hr_arg_info hr_distribution_shape_rows[] = {SHAPE_ROW, {0}};

const hr_arg_info hr_distribution_rows[] = {
    SHAPE_ROW,
    {HR_FIELD(hr_distribution_args, dtype, HR_ARG_DTYPE), .help = "The type of the output."},
    {0},
};

static hr_status check_rank(hr_ints shape) {
    if (shape.count > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "shape has %" PRId64 " axes; the limit is %d", shape.count,
                       HR_MAX_DIMS);
    }
    return HR_OK;
}

bool hr_distribution_is_small(const hr_setup *setup, int own_inputs) {
    const hr_distribution_args *args = setup->args;
    return setup->input_count == own_inputs && !hr_setup_per_sample(setup, "shape") &&
           hr_shape_is_small(args->shape);
}

hr_status hr_distribution_setup(const hr_setup *setup, int own_inputs, hr_dtype default_dtype) {
    const hr_distribution_args *args = setup->args;
    hr_distribution_state *state = setup->state;
    state->shape_input = setup->input_count > own_inputs ? own_inputs : -1;
    if (state->shape_input >= 0 && hr_setup_given(setup, "shape")) {
        return hr_fail(HR_INVALID, "give shape or an input to take the shape from, not both");
    }
    state->shape_per_sample = hr_setup_per_sample(setup, "shape");
    state->dtype = args->dtype == HR_NO_TYPE ? default_dtype : args->dtype;
    return check_rank(args->shape);
}

hr_status hr_distribution_infer(hr_inference *inference) {
    const hr_distribution_args *args = inference->args;
    const hr_distribution_state *state = inference->state;
    int lender = state->shape_input;
    int ndim = lender >= 0 ? inference->inputs[lender].ndim : (int)args->shape.count;
    inference->outputs[0] = hr_spec_of(state->dtype, ndim, "");
    if (state->shape_per_sample) {
        inference->outputs[0].ndim = HR_RANK_FROM_PLAN;
    }
    return HR_OK;
}

bool hr_needs_precision(hr_dtype dtype, float magnitude) {
    return hr_dtype_is_float(dtype) ? dtype == HR_FLOAT64 : magnitude > LARGEST_INTEGER_FROM_FLOATS;
}

hr_status hr_distribution_plan(hr_sample *sample, hr_draw_kind kind) {
    const hr_distribution_args *args = sample->args;
    const hr_distribution_state *state = sample->state;
    hr_ints shape = args->shape;
    if (state->shape_input >= 0) {
        const hr_tensor *lender = sample->inputs[state->shape_input];
        shape = (hr_ints){lender->shape, lender->spec.ndim};
    }
    HR_TRY(check_rank(shape));
    hr_tensor *out = sample->outputs[0];
    out->spec.ndim = (int)shape.count;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = shape.values[axis];
    }
    HR_TRY(hr_tensor_check_shape(out));
    hr_draws_start(sample, kind);
    return HR_OK;
}

hr_draw_job *hr_draws_start(hr_sample *sample, hr_draw_kind kind) {
    hr_draw_job *job = sample->plan;
    job->kind = kind;
    job->dtype = sample->outputs[0]->spec.dtype;
    job->key = sample->rng.key;
    job->position = sample->rng.position;
    job->count = hr_tensor_elements(sample->outputs[0]);
    return job;
}

void *hr_draws_table(hr_sample *sample, size_t size) {
    return sample->device == HR_GPU ? hr_sample_keep(sample, size)
                                    : hr_arena_allocate(sample->scratch, size);
}

bool hr_draws_stay_on_host(const hr_setup *setup) {
    return hr_distribution_is_small(setup, 0);
}

static bool reads_input(hr_draw_kind kind) {
    return kind == HR_DRAW_GAUSSIAN_NOISE || kind == HR_DRAW_SHOT_NOISE ||
           kind == HR_DRAW_SALT_AND_PEPPER;
}

hr_status hr_draws_run(hr_sample *sample) {
    hr_draw_job *job = sample->plan;
    job->in = reads_input(job->kind) ? sample->inputs[0]->data : NULL;
    job->out = sample->outputs[0]->data;
    hr_draw_run(job);
    return HR_OK;
}

static hr_status upload_tables(hr_queue *queue, hr_dtype dtype, hr_choice *choice) {
    if (choice->items) {
        size_t size = choice->item_count * choice->item_length * hr_dtype_size(dtype);
        choice->items = hr_queue_upload(queue, choice->items, size);
        if (!choice->items) {
            return HR_NO_MEMORY;
        }
    }
    if (choice->thresholds) {
        size_t size = choice->item_count * sizeof(hr_threshold);
        choice->thresholds = hr_queue_upload(queue, choice->thresholds, size);
        return choice->thresholds ? HR_OK : HR_NO_MEMORY;
    }
    return HR_OK;
}

#define OR_IS(common_kind, common_dtype)                                                           \
    || (job->kind == (common_kind) && job->dtype == (common_dtype))

static bool is_common(const hr_draw_job *job) {
    return false HR_COMMON_DRAWS(OR_IS);
}

#define OR_PACKS_AS(packed_kind, packed_dtype, type)                                               \
    || (job->kind == (packed_kind) && job->dtype == (packed_dtype) &&                              \
        (uintptr_t)job->out % (HR_PHILOX_WORDS * sizeof(type)) == 0)

static bool is_packed(const hr_draw_job *job) {
    return false HR_PACKED_DRAWS(OR_PACKS_AS);
}

hr_status hr_draws_launch(hr_launch *batch) {
    static const hr_kernel common_kernel = {"draw", "draw_common", HR_DRAW_THREADS};
    static const hr_kernel any_kernel = {"draw", "draw_any", HR_DRAW_THREADS};
    static const hr_kernel packed_kernel = {"draw", "draw_packed", HR_DRAW_THREADS};
    hr_job_list common = hr_job_list_of(batch->queue, sizeof(hr_draw_job), batch->count);
    hr_job_list others = common;
    hr_job_list packed = common;
    for (int i = 0; i < batch->count; i++) {
        hr_draw_job job = ((const hr_draw_job *)batch->plans)[i];
        job.in = reads_input(job.kind) ? batch->inputs[0][i].data : NULL;
        job.out = batch->outputs[0][i].data;
        if (job.kind == HR_DRAW_CHOICE) {
            HR_TRY(upload_tables(batch->queue, job.dtype, &job.choice));
        }
        if (is_packed(&job)) {
            HR_TRY(hr_job_list_add(&packed, &job, HR_DIVIDE_UP(job.count, HR_DRAW_PACKED_TILE)));
            continue;
        }
        HR_TRY(hr_job_list_add(is_common(&job) ? &common : &others, &job,
                               HR_DIVIDE_UP(job.count, HR_DRAW_TILE)));
    }
    hr_job_list_launch(&packed, &packed_kernel);
    hr_job_list_launch(&common, &common_kernel);
    hr_job_list_launch(&others, &any_kernel);
    return HR_OK;
}
