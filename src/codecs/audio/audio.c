#include "codecs/audio/audio.h"

#include <string.h>

#include "base/cpu.h"
#include "codecs/audio/plain_flac.h"
#include "codecs/shortage.h"
#include "headrace/batch.h"

#define SIGNATURE_BYTES 8

static hr_status reserve(hr_sound *sound, int64_t frames) {
    int64_t most = hr_sound_most_frames(sound);
    if (frames > most - sound->frames) {
        return hr_fail_long_sound(sound, sound->frames + frames);
    }
    if (sound->data && sound->frames + frames <= sound->capacity) {
        return HR_OK;
    }
    size_t frame_size = sound->channels * hr_dtype_size(sound->dtype);
    sound->capacity = HR_CLAMP(2 * sound->capacity, sound->frames + frames, most);
    void *data = hr_arena_allocate(sound->memory, sound->capacity * frame_size);
    if (!data) {
        return HR_NO_MEMORY;
    }
    if (sound->data) {
        memcpy(data, sound->data, sound->frames * frame_size);
    }
    sound->data = data;
    return HR_OK;
}

/* Tells a missing FFmpeg from a bad file: MP4, Matroska, and AAC in ADTS frames. */
static bool is_for_ffmpeg(const hr_media_source *source) {
    uint8_t start[SIGNATURE_BYTES];
    if (source->size < SIGNATURE_BYTES) {
        return false;
    }
    if (source->data) {
        memcpy(start, source->data, sizeof start);
    } else if (source->read(source->context, 0, sizeof start, start) != HR_OK) {
        return false;
    }
    return memcmp(start + 4, "ftyp", 4) == 0 || memcmp(start, "\x1A\x45\xDF\xA3", 4) == 0 ||
           (start[0] == 0xFF && (start[1] & 0xF6) == 0xF0);
}

hr_sound hr_empty_sound(hr_arena *memory) {
    return (hr_sound){.reserve = reserve, .memory = memory};
}

typedef struct decoding {
    const hr_media_source *source;
    const hr_sound_request *request;
    hr_arena *memory;
    hr_sound *sound;
    bool declined;
    const hr_ffmpeg *ffmpeg;
} decoding;

static hr_status decode_with_sndfile(void *context) {
    decoding *job = context;
    *job->sound = hr_empty_sound(job->memory);
    return hr_sndfile_decode(job->source, job->request, job->sound, &job->declined);
}

static hr_status decode_with_ffmpeg(void *context) {
    const decoding *job = context;
    *job->sound = hr_empty_sound(job->memory);
    return job->ffmpeg->decode_sound(job->source, job->request, job->sound);
}

hr_status hr_decode_sound(const hr_media_source *source, const hr_sound_request *request,
                          hr_arena *memory, hr_sound *sound) {
    if (source->size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
#ifdef __x86_64__
    *sound = hr_empty_sound(memory);
    if (hr_cpu_features() & HR_CPU_AVX2 && source->data && request->offset == 0 &&
        hr_plain_flac_decode_avx2(source->data, source->size, request->duration, sound)) {
        return HR_OK;
    }
#endif
    decoding job = {.source = source, .request = request, .memory = memory, .sound = sound};
    HR_TRY(hr_without_shortage(decode_with_sndfile, &job));
    if (!job.declined) {
        return HR_OK;
    }
    hr_status status = hr_ffmpeg_load(&job.ffmpeg);
    if (status != HR_OK) {
        bool is_bad = status == HR_UNAVAILABLE && !is_for_ffmpeg(source);
        return hr_annotate(is_bad ? HR_BAD_SAMPLE : status, "not audio that libsndfile reads");
    }
    return hr_without_shortage(decode_with_ffmpeg, &job);
}
