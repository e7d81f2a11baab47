/* On the GPU, kernels decode the baseline JPEG files of a batch, and workers decode the rest. */
#include "device/jobs.h"
#include "ops/decoders/decode.h"

/* The bytes from the region's first pixel to its last. */
static size_t region_span(const hr_decode_plan *plan) {
    if (plan->is_staged) {
        return hr_decode_staged_bytes(plan);
    }
    int64_t row_bytes = (int64_t)plan->region.width * hr_image_color_channels(plan->color);
    return (plan->region.height - 1) * plan->row_stride + row_bytes;
}

hr_status hr_decode_prepare(hr_sample *sample) {
    hr_decode_plan *plan = sample->plan;
    if (plan->on_gpu || plan->host_pixels) {
        return HR_OK;
    }
    plan->host_pixels = hr_sample_keep(sample, region_span(plan));
    if (!plan->host_pixels) {
        return HR_NO_MEMORY;
    }
    return hr_decode_on_host(sample, plan->host_pixels);
}

/* Says where each region goes, and lists the second step of those that are staged. */
static hr_status place_regions(hr_launch *batch, hr_job_list *turns) {
    for (int i = 0; i < batch->count; i++) {
        hr_decode_plan *plan = (hr_decode_plan *)batch->plans + i;
        const hr_tensor *output = &batch->outputs[0][i];
        if (!plan->is_staged) {
            plan->gpu_pixels = (uint8_t *)output->data + plan->offset;
            continue;
        }
        plan->gpu_pixels = hr_queue_scratch(batch->queue, hr_decode_staged_bytes(plan));
        if (!plan->gpu_pixels) {
            return HR_NO_MEMORY;
        }
        hr_upright_job job = hr_decode_upright_job(plan, plan->gpu_pixels, output);
        int64_t tiles_down = HR_DIVIDE_UP(job.height, HR_UPRIGHT_TILE);
        HR_TRY(hr_job_list_add(turns, &job, tiles_down * HR_DIVIDE_UP(job.width, HR_UPRIGHT_TILE)));
    }
    return HR_OK;
}

static hr_jpeg_request request_for(const hr_launch *batch, int sample) {
    const hr_decode_plan *plan = (const hr_decode_plan *)batch->plans + sample;
    return (hr_jpeg_request){
        .header = &plan->image.jpeg,
        .file = batch->inputs[0][sample].data,
        .region = plan->region,
        .pixels = plan->gpu_pixels,
        .row_stride = hr_decode_target_stride(plan),
        .entries = plan->indexed.entries,
        .wants_entries = plan->indexed.wants_entries,
    };
}

static bool is_for_kernels(const hr_decode_plan *plan, hr_color color) {
    return plan->on_gpu && plan->color == color;
}

/* Queues the kernels for all the samples of one colour. */
static hr_status launch_kernels(hr_launch *batch, hr_color color) {
    hr_decode_plan *plans = batch->plans;
    hr_jpeg_request *requests = hr_queue_table(batch->queue, batch->count * sizeof *requests).host;
    if (!requests) {
        return HR_NO_MEMORY;
    }
    int count = 0;
    for (int i = 0; i < batch->count; i++) {
        if (is_for_kernels(&plans[i], color)) {
            requests[count++] = request_for(batch, i);
        }
    }
    hr_jpeg_outcome *outcomes;
    HR_TRY(hr_jpeg_decode_on_gpu(batch->queue, requests, count, color, &outcomes));
    batch->report = outcomes;
    for (int i = 0; i < batch->count; i++) {
        if (is_for_kernels(&plans[i], color)) {
            plans[i].outcome = outcomes++;
        }
    }
    return HR_OK;
}

/* A batch has one colour, but for ANY_DATA, where grey and RGB may meet. */
hr_status hr_decode_launch(hr_launch *batch) {
    const hr_decode_plan *plans = batch->plans;
    static const hr_kernel upright = {"upright", "upright", HR_UPRIGHT_THREADS};
    hr_job_list turns = hr_job_list_of(batch->queue, sizeof(hr_upright_job), batch->count);
    HR_TRY(place_regions(batch, &turns));
    unsigned launched_colors = 0;
    for (int i = 0; i < batch->count; i++) {
        const hr_decode_plan *plan = &plans[i];
        unsigned color_bit = 1U << plan->color;
        if (!plan->on_gpu) {
            hr_queue_copy(batch->queue, plan->gpu_pixels, plan->host_pixels, region_span(plan));
        } else if (!(launched_colors & color_bit)) {
            launched_colors |= color_bit;
            HR_TRY(launch_kernels(batch, plan->color));
        }
    }
    hr_job_list_launch(&turns, &upright);
    return HR_OK;
}

bool hr_decode_verify(const void *state, void *plans, int count, const void *report) {
    hr_jpeg_index *index = ((const hr_decode_state *)state)->index;
    (void)report;
    bool all_decoded = true;
    for (int i = 0; i < count; i++) {
        hr_decode_plan *plan = (hr_decode_plan *)plans + i;
        if (plan->on_gpu && plan->outcome->flags & HR_JPEG_DECLINED) {
            plan->on_gpu = false;
            all_decoded = false;
        } else if (plan->on_gpu && plan->indexed.wants_entries && plan->outcome->flags == 0) {
            hr_jpeg_index_add(index, &plan->indexed.identity, plan->outcome->entries);
        }
    }
    return all_decoded;
}
