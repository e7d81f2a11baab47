/* A fast path for the FLAC files of speech data sets: 16 bits, one or two channels, a stated
 * length, read from the start (RFC 9639). It checks each frame's CRC, and declines all that is
 * unusual or damaged, so libsndfile is its reference and has the last word. Tags are not read. */
#ifndef HR_CODECS_AUDIO_PLAIN_FLAC_H
#define HR_CODECS_AUDIO_PLAIN_FLAC_H

#include "codecs/audio/sound.h"

/* The sound comes in empty. If this gives false, it means nothing. */
bool hr_plain_flac_decode_avx2(const uint8_t *data, int64_t size, double duration, hr_sound *sound);

#endif
