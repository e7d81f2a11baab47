/* Batches made outside a pipeline: from a caller's memory, or from another batch. */
#include <stdlib.h>
#include <string.h>

#include "device/driver.h"
#include "tensor/batch.h"

/* Copies runs of samples that lie end to end in one piece each. */
static hr_status copy_runs(const hr_batch *batch, const hr_tensor *samples, int count,
                           const hr_gpu *gpu, hr_stream stream) {
    for (int end = 0; end < count;) {
        void *to = hr_batch_data(batch, end);
        const char *from = samples[end].data;
        size_t size = 0;
        while (end < count && (uintptr_t)samples[end].data == (uintptr_t)from + size) {
            size += hr_tensor_bytes(&samples[end++]);
        }
        if (size > 0 && gpu) {
            HR_TRY(HR_CU(copy, to, from, size, stream));
        } else if (size > 0) {
            memcpy(to, from, size);
        }
    }
    return HR_OK;
}

/* `gpu` does the copy where either side is in its memory. */
static hr_status fill(const hr_batch *batch, const hr_tensor *samples, int count, hr_gpu *gpu,
                      hr_stream stream) {
    if (!gpu) {
        return copy_runs(batch, samples, count, NULL, NULL);
    }
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = copy_runs(batch, samples, count, gpu, stream);
    hr_status ended = HR_CU(stream_synchronize, stream);
    hr_gpu_leave();
    return status != HR_OK ? status : ended;
}

/* `source_gpu` holds the samples, or is NULL. */
static hr_status copy_samples(const hr_tensor *samples, int count, hr_gpu *source_gpu,
                              hr_place place, hr_batch **batch) {
    hr_gpu *gpu = NULL;
    if (place.device == HR_GPU) {
        HR_TRY(hr_gpu_open(place.gpu_id, &gpu));
    }
    hr_pool *pool = NULL;
    HR_TRY(hr_pool_create(gpu ? HR_MEMORY_GPU : HR_MEMORY_HOST, gpu, &pool));
    hr_batch *made = NULL;
    hr_status status = hr_batch_allocate(samples, count, pool, place.stream, &made);
    hr_pool_close(pool);
    HR_TRY(status);
    status = fill(made, samples, count, gpu ? gpu : source_gpu, place.stream);
    if (status != HR_OK) {
        hr_batch_release(made);
        return status;
    }
    *batch = made;
    return HR_OK;
}

hr_status hr_batch_describe(const hr_spec *spec, int count, const void *const *samples,
                            const int64_t *shapes, hr_tensor **tensors) {
    HR_TRY(hr_spec_check(spec));
    if (count < 1) {
        return hr_fail(HR_INVALID, "a batch needs at least one sample");
    }
    hr_tensor *views = calloc(count, sizeof *views);
    if (!views) {
        return hr_fail_no_memory();
    }
    hr_status status = HR_OK;
    for (int i = 0; i < count && status == HR_OK; i++) {
        views[i].data = (void *)samples[i];
        views[i].spec = hr_spec_of(spec->dtype, spec->ndim, spec->layout);
        for (int axis = 0; axis < spec->ndim; axis++) {
            views[i].shape[axis] = *shapes++;
        }
        status = hr_tensor_check_shape(&views[i]);
    }
    if (status != HR_OK) {
        free(views);
        return status;
    }
    *tensors = views;
    return HR_OK;
}

hr_status hr_batch_create(const hr_spec *spec, int count, const void *const *samples,
                          const int64_t *shapes, hr_place place, hr_batch **batch) {
    hr_tensor *views = NULL;
    HR_TRY(hr_batch_describe(spec, count, samples, shapes, &views));
    hr_status status = copy_samples(views, count, NULL, place, batch);
    free(views);
    return status;
}

hr_status hr_batch_copy_to(const hr_batch *batch, hr_device device, int gpu_id, hr_batch **copy) {
    int count = hr_batch_size(batch);
    hr_tensor *views = calloc(count, sizeof *views);
    if (!views) {
        return hr_fail_no_memory();
    }
    for (int i = 0; i < count; i++) {
        views[i] = hr_batch_sample(batch, i);
    }
    hr_place place = {.device = device, .gpu_id = gpu_id};
    hr_status status = copy_samples(views, count, hr_batch_gpu(batch), place, copy);
    free(views);
    return status;
}

static hr_status queue_copy(hr_batch *batch, void *to, const void *from, size_t size,
                            hr_stream stream, bool wait) {
    HR_TRY(wait ? HR_OK : hr_batch_use_on_stream(batch, stream));
    HR_TRY(HR_CU(copy, to, from, size, stream));
    return wait ? HR_CU(stream_synchronize, stream) : HR_OK;
}

hr_status hr_batch_copy_out(hr_batch *batch, int first, int count, void *to, hr_stream stream,
                            bool wait) {
    if (first < 0 || count < 0 || count > hr_batch_size(batch) - first) {
        return hr_fail(HR_INVALID, "a batch of %d has no %d samples from number %d on",
                       hr_batch_size(batch), count, first);
    }
    size_t size = 0;
    for (int i = first; i < first + count; i++) {
        hr_tensor sample = hr_batch_sample(batch, i);
        size += hr_tensor_bytes(&sample);
    }
    if (size == 0) {
        return HR_OK;
    }
    if (!to) {
        return hr_fail(HR_INVALID, "cannot copy to a null address");
    }
    hr_gpu *gpu = hr_batch_gpu(batch);
    if (!gpu) {
        /* On the host, the samples may be scattered. */
        for (int i = first; i < first + count; i++) {
            hr_tensor sample = hr_batch_sample(batch, i);
            to = mempcpy(to, sample.data, hr_tensor_bytes(&sample));
        }
        return HR_OK;
    }
    HR_TRY(hr_gpu_enter(gpu));
    hr_status status = queue_copy(batch, to, hr_batch_data(batch, first), size, stream, wait);
    hr_gpu_leave();
    return status;
}
