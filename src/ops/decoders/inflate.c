#include <string.h>
#include <strings.h>

#include <lz4.h>

#include "kernels/lz4.h"
#include "operator/operator.h"

typedef struct inflate_args {
    hr_ints shape, chunk_offsets, chunk_sizes;
    hr_dtype dtype;
    const char *algorithm, *layout, *sequence_axis_name;
} inflate_args;

typedef struct inflate_state {
    bool has_offsets, has_sizes, has_constant_shape;
    char layout[HR_MAX_DIMS + 1];
} inflate_state;

typedef struct chunk {
    uint32_t offset, size;
} chunk;

typedef struct inflate_plan {
    chunk *chunks;
    int64_t count;
    uint32_t inflated_size; /* of each chunk */
    bool failed;            /* on the GPU, in failed_chunk */
    int64_t failed_chunk;
} inflate_plan;

static const hr_arg_info inflate_rows[] = {
    {HR_FIELD(inflate_args, shape, HR_ARG_INTS), .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE,
     .help = "The shape of one chunk of the result. What the data does not fill is zero."},
    {HR_FIELD(inflate_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_UINT8),
     .help = "The type of the result."},
    {HR_FIELD(inflate_args, chunk_offsets, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "Where each chunk begins in the input. By default, where the one before it ends."},
    {HR_FIELD(inflate_args, chunk_sizes, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The bytes of each chunk. By default, all up to the next offset or the input's end."},
    {HR_FIELD(inflate_args, algorithm, HR_ARG_STRING), .default_text = "LZ4",
     .help = "Must be \"LZ4\", which means the block format, with no frame or size before it."},
    {HR_FIELD(inflate_args, layout, HR_ARG_STRING), .default_text = "",
     .help = "The layout of one chunk of the result."},
    {HR_FIELD(inflate_args, sequence_axis_name, HR_ARG_STRING), .default_text = "F",
     .help = "The letter of the axis that counts the chunks, where there is a `layout`."},
    {0},
};

static bool is_chunked(const inflate_state *state) {
    return state->has_offsets || state->has_sizes;
}

static hr_status check_rank(const inflate_args *args, const inflate_state *state, size_t axes) {
    size_t letters = strlen(args->layout);
    if (axes + is_chunked(state) > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "the result would have more than %d axes", HR_MAX_DIMS);
    }
    if (letters > 0 && letters != axes) {
        return hr_fail(HR_INVALID, "`layout` has %zu letters, but `shape` has %zu axes", letters,
                       axes);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *setup) {
    const inflate_args *args = setup->args;
    inflate_state *state = setup->state;
    if (strcasecmp(args->algorithm, "LZ4") != 0) {
        return hr_fail(HR_INVALID, "`algorithm` must be \"LZ4\", but is \"%s\"", args->algorithm);
    }
    if (strlen(args->sequence_axis_name) != 1) {
        return hr_fail(HR_INVALID, "`sequence_axis_name` must be one letter");
    }
    state->has_offsets = hr_setup_given(setup, "chunk_offsets");
    state->has_sizes = hr_setup_given(setup, "chunk_sizes");
    state->has_constant_shape = !hr_setup_per_sample(setup, "shape");
    size_t letters = strlen(args->layout);
    HR_TRY(
        check_rank(args, state, state->has_constant_shape ? (size_t)args->shape.count : letters));
    if (letters > 0) {
        state->layout[0] = args->sequence_axis_name[0];
        memcpy(state->layout + is_chunked(state), args->layout, letters);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const inflate_args *args = inference->args;
    const inflate_state *state = inference->state;
    const hr_spec *input = &inference->inputs[0];
    if (input->dtype != HR_UINT8 || input->ndim != 1) {
        return hr_fail(HR_INVALID, "the input must be uint8 with one axis, but is %s",
                       hr_format_spec(input).text);
    }
    inference->outputs[0] = hr_spec_of(args->dtype, (int)strlen(state->layout), state->layout);
    if (!state->layout[0]) {
        inference->outputs[0].ndim = state->has_constant_shape
                                         ? (int)args->shape.count + is_chunked(state)
                                         : HR_RANK_FROM_PLAN;
    }
    return HR_OK;
}

static hr_status place_chunks(const hr_sample *sample, inflate_plan *plan) {
    const inflate_args *args = sample->args;
    const inflate_state *state = sample->state;
    int64_t total = sample->inputs[0]->shape[0];
    int64_t end = 0;
    for (int64_t i = 0; i < plan->count; i++) {
        int64_t begin = state->has_offsets ? args->chunk_offsets.values[i] : end;
        int64_t next =
            state->has_offsets && i + 1 < plan->count ? args->chunk_offsets.values[i + 1] : total;
        int64_t size = state->has_sizes ? args->chunk_sizes.values[i]
                                        : HR_MAX(next, -1) - HR_CLAMP(begin, 0, total);
        if (begin < 0 || size < 0 || size > total - begin) {
            return hr_fail(
                HR_INVALID,
                "chunk %lld, of %lld bytes from offset %lld, is not within the input's %lld",
                (long long)i, (long long)size, (long long)begin, (long long)total);
        }
        end = begin + size;
        plan->chunks[i] = (chunk){(uint32_t)begin, (uint32_t)size};
    }
    return HR_OK;
}

static hr_status plan_shape(hr_sample *sample, inflate_plan *plan) {
    const inflate_args *args = sample->args;
    int first = is_chunked(sample->state);
    hr_tensor *output = sample->outputs[0];
    HR_TRY(check_rank(args, sample->state, args->shape.count));
    output->spec.ndim = first + (int)args->shape.count;
    output->shape[0] = 1;
    for (int axis = first; axis < output->spec.ndim; axis++) {
        output->shape[axis] = args->shape.values[axis - first];
    }
    HR_TRY(hr_tensor_check_shape(output));
    size_t size = hr_tensor_bytes(output);
    if (size > INT32_MAX || sample->inputs[0]->shape[0] > INT32_MAX) {
        return hr_fail(HR_INVALID,
                       "the input, or a chunk of the result, is past the limit of 2 GiB");
    }
    plan->inflated_size = (uint32_t)size;
    if (first) {
        output->shape[0] = plan->count;
    }
    return HR_OK;
}

static hr_status plan_chunks(hr_sample *sample) {
    const inflate_args *args = sample->args;
    const inflate_state *state = sample->state;
    inflate_plan *plan = sample->plan;
    int64_t offsets = args->chunk_offsets.count;
    int64_t sizes = args->chunk_sizes.count;
    if (state->has_offsets && state->has_sizes && offsets != sizes) {
        return hr_fail(HR_INVALID, "`chunk_offsets` has %lld values, but `chunk_sizes` has %lld",
                       (long long)offsets, (long long)sizes);
    }
    plan->count = is_chunked(state) ? HR_MAX(offsets, sizes) : 1;
    HR_TRY(plan_shape(sample, plan));
    plan->chunks = hr_sample_keep(sample, plan->count * sizeof *plan->chunks);
    return plan->chunks ? place_chunks(sample, plan) : HR_NO_MEMORY;
}

static hr_lz4_job job_for(const inflate_plan *plan, int64_t index, const hr_tensor *in,
                          const hr_tensor *out) {
    return (hr_lz4_job){
        .in = (const uint8_t *)in->data + plan->chunks[index].offset,
        .out = (uint8_t *)out->data + index * plan->inflated_size,
        .in_size = plan->chunks[index].size,
        .out_size = plan->inflated_size,
    };
}

static hr_status refuse_chunk(const inflate_plan *plan, int64_t index) {
    return hr_fail(HR_BAD_SAMPLE,
                   "chunk %lld is no sound LZ4 block, or holds more than the %u bytes of `shape`",
                   (long long)index, plan->inflated_size);
}

static hr_status run(hr_sample *sample) {
    const inflate_plan *plan = sample->plan;
    for (int64_t i = 0; i < plan->count; i++) {
        hr_lz4_job job = job_for(plan, i, sample->inputs[0], sample->outputs[0]);
        if (job.in_size == 0 && job.out_size == 0) {
            continue;
        }
        int written = LZ4_decompress_safe((const char *)job.in, (char *)job.out, (int)job.in_size,
                                          (int)job.out_size);
        if (written < 0) {
            return refuse_chunk(plan, i);
        }
        memset(job.out + written, 0, job.out_size - written);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"lz4", "lz4", HR_LZ4_THREADS};
    const inflate_plan *plans = batch->plans;
    int64_t total = 0;
    for (int i = 0; i < batch->count; i++) {
        total += plans[i].count;
    }
    hr_table table = hr_queue_table(batch->queue, total * sizeof(hr_lz4_job));
    hr_table failed = hr_queue_table(batch->queue, total);
    hr_lz4_job *job = table.host;
    if (!job || !failed.host) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        for (int64_t index = 0; index < plans[i].count; index++) {
            *job++ = job_for(&plans[i], index, &batch->inputs[0][i], &batch->outputs[0][i]);
        }
    }
    hr_lz4_params params = {table.device, failed.device};
    hr_queue_launch(batch->queue, &kernel, total, &params, sizeof params);
    hr_queue_copy(batch->queue, failed.host, failed.device, total);
    batch->report = failed.host;
    return HR_OK;
}

static bool verify(const void *state, void *plans, int count, const void *report) {
    (void)state;
    const uint8_t *failed = report;
    for (inflate_plan *plan = plans; count > 0; count--, plan++) {
        const uint8_t *first = memchr(failed, true, plan->count);
        if (first) {
            plan->failed = true;
            plan->failed_chunk = first - failed;
            return false;
        }
        failed += plan->count;
    }
    return true;
}

/* This is where a failure that verify has found is reported, with its sample's name. */
static hr_status prepare(hr_sample *sample) {
    const inflate_plan *plan = sample->plan;
    return plan->failed ? refuse_chunk(plan, plan->failed_chunk) : HR_OK;
}

HR_OPERATOR(experimental_inflate) = {
    .info =
        {
            .name = "experimental.inflate",
            .help =
                "Decompresses LZ4 blocks into a tensor of a given shape and type.\n\n"
                "With `chunk_offsets` or `chunk_sizes`, a sample holds several blocks, and the "
                "result has a first axis that counts them. The GPU works on all blocks at once.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{inflate_rows, 0}},
    .args_size = sizeof(inflate_args),
    .state_size = sizeof(inflate_state),
    .plan_size = sizeof(inflate_plan),
    .setup = setup,
    .infer = infer,
    .plan = plan_chunks,
    .run = run,
    .prepare = prepare,
    .launch = launch,
    .verify = verify,
};
