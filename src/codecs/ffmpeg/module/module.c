/* The table of functions, and what stands in for the library's own messages and limits. */
#include <libavutil/avutil.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "codecs/ffmpeg/ffmpeg.h"
#include "codecs/ffmpeg/module/audio.h"
#include "codecs/ffmpeg/module/video.h"

static hr_ffmpeg_host host;

void hr_set_message(const char *format, ...) {
    char message[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    host.report(message);
}

int64_t hr_limit(hr_limit_id id) {
    return host.limit(id);
}

void hr_explain_limit(hr_limit_id id) {
    host.explain_limit(id);
}

/* FFmpeg has one log for the process, and would print lines about each damaged file. A level that
 * someone else has chosen stays. */
static void set_log_level(void) {
    if (getenv(HR_MEDIA_LOG_VARIABLE)) {
        av_log_set_level(AV_LOG_VERBOSE);
    } else if (av_log_get_level() == AV_LOG_INFO) {
        av_log_set_level(AV_LOG_QUIET);
    }
}

static const hr_ffmpeg table = {
    .version = av_version_info,
    .decode_sound = hr_ffmpeg_decode_sound,
    .index_video = hr_video_make_index,
    .open_video = hr_video_open,
    .close_video = hr_video_close,
    .seek_video = hr_video_seek,
    .decode_video = hr_video_decode,
    .drain_video = hr_video_drain,
    .read_video = hr_video_read,
};

__attribute__((visibility("default"))) hr_ffmpeg_entry hr_ffmpeg_module;

const hr_ffmpeg *hr_ffmpeg_module(hr_ffmpeg_host library) {
    host = library;
    set_log_level();
    return &table;
}
