#include "device/jobs.h"
#include "kernels/move/lookup.h"
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

/* The host clears and then marks this many bytes at a time, while they are in its cache. */
#define CHUNK_BYTES 16384

typedef struct one_hot_args {
    int64_t num_classes;
    hr_ints axis; /* a list, as its absence has a meaning of its own */
    const char *axis_name;
    hr_dtype dtype;
    float on_value, off_value;
} one_hot_args;

static const hr_arg_info one_hot_rows[] = {
    {HR_FIELD(one_hot_args, num_classes, HR_ARG_INT), HR_DEFAULT(0),
     HR_RANGE(0, HR_MAX_SAMPLE_BYTES), .help = "The new axis's extent."},
    {HR_FIELD(one_hot_args, axis, HR_ARG_INTS),
     .help = "The new axis's place in the output; negative numbers count from the last. By "
             "default it is the last, and the only one if every sample has a single element."},
    {HR_FIELD(one_hot_args, axis_name, HR_ARG_STRING), .default_text = "",
     .help = "The new axis's letter. Without one, the output has no layout."},
    {HR_FIELD(one_hot_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32),
     .help = "The output's type."},
    {HR_FIELD(one_hot_args, on_value, HR_ARG_FLOAT), HR_DEFAULT(1),
     .help = "The value at the index that is the class."},
    {HR_FIELD(one_hot_args, off_value, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The value at all other indices."},
    {0},
};

static hr_status setup(const hr_setup *setup) {
    const one_hot_args *args = setup->args;
    if (HR_LIST_GIVEN(args->axis) && args->axis.count != 1) {
        return hr_fail(HR_INVALID, "`axis` must be one number");
    }
    return HR_OK;
}

static hr_status add_class_axis(const one_hot_args *args, const hr_spec *in, int *axis,
                                hr_spec *out) {
    int64_t number = args->axis.count > 0 ? args->axis.values[0] : -1;
    HR_TRY(hr_axis_by_number("axis", number, in->ndim + 1, axis));
    HR_TRY(hr_spec_with(in, &(hr_axis_list){1, {*axis}}, args->axis_name, out));
    out->dtype = args->dtype == HR_NO_TYPE ? HR_FLOAT32 : args->dtype;
    return HR_OK;
}

static bool takes_whole_batch(const void *args) {
    return ((const one_hot_args *)args)->axis.count == 0;
}

static hr_status infer(hr_inference *inference) {
    hr_spec *out = &inference->outputs[0];
    int axis = 0;
    HR_TRY(add_class_axis(inference->args, &inference->inputs[0], &axis, out));
    if (takes_whole_batch(inference->args) && inference->inputs[0].ndim > 0) {
        *out = (hr_spec){.dtype = out->dtype, .ndim = HR_RANK_FROM_PLAN};
    }
    return HR_OK;
}

/* Leaves whether the samples count as scalars. */
static hr_status summarize(hr_whole_batch *batch) {
    bool *are_scalars = hr_arena_allocate(batch->memory, sizeof *are_scalars);
    if (!are_scalars) {
        return HR_NO_MEMORY;
    }
    *are_scalars = true;
    for (int i = 0; i < batch->count; i++) {
        *are_scalars = *are_scalars && hr_tensor_elements(&batch->inputs[0][i]) == 1;
    }
    batch->summary = are_scalars;
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const one_hot_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    bool is_scalar = takes_whole_batch(args) && *(const bool *)sample->batch->summary;
    hr_spec spec = is_scalar ? hr_spec_of(in->spec.dtype, 0, "") : in->spec;
    int class_axis = 0;
    HR_TRY(add_class_axis(args, &spec, &class_axis, &out->spec));
    const int64_t *next = in->shape;
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = axis == class_axis ? args->num_classes : *next++;
    }
    *(hr_one_hot_job *)sample->plan = (hr_one_hot_job){
        .outer = hr_shape_volume(in->shape, 0, class_axis),
        .classes = args->num_classes,
        .inner = hr_shape_volume(in->shape, class_axis, spec.ndim),
        .on = hr_fill_of(out->spec.dtype, args->on_value).pattern,
        .off = hr_fill_of(out->spec.dtype, args->off_value).pattern,
        .from = in->spec.dtype,
        .element_size = (int32_t)hr_dtype_size(out->spec.dtype),
    };
    return HR_OK;
}

static hr_one_hot_job job_for(const void *plan, const hr_tensor *in, const hr_tensor *out) {
    hr_one_hot_job job = *(const hr_one_hot_job *)plan;
    job.in = in->data;
    job.out = out->data;
    return job;
}

HR_INLINE void mark_class(const hr_one_hot_job *job, hr_dtype from, int size, int64_t outer,
                          int64_t inner) {
    uint64_t key = hr_load_key(job->in, from, outer * job->inner + inner);
    if (key < (uint64_t)job->classes) {
        int64_t index = (outer * job->classes + (int64_t)key) * job->inner + inner;
        hr_store_bits(job->out, index, job->on, size);
    }
}

/* Inlined with a constant type and size, this becomes loops with no switch in them. */
HR_INLINE void mark_classes(hr_one_hot_job job, hr_dtype from, int size, int64_t begin,
                            int64_t end) {
    if (job.inner == 1) {
        for (int64_t outer = begin; outer < end; outer++) {
            mark_class(&job, from, size, outer, 0);
        }
        return;
    }
    for (int64_t outer = begin; outer < end; outer++) {
        for (int64_t inner = 0; inner < job.inner; inner++) {
            mark_class(&job, from, size, outer, inner);
        }
    }
}

static hr_status run(hr_sample *sample) {
    hr_one_hot_job job = job_for(sample->plan, sample->inputs[0], sample->outputs[0]);
    int64_t row_bytes = job.classes * job.inner * job.element_size;
    int64_t chunk = row_bytes > 0 ? HR_DIVIDE_UP(CHUNK_BYTES, row_bytes) : job.outer;
    for (int64_t begin = 0; begin < job.outer; begin += chunk) {
        int64_t end = HR_MIN(begin + chunk, job.outer);
        hr_fill_bytes((char *)job.out + begin * row_bytes, (end - begin) * row_bytes, job.off);
        if (job.from == HR_UINT8 && job.element_size == sizeof(float)) {
            mark_classes(job, HR_UINT8, sizeof(float), begin, end);
        } else if (job.from == HR_INT32 && job.element_size == sizeof(float)) {
            mark_classes(job, HR_INT32, sizeof(float), begin, end);
        } else {
            mark_classes(job, job.from, job.element_size, begin, end);
        }
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"lookup", "one_hot", HR_LOOKUP_THREADS};
    const hr_one_hot_job *plans = batch->plans;
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_one_hot_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *out = &batch->outputs[0][i];
        hr_one_hot_job job = job_for(&plans[i], &batch->inputs[0][i], out);
        HR_TRY(
            hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(hr_tensor_elements(out), HR_ONE_HOT_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(one_hot) = {
    .info =
        {
            .name = "one_hot",
            .help = "Turns each class number into a new axis, on which only that index is on.\n\n"
                    "A number that is no class leaves every index off. Floats lose their "
                    "fractions.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{one_hot_rows, 0}},
    .args_size = sizeof(one_hot_args),
    .plan_size = sizeof(hr_one_hot_job),
    .takes_whole_batch = takes_whole_batch,
    .summarize = summarize,
    .setup = setup,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
