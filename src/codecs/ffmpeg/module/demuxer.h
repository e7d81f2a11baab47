/* The packets of a file's first video stream, by their numbers. */
#ifndef HR_CODECS_FFMPEG_MODULE_DEMUXER_H
#define HR_CODECS_FFMPEG_MODULE_DEMUXER_H

#include "codecs/ffmpeg/module/input.h"

/* It stays where it is while it is open. All zeros may be closed. */
typedef struct hr_demuxer {
    hr_media_input input;
    AVStream *stream;
    AVPacket *packet;
    int32_t number;       /* of `packet` */
    bool is_held;         /* the next read gives `packet` again */
    bool has_whole_table; /* the header tells all about the packets, whatever their bytes */
} hr_demuxer;

/* Holds packet 0. Close it after a failure too. */
hr_status hr_demuxer_open(hr_demuxer *demuxer, const hr_media_source *source);
void hr_demuxer_close(hr_demuxer *demuxer);

/* `names` are FFmpeg's, with commas between them. */
bool hr_demuxer_is(const hr_demuxer *demuxer, const char *names);

/* Refuses a file whose header lists packets past its end. */
hr_status hr_demuxer_check_length(const hr_demuxer *demuxer);

/* Gives FFmpeg's code, which is AVERROR_EOF at the end. */
int hr_demuxer_read(hr_demuxer *demuxer);

/* Makes the next read give that packet. */
hr_status hr_demuxer_seek(hr_demuxer *demuxer, const hr_video_index *index, int32_t number);

static inline int64_t hr_packet_stamp(const AVPacket *packet) {
    return packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
}

#endif
