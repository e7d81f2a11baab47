/* From a file's bytes to a sample's signal, for decoders.audio and readers.nemo_asr. */
#ifndef HR_OPS_AUDIO_DECODING_H
#define HR_OPS_AUDIO_DECODING_H

#include "codecs/audio/audio.h"
#include "ops/audio/resampling.h"

typedef struct hr_decoding_args {
    float sample_rate; /* the file's own, unless it is positive */
    float quality;
    bool downmix;
    hr_dtype dtype;
} hr_decoding_args;

/* The operator brings its own rows for sample_rate and downmix, whose defaults differ. */
extern const hr_arg_info hr_decoding_rows[];

#define HR_DECODING_ARG_GROUPS(offset)                                                             \
    {hr_decoding_rows, offset}, {                                                                  \
        hr_quality_rows, (offset) + offsetof(hr_decoding_args, quality)                            \
    }

/* Checks the arguments, and makes the filter, which the caller frees. */
hr_status hr_decoding_setup(const hr_decoding_args *args, hr_sinc *filter);

hr_spec hr_decoding_spec(const hr_decoding_args *args);

/* Fills output 0 with a part of the file, and gives the rate at which it was decoded. */
hr_status hr_decode_signal(hr_sample *sample, const hr_decoding_args *args, const hr_sinc *filter,
                           const hr_media_source *source, hr_sound_request part, float *file_rate);

#endif
