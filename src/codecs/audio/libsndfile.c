#include <inttypes.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>

#include "codecs/audio/audio.h"
#include "headrace/batch.h"

#define WINDOW_BYTES ((int64_t)256 << 10)

#define OPUS_RATE 48000
#define DISCARDED_VALUES 2048 /* at a time; no file has more channels */

#define ID3V1_BYTES 128
#define MPEG_BITRATE_RANGE 64 /* the highest over the lowest, rounded up */

/* libsndfile makes many small reads, so a source that is not in memory is read through a window. */
typedef struct input {
    const hr_media_source *source;
    int64_t stated_size; /* what libsndfile is told */
    int64_t position;
    hr_status failure; /* the source's first, whose message is set */
    uint8_t *window;
    int64_t window_start, window_size;
} input;

static sf_count_t input_size(void *opaque) {
    return ((const input *)opaque)->stated_size;
}

static sf_count_t input_position(void *opaque) {
    return ((const input *)opaque)->position;
}

static sf_count_t seek_input(sf_count_t offset, int whence, void *opaque) {
    input *in = opaque;
    int64_t base = whence == SEEK_END ? in->stated_size : in->position;
    int64_t position;
    if (__builtin_add_overflow(whence == SEEK_SET ? 0 : base, offset, &position) || position < 0) {
        return -1;
    }
    in->position = position;
    return position;
}

static void move_window(input *in) {
    const hr_media_source *source = in->source;
    in->window_start = in->position;
    in->window_size = HR_MIN(WINDOW_BYTES, source->size - in->position);
    in->failure = source->read(source->context, in->window_start, in->window_size, in->window);
}

static sf_count_t read_input(void *to, sf_count_t most, void *opaque) {
    input *in = opaque;
    int64_t done = 0;
    while (done < most && in->position < in->source->size && in->failure == HR_OK) {
        int64_t skipped = in->position - in->window_start;
        if (skipped < 0 || skipped >= in->window_size) {
            move_window(in);
            continue;
        }
        int64_t size = HR_MIN(most - done, in->window_size - skipped);
        memcpy((uint8_t *)to + done, in->window + skipped, (size_t)size);
        done += size;
        in->position += size;
    }
    return done;
}

static hr_dtype lossless_type(const SF_INFO *info) {
    switch (info->format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_S8:
    case SF_FORMAT_PCM_U8:
    case SF_FORMAT_PCM_16:
    case SF_FORMAT_ULAW:
    case SF_FORMAT_ALAW:
        return HR_INT16;
    case SF_FORMAT_PCM_24:
    case SF_FORMAT_PCM_32:
        return HR_INT32;
    default:
        return HR_FLOAT32;
    }
}

static int64_t read_frames(SNDFILE *file, const hr_sound *sound, int64_t frames) {
    int64_t done = sound->frames * sound->channels;
    switch (sound->dtype) {
    case HR_INT16:
        return sf_readf_short(file, (short *)sound->data + done, frames);
    case HR_INT32:
        return sf_readf_int(file, (int *)sound->data + done, frames);
    default:
        return sf_readf_float(file, (float *)sound->data + done, frames);
    }
}

static hr_status read_up_to(SNDFILE *file, const input *in, int64_t wanted, int64_t likely,
                            hr_sound *sound) {
    int64_t step = HR_MIN(wanted, likely);
    HR_TRY(sound->reserve(sound, step));
    while (step > 0) {
        int64_t count = read_frames(file, sound, step);
        sound->frames += count;
        HR_TRY(in->failure);
        if (sf_error(file) != SF_ERR_NO_ERROR) {
            return hr_fail(HR_BAD_SAMPLE, "the audio is cut short or damaged: %s",
                           sf_strerror(file));
        }
        int64_t room = HR_CLAMP(hr_sound_most_frames(sound) - sound->frames, 1, sound->frames);
        step = count < step ? 0 : HR_MIN(wanted - sound->frames, room);
        HR_TRY(sound->reserve(sound, step));
    }
    return HR_OK;
}

/* Opus is coded at one rate, and libsndfile decodes it at about the rate of its source. */
static void choose_rate(SNDFILE *file, const hr_sound_request *request, SF_INFO *info) {
    int rate = OPUS_RATE;
    if ((info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS && request->rate == OPUS_RATE) {
        sf_command(file, SFC_SET_ORIGINAL_SAMPLERATE, &rate, sizeof rate);
        sf_command(file, SFC_GET_CURRENT_SF_INFO, info, sizeof *info);
    }
}

/* Some codecs lean on more of what came before than their own seeking decodes. */
static bool seek_frame(SNDFILE *file, const SF_INFO *info, int64_t first) {
    bool needs_preroll = (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG ||
                         (info->format & SF_FORMAT_SUBMASK) == SF_FORMAT_OPUS;
    int64_t preroll = needs_preroll ? HR_MIN(first, HR_PREROLL_SECONDS * info->samplerate) : 0;
    if (first > preroll && sf_seek(file, first - preroll, SEEK_SET) != first - preroll) {
        return false;
    }
    float discarded[DISCARDED_VALUES];
    while (preroll > 0) {
        int64_t step = HR_MIN(preroll, DISCARDED_VALUES / info->channels);
        if (sf_readf_float(file, discarded, step) != step) {
            return false;
        }
        preroll -= step;
    }
    return true;
}

/* The samples of a 16-bit WAV file that is in memory can be used where they lie. */
static bool borrow_frames(SNDFILE *file, const SF_INFO *info, const input *in, int64_t first,
                          int64_t count, hr_sound *sound) {
    if (!in->source->data || info->format != (SF_FORMAT_WAV | SF_FORMAT_PCM_16) || count == 0 ||
        count > hr_sound_most_frames(sound) || sf_seek(file, first, SEEK_SET) != first) {
        return false;
    }
    int64_t size = count * info->channels * (int64_t)sizeof(int16_t);
    if (size > in->source->size - in->position ||
        (uintptr_t)(in->window + in->position) % sizeof(int16_t) != 0) {
        return false;
    }
    sound->data = in->window + in->position;
    sound->frames = sound->capacity = count;
    return true;
}

typedef enum outcome {
    DECODED,
    DECLINED,
    STOPPED_AT_ESTIMATE,
} outcome;

static hr_status decode(SNDFILE *file, const SF_INFO *info, const input *in,
                        const hr_sound_request *request, hr_sound *sound, outcome *result) {
    HR_TRY(in->failure);
    sound->dtype = lossless_type(info);
    sound->channels = info->channels;
    sound->rate = info->samplerate;
    bool is_mpeg = (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG;
    bool length_is_sure = info->frames != SF_COUNT_MAX && !is_mpeg;
    int64_t first = hr_frames_in(request->offset, sound->rate);
    if (length_is_sure && first > info->frames) {
        return hr_fail_offset(request, info->frames, sound->rate);
    }
    int64_t wanted = HR_MIN(hr_frames_in(request->duration, sound->rate), info->frames - first);
    if (length_is_sure && wanted > hr_sound_most_frames(sound)) {
        return hr_fail_long_sound(sound, wanted);
    }
    if (wanted < 0 || (wanted > 0 && !seek_frame(file, info, first))) {
        HR_TRY(in->failure);
        *result = DECLINED;
        return length_is_sure ? hr_fail(HR_BAD_SAMPLE, "the audio is cut short or damaged") : HR_OK;
    }
    if (borrow_frames(file, info, in, first, wanted, sound)) {
        return HR_OK;
    }
    int64_t values_per_byte = info->frames == SF_COUNT_MAX ? 1 : HR_LIKELY_VALUES_PER_BYTE;
    int64_t likely = in->source->size * values_per_byte / info->channels;
    HR_TRY(read_up_to(file, in, wanted, HR_MAX(HR_MIN(likely, hr_sound_most_frames(sound)), 1),
                      sound));
    if (length_is_sure && sound->frames < wanted) {
        return hr_fail(HR_BAD_SAMPLE,
                       "the audio is cut short: it has %" PRId64 " of its %" PRId64 " samples",
                       first + sound->frames, (int64_t)info->frames);
    }
    bool has_more = in->source->size - in->position > ID3V1_BYTES;
    bool is_at_end = first + sound->frames == info->frames;
    *result = is_mpeg && is_at_end && has_more ? STOPPED_AT_ESTIMATE : DECODED;
    return HR_OK;
}

static hr_status open_and_decode(input *in, const hr_sound_request *request, hr_sound *sound,
                                 outcome *result) {
    SF_VIRTUAL_IO io = {input_size, seek_input, read_input, NULL, input_position};
    SF_INFO info = {0};
    in->position = 0;
    sound->frames = 0;
    SNDFILE *file = sf_open_virtual(&io, SFM_READ, &info, in);
    if (!file) {
        *result = DECLINED;
        return in->failure;
    }
    choose_rate(file, request, &info);
    hr_status status = decode(file, &info, in, request, sound, result);
    sf_close(file);
    return status;
}

hr_status hr_sndfile_decode(const hr_media_source *source, const hr_sound_request *request,
                            hr_sound *sound, bool *declined) {
    input in = {
        .source = source,
        .stated_size = source->size,
        .window =
            source->data ? (uint8_t *)source->data : hr_arena_allocate(sound->memory, WINDOW_BYTES),
        .window_size = source->data ? source->size : 0,
    };
    if (!in.window) {
        return HR_NO_MEMORY;
    }
    outcome result = DECODED;
    HR_TRY(open_and_decode(&in, request, sound, &result));
    if (result == STOPPED_AT_ESTIMATE) {
        /* An MP3 with no Xing header has its length guessed from the file's size and its first
         * frame, and libsndfile reads no further. With a larger size it reads to the real end. */
        in.stated_size *= MPEG_BITRATE_RANGE;
        HR_TRY(open_and_decode(&in, request, sound, &result));
    }
    *declined = result == DECLINED;
    return HR_OK;
}
