/* The steps by which clips count: a video's own frames, or the ticks of a steady clock, each of
 * which gives the frame that is on show then. */
#ifndef HR_CODECS_VIDEO_TIMELINE_H
#define HR_CODECS_VIDEO_TIMELINE_H

#include "codecs/ffmpeg/video.h"

typedef struct hr_timeline {
    const hr_video_index *index;
    double rate; /* of the ticks, per second; 0 for the frames themselves */
} hr_timeline;

int64_t hr_timeline_length(hr_timeline timeline);
int32_t hr_timeline_frame(hr_timeline timeline, int64_t step);

/* The step at a time, or the next one after it. A time past the end gives the length. */
int64_t hr_timeline_step(hr_timeline timeline, double seconds, bool rounds_up);

#endif
