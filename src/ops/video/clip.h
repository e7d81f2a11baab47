/* What the video operators share: chosen frames of a video become output 0, on either device.
 *
 * An operator's state has an hr_clip_state, and its plan begins with an hr_clip. Its plan calls
 * hr_clip_open() and hr_clip_reserve(), sets the frames, and ends with hr_clip_finish_plan(). */
#ifndef HR_OPS_VIDEO_CLIP_H
#define HR_OPS_VIDEO_CLIP_H

#include "codecs/video/index_cache.h"
#include "codecs/video/nvdec.h"
#include "codecs/video/timeline.h"
#include "kernels/resize/resample.h"
#include "operator/operator.h"

#define HR_MAX_FRAME_RATE 500

/* In place of a frame: one of the fill colour. */
#define HR_FILLED (-1)

typedef enum hr_clip_padding {
    HR_PAD_NONE,
    HR_PAD_CONSTANT,
    HR_PAD_EDGE,
    HR_PAD_SYMMETRIC,
    HR_PAD_REFLECT,
} hr_clip_padding;

/* DALI has two names for each of the last three. */
#define HR_PAD_CHOICES                                                                             \
    HR_CHOICES("none", "constant", "edge", "symmetric", "reflect", "repeat", "reflect_1001",       \
               "reflect_101")
hr_clip_padding hr_clip_padding_of(int choice);

/* The steps of a timeline from `begin` up to `end`, which are not none. */
typedef struct hr_step_range {
    int64_t begin, end;
} hr_step_range;

/* The frame at a step, which padding brings back into the range if it is past the end. */
int32_t hr_padded_frame(hr_timeline timeline, hr_step_range range, hr_clip_padding padding,
                        int64_t step);

typedef struct hr_clip_state {
    const hr_ffmpeg *ffmpeg;
    hr_pixel_format format;
    uint8_t fill[HR_PICTURE_COMPONENTS];
    bool logs;
    struct {
        hr_index_cache indexes;
        hr_nvdec_pool decoders;
    } *caches;
} hr_clip_state;

/* All zeros may be freed. */
hr_status hr_clip_state_init(hr_clip_state *state, hr_pixel_format format, hr_ints fill);
void hr_clip_state_free(hr_clip_state *state);

/* A picture that waits for the launch. */
typedef struct hr_kept_picture {
    hr_picture picture;
    size_t host_bytes; /* from its first component on; 0 where it is on the GPU */
} hr_kept_picture;

typedef struct hr_clip {
    hr_resampling resampling; /* first, for hr_resampler_plan(); without frames, there is none */
    const hr_clip_state *state;
    int32_t width, height;
    int64_t count;
    int32_t *frames; /* these last until the batch is complete */
    int32_t *places; /* of each among the distinct frames, or HR_FILLED */
    hr_kept_picture *pictures;
    int32_t picture_count;

    /* These last for the sample's turn. */
    hr_media_source source;
    const hr_video_index *index;
} hr_clip;

hr_spec hr_clip_spec(const hr_clip_state *state);

/* `key` is as for hr_index_cache_get(). */
hr_status hr_clip_open(hr_sample *sample, const hr_clip_state *state, hr_media_source source,
                       int64_t key);

/* Makes room for the frames, and gives output 0 their shape. */
hr_status hr_clip_reserve(hr_sample *sample, int64_t count);

/* On the GPU this decodes, so that a damaged clip is found while it can be replaced. */
hr_status hr_clip_finish_plan(hr_sample *sample);

hr_status hr_clip_run(hr_sample *sample);
hr_status hr_clip_launch(hr_launch *batch, size_t plan_size);

/* For the two devices' files. */

/* Lists the clip's distinct frames, and sets `places`. The sink is left to the caller. */
hr_status hr_clip_request(hr_sample *sample, hr_frame_request *request);
hr_status hr_clip_decode_for_gpu(hr_sample *sample);

/* A job for a picture, or without one for the fill colour. */
hr_picture_job hr_clip_job(const hr_clip *clip, const hr_picture *picture, void *out);

/* Before any resizing. */
size_t hr_clip_frame_bytes(const hr_clip *clip);

#endif
