/* The one way in which a file is opened. FFmpeg reads through our callbacks, with no protocol and
 * with demuxers of self-contained formats alone, so a file cannot lead it to another. */
#ifndef HR_CODECS_FFMPEG_MODULE_INPUT_H
#define HR_CODECS_FFMPEG_MODULE_INPUT_H

#include <libavformat/avformat.h>

#include "codecs/ffmpeg/ffmpeg.h"

/* It stays where it is while it is open. All zeros may be closed. */
typedef struct hr_media_input {
    AVFormatContext *format;
    AVIOContext *io;
    hr_media_source source;
    int64_t position;
    bool gives_zeros;       /* in place of bytes that nobody will look at */
    hr_status read_failure; /* the source's first, whose message is set */
} hr_media_input;

/* Reads the header. Close it after a failure too. */
hr_status hr_media_open(hr_media_input *input, const hr_media_source *source);
void hr_media_close(hr_media_input *input);

/* The failure for one of FFmpeg's error codes: the source's own, if reading has failed, and
 * otherwise HR_BAD_SAMPLE, as "<what>: <FFmpeg's words>". */
hr_status hr_media_fail(const hr_media_input *input, int error, const char *what);

#endif
