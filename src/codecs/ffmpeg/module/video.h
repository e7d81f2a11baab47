/* The video functions of the table in ffmpeg.h, and what they share. */
#ifndef HR_CODECS_FFMPEG_MODULE_VIDEO_H
#define HR_CODECS_FFMPEG_MODULE_VIDEO_H

#include <libavcodec/avcodec.h>

#include "codecs/ffmpeg/module/demuxer.h"

hr_status hr_video_make_index(const hr_media_source *source, hr_video_index **index);
hr_status hr_video_open(const hr_media_source *source, const hr_video_index *index,
                        hr_video **video);
void hr_video_close(hr_video *video);
hr_status hr_video_seek(hr_video *video, int32_t packet);
hr_status hr_video_decode(hr_video *video, bool is_wanted, hr_frame_sink sink);
hr_status hr_video_drain(hr_video *video, hr_frame_sink sink);
hr_status hr_video_read(hr_video *video, hr_bytes *packet);

/* A decoder on the calling thread. Free it after a failure too. */
hr_status hr_open_video_decoder(const hr_demuxer *demuxer, AVCodecContext **decoder);

#endif
