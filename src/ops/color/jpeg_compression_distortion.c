#include <assert.h>

#include "codecs/jpeg/round_trip.h"
#include "ops/color/images.h"

static_assert(HR_TRIP_MCU_SIDE == HR_CELL_TILE_ROWS, "both kernels take the same tiles");

typedef struct distortion_args {
    int64_t quality;
} distortion_args;

static const hr_arg_info distortion_rows[] = {
    {HR_FIELD(distortion_args, quality, HR_ARG_INT), HR_DEFAULT(50),
     .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "From 1, the worst, to 100. Other values are clamped."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_require_bytes(&inference->inputs[0]));
    return hr_infer_channels_last(&inference->inputs[0], &inference->outputs[0]);
}

static hr_status plan(hr_sample *sample) {
    const distortion_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    int64_t height = in->shape[in->spec.ndim - 3];
    int64_t width = in->shape[in->spec.ndim - 2];
    HR_TRY(hr_require_channels(in, HR_TRIP_PLANES));
    HR_TRY(hr_check_sides(height, width));
    hr_trip_job *job = sample->plan;
    job->height = (int32_t)height;
    job->width = (int32_t)width;
    hr_trip_set_quality(job, args->quality);
    memcpy(sample->outputs[0]->shape, in->shape, sizeof in->shape);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *out = sample->outputs[0];
    hr_trip_job job = *(const hr_trip_job *)sample->plan;
    job.planes = hr_arena_allocate(sample->scratch, hr_trip_planes_size(&job));
    uint8_t *scratch = hr_arena_allocate(sample->scratch, hr_trip_scratch_size(&job));
    if (!job.planes || !scratch) {
        return HR_NO_MEMORY;
    }
    for (int64_t image = 0; image < hr_image_count(out); image++) {
        job.in = hr_image_data(sample->inputs[0], out, image);
        job.out = hr_image_data(out, out, image);
        hr_trip_run(&job, scratch);
    }
    return HR_OK;
}

static hr_status launch(hr_launch *batch) {
    static const hr_kernel planes_kernel = {"round_trip", "trip_planes", HR_TRIP_THREADS};
    static const hr_kernel pixels_kernel = {"round_trip", "trip_pixels", HR_CELL_THREADS};
    const hr_trip_job *plans = batch->plans;
    hr_job_list jobs;
    HR_TRY(hr_image_job_list(batch, sizeof(hr_trip_job), &jobs));
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *out = &batch->outputs[0][i];
        for (int64_t image = 0; image < hr_image_count(out); image++) {
            hr_trip_job job = plans[i];
            job.in = hr_image_data(&batch->inputs[0][i], out, image);
            job.out = hr_image_data(out, out, image);
            job.planes = hr_queue_scratch(batch->queue, hr_trip_planes_size(&job));
            if (!job.planes) {
                return HR_NO_MEMORY;
            }
            HR_TRY(hr_job_list_add(&jobs, &job, hr_cell_tiles(job.height, job.width)));
        }
    }
    hr_job_list_launch(&jobs, &planes_kernel);
    hr_job_list_launch(&jobs, &pixels_kernel);
    return HR_OK;
}

HR_OPERATOR(jpeg_compression_distortion) = {
    .info =
        {
            .name = "jpeg_compression_distortion",
            .help = "Gives a uint8 RGB image the artefacts of JPEG compression.\n\n"
                    "The pixels are those of a file that libjpeg-turbo wrote with 4:2:0 chroma, "
                    "and read back.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{distortion_rows, 0}},
    .args_size = sizeof(distortion_args),
    .plan_size = sizeof(hr_trip_job),
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
};
