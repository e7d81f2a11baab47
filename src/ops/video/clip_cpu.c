/* Each frame is converted and resized as it leaves the decoder, while it is in the cache. */
#include <string.h>

#include "ops/video/clip.h"

typedef struct writer {
    const hr_clip *clip;
    hr_arena *scratch;
    char *out;
    size_t frame_bytes; /* in the output */
    void *unresized;
    int64_t *first_uses; /* for HR_FILLED, and then each distinct frame: where it is written */
} writer;

static int64_t *first_use(const writer *to, int32_t place) {
    return &to->first_uses[place - HR_FILLED];
}

static hr_status write_frame(void *context, int32_t place, const hr_picture *picture) {
    const writer *to = context;
    void *out = to->out + *first_use(to, place) * to->frame_bytes;
    hr_picture_job job = hr_clip_job(to->clip, picture, to->unresized ? to->unresized : out);
    hr_picture_convert(&job);
    if (!to->unresized) {
        return HR_OK;
    }
    hr_resampling resampling = to->clip->resampling;
    resampling.frames = 1;
    resampling.in = to->unresized;
    resampling.out = out;
    hr_arena_mark mark = hr_arena_tell(to->scratch);
    hr_status status = hr_resample(&resampling, to->scratch);
    hr_arena_rewind(to->scratch, mark);
    return status;
}

static hr_status start_writer(hr_sample *sample, int32_t distinct, writer *to) {
    const hr_clip *clip = sample->plan;
    bool resizes = clip->resampling.frames > 0;
    *to = (writer){
        .clip = clip,
        .scratch = sample->scratch,
        .out = sample->outputs[0]->data,
        .frame_bytes = hr_tensor_bytes(sample->outputs[0]) / clip->count,
        .unresized = resizes ? hr_arena_allocate(sample->scratch, hr_clip_frame_bytes(clip)) : NULL,
        .first_uses = hr_arena_allocate(sample->scratch, (distinct + 1) * sizeof(int64_t)),
    };
    if (!to->first_uses || (resizes && !to->unresized)) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = clip->count - 1; i >= 0; i--) {
        *first_use(to, clip->places[i]) = i;
    }
    return HR_OK;
}

hr_status hr_clip_run(hr_sample *sample) {
    const hr_clip *clip = sample->plan;
    if (hr_tensor_elements(sample->outputs[0]) == 0) {
        return HR_OK;
    }
    hr_frame_request request;
    writer to;
    HR_TRY(hr_clip_request(sample, &request));
    HR_TRY(start_writer(sample, request.count, &to));
    request.sink = (hr_frame_sink){write_frame, &to};
    HR_TRY(hr_decode_frames(&request, NULL));
    for (int64_t i = 0; i < clip->count; i++) {
        int64_t first = *first_use(&to, clip->places[i]);
        if (first < i) {
            memcpy(to.out + i * to.frame_bytes, to.out + first * to.frame_bytes, to.frame_bytes);
        } else if (clip->places[i] == HR_FILLED) {
            HR_TRY(write_frame(&to, HR_FILLED, NULL));
        }
    }
    return HR_OK;
}
