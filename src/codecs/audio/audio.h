/* Decodes audio files, whatever their names: with libsndfile, or else with FFmpeg. */
#ifndef HR_CODECS_AUDIO_AUDIO_H
#define HR_CODECS_AUDIO_AUDIO_H

#include "codecs/audio/sound.h"
#include "codecs/ffmpeg/ffmpeg.h"
#include "device/arena.h"

/* Only the part that is asked for is held in `memory`. The sound's data is for reading, since
 * it may be the source's own. */
hr_status hr_decode_sound(const hr_media_source *source, const hr_sound_request *request,
                          hr_arena *memory, hr_sound *sound);

hr_sound hr_empty_sound(hr_arena *memory);

/* libsndfile's part. Where it sets `declined`, it has succeeded and the sound means nothing. */
hr_status hr_sndfile_decode(const hr_media_source *source, const hr_sound_request *request,
                            hr_sound *sound, bool *declined);

#endif
