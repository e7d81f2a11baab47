/* Decoded audio, as the adapters to libsndfile and FFmpeg give it. */
#ifndef HR_CODECS_AUDIO_SOUND_H
#define HR_CODECS_AUDIO_SOUND_H

#include "base/common.h"
#include "base/limits.h"
#include "headrace/core.h"

/* Decoded after a seek and thrown away, since a lossy frame depends on those before it. */
#define HR_PREROLL_SECONDS 1

/* A header's length is believed, for the first allocation, up to this many values for each byte. */
#define HR_LIKELY_VALUES_PER_BYTE 64

#define HR_TO_THE_END (-1.0)

typedef struct hr_sound_request {
    double offset, duration; /* in seconds; the duration may be HR_TO_THE_END */
    float rate;              /* that the caller will resample to, or 0 */
} hr_sound_request;

/* A frame has a value for each channel. Integers fill their type's range. */
typedef struct hr_sound {
    hr_dtype dtype; /* int16, int32 or float32: the first that loses nothing */
    int32_t channels, rate;
    int64_t frames, capacity;
    void *data;

    /* Makes room for that many more frames. The data may move. */
    hr_status (*reserve)(struct hr_sound *sound, int64_t frames);
    struct hr_arena *memory;
} hr_sound;

/* Rounds down. HR_TO_THE_END gives more frames than any file has. */
static inline int64_t hr_frames_in(double seconds, int32_t rate) {
    const int64_t most = INT64_MAX / 4;
    return seconds < 0 || seconds * rate >= (double)most ? most : (int64_t)(seconds * rate);
}

static inline int64_t hr_sound_most_frames(const hr_sound *sound) {
    return hr_limit(HR_LIMIT_AUDIO_SAMPLES) / sound->channels;
}

static inline hr_status hr_fail_long_sound(const hr_sound *sound, int64_t frames) {
    return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_AUDIO_SAMPLES,
                         "the audio has %g s or more, of %d channel(s) at %d Hz",
                         (double)frames / sound->rate, sound->channels, sound->rate);
}

static inline hr_status hr_fail_offset(const hr_sound_request *request, int64_t frames,
                                       int32_t rate) {
    return hr_fail(HR_BAD_SAMPLE, "the offset is %g s, but the audio ends at %g s", request->offset,
                   (double)frames / rate);
}

#endif
