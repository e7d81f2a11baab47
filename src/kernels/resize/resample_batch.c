/* Turns a batch of resamplings into the tables and launches of the GPU's kernels. */
#include "device/jobs.h"
#include "kernels/resize/resample.h"
#include "kernels/resize/resample_bytes.h"
#include "kernels/resize/resample_floats.h"

/* A tile has fewer bands where each takes long, so that no block holds up the launch. */
#define MAX_TILE_BANDS 4
#define TILE_TAPS 16

/* Beyond its share of the scale, the inputs that rounding may add to a tile. */
#define TILE_MARGIN 2

typedef struct batch_work {
    hr_queue *queue;
    hr_job_list filters;
    hr_job_list bytes;
    hr_job_list passes[HR_RESAMPLED_AXES];
} batch_work;

static hr_status add_filters(batch_work *work, const hr_resampling *resampling,
                             hr_tap_table *weights) {
    for (int axis = resampling->first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        const hr_filter *filter = &resampling->filters[axis];
        void *memory = hr_queue_scratch(work->queue, hr_weights_size(filter));
        if (!memory) {
            return HR_NO_MEMORY;
        }
        weights[axis] = hr_weights_in(memory, filter, resampling->in_integers);
        hr_filter_job job = {*filter, weights[axis]};
        int64_t tiles = HR_DIVIDE_UP(filter->count, HR_FILTER_THREADS);
        HR_TRY(hr_job_list_add(&work->filters, &job, tiles));
    }
    return HR_OK;
}

static int32_t tile_height(const hr_filter *rows) {
    return HR_BAND_ROWS * HR_CLAMP(TILE_TAPS / rows->taps, 1, MAX_TILE_BANDS);
}

/* As few tiles as will fit in shared memory, all of about one width. */
static int32_t tile_width(const hr_filter *columns, int32_t channels) {
    int32_t room = HR_BAND_VALUES / channels;
    if (columns->input_size <= room) {
        return HR_MIN(columns->count, HR_BAND_VALUES);
    }
    float steps = (float)(room - columns->taps - TILE_MARGIN) / HR_MAX(fabsf(columns->scale), 0.5F);
    int32_t tiles = HR_DIVIDE_UP(columns->count, 1 + (int32_t)steps);
    return HR_DIVIDE_UP(columns->count, tiles);
}

static hr_bytes_axis axis_of(const hr_filter *filter, hr_tap_table weights, int32_t tile_size) {
    return (hr_bytes_axis){
        .first = weights.first,
        .weights = weights.fixed,
        .taps = filter->taps,
        .count = filter->count,
        .tile_size = tile_size,
        .tiles = HR_DIVIDE_UP(filter->count, tile_size),
    };
}

static hr_bytes_target plain_target(const hr_resampling *resampling) {
    int32_t channels = (int32_t)resampling->channels;
    int32_t row_stride = resampling->output_size[HR_WIDTH] * channels;
    return (hr_bytes_target){
        .data = resampling->out,
        .frame_stride = (int64_t)resampling->output_size[HR_HEIGHT] * row_stride,
        .start = resampling->filters[HR_HEIGHT].begin * row_stride +
                 resampling->filters[HR_WIDTH].begin * channels,
        .row_stride = row_stride,
        .pixel_stride = channels,
        .channel_stride = 1,
        .channels = channels,
        .dtype = HR_NO_TYPE,
    };
}

static hr_bytes_target folded_target(const hr_store *store, void *output) {
    int32_t width = store->window.width;
    int32_t pixel_stride = store->planar ? 1 : store->output_channels;
    hr_bytes_target target = {
        .data = output,
        .start = store->mirror ? (width - 1) * pixel_stride : 0,
        .row_stride = width * pixel_stride,
        .pixel_stride = store->mirror ? -pixel_stride : pixel_stride,
        .channel_stride = store->planar ? width * store->window.height : 1,
        .channels = store->output_channels,
        .dtype = store->dtype,
    };
    memcpy(target.multiply, store->multiply, sizeof target.multiply);
    memcpy(target.add, store->add, sizeof target.add);
    return target;
}

static hr_status add_bytes(batch_work *work, const hr_resampling *resampling,
                           const hr_tap_table *weights) {
    const hr_filter *rows = &resampling->filters[HR_HEIGHT];
    const hr_filter *columns = &resampling->filters[HR_WIDTH];
    int32_t channels = (int32_t)resampling->channels;
    hr_bytes_job job = {
        .in = resampling->in,
        .frame_stride = rows->input_size * columns->input_size * channels,
        .pitch = columns->input_size * channels,
        .channels = channels,
        .rows = axis_of(rows, weights[HR_HEIGHT], tile_height(rows)),
        .columns = axis_of(columns, weights[HR_WIDTH], tile_width(columns, channels)),
        .target = resampling->folded ? folded_target(&resampling->store, resampling->out)
                                     : plain_target(resampling),
    };
    int64_t tiles = resampling->frames * job.rows.tiles * job.columns.tiles;
    return hr_job_list_add(&work->bytes, &job, tiles);
}

static hr_status add_passes(batch_work *work, const hr_resampling *resampling,
                            const hr_tap_table *weights) {
    hr_pass passes[HR_RESAMPLED_AXES];
    int count = hr_plan_passes(resampling, weights, passes);
    for (int step = 0; step < count; step++) {
        hr_pass *pass = &passes[step];
        if (step < count - 1) {
            pass->out = hr_queue_scratch(work->queue, hr_pass_size(pass));
            passes[step + 1].in = pass->out;
        }
        if (!pass->out) {
            return HR_NO_MEMORY;
        }
        int64_t tiles = HR_DIVIDE_UP(pass->rows, HR_PASS_TILE_ROWS) * hr_pass_row_tiles(pass);
        HR_TRY(hr_job_list_add(&work->passes[step], pass, tiles));
    }
    return HR_OK;
}

static hr_status add_sample(batch_work *work, const hr_resampling *resampling) {
    if (resampling->frames == 0) {
        return HR_OK;
    }
    hr_tap_table weights[HR_RESAMPLED_AXES] = {0};
    HR_TRY(add_filters(work, resampling, weights));
    return resampling->in_integers ? add_bytes(work, resampling, weights)
                                   : add_passes(work, resampling, weights);
}

hr_status hr_resample_batch(const hr_resampling *resamplings, int count, hr_queue *queue) {
    static const hr_kernel filter_kernel = {"filter", "filter_weights", HR_FILTER_THREADS};
    static const hr_kernel bytes_kernel = {"resample_bytes", "resample_bytes", HR_BYTES_THREADS};
    static const hr_kernel pass_kernel = {"resample_floats", "resample_floats", HR_PASS_THREADS};
    batch_work work = {
        .queue = queue,
        .filters = hr_job_list_of(queue, sizeof(hr_filter_job), count * HR_RESAMPLED_AXES),
        .bytes = hr_job_list_of(queue, sizeof(hr_bytes_job), count),
    };
    for (int step = 0; step < HR_RESAMPLED_AXES; step++) {
        work.passes[step] = hr_job_list_of(queue, sizeof(hr_pass), count);
    }
    for (int i = 0; i < count; i++) {
        HR_TRY(add_sample(&work, &resamplings[i]));
    }
    hr_job_list_launch(&work.filters, &filter_kernel);
    hr_job_list_launch(&work.bytes, &bytes_kernel);
    for (int step = 0; step < HR_RESAMPLED_AXES; step++) {
        hr_job_list_launch(&work.passes[step], &pass_kernel);
    }
    return HR_OK;
}
