#include "codecs/video/timeline.h"

#include <math.h>

/* Times that are this close, in seconds, are the same. Matroska rounds them to milliseconds. */
#define TOLERANCE 6e-4

static int32_t count_frames_before(const hr_video_index *index, double seconds) {
    const hr_video_frame *frames = hr_video_frames(index);
    int32_t low = 0;
    int32_t high = index->frame_count;
    while (low < high) {
        int32_t middle = (low + high) / 2;
        if (frames[middle].time < seconds) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static int32_t frame_on_show(const hr_video_index *index, double seconds) {
    int32_t begun = count_frames_before(index, seconds + TOLERANCE);
    return HR_MAX(begun - 1, 0);
}

int64_t hr_timeline_length(hr_timeline timeline) {
    if (timeline.rate == 0) {
        return timeline.index->frame_count;
    }
    /* A duration sums two rounded times. */
    double ticks = ceil((timeline.index->duration - 2 * TOLERANCE) * timeline.rate);
    return (int64_t)HR_CLAMP(ticks, 1, INT32_MAX);
}

int32_t hr_timeline_frame(hr_timeline timeline, int64_t step) {
    return timeline.rate == 0 ? (int32_t)step
                              : frame_on_show(timeline.index, (double)step / timeline.rate);
}

int64_t hr_timeline_step(hr_timeline timeline, double seconds, bool rounds_up) {
    int64_t length = hr_timeline_length(timeline);
    if (seconds >= timeline.index->duration - TOLERANCE) {
        return length;
    }
    if (timeline.rate == 0) {
        return rounds_up ? count_frames_before(timeline.index, seconds - TOLERANCE)
                         : frame_on_show(timeline.index, seconds);
    }
    double tick = rounds_up ? ceil((seconds - TOLERANCE) * timeline.rate)
                            : floor((seconds + TOLERANCE) * timeline.rate);
    return (int64_t)HR_CLAMP(tick, 0, (double)length);
}
