/* Decodes chosen frames of a video, each once, from as few packets as lead to them. */
#ifndef HR_CODECS_VIDEO_FRAMES_H
#define HR_CODECS_VIDEO_FRAMES_H

#include "codecs/ffmpeg/ffmpeg.h"

typedef struct hr_wanted_frame {
    int32_t frame;
    bool has_arrived;
} hr_wanted_frame;

typedef struct hr_frame_request {
    const hr_ffmpeg *ffmpeg;
    const hr_media_source *source;
    const hr_video_index *index;
    hr_wanted_frame *wanted; /* rising, with no repeats */
    int32_t count;
    hr_frame_sink sink; /* is given places in `wanted`, and pictures of the index's size */
} hr_frame_request;

/* NULL unless the frame is wanted, and has not arrived. */
hr_wanted_frame *hr_find_awaited(const hr_frame_request *request, int32_t frame);

/* A run goes from a key through the packets that follow it, and ends with `drain`. */
typedef struct hr_frame_decoder {
    hr_status (*decode)(void *context, hr_video *video, int32_t packet, bool is_wanted,
                        hr_frame_sink sink);
    hr_status (*drain)(void *context, hr_video *video, hr_frame_sink sink);
    void *context;
} hr_frame_decoder;

/* Without a decoder, FFmpeg's is taken. Unless it fails, all frames have arrived. */
hr_status hr_decode_frames(const hr_frame_request *request, const hr_frame_decoder *decoder);

#endif
