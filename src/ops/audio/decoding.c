#include "ops/audio/decoding.h"

#define INT16_TO_INT32 65536

const hr_arg_info hr_decoding_rows[] = {
    {HR_FIELD(hr_decoding_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32),
     .help = "float32 from -1 to 1, or int16 or int32 over the type's range."},
    {0},
};

hr_status hr_decoding_setup(const hr_decoding_args *args, hr_sinc *filter) {
    if (args->dtype != HR_FLOAT32 && args->dtype != HR_INT16 && args->dtype != HR_INT32) {
        return hr_fail(HR_INVALID, "dtype must be int16, int32 or float32, not %s",
                       hr_dtype_name(args->dtype));
    }
    return hr_sinc_make(args->quality, filter);
}

hr_spec hr_decoding_spec(const hr_decoding_args *args) {
    return hr_spec_of(args->dtype, args->downmix ? 1 : 2, "");
}

/* What makes a decoded value a float from -1 to 1. */
static float unit_of(hr_dtype dtype) {
    if (dtype == HR_FLOAT32) {
        return 1;
    }
    return dtype == HR_INT16 ? -1.0F / INT16_MIN : -1.0F / (float)INT32_MIN;
}

/* Writes floats with that many channels: the sound's own, or 1. */
static void mix(const hr_sound *sound, int channels, float *out) {
    int group = sound->channels / channels;
    hr_mix_job job = {
        .in = sound->data,
        .out = out,
        .count = sound->frames * channels,
        .from = sound->dtype,
        .group = group,
        .scale = unit_of(sound->dtype) / (float)group,
    };
    hr_audio_fastest()->mix(&job);
}

/* Makes the sound one of floats, with that many channels. */
static hr_status remix(hr_sound *sound, int channels) {
    float *mixed = hr_arena_allocate(sound->memory, sound->frames * channels * sizeof *mixed);
    if (!mixed) {
        return HR_NO_MEMORY;
    }
    mix(sound, channels, mixed);
    sound->data = mixed;
    sound->dtype = HR_FLOAT32;
    sound->channels = channels;
    return HR_OK;
}

static void put_integers(const hr_sound *sound, hr_tensor *out) {
    int64_t count = hr_tensor_elements(out);
    hr_dtype dtype = out->spec.dtype;
    if (sound->dtype == dtype) {
        memcpy(out->data, sound->data, hr_tensor_bytes(out));
    } else if (sound->dtype == HR_INT16) {
        for (int64_t i = 0; i < count; i++) {
            ((int32_t *)out->data)[i] = ((const int16_t *)sound->data)[i] * INT16_TO_INT32;
        }
    } else if (sound->dtype == HR_INT32) {
        for (int64_t i = 0; i < count; i++) {
            ((int16_t *)out->data)[i] = (int16_t)(((const int32_t *)sound->data)[i] >> 16);
        }
    } else {
        double largest = dtype == HR_INT16 ? INT16_MAX : INT32_MAX;
        for (int64_t i = 0; i < count; i++) {
            hr_store_double(out->data, dtype, i, ((const float *)sound->data)[i] * largest);
        }
    }
}

static hr_status put_resampled(hr_sample *sample, const hr_sound *sound, const hr_sinc *filter,
                               float rate) {
    hr_sinc_job job = {
        .in = sound->data,
        .from = sound->dtype,
        .to = sample->outputs[0]->spec.dtype,
        .in_length = sound->frames,
        .channels = sound->channels,
        .filter = *filter,
    };
    hr_sinc_set_levels(&job);
    job.before.scale = unit_of(sound->dtype);
    HR_TRY(hr_sinc_set_rates(&job, sound->rate, rate));
    HR_TRY(hr_sample_allocate_rows(sample, 0, job.out_length, job.channels));
    job.out = sample->outputs[0]->data;
    return hr_sinc_run(&job, sample->scratch);
}

hr_status hr_decode_signal(hr_sample *sample, const hr_decoding_args *args, const hr_sinc *filter,
                           const hr_media_source *source, hr_sound_request part, float *file_rate) {
    hr_sound sound;
    part.rate = args->sample_rate;
    HR_TRY(hr_decode_sound(source, &part, sample->scratch, &sound));
    *file_rate = (float)sound.rate;
    int channels = args->downmix ? 1 : sound.channels;
    bool resamples = args->sample_rate > 0 && args->sample_rate != *file_rate;
    if (channels != sound.channels && (resamples || args->dtype != HR_FLOAT32)) {
        HR_TRY(remix(&sound, channels));
    }
    if (resamples) {
        return put_resampled(sample, &sound, filter, args->sample_rate);
    }
    HR_TRY(hr_sample_allocate_rows(sample, 0, sound.frames, channels));
    if (args->dtype == HR_FLOAT32) {
        mix(&sound, channels, sample->outputs[0]->data);
    } else if (sound.frames > 0) {
        put_integers(&sound, sample->outputs[0]);
    }
    return HR_OK;
}
