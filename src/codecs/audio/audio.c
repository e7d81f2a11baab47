#include "codecs/audio/audio.h"

#include <string.h>

#include "base/cpu.h"
#include "codecs/audio/plain_flac.h"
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

hr_status hr_decode_sound(const hr_media_source *source, const hr_sound_request *request,
                          hr_arena *memory, hr_sound *sound) {
    if (source->size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is empty");
    }
    const hr_sound empty = hr_empty_sound(memory);
#ifdef __x86_64__
    *sound = empty;
    if (hr_cpu_features() & HR_CPU_AVX2 && source->data && request->offset == 0 &&
        hr_plain_flac_decode_avx2(source->data, source->size, request->duration, sound)) {
        return HR_OK;
    }
#endif
    bool declined = false;
    *sound = empty;
    HR_TRY(hr_sndfile_decode(source, request, sound, &declined));
    if (!declined) {
        return HR_OK;
    }
    const hr_ffmpeg *ffmpeg;
    hr_status status = hr_ffmpeg_load(&ffmpeg);
    if (status != HR_OK) {
        return hr_annotate(is_for_ffmpeg(source) ? status : HR_BAD_SAMPLE,
                           "not audio that libsndfile reads");
    }
    *sound = empty;
    return ffmpeg->decode_sound(source, request, sound);
}
