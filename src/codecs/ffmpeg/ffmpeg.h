/* FFmpeg, which is opened on first use. Its ABI changes with each major version, so all code that
 * includes its headers is in module/, which is built into one small shared object for each version.
 * The library sees only this table. Its functions fail as the library's own do. */
#ifndef HR_CODECS_FFMPEG_FFMPEG_H
#define HR_CODECS_FFMPEG_FFMPEG_H

#include "base/common.h"
#include "base/status.h"
#include "codecs/audio/sound.h"
#include "codecs/ffmpeg/video.h"
#include "headrace/checkpoint.h"

/* Where it is set, FFmpeg's own messages and each clip's decoder go to the standard error. */
#define HR_MEDIA_LOG_VARIABLE "HEADRACE_MEDIA_LOG"

/* The bytes of one media file: all that FFmpeg can read. */
typedef struct hr_media_source {
    int64_t size;
    const void *data; /* all of them, or NULL to have them read */
    hr_status (*read)(void *context, int64_t offset, int64_t size, void *to);
    void *context;
    bool is_remote; /* so each read is slow, whatever its size */
} hr_media_source;

typedef struct hr_ffmpeg {
    const char *(*version)(void);

    /* The first audio stream. The sound comes in empty, with its `reserve` set. */
    hr_status (*decode_sound)(const hr_media_source *source, const hr_sound_request *request,
                              hr_sound *sound);
    /* Reads through the file. The index is for free(). */
    hr_status (*index_video)(const hr_media_source *source, hr_video_index **index);

    /* Close it after a failure too. The index must last until then. */
    hr_status (*open_video)(const hr_media_source *source, const hr_video_index *index,
                            hr_video **video);
    void (*close_video)(hr_video *video);

    /* Reading goes on from this packet, which is a key. */
    hr_status (*seek_video)(hr_video *video, int32_t packet);

    /* Decodes the next packet, unless its frame is neither wanted nor a reference. The sink gets
     * frames some packets later, or from drain_video, after which a seek must come. */
    hr_status (*decode_video)(hr_video *video, bool is_wanted, hr_frame_sink sink);
    hr_status (*drain_video)(hr_video *video, hr_frame_sink sink);

    /* Gives the next packet, until the next call, as a bare stream of its codec would have it. */
    hr_status (*read_video)(hr_video *video, hr_bytes *packet);
} hr_ffmpeg;

/* Any thread may call it. Without FFmpeg it is HR_UNAVAILABLE, and says what to install. */
hr_status hr_ffmpeg_load(const hr_ffmpeg **ffmpeg);

/* What a module needs of the library, to which it is not linked. */
typedef struct hr_ffmpeg_host {
    void (*report)(const char *message);
    int64_t (*limit)(hr_limit_id id);
    void (*explain_limit)(hr_limit_id id);
} hr_ffmpeg_host;

/* The one symbol of a module. */
typedef const hr_ffmpeg *hr_ffmpeg_entry(hr_ffmpeg_host library);

#endif
