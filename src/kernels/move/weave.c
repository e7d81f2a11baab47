#include "kernels/move/weave.h"

#include <stdlib.h>

#define WORD ((int64_t)sizeof(uint32_t))
#define TILE_BYTES (WORD * HR_WEAVE_THREADS * HR_WEAVE_THREAD_WORDS)

/* These keep the kernel's offsets within 31 bits. */
#define MOST_PIXELS (1 << 25)
#define LONGEST_STEP 32

static int64_t count_tiles(const hr_weave_job *job) {
    int64_t lead = WORD - job->unit;
    int64_t plane_size = (int64_t)job->pixels * job->channels * job->unit;
    return job->planes * HR_DIVIDE_UP(lead + plane_size, TILE_BYTES);
}

int64_t hr_weave_plan_move(hr_weave_job *job, const hr_move *move) {
    static const hr_move_axis single = {.extent = 1};
    if (move->ndim < 1 || move->ndim > 2 ||
        hr_move_alignment(move, true, hr_move_alignment(move, false, WORD)) != move->cell) {
        return 0;
    }
    const hr_move_axis *last = &move->axes[move->ndim - 1];
    const hr_move_axis *other = move->ndim == 2 ? &move->axes[0] : &single;
    bool has_channels = last->extent <= HR_WEAVE_CHANNELS;
    const hr_move_axis *channels = has_channels ? last : &single;
    const hr_move_axis *pixels = has_channels ? other : last;
    const hr_move_axis *planes = has_channels ? &single : other;
    if (planes->extent > HR_WEAVE_CHANNELS || pixels->extent > MOST_PIXELS ||
        llabs(pixels->in_stride) > LONGEST_STEP) {
        return 0;
    }
    *job = (hr_weave_job){
        .out = move->out,
        .plane_stride = planes->in_stride,
        .planes = (int32_t)planes->extent,
        .pixels = (int32_t)pixels->extent,
        .channels = (int32_t)channels->extent,
        .unit = (int32_t)move->cell,
    };
    for (int channel = 0; channel < job->channels; channel++) {
        job->sources[channel] = move->in + channel * channels->in_stride;
        job->steps[channel] = (int32_t)pixels->in_stride;
    }
    return count_tiles(job);
}

int64_t hr_weave_plan_join(hr_weave_job *job, const hr_tensor *out, const hr_tensor *const *inputs,
                           int input_count, int axis) {
    int64_t unit = (int64_t)hr_dtype_size(out->spec.dtype);
    int64_t pixels = hr_shape_volume(out->shape, 0, axis);
    int64_t channels = hr_shape_volume(out->shape, axis, out->spec.ndim);
    if (unit > WORD || channels > HR_WEAVE_CHANNELS || pixels > MOST_PIXELS ||
        pixels * channels == 0) {
        return 0;
    }
    *job = (hr_weave_job){
        .out = out->data,
        .planes = 1,
        .pixels = (int32_t)pixels,
        .unit = (int32_t)unit,
    };
    for (int i = 0; i < input_count; i++) {
        const hr_tensor *in = inputs[i];
        int64_t step = hr_shape_volume(in->shape, axis, in->spec.ndim) * unit;
        for (int64_t offset = 0; offset < step; offset += unit) {
            job->sources[job->channels] = (const char *)in->data + offset;
            job->steps[job->channels++] = (int32_t)step;
        }
    }
    return count_tiles(job);
}
