#include <stdlib.h>

#include "device/jobs.h"
#include "kernels/move/lookup.h"
#include "operator/operator.h"

typedef struct lookup_args {
    hr_ints keys;
    hr_floats values;
    float default_value;
    hr_dtype dtype;
} lookup_args;

static const hr_arg_info lookup_rows[] = {
    {HR_FIELD(lookup_args, keys, HR_ARG_INTS), HR_RANGE(0, UINT16_MAX),
     .help = "The inputs that have a value, from 0 to 65535. Of equal keys, the last counts."},
    {HR_FIELD(lookup_args, values, HR_ARG_FLOATS), .help = "The value for each key."},
    {HR_FIELD(lookup_args, default_value, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "The value for any other input."},
    {HR_FIELD(lookup_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32), .alias = "output_dtype",
     .help = "The output's type. Values are converted as by `cast`."},
    {0},
};

typedef struct lookup_state {
    void *table;
    uint32_t last; /* the entry with the default, which is past every key and every byte */
    hr_dtype dtype;
} lookup_state;

static hr_status setup(const hr_setup *setup) {
    const lookup_args *args = setup->args;
    lookup_state *state = setup->state;
    if (args->keys.count != args->values.count) {
        return hr_fail(HR_INVALID, "there are %lld `keys`, but %lld `values`",
                       (long long)args->keys.count, (long long)args->values.count);
    }
    state->dtype = args->dtype == HR_NO_TYPE ? HR_FLOAT32 : args->dtype;
    state->last = UINT8_MAX + 1;
    for (int64_t i = 0; i < args->keys.count; i++) {
        state->last = HR_MAX(state->last, (uint32_t)args->keys.values[i] + 1);
    }
    state->table = calloc(state->last + 1, hr_dtype_size(state->dtype));
    if (!state->table) {
        return hr_fail_no_memory();
    }
    for (uint32_t key = 0; key <= state->last; key++) {
        hr_store_float(state->table, state->dtype, key, args->default_value);
    }
    for (int64_t i = 0; i < args->keys.count; i++) {
        hr_store_float(state->table, state->dtype, args->keys.values[i], args->values.values[i]);
    }
    return HR_OK;
}

static void teardown(void *state) {
    free(((lookup_state *)state)->table);
}

static hr_status infer(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    if (hr_dtype_is_float(in->dtype)) {
        return hr_fail(HR_INVALID, "the input must hold integers, but is %s",
                       hr_dtype_name(in->dtype));
    }
    inference->outputs[0] = *in;
    inference->outputs[0].dtype = ((const lookup_state *)inference->state)->dtype;
    return HR_OK;
}

static hr_lookup_job job_for(const lookup_state *state, const hr_tensor *in, const hr_tensor *out) {
    return (hr_lookup_job){
        .in = in->data,
        .out = out->data,
        .count = hr_tensor_elements(in),
        .table = state->table,
        .last = state->last,
        .from = in->spec.dtype,
        .element_size = (int32_t)hr_dtype_size(state->dtype),
    };
}

/* Inlined with a constant type and size, this becomes a loop with no switch in it. */
HR_INLINE void look_up_all(hr_lookup_job job, hr_dtype from, int element_size) {
    if (from == HR_UINT8) {
        job.last = UINT8_MAX; /* so the compiler sees that no key needs clamping */
    }
#pragma GCC unroll 4
    for (int64_t index = 0; index < job.count; index++) {
        hr_lookup_element(&job, from, element_size, index);
    }
}

HR_INLINE void look_up_keys(hr_lookup_job job, hr_dtype from) {
    if (job.element_size == sizeof(uint8_t)) {
        look_up_all(job, from, sizeof(uint8_t));
    } else if (job.element_size == sizeof(uint32_t)) {
        look_up_all(job, from, sizeof(uint32_t));
    } else {
        look_up_all(job, from, job.element_size);
    }
}

static hr_status run(hr_sample *sample) {
    hr_lookup_job job = job_for(sample->state, sample->inputs[0], sample->outputs[0]);
    if (job.from == HR_UINT8) {
        look_up_keys(job, HR_UINT8);
    } else if (job.from == HR_INT32) {
        look_up_keys(job, HR_INT32);
    } else {
        look_up_keys(job, job.from);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"lookup", "lookup_table", HR_LOOKUP_THREADS};
    const lookup_state *state = batch->state;
    size_t size = (state->last + 1) * hr_dtype_size(state->dtype);
    const void *table = hr_queue_upload(batch->queue, state->table, size);
    if (!table) {
        return HR_NO_MEMORY;
    }
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_lookup_job), batch->count);
    for (int i = 0; i < batch->count; i++) {
        hr_lookup_job job = job_for(state, &batch->inputs[0][i], &batch->outputs[0][i]);
        job.table = table;
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.count, HR_LOOKUP_TILE)));
    }
    hr_job_list_launch(&jobs, &kernel);
    return HR_OK;
}

HR_OPERATOR(lookup_table) = {
    .info =
        {
            .name = "lookup_table",
            .help = "Replaces each integer by its value in a table.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{lookup_rows, 0}},
    .args_size = sizeof(lookup_args),
    .state_size = sizeof(lookup_state),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .plan = hr_plan_same_shape,
    .run = run,
    .launch = launch,
};
