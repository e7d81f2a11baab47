/* What the module's video functions take and give. Packets are numbered in the order of decoding,
 * and frames in the order of showing, which is the order in which FFmpeg gives them. */
#ifndef HR_CODECS_FFMPEG_VIDEO_H
#define HR_CODECS_FFMPEG_VIDEO_H

#include "base/limits.h"
#include "kernels/color/picture.h"

/* The frame of a packet that shows nothing, though frames before and after it are shown. */
#define HR_NO_FRAME INT32_MIN

/* The codecs whose standards fix every pixel, so that a GPU's engine gives what FFmpeg does. */
typedef enum hr_video_codec {
    HR_CODEC_OTHER,
    HR_CODEC_H264,
    HR_CODEC_HEVC,
    HR_CODEC_VP8,
    HR_CODEC_VP9,
    HR_CODEC_AV1,
} hr_video_codec;

typedef struct hr_video_packet {
    int64_t stamp, position; /* as the container gives them */
    int32_t size;
    int32_t frame; /* below 0 or past the last one, where an edit list has cut it off */
} hr_video_packet;

typedef struct hr_video_frame {
    double time; /* in seconds from the first frame */
    int32_t packet;
    int32_t key; /* the last packet from which decoding leads to this frame */
} hr_video_frame;

/* One block of memory without pointers, in which the packets and the frames follow. */
typedef struct hr_video_index {
    size_t bytes;
    double duration;
    int32_t packet_count, frame_count;
    int32_t width, height;
    hr_video_codec codec;
    hr_picture_coding coding; /* the container's, for a stream that does not say */
    bool is_regular;          /* no packet has HR_NO_FRAME, and all have their own times */
    bool can_skip_frames;     /* those that the stream calls non-reference are truly so */
    bool was_costly;          /* to make */
} hr_video_index;

static inline const hr_video_packet *hr_video_packets(const hr_video_index *index) {
    return (const hr_video_packet *)(index + 1);
}

static inline const hr_video_frame *hr_video_frames(const hr_video_index *index) {
    return (const hr_video_frame *)(hr_video_packets(index) + index->packet_count);
}

/* Takes decoded frames. A picture lasts for the call. */
typedef struct hr_frame_sink {
    hr_status (*take)(void *context, int32_t frame, const hr_picture *picture);
    void *context;
} hr_frame_sink;

/* An open file, for one thread. */
typedef struct hr_video hr_video;

#endif
