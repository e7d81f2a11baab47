/* What `headrace check` learns of each sample. A fault is data here, so it costs no batch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "codecs/audio/audio.h"
#include "codecs/image.h"
#include "codecs/npy.h"
#include "codecs/video/frames.h"
#include "operator/operator.h"
#include "ops/common.h"

#define FORMAT_BYTES 32
#define REASON_BYTES 512
#define RECORD_SPEC hr_spec_of(HR_UINT8, 1, "")
#define LABELS_SPEC hr_spec_of(HR_INT64, 1, "")

enum {
    DATA_INPUT,
    LABELS_INPUT,
};

enum {
    RECORD_OUTPUT,
    LABELS_OUTPUT,
    OUTPUT_COUNT,
};

/* python/headrace/tools/_scan.py has the same layout. What does not apply is zero. */
typedef struct record {
    uint64_t digest;
    int64_t bytes, label_count;
    int64_t width, height, channels, sample_rate;
    int64_t is_rotated, is_slow;
    double seconds;
    char format[FORMAT_BYTES];
    char reason[REASON_BYTES]; /* empty for a good sample */
} record;

typedef struct inspect_args {
    int kind;
    float sample_rate;
} inspect_args;

static const hr_arg_info rows[] = {
    {HR_FIELD(inspect_args, kind, HR_ARG_CHOICE), .flags = HR_ARG_REQUIRED,
     HR_CHOICES("image", "audio", "video", "array", "signal"),
     .help = "What the file should hold; or \"signal\", for audio that is decoded already."},
    {HR_FIELD(inspect_args, sample_rate, HR_ARG_FLOAT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "Of a signal, in hertz."},
    {0},
};

static void set_format(record *found, const char *adjective, const char *format) {
    snprintf(found->format, sizeof found->format, "%s%s", adjective, format);
}

static hr_media_source source_of(const hr_sample *sample) {
    const hr_tensor *file = sample->inputs[DATA_INPUT];
    return (hr_media_source){.size = (int64_t)hr_tensor_bytes(file), .data = file->data};
}

static const char *jpeg_adjective(const hr_image *image) {
    if (image->is_baseline_jpeg || strcmp(image->format, "JPEG") != 0) {
        return "";
    }
    return image->is_progressive_jpeg ? "progressive " : "unusual ";
}

/* Only the headers: the image decoder itself runs beside this operator, on either device. */
static hr_status inspect_image(hr_sample *sample, record *found) {
    hr_media_source file = source_of(sample);
    hr_image image;
    HR_TRY(hr_image_open(file.data, file.size, &image));
    set_format(found, jpeg_adjective(&image), image.format);
    found->width = image.width;
    found->height = image.height;
    found->channels = image.channels;
    found->is_rotated = !hr_is_upright(hr_image_orientation(&image));
    found->is_slow = !image.is_baseline_jpeg;
    return HR_OK;
}

static const char *audio_format(hr_media_source file) {
    static const struct {
        size_t offset;
        const char *signature, *name;
    } formats[] = {
        {0, "RIFF", "WAV"}, {0, "RF64", "WAV"},     {0, "fLaC", "FLAC"},    {0, "OggS", "Ogg"},
        {0, "ID3", "MP3"},  {0, "\xFF\xFB", "MP3"}, {0, "\xFF\xF3", "MP3"}, {4, "ftyp", "MP4"},
    };
    for (int i = 0; i < HR_COUNT(formats); i++) {
        size_t length = strlen(formats[i].signature);
        size_t offset = formats[i].offset;
        if ((size_t)file.size >= offset + length &&
            memcmp((const char *)file.data + offset, formats[i].signature, length) == 0) {
            return formats[i].name;
        }
    }
    return "other";
}

static hr_status inspect_audio(hr_sample *sample, record *found) {
    hr_media_source file = source_of(sample);
    const hr_sound_request whole = {.duration = HR_TO_THE_END};
    hr_sound sound;
    HR_TRY(hr_decode_sound(&file, &whole, sample->scratch, &sound));
    set_format(found, "", audio_format(file));
    found->channels = sound.channels;
    found->sample_rate = sound.rate;
    found->seconds = (double)sound.frames / sound.rate;
    return HR_OK;
}

static hr_status inspect_signal(hr_sample *sample, record *found) {
    const hr_tensor *signal = sample->inputs[DATA_INPUT];
    float rate = ((const inspect_args *)sample->args)->sample_rate;
    found->channels = hr_shape_volume(signal->shape, 1, signal->spec.ndim);
    found->sample_rate = (int64_t)HR_CLAMP((double)rate, 0, INT32_MAX);
    found->seconds = (double)signal->shape[0] / rate;
    return HR_OK;
}

static hr_status drop_frame(void *context, int32_t frame, const hr_picture *picture) {
    (void)context, (void)frame, (void)picture;
    return HR_OK;
}

static hr_status decode_all_frames(hr_frame_request request, hr_arena *scratch) {
    request.count = request.index->frame_count;
    request.wanted = hr_arena_allocate(scratch, request.count * sizeof *request.wanted);
    if (!request.wanted) {
        return HR_NO_MEMORY;
    }
    for (int32_t i = 0; i < request.count; i++) {
        request.wanted[i] = (hr_wanted_frame){.frame = i};
    }
    request.sink.take = drop_frame;
    return hr_decode_frames(&request, NULL);
}

static hr_status inspect_video(hr_sample *sample, record *found) {
    static const char *const codecs[] = {
        [HR_CODEC_OTHER] = "other", [HR_CODEC_H264] = "H.264", [HR_CODEC_HEVC] = "HEVC",
        [HR_CODEC_VP8] = "VP8",     [HR_CODEC_VP9] = "VP9",    [HR_CODEC_AV1] = "AV1",
    };
    hr_media_source file = source_of(sample);
    const hr_ffmpeg *ffmpeg = NULL;
    hr_video_index *index = NULL;
    HR_TRY(hr_ffmpeg_load(&ffmpeg));
    HR_TRY(ffmpeg->index_video(&file, &index));
    set_format(found, "", codecs[index->codec]);
    found->width = index->width;
    found->height = index->height;
    found->seconds = index->duration;
    found->is_slow = index->codec == HR_CODEC_OTHER;
    hr_frame_request request = {.ffmpeg = ffmpeg, .source = &file, .index = index};
    hr_status status = decode_all_frames(request, sample->scratch);
    free(index);
    return status;
}

static hr_status inspect_array(hr_sample *sample, record *found) {
    hr_media_source file = source_of(sample);
    hr_npy_header header;
    HR_TRY(hr_npy_parse(file.data, file.size, &header));
    snprintf(found->format, sizeof found->format, "%d-D %s", header.ndim,
             hr_dtype_name(header.dtype));
    found->is_slow = header.is_fortran || header.is_big_endian;
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    if (inference->input_count > LABELS_INPUT &&
        inference->inputs[LABELS_INPUT].dtype != HR_INT64) {
        return hr_fail(HR_INVALID, "takes labels as int64");
    }
    inference->outputs[RECORD_OUTPUT] = RECORD_SPEC;
    inference->outputs[LABELS_OUTPUT] = LABELS_SPEC;
    return HR_OK;
}

static hr_status put(hr_sample *sample, const record *found, const void *labels) {
    HR_TRY(hr_sample_put(sample, RECORD_OUTPUT, found, sizeof *found));
    HR_TRY(hr_sample_allocate_rows(sample, LABELS_OUTPUT, found->label_count, 1));
    if (labels && found->label_count > 0) {
        memcpy(sample->outputs[LABELS_OUTPUT]->data, labels, found->label_count * sizeof(int64_t));
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    /* In the order of `kind`'s choices. */
    static hr_status (*const inspectors[])(hr_sample *, record *) = {
        inspect_image, inspect_audio, inspect_video, inspect_array, inspect_signal,
    };
    hr_media_source data = source_of(sample);
    record found = {.digest = hr_digest(data.data, data.size, 0), .bytes = data.size};
    HR_TRY(inspectors[((const inspect_args *)sample->args)->kind](sample, &found));
    if (sample->input_count <= LABELS_INPUT) {
        return put(sample, &found, NULL);
    }
    found.label_count = hr_tensor_elements(sample->inputs[LABELS_INPUT]);
    return put(sample, &found, sample->inputs[LABELS_INPUT]->data);
}

static hr_status note_fault(hr_sample *sample, hr_bad_sample bad) {
    hr_tensor *output = sample->outputs[RECORD_OUTPUT];
    if (!output->data) {
        size_t size = strlen(bad.source) + 1;
        char *name = hr_sample_keep(sample, size);
        if (!name) {
            return HR_NO_MEMORY;
        }
        output->spec = RECORD_SPEC;
        sample->outputs[LABELS_OUTPUT]->spec = LABELS_SPEC;
        output->origin.name = memcpy(name, bad.source, size);
        HR_TRY(put(sample, &(record){0}, NULL));
    }
    char *reason = (char *)output->data + offsetof(record, reason);
    snprintf(reason, REASON_BYTES, "%.*s", REASON_BYTES - 1, bad.reason);
    return HR_OK;
}

HR_OPERATOR(inspect) = {
    .info =
        {
            .name = "_inspect",
            .help = "Gives a record of a sample's format, size, hash or fault, and its labels.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = OUTPUT_COUNT,
            .flags = HR_OP_INTERNAL,
        },
    .arg_groups = {{rows, 0}},
    .args_size = sizeof(inspect_args),
    .infer = infer,
    .run = run,
    .note_fault = note_fault,
};
