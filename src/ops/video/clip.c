#include "ops/video/clip.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"

hr_clip_padding hr_clip_padding_of(int choice) {
    static const hr_clip_padding paddings[] = {
        HR_PAD_NONE,    HR_PAD_CONSTANT, HR_PAD_EDGE,      HR_PAD_SYMMETRIC,
        HR_PAD_REFLECT, HR_PAD_EDGE,     HR_PAD_SYMMETRIC, HR_PAD_REFLECT,
    };
    return paddings[choice];
}

int32_t hr_padded_frame(hr_timeline timeline, hr_step_range range, hr_clip_padding padding,
                        int64_t step) {
    if (step < range.end) {
        return hr_timeline_frame(timeline, step);
    }
    if (padding == HR_PAD_NONE || padding == HR_PAD_CONSTANT) {
        return HR_FILLED;
    }
    int64_t length = range.end - range.begin;
    if (padding == HR_PAD_EDGE || length == 1) {
        return hr_timeline_frame(timeline, range.end - 1);
    }
    int64_t period = padding == HR_PAD_SYMMETRIC ? 2 * length : 2 * (length - 1);
    int64_t phase = (step - range.begin) % period;
    if (phase >= length) {
        phase = period - phase - (padding == HR_PAD_SYMMETRIC);
    }
    return hr_timeline_frame(timeline, range.begin + phase);
}

hr_status hr_clip_state_init(hr_clip_state *state, hr_pixel_format format, hr_ints fill) {
    if (fill.count > 1 && fill.count != HR_PICTURE_COMPONENTS) {
        return hr_fail(HR_INVALID, "fill_value needs one value or three, but has %" PRId64,
                       fill.count);
    }
    for (int i = 0; i < HR_PICTURE_COMPONENTS && fill.count > 0; i++) {
        state->fill[i] = (uint8_t)fill.values[i % fill.count];
    }
    state->format = format;
    state->logs = getenv(HR_MEDIA_LOG_VARIABLE) != NULL;
    HR_TRY(hr_ffmpeg_load(&state->ffmpeg));
    state->caches = calloc(1, sizeof *state->caches);
    return state->caches ? HR_OK : hr_fail_no_memory();
}

void hr_clip_state_free(hr_clip_state *state) {
    if (state->caches) {
        hr_index_cache_free(&state->caches->indexes);
        hr_nvdec_pool_free(&state->caches->decoders);
        free(state->caches);
    }
}

hr_spec hr_clip_spec(const hr_clip_state *state) {
    return hr_spec_of(state->format.is_float ? HR_FLOAT32 : HR_UINT8, 4, "FHWC");
}

hr_status hr_clip_open(hr_sample *sample, const hr_clip_state *state, hr_media_source source,
                       int64_t key) {
    hr_clip *clip = sample->plan;
    clip->state = state;
    clip->source = source;
    return hr_index_cache_get(&state->caches->indexes, key, &source, sample->scratch, &clip->index);
}

hr_status hr_clip_reserve(hr_sample *sample, int64_t count) {
    if (count > hr_limit(HR_LIMIT_VIDEO_FRAMES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_VIDEO_FRAMES,
                             "the clip has %" PRId64 " frames", count);
    }
    hr_clip *clip = sample->plan;
    clip->count = count;
    clip->width = clip->index->width;
    clip->height = clip->index->height;
    const int64_t shape[] = {count, clip->height, clip->width, HR_PICTURE_COMPONENTS};
    memcpy(sample->outputs[0]->shape, shape, sizeof shape);
    clip->frames = hr_sample_keep(sample, count * sizeof *clip->frames);
    clip->places = hr_sample_keep(sample, count * sizeof *clip->places);
    return clip->frames && clip->places ? HR_OK : HR_NO_MEMORY;
}

hr_status hr_clip_finish_plan(hr_sample *sample) {
    HR_TRY(hr_tensor_check_shape(sample->outputs[0]));
    return sample->device == HR_GPU ? hr_clip_decode_for_gpu(sample) : HR_OK;
}

static int compare_wanted(const void *first, const void *second) {
    return HR_COMPARE(((const hr_wanted_frame *)first)->frame,
                      ((const hr_wanted_frame *)second)->frame);
}

hr_status hr_clip_request(hr_sample *sample, hr_frame_request *request) {
    hr_clip *clip = sample->plan;
    hr_wanted_frame *wanted = hr_arena_allocate(sample->scratch, clip->count * sizeof *wanted);
    if (!wanted) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < clip->count; i++) {
        wanted[i] = (hr_wanted_frame){.frame = clip->frames[i]};
    }
    qsort(wanted, clip->count, sizeof *wanted, compare_wanted);
    int32_t count = 0;
    for (int64_t i = 0; i < clip->count; i++) {
        if (wanted[i].frame != (count > 0 ? wanted[count - 1].frame : HR_FILLED)) {
            wanted[count++] = wanted[i];
        }
    }
    *request =
        (hr_frame_request){clip->state->ffmpeg, &clip->source, clip->index, wanted, count, {0}};
    for (int64_t i = 0; i < clip->count; i++) {
        const hr_wanted_frame *found = hr_find_awaited(request, clip->frames[i]);
        clip->places[i] = found ? (int32_t)(found - wanted) : HR_FILLED;
    }
    return HR_OK;
}

hr_picture_job hr_clip_job(const hr_clip *clip, const hr_picture *picture, void *out) {
    const hr_clip_state *state = clip->state;
    return picture ? hr_picture_job_of(picture, state->format, out)
                   : hr_picture_fill_of(clip->width, clip->height, state->fill, state->format, out);
}

size_t hr_clip_frame_bytes(const hr_clip *clip) {
    size_t values = (size_t)clip->height * clip->width * HR_PICTURE_COMPONENTS;
    return values * (clip->state->format.is_float ? sizeof(float) : 1);
}
