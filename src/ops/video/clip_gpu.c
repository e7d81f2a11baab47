/* Workers decode, with the GPU's engine or else with FFmpeg, and kernels convert and resize. */
#include <stdio.h>
#include <string.h>

#include "device/jobs.h"
#include "ops/video/clip.h"

static void *keep_on_gpu(void *sample, size_t size) {
    return hr_sample_keep_on_gpu(sample, size);
}

static hr_status take_from_engine(void *context, int32_t place, const hr_picture *picture) {
    hr_clip *clip = ((hr_sample *)context)->plan;
    clip->pictures[place] = (hr_kept_picture){.picture = *picture};
    return HR_OK;
}

/* The component's extents, in samples. */
static hr_region plane_of(const hr_picture *picture, int component) {
    int32_t rows = component > 0 ? 1 << picture->chroma_shift_y : 1;
    int32_t columns = component > 0 ? 1 << picture->chroma_shift_x : 1;
    return (hr_region){0, 0, HR_DIVIDE_UP(picture->height, rows),
                       HR_DIVIDE_UP(picture->width, columns)};
}

static void pack_row(uint8_t *to, const uint8_t *from, int64_t count, int32_t step, int32_t bytes) {
    if (step == bytes) {
        memcpy(to, from, count * bytes);
        return;
    }
    for (int64_t x = 0; x < count; x++) {
        memcpy(to + x * bytes, from + x * step, bytes);
    }
}

/* Copies the components to pinned memory, one plane after another. */
static hr_status take_from_host(void *context, int32_t place, const hr_picture *picture) {
    hr_sample *sample = context;
    hr_kept_picture *kept = &((hr_clip *)sample->plan)->pictures[place];
    int32_t bytes = picture->bits > 8 ? 2 : 1;
    *kept = (hr_kept_picture){.picture = *picture};
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        kept->host_bytes +=
            (size_t)plane_of(picture, i).height * plane_of(picture, i).width * bytes;
    }
    uint8_t *to = hr_sample_keep(sample, kept->host_bytes);
    if (!to) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        hr_component from = picture->components[i];
        hr_region plane = plane_of(picture, i);
        int32_t pitch = plane.width * bytes;
        kept->picture.components[i] = (hr_component){to, pitch, bytes};
        for (int64_t y = 0; y < plane.height; y++, to += pitch) {
            pack_row(to, from.data + y * from.pitch, plane.width, from.step, bytes);
        }
    }
    return HR_OK;
}

hr_status hr_clip_decode_for_gpu(hr_sample *sample) {
    hr_clip *clip = sample->plan;
    hr_frame_request request;
    HR_TRY(hr_clip_request(sample, &request));
    clip->picture_count = request.count;
    clip->pictures = hr_sample_keep(sample, request.count * sizeof *clip->pictures);
    if (!clip->pictures) {
        return HR_NO_MEMORY;
    }
    hr_nvdec_target target = {hr_sample_gpu(sample), keep_on_gpu, sample};
    request.sink = (hr_frame_sink){take_from_engine, sample};
    bool is_done =
        hr_nvdec_decode_frames(&clip->state->caches->decoders, target, &request) == HR_OK;
    if (clip->state->logs) {
        fprintf(stderr, "headrace: a clip is decoded %s%s\n",
                is_done ? "by NVDEC" : "on the CPU, as ", is_done ? "" : hr_last_error());
    }
    request.sink.take = take_from_host;
    return is_done ? HR_OK : hr_decode_frames(&request, NULL);
}

/* Clips take turns with these, as the stream runs one's work after another's. */
typedef struct buffers {
    uint8_t *uploads, *unresized;
} buffers;

static size_t upload_bytes(const hr_clip *clip) {
    size_t size = 0;
    for (int32_t i = 0; i < clip->picture_count; i++) {
        size += clip->pictures[i].host_bytes;
    }
    return size;
}

/* Gives the pictures as the GPU sees them. The plan stays as it is, as a launch may be repeated. */
static const hr_picture *upload(const hr_clip *clip, uint8_t *to, hr_queue *queue) {
    hr_picture *pictures = hr_queue_host_scratch(queue, clip->picture_count * sizeof *pictures);
    for (int32_t i = 0; pictures && i < clip->picture_count; i++) {
        const hr_kept_picture *kept = &clip->pictures[i];
        const uint8_t *from = kept->picture.components[0].data;
        pictures[i] = kept->picture;
        hr_queue_copy(queue, to, from, kept->host_bytes);
        for (int k = 0; k < HR_PICTURE_COMPONENTS && kept->host_bytes > 0; k++) {
            pictures[i].components[k].data = to + (kept->picture.components[k].data - from);
        }
        to += kept->host_bytes;
    }
    return pictures;
}

static hr_status launch_clip(const hr_clip *clip, buffers shared, void *out, hr_queue *queue) {
    static const hr_kernel kernel = {"picture", "picture_convert", HR_PICTURE_THREADS};
    const hr_picture *pictures = upload(clip, shared.uploads, queue);
    if (!pictures) {
        return HR_NO_MEMORY;
    }
    hr_resampling resampling = clip->resampling;
    uint8_t *frames = resampling.frames > 0 ? shared.unresized : out;
    hr_job_list jobs = hr_job_list_of(queue, sizeof(hr_picture_job), (int)clip->count);
    for (int64_t i = 0; i < clip->count; i++) {
        const hr_picture *picture =
            clip->places[i] == HR_FILLED ? NULL : &pictures[clip->places[i]];
        hr_picture_job job = hr_clip_job(clip, picture, frames + i * hr_clip_frame_bytes(clip));
        HR_TRY(hr_job_list_add(&jobs, &job, HR_DIVIDE_UP(clip->height, HR_PICTURE_TILE_ROWS)));
    }
    hr_job_list_launch(&jobs, &kernel);
    resampling.in = frames;
    resampling.out = out;
    return hr_resample_batch(&resampling, 1, queue);
}

hr_status hr_clip_launch(hr_launch *batch, size_t plan_size) {
    size_t most_uploaded = 0;
    size_t most_unresized = 0;
    for (int i = 0; i < batch->count; i++) {
        const hr_clip *clip = (const hr_clip *)((const char *)batch->plans + i * plan_size);
        most_uploaded = HR_MAX(most_uploaded, upload_bytes(clip));
        most_unresized =
            HR_MAX(most_unresized, clip->resampling.frames * hr_clip_frame_bytes(clip));
    }
    buffers shared = {hr_queue_scratch(batch->queue, most_uploaded),
                      hr_queue_scratch(batch->queue, most_unresized)};
    if (!shared.uploads || !shared.unresized) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        const hr_clip *clip = (const hr_clip *)((const char *)batch->plans + i * plan_size);
        if (hr_tensor_elements(&batch->outputs[0][i]) > 0) {
            HR_TRY(launch_clip(clip, shared, batch->outputs[0][i].data, batch->queue));
        }
    }
    return HR_OK;
}
