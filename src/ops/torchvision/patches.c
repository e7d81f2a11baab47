#include "ops/torchvision/patches.h"

hr_status hr_patches_infer(hr_inference *inference) {
    const hr_spec *in = &inference->inputs[0];
    bool fits_a_float =
        in->dtype == HR_UINT8 || (hr_dtype_is_float(in->dtype) && in->dtype != HR_FLOAT64);
    if (!fits_a_float || in->ndim != 3 || (in->layout[0] && strcmp(in->layout, "CHW") != 0)) {
        return hr_fail(HR_INVALID,
                       "takes CHW images of uint8, or of floats of up to 32 bits, but got %s",
                       hr_format_spec(in).text);
    }
    return hr_infer_same_spec(inference);
}

hr_status hr_patches_start(hr_sample *sample, hr_patch_job *blank) {
    const hr_tensor *in = sample->inputs[0];
    int64_t elements = hr_tensor_elements(in);
    if (elements == 0 || elements > HR_STORE_MAX_PIXELS || in->shape[0] > HR_PATCH_MAX_CHANNELS) {
        return hr_fail(
            HR_BAD_SAMPLE, "the image is %s, but must have 1 to %d values, in up to %d channels",
            hr_format_shape(in->shape, 3).text, HR_STORE_MAX_PIXELS, HR_PATCH_MAX_CHANNELS);
    }
    *blank = (hr_patch_job){
        .dtype = in->spec.dtype,
        .channels = (int32_t)in->shape[0],
        .height = (int32_t)in->shape[1],
        .width = (int32_t)in->shape[2],
    };
    return hr_plan_same_shape(sample);
}

void hr_patches_paint(hr_patch_job job, const hr_tensor *image) {
    job.image = image->data;
    if (hr_patch_groups(&job) > 0) {
        hr_patch_run(&job);
    }
}

hr_status hr_patches_add(hr_job_list *jobs, hr_patch_job job, const hr_tensor *image) {
    job.image = image->data;
    uint32_t groups = hr_patch_groups(&job);
    return groups > 0 ? hr_job_list_add(jobs, &job, HR_DIVIDE_UP(groups, HR_PATCH_THREADS)) : HR_OK;
}

void hr_patches_launch(const hr_job_list *jobs) {
    static const hr_kernel paint = {"patch", "patch_paint", HR_PATCH_THREADS};
    hr_job_list_launch(jobs, &paint);
}
