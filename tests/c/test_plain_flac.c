/* The fast path for FLAC gives libsndfile's samples, and declines what libsndfile might not. */
#include <math.h>
#include <sndfile.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/random.h"
#include "check.h"
#include "codecs/audio/audio.h"
#include "codecs/audio/plain_flac.h"

#ifdef __x86_64__

#define RATE 11025 /* which a frame's header spells out */
#define LONGEST 60000

enum {
    TONES,
    NOISE,
    STEPS,
    COARSE,
    SPIKES,
    KIND_COUNT
};

static hr_arena memory;
static uint64_t seed;

static int below(int limit) {
    return (int)(hr_mix(1, ++seed) % (uint64_t)limit);
}

/* Between them, the kinds call for each type of subframe, wasted bits and long Rice codes. */
static short value_of(int kind, int index, int channel) {
    double tones = 25000 * sin(index * 0.03) + 5000 * sin(index * (0.4 + channel * 0.001));
    switch (kind) {
    case TONES:
        return (short)(tones * (index / 9000 % 3 == channel ? 0.9 : 1) + below(30));
    case NOISE:
        return (short)(below(65536) + INT16_MIN);
    case STEPS:
        return (short)(index / 10000 * 999 * (channel ? -1 : 1));
    case COARSE:
        return (short)((int)(tones / 64) * 64);
    default:
        return (short)(below(700) == 0 ? INT16_MIN : below(3));
    }
}

static hr_media_source encode(int kind, int channels, int length, double level) {
    static short signal[2 * LONGEST];
    for (int i = 0; i < length * channels; i++) {
        signal[i] = value_of(kind, i / channels, i % channels);
    }
    int descriptor = memfd_create("flac", 0);
    SF_INFO info = {.samplerate = RATE, .channels = channels};
    info.format = SF_FORMAT_FLAC | SF_FORMAT_PCM_16;
    SNDFILE *file = sf_open_fd(descriptor, SFM_WRITE, &info, false);
    CHECK(file);
    sf_command(file, SFC_SET_COMPRESSION_LEVEL, &level, sizeof level);
    CHECK(sf_writef_short(file, signal, length) == length && sf_close(file) == 0);
    int64_t size = lseek(descriptor, 0, SEEK_END);
    CHECK(size > 0);
    void *data = malloc(size);
    CHECK(data && pread(descriptor, data, size, 0) == size && close(descriptor) == 0);
    return (hr_media_source){.size = size, .data = data};
}

/* Gives whether the fast path took the file. */
static bool agrees(hr_media_source source, double duration) {
    hr_arena_reset(&memory);
    hr_sound fast = hr_empty_sound(&memory);
    hr_sound reference = fast;
    if (!hr_plain_flac_decode_avx2(source.data, source.size, duration, &fast)) {
        return false;
    }
    bool declined;
    hr_sound_request request = {.duration = duration};
    CHECK_OK(hr_sndfile_decode(&source, &request, &reference, &declined));
    CHECK(!declined && fast.frames == reference.frames && fast.rate == reference.rate);
    CHECK(fast.channels == reference.channels && fast.dtype == reference.dtype);
    CHECK(memcmp(fast.data, reference.data, sizeof(short) * fast.frames * fast.channels) == 0);
    return true;
}

static void test_clean_files(void) {
    int taken = 0;
    const int trials = 60;
    for (int trial = 0; trial < trials; trial++) {
        int kind = trial % KIND_COUNT;
        int length = 1 + below(trial % 3 == 0 ? 300 : LONGEST);
        hr_media_source source = encode(kind, 1 + trial % 2, length, below(9) / 8.0);
        bool is_taken = agrees(source, HR_TO_THE_END) && agrees(source, below(3000) / 1000.0);
        CHECK(is_taken || kind == STEPS); /* which may have too many samples for its size */
        taken += is_taken;
        free((void *)source.data);
    }
    CHECK(taken > trials - trials / KIND_COUNT);
}

static void test_damaged_frames(void) {
    const int metadata_bytes = 200;
    hr_media_source source = encode(TONES, 2, 9000, 1);
    for (int trial = 0; trial < 300; trial++) {
        int place = metadata_bytes + below((int)source.size - metadata_bytes);
        uint8_t *copy = malloc(source.size);
        CHECK(copy);
        memcpy(copy, source.data, source.size);
        copy[place] ^= 1 + below(255);
        CHECK(!agrees((hr_media_source){.size = source.size, .data = copy}, HR_TO_THE_END));
        free(copy);
        CHECK(!agrees((hr_media_source){.size = place, .data = source.data}, HR_TO_THE_END));
    }
    free((void *)source.data);
}

/* No CRC covers the stream's header, so the fast path must read it as libFLAC does. */
static void test_damaged_header(void) {
    const int header_bytes = 42;
    hr_media_source source = encode(TONES, 1, 9000, 0.5);
    uint8_t *data = (uint8_t *)source.data;
    for (int bit = 0; bit < header_bytes * 8; bit++) {
        data[bit / 8] ^= 1 << bit % 8;
        agrees(source, HR_TO_THE_END);
        data[bit / 8] ^= 1 << bit % 8;
    }
    free(data);
}

int main(void) {
    if (!(hr_cpu_features() & HR_CPU_AVX2)) {
        return 77;
    }
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &memory.pool));
    test_clean_files();
    test_damaged_frames();
    test_damaged_header();
    hr_arena_release(&memory);
    hr_pool_close(memory.pool);
    return 0;
}

#else

int main(void) {
    return 77;
}

#endif
