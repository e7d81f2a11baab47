#include "kernels/move/place.h"

#include <stdlib.h>

#include "kernels/move/move_job.h"

/* The kernel's indices have 31 bits, and run on to the end of a tile. */
#define LARGEST_SIZE (INT32_MAX - 2 * HR_PLACE_TILE)

static hr_place_axis axis_of(int64_t extent, int64_t begin, int64_t count, int64_t in_stride) {
    return (hr_place_axis){
        .extent = (uint32_t)extent,
        .begin = (int32_t)begin,
        .count = (int32_t)count,
        .in_stride = (int32_t)in_stride,
    };
}

static void set_reciprocal(hr_place_axis *axis) {
    const uint64_t one = 1U << 31;
    if (axis->extent <= 1) {
        axis->reciprocal = one;
        return;
    }
    axis->shift = 32 - __builtin_clz(axis->extent - 1);
    axis->reciprocal = (uint32_t)HR_DIVIDE_UP(one << axis->shift, axis->extent);
}

static int64_t finish(hr_place_job *job, int ndim, int64_t size) {
    if (ndim > 1 && job->axes[0].extent < HR_MOVE_LONG_CELL) {
        return 0;
    }
    for (int number = 0; number < HR_PLACE_AXES; number++) {
        if (number >= ndim) {
            job->axes[number] = axis_of(1, 0, 1, 0);
        }
        set_reciprocal(&job->axes[number]);
    }
    job->size = (int32_t)size;
    int64_t lead = (int64_t)((uintptr_t)job->out % HR_MOVE_VECTOR);
    return HR_DIVIDE_UP(lead + size, HR_PLACE_TILE);
}

int64_t hr_place_plan_move(hr_place_job *job, const hr_move *move) {
    int64_t size = move->cell * hr_move_places(move->axes, move->ndim);
    if (move->ndim >= HR_PLACE_AXES || size > LARGEST_SIZE) {
        return 0;
    }
    job->in = move->in;
    job->out = move->out;
    job->pattern = 0;
    job->axes[0] = axis_of(move->cell, 0, move->cell, 1);
    for (int number = 1; number <= move->ndim; number++) {
        const hr_move_axis *axis = &move->axes[move->ndim - number];
        if (llabs(axis->in_stride) > INT32_MAX) {
            return 0;
        }
        job->axes[number] = axis_of(axis->extent, 0, axis->extent, axis->in_stride);
    }
    return finish(job, move->ndim + 1, size);
}

int64_t hr_place_plan_tensor(hr_place_job *job, const hr_tensor *out, const hr_tensor *in,
                             const int64_t *offsets, uint64_t pattern) {
    int64_t size = (int64_t)hr_tensor_bytes(out);
    int64_t in_size = (int64_t)hr_tensor_bytes(in);
    if (in->spec.dtype != out->spec.dtype || HR_MIN(size, in_size) == 0 ||
        HR_MAX(size, in_size) > LARGEST_SIZE) {
        return 0;
    }
    job->in = in->data;
    job->out = out->data;
    job->pattern = pattern;
    int64_t in_stride = (int64_t)hr_dtype_size(in->spec.dtype);
    job->axes[0] = axis_of(in_stride, 0, in_stride, 1);
    int ndim = 1;
    bool inner_is_whole = true;
    for (int number = out->spec.ndim - 1; number >= 0; number--) {
        int64_t extent = out->shape[number];
        int64_t begin = HR_CLAMP(offsets[number], 0, extent);
        int64_t count = HR_CLAMP(offsets[number] + in->shape[number], begin, extent) - begin;
        if (inner_is_whole) {
            hr_place_axis *inner = &job->axes[ndim - 1];
            int64_t scale = inner->extent;
            *inner = axis_of(extent * scale, begin * scale, count * scale, inner->in_stride);
        } else if (ndim < HR_PLACE_AXES) {
            job->axes[ndim++] = axis_of(extent, begin, count, in_stride);
        } else {
            return 0;
        }
        job->in += count > 0 ? (begin - offsets[number]) * in_stride : 0;
        inner_is_whole = count == extent && count == in->shape[number];
        in_stride *= in->shape[number];
    }
    return finish(job, ndim, size);
}
