#include "kernels/math/cast.h"
#include "operator/formula.h"
#include "operator/operator.h"

typedef struct cast_args {
    hr_dtype dtype;
} cast_args;

static const hr_arg_info cast_rows[] = {
    {HR_FIELD(cast_args, dtype, HR_ARG_DTYPE), .flags = HR_ARG_REQUIRED,
     .help = "The type to convert to."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const cast_args *args = inference->args;
    inference->outputs[0] = inference->inputs[0];
    inference->outputs[0].dtype = args->dtype;
    return HR_OK;
}

static hr_status infer_like(hr_inference *inference) {
    inference->outputs[0] = inference->inputs[0];
    inference->outputs[0].dtype = inference->inputs[1].dtype;
    return HR_OK;
}

static hr_cast_job job_for(const hr_tensor *in, const hr_tensor *out) {
    return (hr_cast_job){in->data, out->data, hr_tensor_elements(in)};
}

/* Inlined with constant types, this becomes a loop with no switch in it. */
HR_INLINE void cast_all(hr_cast_job job, hr_dtype from, hr_dtype to) {
    for (int64_t index = 0; index < job.count; index++) {
        hr_cast_element(&job, from, to, index);
    }
}

static hr_status run(hr_sample *sample) {
    hr_cast_job job = job_for(sample->inputs[0], sample->outputs[0]);
    hr_dtype from = sample->inputs[0]->spec.dtype;
    hr_dtype to = sample->outputs[0]->spec.dtype;
    if (from == to) {
        memcpy(job.out, job.in, hr_tensor_bytes(sample->inputs[0]));
    } else if (from == HR_UINT8 && to == HR_FLOAT32) {
        cast_all(job, HR_UINT8, HR_FLOAT32);
    } else if (from == HR_FLOAT32 && to == HR_UINT8) {
        cast_all(job, HR_FLOAT32, HR_UINT8);
    } else {
        cast_all(job, from, to);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel kernel = {"cast", "cast", HR_CAST_THREADS};
    hr_tiling tiling;
    HR_TRY(hr_tiling_start(&tiling, batch->queue, batch->count));
    hr_table table = hr_queue_table(batch->queue, batch->count * sizeof(hr_cast_job));
    hr_cast_job *jobs = table.host;
    if (!jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        jobs[i] = job_for(&batch->inputs[0][i], &batch->outputs[0][i]);
        hr_tiling_add(&tiling, HR_DIVIDE_UP(jobs[i].count, HR_CAST_TILE));
    }
    hr_cast_params params = {
        .jobs = table.device,
        .tiles = tiling.tiles,
        .from = batch->inputs[0]->spec.dtype,
        .to = batch->outputs[0]->spec.dtype,
    };
    hr_queue_launch(batch->queue, &kernel, tiling.total, &params, sizeof params);
    return HR_OK;
}

static bool as_store(const hr_sample *sample, hr_store *store) {
    const hr_tensor *in = sample->inputs[0];
    if (in->spec.dtype != HR_UINT8 || in->spec.ndim != 3 ||
        !hr_store_fits(in->shape[0], in->shape[1], in->shape[2])) {
        return false;
    }
    *store = hr_store_copy((int32_t)in->shape[0], (int32_t)in->shape[1], (int32_t)in->shape[2]);
    store->dtype = sample->outputs[0]->spec.dtype;
    return true;
}

static bool as_formula(const void *args, const void *state, hr_formula *formula) {
    (void)state;
    return hr_formula_add(formula, hr_term_load(0)) &&
           hr_formula_add(formula, hr_term_cast(((const cast_args *)args)->dtype));
}

HR_OPERATOR(cast) = {
    .info =
        {
            .name = "cast",
            .help = "Converts each element to another type.\n\n"
                    "Integer results round half away from zero and saturate, and NaN gives 0. "
                    "A bool is false for whatever rounds to 0.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{cast_rows, 0}},
    .args_size = sizeof(cast_args),
    .infer = infer,
    .plan = hr_plan_same_shape,
    .run = run,
    .launch = launch,
    .as_store = as_store,
    .as_formula = as_formula,
};

HR_OPERATOR(cast_like) = {
    .info =
        {
            .name = "cast_like",
            .help = "Converts the first input to the type of the second, as `cast` does.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = 1,
        },
    .infer = infer_like,
    .plan = hr_plan_same_shape,
    .run = run,
    .launch = launch,
};
