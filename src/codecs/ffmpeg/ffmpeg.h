/* FFmpeg, which is opened on first use. Its ABI changes with each major version, so all code that
 * includes its headers is in module/, which is built into one small shared object for each version.
 * The library sees only this table. Its functions fail as the library's own do. */
#ifndef HR_CODECS_FFMPEG_FFMPEG_H
#define HR_CODECS_FFMPEG_FFMPEG_H

#include "base/common.h"
#include "base/status.h"
#include "codecs/audio/sound.h"

/* The bytes of one media file: all that FFmpeg can read. */
typedef struct hr_media_source {
    int64_t size;
    const void *data; /* all of them, or NULL to have them read */
    hr_status (*read)(void *context, int64_t offset, int64_t size, void *to);
    void *context;
} hr_media_source;

typedef struct hr_ffmpeg {
    const char *(*version)(void);

    /* The first audio stream. The sound comes in empty, with its `reserve` set. */
    hr_status (*decode_sound)(const hr_media_source *source, const hr_sound_request *request,
                              hr_sound *sound);
} hr_ffmpeg;

/* Any thread may call it. Without FFmpeg it is HR_UNAVAILABLE, and says what to install. */
hr_status hr_ffmpeg_load(const hr_ffmpeg **ffmpeg);

/* The one symbol of a module, which passes its messages to `report`. */
typedef const hr_ffmpeg *hr_ffmpeg_entry(void (*report)(const char *message));

#endif
