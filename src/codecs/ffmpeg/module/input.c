#include "codecs/ffmpeg/module/input.h"

#include <string.h>

#define BUFFER_BYTES (64 << 10)
#define REMOTE_BUFFER_BYTES (1 << 20)

/* Playlists, concat scripts, image patterns and subtitle indexes name other files. */
#define DEMUXERS                                                                                   \
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,ivf,mxf,nut,yuv4mpegpipe,gif,h264,hevc,m4v,"         \
    "mpegvideo,obu,av1,mp3,aac,ac3,eac3,flac,wav,w64,aiff,caf,au,amr,ape,wv,nistsphere"

static int read_bytes(void *opaque, uint8_t *to, int most) {
    hr_media_input *input = opaque;
    const hr_media_source *source = &input->source;
    int64_t size = HR_MIN(most, source->size - input->position);
    if (size <= 0) {
        return AVERROR_EOF;
    }
    if (input->gives_zeros) {
        memset(to, 0, (size_t)size);
    } else if (source->data) {
        memcpy(to, (const char *)source->data + input->position, (size_t)size);
    } else if (input->read_failure == HR_OK) {
        input->read_failure = source->read(source->context, input->position, size, to);
    }
    if (input->read_failure != HR_OK) {
        return AVERROR(EIO);
    }
    input->position += size;
    return (int)size;
}

/* avio_seek() makes every position absolute. */
static int64_t seek_bytes(void *opaque, int64_t offset, int whence) {
    hr_media_input *input = opaque;
    if (whence & AVSEEK_SIZE) {
        return input->source.size;
    }
    if ((whence & ~AVSEEK_FORCE) != SEEK_SET || offset < 0) {
        return AVERROR(EINVAL);
    }
    input->position = offset;
    return offset;
}

static int refuse_to_open(AVFormatContext *format, AVIOContext **io, const char *url, int flags,
                          AVDictionary **options) {
    (void)format, (void)io, (void)url, (void)flags, (void)options;
    return AVERROR(EPERM);
}

static hr_status allocate(hr_media_input *input) {
    int size = input->source.is_remote ? REMOTE_BUFFER_BYTES : BUFFER_BYTES;
    uint8_t *buffer = av_malloc(size);
    if (buffer) {
        input->io = avio_alloc_context(buffer, size, 0, input, read_bytes, NULL, seek_bytes);
    }
    if (!input->io) {
        av_free(buffer);
        return hr_fail_no_memory();
    }
    AVFormatContext *format = input->format = avformat_alloc_context();
    if (!format) {
        return hr_fail_no_memory();
    }
    format->pb = input->io;
    format->flags |= AVFMT_FLAG_CUSTOM_IO;
    format->io_open = refuse_to_open;
    format->format_whitelist = av_strdup(DEMUXERS);
    format->protocol_whitelist = av_strdup("none");
    return format->format_whitelist && format->protocol_whitelist ? HR_OK : hr_fail_no_memory();
}

hr_status hr_media_open(hr_media_input *input, const hr_media_source *source) {
    *input = (hr_media_input){.source = *source};
    HR_TRY(allocate(input));
    int error = avformat_open_input(&input->format, "", NULL, NULL);
    if (error == AVERROR(EINVAL) && input->read_failure == HR_OK) {
        return hr_fail(HR_BAD_SAMPLE, "not a self-contained media file of a supported format");
    }
    if (error < 0 || input->read_failure != HR_OK) {
        return hr_media_fail(input, error, "not a media file, or a damaged one");
    }
    return HR_OK;
}

void hr_media_close(hr_media_input *input) {
    avformat_close_input(&input->format);
    if (input->io) {
        av_freep((void *)&input->io->buffer);
        avio_context_free(&input->io);
    }
}

hr_status hr_media_fail(const hr_media_input *input, int error, const char *what) {
    if (input->read_failure != HR_OK) {
        return input->read_failure;
    }
    /* Not even ENOMEM is the machine's fault: FFmpeg gives it for absurd sizes in a file. */
    return hr_fail(HR_BAD_SAMPLE, "%s: %s", what, av_err2str(error));
}
