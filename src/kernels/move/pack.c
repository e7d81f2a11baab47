#include "kernels/move/pack.h"

#include <string.h>

#include "device/jobs.h"
#include "kernels/move/gather.h"

static const hr_gather_channel unchanged = {.multiply = 1};

static const int64_t *strides_of(const hr_tensor *samples, const int64_t *strides, int index) {
    return strides ? &strides[(ptrdiff_t)index * samples->spec.ndim] : NULL;
}

static bool is_row_major(const hr_tensor *sample, const int64_t *strides) {
    if (!strides || hr_tensor_elements(sample) == 0) {
        return true;
    }
    int64_t expected = 1;
    for (int axis = sample->spec.ndim - 1; axis >= 0; axis--) {
        if (sample->shape[axis] != 1 && strides[axis] != expected) {
            return false;
        }
        expected *= sample->shape[axis];
    }
    return true;
}

static hr_status describe_gather(const hr_tensor *sample, const int64_t *strides, void *out,
                                 hr_gather *gather) {
    *gather = (hr_gather){
        .in = sample->data,
        .out = out,
        .from = sample->spec.dtype,
        .to = sample->spec.dtype,
        .element_size = (int32_t)hr_dtype_size(sample->spec.dtype),
        .channel_axis = HR_GATHER_NO_AXIS,
        .channels = &unchanged,
    };
    for (int axis = 0; axis < sample->spec.ndim; axis++) {
        int64_t extent = sample->shape[axis];
        if (extent == 1) {
            continue;
        }
        if (gather->ndim == HR_GATHER_MAX_AXES) {
            return hr_fail(HR_INVALID, "a strided sample may have at most %d axes",
                           HR_GATHER_MAX_AXES);
        }
        gather->axes[gather->ndim++] =
            (hr_gather_axis){.extent = extent, .step = 1, .limit = extent, .stride = strides[axis]};
    }
    hr_gather_merge_axes(gather);
    return HR_OK;
}

hr_status hr_pack_on_host(const hr_tensor *samples, int count, const int64_t *strides, void *out) {
    char *next = out;
    for (int i = 0; i < count; i++) {
        const int64_t *own_strides = strides_of(samples, strides, i);
        size_t size = hr_tensor_bytes(&samples[i]);
        if (!is_row_major(&samples[i], own_strides)) {
            hr_gather gather;
            HR_TRY(describe_gather(&samples[i], own_strides, next, &gather));
            hr_gather_run(&gather);
        } else if (size > 0) {
            memcpy(next, samples[i].data, size);
        }
        next += size;
    }
    return HR_OK;
}

/* Samples that lie end to end already go in one copy. */
typedef struct run {
    char *to;
    const char *from;
    size_t size;
} run;

static void extend_run(hr_queue *queue, run *current, run next) {
    if (current->size > 0 && next.from == current->from + current->size &&
        next.to == current->to + current->size) {
        current->size += next.size;
        return;
    }
    hr_queue_copy(queue, current->to, current->from, current->size);
    *current = next;
}

static hr_status add_gather(hr_job_list *gathers, const hr_tensor *sample, const int64_t *strides,
                            void *out) {
    hr_gather gather;
    HR_TRY(describe_gather(sample, strides, out, &gather));
    gather.channels = hr_queue_upload(gathers->queue, &unchanged, sizeof unchanged);
    if (!gather.channels) {
        return HR_NO_MEMORY;
    }
    int64_t tiles = HR_DIVIDE_UP(hr_tensor_elements(sample), HR_GATHER_TILE);
    return hr_job_list_add(gathers, &gather, tiles);
}

hr_status hr_pack_on_gpu(hr_queue *queue, const hr_tensor *samples, int count,
                         const int64_t *strides, void *out) {
    static const hr_kernel gather_kernel = {"gather", "gather", HR_GATHER_THREADS};
    hr_job_list gathers = hr_job_list_of(queue, sizeof(hr_gather), count);
    run current = {0};
    char *next = out;
    for (int i = 0; i < count; i++) {
        const int64_t *own_strides = strides_of(samples, strides, i);
        size_t size = hr_tensor_bytes(&samples[i]);
        if (is_row_major(&samples[i], own_strides)) {
            extend_run(queue, &current, (run){next, samples[i].data, size});
        } else {
            HR_TRY(add_gather(&gathers, &samples[i], own_strides, next));
        }
        next += size;
    }
    hr_queue_copy(queue, current.to, current.from, current.size);
    hr_job_list_launch(&gathers, &gather_kernel);
    return HR_OK;
}
