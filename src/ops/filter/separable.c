#include "ops/filter/separable.h"

#include "kernels/filters/convolve.h"

hr_filtered_axes hr_find_filtered_axes(const hr_spec *spec) {
    int first = (int)strspn(spec->layout, "FC");
    bool channels_last = first < spec->ndim && spec->layout[spec->ndim - 1] == 'C';
    return (hr_filtered_axes){first, spec->ndim - first - channels_last};
}

hr_status hr_infer_filtered(hr_inference *inference, hr_dtype dtype) {
    const hr_spec *in = &inference->inputs[0];
    hr_filtered_axes axes = hr_find_filtered_axes(in);
    if (in->layout[0] != '\0' && (int)strcspn(in->layout + axes.first, "FC") < axes.count) {
        return hr_fail(HR_INVALID,
                       "frames must come first, and channels first or last, but the layout is "
                       "\"%s\"",
                       in->layout);
    }
    if (axes.count < 1 || axes.count > HR_MAX_FILTERED_AXES) {
        return hr_fail(HR_INVALID,
                       "the input needs 1 to %d axes besides frames (F) and channels (C), but has "
                       "%d, with the layout \"%s\"",
                       HR_MAX_FILTERED_AXES, axes.count, in->layout);
    }
    inference->outputs[0] = *in;
    if (dtype != HR_NO_TYPE) {
        inference->outputs[0].dtype = dtype;
    }
    return HR_OK;
}

hr_status hr_check_per_axis(const char *name, int64_t count, hr_filtered_axes axes) {
    if (count != 1 && count != axes.count) {
        return hr_fail(
            HR_INVALID,
            "`%s` needs one number, or one for each of the %d filtered axes, but has %lld", name,
            axes.count, (long long)count);
    }
    return HR_OK;
}

static size_t weights_size(int32_t radius) {
    return (radius + 1) * sizeof(float);
}

hr_status hr_keep_window(hr_sample *sample, int32_t radius, hr_symmetric_window *window) {
    *window = (hr_symmetric_window){radius, hr_sample_keep(sample, weights_size(radius))};
    return window->weights ? HR_OK : HR_NO_MEMORY;
}

/* Whole samples of floats: one after each of a term's passes but the last, and the terms' sum. */
static size_t intermediate_size(const hr_separable *filter, const hr_tensor *in) {
    return (filter->axes.count - 1 + (filter->terms > 1)) * hr_tensor_elements(in) * sizeof(float);
}

static hr_convolve_job pass_for(const hr_separable *filter, const hr_tensor *in,
                                const hr_tensor *out, float *intermediate, int pass) {
    int term = pass / filter->axes.count;
    int axis = pass % filter->axes.count;
    int number = filter->axes.first + axis;
    float *result = intermediate + axis * hr_tensor_elements(in);
    bool ends_term = axis == filter->axes.count - 1;
    bool is_last = ends_term && term == filter->terms - 1;
    return (hr_convolve_job){
        .in = axis == 0 ? in->data : result - hr_tensor_elements(in),
        .from = axis == 0 ? in->spec.dtype : HR_FLOAT32,
        .out = is_last ? out->data : result,
        .to = is_last ? out->spec.dtype : HR_FLOAT32,
        .addend = ends_term && term > 0 ? result : NULL,
        .outer = hr_shape_volume(in->shape, 0, number),
        .length = in->shape[number],
        .inner = hr_shape_volume(in->shape, number + 1, in->spec.ndim),
        .weights = filter->windows[term][axis].weights,
        .radius = filter->windows[term][axis].radius,
    };
}

hr_status hr_separable_run(const hr_separable *filter, hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    if (hr_tensor_elements(in) == 0) {
        return HR_OK;
    }
    float *intermediate = hr_arena_allocate(sample->scratch, intermediate_size(filter, in));
    if (!intermediate) {
        return HR_NO_MEMORY;
    }
    for (int pass = 0; pass < filter->terms * filter->axes.count; pass++) {
        hr_convolve_job job = pass_for(filter, in, sample->outputs[0], intermediate, pass);
        void *scratch = hr_arena_allocate(sample->scratch, hr_convolve_scratch_size(&job));
        if (!scratch) {
            return HR_NO_MEMORY;
        }
        hr_convolve_run(&job, scratch);
    }
    return HR_OK;
}

hr_separable_passes hr_separable_passes_of(const hr_launch *batch) {
    hr_separable_passes passes;
    for (int pass = 0; pass < HR_COUNT(passes.lists); pass++) {
        passes.lists[pass] = hr_job_list_of(batch->queue, sizeof(hr_convolve_job), batch->count);
    }
    return passes;
}

hr_status hr_separable_add(hr_separable_passes *passes, const hr_separable *filter,
                           const hr_tensor *in, const hr_tensor *out) {
    hr_queue *queue = passes->lists[0].queue;
    int64_t tiles = HR_DIVIDE_UP(hr_tensor_elements(in), HR_CONVOLVE_TILE);
    if (tiles == 0) {
        return HR_OK;
    }
    float *intermediate = hr_queue_scratch(queue, intermediate_size(filter, in));
    if (!intermediate) {
        return HR_NO_MEMORY;
    }
    for (int pass = 0; pass < filter->terms * filter->axes.count; pass++) {
        hr_convolve_job job = pass_for(filter, in, out, intermediate, pass);
        job.weights = hr_queue_upload(queue, job.weights, weights_size(job.radius));
        if (!job.weights) {
            return HR_NO_MEMORY;
        }
        HR_TRY(hr_job_list_add(&passes->lists[pass], &job, tiles));
    }
    return HR_OK;
}

void hr_separable_launch(const hr_separable_passes *passes) {
    static const hr_kernel kernel = {"convolve", "convolve", HR_CONVOLVE_THREADS};
    for (int pass = 0; pass < HR_COUNT(passes->lists); pass++) {
        hr_job_list_launch(&passes->lists[pass], &kernel);
    }
}
