/* The audio of a media file, as floats. */
#ifndef HR_CODECS_FFMPEG_MODULE_AUDIO_H
#define HR_CODECS_FFMPEG_MODULE_AUDIO_H

#include "codecs/ffmpeg/ffmpeg.h"

hr_status hr_ffmpeg_decode_sound(const hr_media_source *source, const hr_sound_request *request,
                                 hr_sound *sound);

#endif
