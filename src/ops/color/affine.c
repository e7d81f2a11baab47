#include "ops/color/affine.h"

#include "device/jobs.h"
#include "ops/color/images.h"

hr_status hr_affine_infer(hr_inference *inference, hr_dtype dtype) {
    HR_TRY(hr_infer_channels_last(&inference->inputs[0], &inference->outputs[0]));
    if (dtype != HR_NO_TYPE) {
        inference->outputs[0].dtype = dtype;
    }
    return HR_OK;
}

/* A volume's planes are treated as one tall image. */
static int64_t height_of(const hr_tensor *tensor) {
    return hr_shape_volume(tensor->shape, 0, tensor->spec.ndim - 2);
}

static int64_t width_of(const hr_tensor *tensor) {
    return tensor->shape[tensor->spec.ndim - 2];
}

void hr_affine_plan_twist(hr_sample *sample, const hr_twist *twist) {
    hr_affine_plan *planned = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    memcpy(out->shape, in->shape, sizeof in->shape);
    planned->twist = *twist;
    planned->is_fixed = in->spec.dtype == HR_UINT8 && out->spec.dtype == HR_UINT8 &&
                        in->shape[in->spec.ndim - 1] == HR_TWIST_CHANNELS &&
                        hr_store_fits(height_of(in), width_of(in), HR_TWIST_CHANNELS) &&
                        hr_fix_twist(twist, &planned->fixed);
    if (planned->is_fixed) {
        planned->store =
            hr_store_copy((int32_t)height_of(in), (int32_t)width_of(in), HR_TWIST_CHANNELS);
    }
}

static hr_twist_job job_for(const hr_affine_plan *planned, const hr_tensor *in,
                            const hr_tensor *out) {
    return (hr_twist_job){
        .in = in->data,
        .out = out->data,
        .values = hr_tensor_elements(in),
        .from = in->spec.dtype,
        .to = out->spec.dtype,
        .twist = planned->twist,
    };
}

static hr_fixed_twist_job fixed_job_for(const hr_affine_plan *planned, const hr_tensor *in,
                                        const hr_tensor *out) {
    return (hr_fixed_twist_job){
        hr_store_job_for(&planned->store, in->data, 1, height_of(in), width_of(in), out->data),
        planned->fixed,
    };
}

hr_status hr_affine_run(hr_sample *sample) {
    const hr_affine_plan *planned = sample->plan;
    if (!planned->is_fixed) {
        hr_twist_job job = job_for(planned, sample->inputs[0], sample->outputs[0]);
        hr_twist_run(&job);
        return HR_OK;
    }
    size_t row_size = (size_t)planned->store.window.width * HR_TWIST_CHANNELS;
    uint8_t *row = hr_arena_allocate(sample->scratch, row_size);
    if (!row) {
        return HR_NO_MEMORY;
    }
    hr_fixed_twist_job job = fixed_job_for(planned, sample->inputs[0], sample->outputs[0]);
    hr_fixed_twist_run(&job, row);
    return HR_OK;
}

static bool is_dense(const hr_affine_plan *planned, const hr_tensor *in, const hr_tensor *out) {
    hr_region window = planned->store.window;
    return planned->is_fixed && window.width == width_of(in) && window.height == height_of(in) &&
           window.width * window.height % HR_QUAD == 0 &&
           ((uintptr_t)in->data | (uintptr_t)out->data) % sizeof(uint32_t) == 0 &&
           hr_store_only_copies(&planned->store);
}

hr_status hr_affine_launch(hr_launch *batch) {
    static const hr_kernel float_kernel = {"twist", "twist", HR_TWIST_THREADS};
    static const hr_kernel fixed_kernel = {"twist", "fixed_twist", HR_STORE_THREADS};
    static const hr_kernel dense_kernel = {"twist", "dense_twist", HR_STORE_THREADS};
    hr_job_list dense_jobs = hr_job_list_of(batch->queue, sizeof(hr_dense_twist_job), batch->count);
    hr_job_list float_jobs = hr_job_list_of(batch->queue, sizeof(hr_twist_job), batch->count);
    hr_job_list fixed_jobs = hr_job_list_of(batch->queue, sizeof(hr_fixed_twist_job), batch->count);
    const hr_affine_plan *plans = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        const hr_tensor *out = &batch->outputs[0][i];
        if (is_dense(&plans[i], in, out)) {
            hr_region window = plans[i].store.window;
            uint32_t quads = window.width * window.height / HR_QUAD;
            hr_dense_twist_job job = {in->data, out->data, quads, plans[i].fixed};
            HR_TRY(hr_job_list_add(&dense_jobs, &job, HR_DIVIDE_UP(quads, HR_STORE_TILE_QUADS)));
        } else if (plans[i].is_fixed) {
            hr_fixed_twist_job job = fixed_job_for(&plans[i], in, out);
            HR_TRY(hr_job_list_add(&fixed_jobs, &job, hr_store_image_tiles(&plans[i].store)));
        } else {
            hr_twist_job job = job_for(&plans[i], in, out);
            HR_TRY(hr_job_list_add(&float_jobs, &job, HR_DIVIDE_UP(job.values, HR_TWIST_TILE)));
        }
    }
    hr_job_list_launch(&dense_jobs, &dense_kernel);
    hr_job_list_launch(&fixed_jobs, &fixed_kernel);
    hr_job_list_launch(&float_jobs, &float_kernel);
    return HR_OK;
}

bool hr_affine_input_region(const hr_sample *sample, hr_region *region) {
    const hr_affine_plan *planned = sample->plan;
    *region = planned->store.window;
    return planned->is_fixed;
}

bool hr_affine_fold_store(hr_sample *sample, const hr_store *store) {
    hr_affine_plan *planned = sample->plan;
    if (!planned->is_fixed || sample->inputs[0]->spec.ndim != 3) {
        return false;
    }
    planned->store = *store;
    return true;
}
