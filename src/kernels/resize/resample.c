#include "kernels/resize/resample.h"

#include "kernels/resize/resample_bytes.h"
#include "kernels/resize/resample_floats.h"

/* Offsets within a frame then fit 31 bits. */
#define MAX_FRAME_PIXELS ((int64_t)1 << 28)

/* Up to here, a position's rounding error is well under a pixel, which sizes the GPU's tiles. */
#define MAX_POSITION ((float)(1 << 20))

static bool filter_fits_integers(const hr_filter *filter) {
    float end = filter->origin + (float)filter->count * filter->scale;
    return filter->taps <= HR_BYTES_MAX_TAPS && fabsf(filter->origin) <= MAX_POSITION &&
           fabsf(end) <= MAX_POSITION;
}

bool hr_fits_integers(const hr_resampling *resampling) {
    const hr_filter *rows = &resampling->filters[HR_HEIGHT];
    const hr_filter *columns = &resampling->filters[HR_WIDTH];
    return resampling->from == HR_UINT8 && resampling->to == HR_UINT8 &&
           resampling->first_axis == HR_HEIGHT && resampling->channels <= HR_STORE_MAX_CHANNELS &&
           (int64_t)rows->input_size * columns->input_size <= MAX_FRAME_PIXELS &&
           (int64_t)rows->count * columns->count <= MAX_FRAME_PIXELS &&
           filter_fits_integers(rows) && filter_fits_integers(columns);
}

bool hr_resample_can_store(hr_dtype dtype) {
    return dtype == HR_UINT8 || dtype == HR_FLOAT16 || dtype == HR_BFLOAT16 || dtype == HR_FLOAT32;
}

static bool compute_weights(const hr_resampling *resampling, hr_arena *scratch,
                            hr_tap_table *weights) {
    for (int axis = resampling->first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        const hr_filter *filter = &resampling->filters[axis];
        void *memory = hr_arena_allocate(scratch, hr_weights_size(filter));
        if (!memory) {
            return false;
        }
        weights[axis] = hr_weights_in(memory, filter, resampling->in_integers);
        hr_fill_weights(*filter, weights[axis], 0, filter->count);
    }
    return true;
}

static bool run_passes(const hr_resampling *resampling, const hr_tap_table *weights,
                       hr_arena *scratch) {
    hr_pass passes[HR_RESAMPLED_AXES];
    int count = hr_plan_passes(resampling, weights, passes);
    for (int step = 0; step < count; step++) {
        if (step < count - 1) {
            passes[step].out = hr_arena_allocate(scratch, hr_pass_size(&passes[step]));
            passes[step + 1].in = passes[step].out;
        }
        if (!passes[step].out || !hr_run_pass(&passes[step], scratch)) {
            return false;
        }
    }
    return true;
}

hr_status hr_resample(const hr_resampling *resampling, hr_arena *scratch) {
    if (resampling->frames == 0) {
        return HR_OK;
    }
    hr_arena_mark mark = hr_arena_tell(scratch);
    hr_tap_table weights[HR_RESAMPLED_AXES] = {0};
    bool done = compute_weights(resampling, scratch, weights);
    if (done && resampling->in_integers) {
        done = hr_resample_bytes(resampling, weights, hr_choose_blenders(), scratch);
    } else if (done) {
        done = run_passes(resampling, weights, scratch);
    }
    hr_arena_rewind(scratch, mark);
    return done ? HR_OK : HR_NO_MEMORY;
}
