#include "ops/audio/decoding.h"
#include "ops/common.h"

enum {
    SIGNAL_OUTPUT,
    RATE_OUTPUT,
    OUTPUT_COUNT,
};

static const hr_arg_info decoder_rows[] = {
    {HR_FIELD(hr_decoding_args, sample_rate, HR_ARG_FLOAT), HR_DEFAULT(0),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The rate to resample to, in hertz. 0 keeps the file's own."},
    {HR_FIELD(hr_decoding_args, downmix, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Whether to give the mean of the channels, with no axis for them."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    return hr_decoding_setup(context->args, context->state);
}

static void teardown(void *state) {
    hr_sinc_free(state);
}

static hr_status infer(hr_inference *inference) {
    HR_TRY(hr_check_encoded(&inference->inputs[0]));
    inference->outputs[SIGNAL_OUTPUT] = hr_decoding_spec(inference->args);
    inference->outputs[RATE_OUTPUT] = hr_spec_of(HR_FLOAT32, 0, "");
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_decoding_args *args = sample->args;
    hr_media_source source = {.size = sample->inputs[0]->shape[0], .data = sample->inputs[0]->data};
    hr_sound_request whole = {.duration = HR_TO_THE_END};
    float rate;
    HR_TRY(hr_decode_signal(sample, args, sample->state, &source, whole, &rate));
    return hr_sample_put(sample, RATE_OUTPUT, args->sample_rate > 0 ? &args->sample_rate : &rate,
                         1);
}

HR_OPERATOR(decoders_audio) = {
    .info =
        {
            .name = "decoders.audio",
            .help = "Decodes an audio file, and gives its signal, of shape (samples, channels), "
                    "and the signal's rate in hertz.\n\n"
                    "WAV, FLAC, Ogg, Opus and MP3 need nothing more. M4A, other formats and the "
                    "sound of videos need FFmpeg. The content decides the format.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = OUTPUT_COUNT,
        },
    .arg_groups = {{decoder_rows, 0}, HR_DECODING_ARG_GROUPS(0)},
    .args_size = sizeof(hr_decoding_args),
    .state_size = sizeof(hr_sinc),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .run = run,
};
