#include "kernels/color/equalize.h"
#include "device/jobs.h"
#include "ops/color/images.h"

/* A sample as planes of pixels of interleaved channels. A job takes a group of a plane's channels.
 */
typedef struct equalize_plan {
    int64_t pixels, channels, groups, jobs;
} equalize_plan;

static hr_status infer(hr_inference *inference) {
    hr_spec *out = &inference->outputs[0];
    HR_TRY(hr_require_bytes(&inference->inputs[0]));
    HR_TRY(hr_infer_image(&inference->inputs[0], 2, out));
    const char *image = out->layout + strspn(out->layout, "FC");
    if (strcmp(image, "HW") != 0 && strcmp(image, "HWC") != 0) {
        return hr_fail(HR_INVALID,
                       "the layout must be HW, HWC or CHW, with or without frames, but is \"%s\"",
                       out->layout);
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    equalize_plan *planned = sample->plan;
    const hr_tensor *in = sample->inputs[0];
    hr_tensor *out = sample->outputs[0];
    int height_axis = hr_spec_axis(&out->spec, 'H');
    planned->pixels = hr_shape_volume(in->shape, height_axis, height_axis + 2);
    if (planned->pixels > INT32_MAX) {
        return hr_fail(HR_INVALID, "an image of %lld pixels is past the limit of %d",
                       (long long)planned->pixels, INT32_MAX);
    }
    planned->channels = hr_shape_volume(in->shape, height_axis + 2, in->spec.ndim);
    planned->groups = HR_DIVIDE_UP(planned->channels, HR_EQUALIZE_MAX_CHANNELS);
    int64_t planes = planned->pixels > 0 ? hr_shape_volume(in->shape, 0, height_axis) : 0;
    planned->jobs = planes * planned->groups;
    memcpy(out->shape, in->shape, sizeof in->shape);
    return HR_OK;
}

static hr_equalize_job job_for(const equalize_plan *planned, const hr_tensor *in,
                               const hr_tensor *out, int64_t number) {
    int64_t channel = number % planned->groups * HR_EQUALIZE_MAX_CHANNELS;
    int64_t start = number / planned->groups * planned->pixels * planned->channels + channel;
    return (hr_equalize_job){
        .in = (const uint8_t *)in->data + start,
        .out = (uint8_t *)out->data + start,
        .stride = planned->channels,
        .pixels = (uint32_t)planned->pixels,
        .channels = (int32_t)HR_MIN(planned->channels - channel, HR_EQUALIZE_MAX_CHANNELS),
    };
}

static hr_status run(hr_sample *sample) {
    const equalize_plan *planned = sample->plan;
    for (int64_t number = 0; number < planned->jobs; number++) {
        hr_equalize_job job = job_for(planned, sample->inputs[0], sample->outputs[0], number);
        hr_equalize_run(&job);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel count_kernel = {"equalize", "equalize_count", HR_EQUALIZE_THREADS};
    static const hr_kernel map_kernel = {"equalize", "equalize_map", HR_EQUALIZE_THREADS};
    const equalize_plan *plans = batch->plans;
    int64_t job_count = 0;
    for (int i = 0; i < batch->count; i++) {
        job_count += plans[i].jobs;
    }
    if (job_count > INT32_MAX) {
        return hr_fail(HR_INVALID, "a batch of %lld planes is too large", (long long)job_count);
    }
    hr_job_list jobs = hr_job_list_of(batch->queue, sizeof(hr_equalize_job), (int)job_count);
    for (int i = 0; i < batch->count; i++) {
        for (int64_t number = 0; number < plans[i].jobs; number++) {
            hr_equalize_job job =
                job_for(&plans[i], &batch->inputs[0][i], &batch->outputs[0][i], number);
            size_t size = sizeof(uint32_t) * HR_EQUALIZE_LEVELS * job.channels;
            job.histograms = hr_queue_table(batch->queue, size).device;
            if (!job.histograms) {
                return HR_NO_MEMORY;
            }
            HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(job.pixels, HR_EQUALIZE_TILE)));
        }
    }
    hr_job_list_launch(&jobs, &count_kernel);
    hr_job_list_launch(&jobs, &map_kernel);
    return HR_OK;
}

HR_OPERATOR(equalize) = {
    .info =
        {
            .name = "experimental.equalize",
            .help = "Spreads the levels of each channel of a uint8 image evenly from 0 to 255.\n\n"
                    "A channel with a single level stays as it is.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .plan_size = sizeof(equalize_plan),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
