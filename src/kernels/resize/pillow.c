#include "kernels/resize/pillow.h"

#include "base/cpu.h"
#include "device/jobs.h"
#include "tensor/tensor.h"

/* In inputs: how far a running sum, or a rounding, may take a filter past its exact reach. */
#define REACH_MARGIN 1

hr_pillow_filter hr_pillow_filter_of(hr_interp shape, int32_t limit, float start, float end,
                                     int32_t outputs) {
    hr_pillow_filter filter = {
        .shape = shape,
        .limit = limit,
        .count = outputs,
        .origin = start,
        .scale = (double)(end - start) / outputs,
    };
    filter.taps = (int32_t)fmin(floor(2 * hr_pillow_radius(&filter)) + 1, limit);
    return filter;
}

static void find_reach(const hr_pillow_filter *filter, int32_t *first, int32_t *count) {
    double back = hr_pillow_radius(filter) + REACH_MARGIN;
    int32_t last = filter->begin + filter->count - 1;
    int32_t low = hr_pillow_edge(filter, hr_pillow_centre(filter, filter->begin) - back);
    int32_t high = hr_pillow_edge(filter, hr_pillow_centre(filter, last) - back);
    low = HR_MIN(low, filter->limit - filter->taps);
    high = HR_MIN(high + 2 * REACH_MARGIN + filter->taps, filter->limit);
    *first = filter->offset + low;
    *count = high - low;
}

hr_region hr_pillow_reach(const hr_pillow *pillow) {
    hr_region reach;
    find_reach(&pillow->rows, &reach.y, &reach.height);
    find_reach(&pillow->columns, &reach.x, &reach.width);
    return reach;
}

hr_region hr_pillow_between(const hr_pillow *pillow) {
    hr_region reach = hr_pillow_reach(pillow);
    if (pillow->rows_first) {
        return (hr_region){.height = pillow->rows.count, .width = reach.width};
    }
    return (hr_region){.height = reach.height, .width = pillow->columns.count};
}

void hr_pillow_set_store(hr_pillow *pillow, const hr_store *store) {
    pillow->store = *store;
    pillow->rows.begin = store->window.y;
    pillow->rows.count = store->window.height;
    pillow->columns.begin = store->window.x;
    pillow->columns.count = store->window.width;
}

static int64_t size_of_store(const hr_store *store) {
    return (int64_t)store->window.height * store->window.width * store->output_channels *
           (int64_t)hr_dtype_size(store->dtype);
}

static const hr_pillow_filter *filter_of_pass(const hr_pillow *pillow, int step) {
    return pillow->rows_first == (step == 0) ? &pillow->rows : &pillow->columns;
}

static size_t weights_size(const hr_pillow_filter *filter) {
    size_t entry = HR_PILLOW_STRIDE(filter->taps) * (sizeof(double) + sizeof(int32_t));
    return HR_ROUND_UP(filter->count * (entry + sizeof(int32_t)), sizeof(double));
}

static hr_pillow_weights weights_in(void *memory, const hr_pillow_filter *filter) {
    int64_t count = (int64_t)filter->count * HR_PILLOW_STRIDE(filter->taps);
    hr_pillow_weights weights = {.real = memory};
    weights.fixed = (int32_t *)(weights.real + count);
    weights.first = weights.fixed + count;
    return weights;
}

static hr_store store_between(const hr_pillow *pillow) {
    hr_region size = hr_pillow_between(pillow);
    return hr_store_copy(size.height, size.width, pillow->store.channels);
}

/* Of both filters' weights, and the frames between the passes. */
static size_t memory_size(const hr_pillow *pillow) {
    hr_store between = store_between(pillow);
    return weights_size(&pillow->rows) + weights_size(&pillow->columns) +
           pillow->frames * size_of_store(&between) + HR_PILLOW_SLACK;
}

/* The first pass covers only what the second reads. */
static void plan_passes(const hr_pillow *pillow, char *memory, hr_pillow_pass *passes) {
    for (int step = 0; step < HR_PILLOW_PASSES; step++) {
        const hr_pillow_filter *filter = filter_of_pass(pillow, step);
        hr_store store = step == 0 ? store_between(pillow) : pillow->store;
        passes[step] = (hr_pillow_pass){
            .frames = pillow->frames,
            .out_frame_size = size_of_store(&store),
            .along_width = filter == &pillow->columns,
            .taps = filter->taps,
            .weights = weights_in(memory, filter),
            .store = store,
            .only_copies = hr_store_only_copies(&store),
        };
        memory += weights_size(filter);
    }
    hr_region reach = hr_pillow_reach(pillow);
    int64_t channels = pillow->store.channels;
    hr_pillow_pass *first = &passes[0];
    first->in = pillow->in;
    first->out = memory;
    first->pitch = pillow->width * channels;
    first->in_frame_size = pillow->height * first->pitch;
    first->start = pillow->rows_first ? reach.x * channels : reach.y * first->pitch;

    hr_pillow_pass *second = &passes[1];
    second->in = first->out;
    second->out = pillow->out;
    second->pitch = first->store.window.width * channels;
    second->in_frame_size = first->out_frame_size;
    second->start = -(pillow->rows_first ? reach.x * channels : reach.y * second->pitch);
}

void hr_pillow_row_reference(const hr_pillow_pass *pass, int64_t frame, int32_t y, uint8_t *row) {
    for (int32_t x = 0; x < pass->store.window.width; x++) {
        hr_pillow_source source = hr_pillow_source_at(pass, frame, y, x);
        for (int32_t channel = 0; channel < pass->store.channels; channel++) {
            int32_t sum = HR_PILLOW_HALF;
            for (int32_t tap = 0; tap < pass->taps; tap++) {
                sum += source.weights[tap] * source.pixel[tap * source.tap_stride + channel];
            }
            *row++ = hr_pillow_level(sum);
        }
    }
}

hr_pillow_row_function hr_pillow_choose_row(void) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return hr_pillow_row_avx2;
    }
#endif
    return hr_pillow_row_reference;
}

static bool run_pass(const hr_pillow_pass *pass, const hr_pillow_filter *filter,
                     hr_pillow_row_function blend_row, hr_arena *scratch) {
    size_t row_size = (size_t)pass->store.window.width * pass->store.channels;
    uint8_t *row = hr_arena_allocate(scratch, row_size + HR_PILLOW_SLACK);
    if (!row) {
        return false;
    }
    for (int32_t step = 0; step < hr_pillow_filling_steps(filter); step++) {
        hr_pillow_fill(filter, pass->weights, step);
    }
    for (int64_t frame = 0; frame < pass->frames; frame++) {
        for (int32_t y = 0; y < pass->store.window.height; y++) {
            blend_row(pass, frame, y, row);
            hr_store_row(&pass->store, (char *)pass->out + frame * pass->out_frame_size, y, row);
        }
    }
    return true;
}

hr_status hr_pillow_run(const hr_pillow *pillow, hr_pillow_row_function blend_row,
                        hr_arena *scratch) {
    if (pillow->frames == 0) {
        return HR_OK;
    }
    hr_arena_mark mark = hr_arena_tell(scratch);
    char *memory = hr_arena_allocate(scratch, memory_size(pillow));
    if (!memory) {
        return HR_NO_MEMORY;
    }
    hr_pillow_pass passes[HR_PILLOW_PASSES];
    plan_passes(pillow, memory, passes);
    bool done = true;
    for (int step = 0; done && step < HR_PILLOW_PASSES; step++) {
        done = run_pass(&passes[step], filter_of_pass(pillow, step), blend_row, scratch);
    }
    hr_arena_rewind(scratch, mark);
    return done ? HR_OK : HR_NO_MEMORY;
}

typedef struct batch_work {
    hr_job_list filters;
    hr_job_list passes[HR_PILLOW_PASSES];
} batch_work;

static hr_status add_sample(batch_work *work, const hr_pillow *pillow) {
    if (pillow->frames == 0) {
        return HR_OK;
    }
    char *memory = hr_queue_scratch(work->filters.queue, memory_size(pillow));
    if (!memory) {
        return HR_NO_MEMORY;
    }
    hr_pillow_pass passes[HR_PILLOW_PASSES];
    plan_passes(pillow, memory, passes);
    for (int step = 0; step < HR_PILLOW_PASSES; step++) {
        const hr_pillow_pass *pass = &passes[step];
        hr_pillow_filter_job job = {*filter_of_pass(pillow, step), pass->weights};
        int32_t steps = hr_pillow_filling_steps(&job.filter);
        HR_TRY(
            hr_job_list_add(&work->filters, &job, HR_DIVIDE_UP(steps, HR_PILLOW_FILTER_THREADS)));
        HR_TRY(
            hr_job_list_add(&work->passes[step], pass, pass->frames * hr_pillow_frame_tiles(pass)));
    }
    return HR_OK;
}

hr_status hr_pillow_launch(const hr_pillow *pillows, size_t stride, int count, hr_queue *queue) {
    static const hr_kernel filter_kernel = {"pillow", "pillow_weights", HR_PILLOW_FILTER_THREADS};
    static const hr_kernel pass_kernel = {"pillow", "pillow_pass", HR_PILLOW_THREADS};
    batch_work work = {
        .filters = hr_job_list_of(queue, sizeof(hr_pillow_filter_job), count * HR_PILLOW_PASSES),
    };
    for (int step = 0; step < HR_PILLOW_PASSES; step++) {
        work.passes[step] = hr_job_list_of(queue, sizeof(hr_pillow_pass), count);
    }
    for (int i = 0; i < count; i++) {
        HR_TRY(add_sample(&work, (const hr_pillow *)((const char *)pillows + i * stride)));
    }
    hr_job_list_launch(&work.filters, &filter_kernel);
    for (int step = 0; step < HR_PILLOW_PASSES; step++) {
        hr_job_list_launch(&work.passes[step], &pass_kernel);
    }
    return HR_OK;
}
