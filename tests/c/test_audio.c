/* The vector forms of the audio routines, against plain C. */
#include "base/random.h"
#include "check.h"
#include "kernels/audio/routines.h"

#define ROOM 40000

static float in[ROOM], out[ROOM], expected[ROOM];
static _Alignas(HR_AUDIO_VECTOR_BYTES) float scratch[4 * ROOM];
static uint64_t seed;

static int below(int limit) {
    return (int)(hr_mix(1, ++seed) % (uint64_t)limit);
}

static void fill_with_noise(float *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = (float)below(2001) / 1000 - 1;
    }
}

static hr_fft *make_fft(int length) {
    hr_fft outline = hr_fft_outline(length);
    hr_fft *fft = malloc(hr_fft_bytes(&outline));
    CHECK(fft);
    hr_fft_make(&outline, fft, scratch);
    return fft;
}

static void test_transform_by_its_definition(int length) {
    hr_fft *fft = make_fft(length);
    hr_spectrum_job job = {.in = in, .out = out, .fft = fft, .in_count = length};
    job.frames = (hr_lines){1, length, 1};
    job.spectra = (hr_lines){1, hr_fft_bins(length), 1};
    job.frame_length = length;
    job.takes_root = true;
    hr_spectra_reference(&job, scratch);
    for (int bin = 0; bin < hr_fft_bins(length); bin++) {
        double re = 0;
        double im = 0;
        for (int i = 0; i < length; i++) {
            re += in[i] * cos(2 * M_PI * i * bin / length);
            im += in[i] * sin(2 * M_PI * i * bin / length);
        }
        CHECK(fabs(out[bin] - hypot(re, im)) < 2e-6 * sqrt(length));
    }
    free(fft);
}

static void test_spectra(const hr_audio_routines *routines) {
    int length = 1 + below(200);
    int frames = 1 + below(40);
    int step = 1 + below(length);
    hr_fft *fft = make_fft(length);
    hr_spectrum_job job = {
        .in = in,
        .out = expected,
        .fft = fft,
        .window = below(2) ? in + ROOM / 2 : NULL,
        .in_count = (frames - 1) * step + 1,
        .frames = {frames, step, 1},
        .margin = below(length),
        .spectra = {frames, hr_fft_bins(length), below(2) ? frames : 1},
        .frame_length = 1 + below(length),
        .reflects = below(2),
        .takes_root = below(2),
    };
    hr_spectra_reference(&job, scratch);
    job.out = out;
    routines->spectra(&job, scratch);
    for (int i = 0; i < frames * hr_fft_bins(length); i++) {
        CHECK(out[i] == expected[i]);
    }
    free(fft);
}

static void test_projection(const hr_audio_routines *routines) {
    enum {
        ROWS = 11,
        COLUMNS = 19
    };
    struct {
        hr_band bands[ROWS];
        float weights[ROWS * COLUMNS];
    } matrix;
    fill_with_noise(matrix.weights, ROWS * COLUMNS);
    for (int row = 0; row < ROWS; row++) {
        int first = below(COLUMNS);
        matrix.bands[row] = (hr_band){first, below(COLUMNS - first + 1), row * COLUMNS};
    }
    int stride = below(2) ? 1 : 1 + below(70);
    int lines = stride * (1 + below(20));
    hr_projection_job job = {
        in, out, matrix.bands, {lines, COLUMNS, stride}, {lines, ROWS, stride}};
    routines->project(&job, scratch);
    for (int line = 0; line < lines; line++) {
        for (int row = 0; row < ROWS; row++) {
            CHECK(out[hr_line_start(job.to, line) + row * stride] ==
                  hr_project_one(&job, in + hr_line_start(job.from, line), row));
        }
    }
}

static void test_resampling(const hr_audio_routines *routines) {
    hr_sinc_job job = {
        .in = in,
        .out = out,
        .from = HR_FLOAT32,
        .to = HR_FLOAT32,
        .in_length = 1 + below(700),
        .out_length = 1 + below(700),
        .channels = 1 + below(2),
        .before = {0.5F, 0.25F},
        .after = {2, -1},
    };
    job.step = (double)job.in_length / (double)job.out_length;
    CHECK_OK(hr_sinc_make(below(2) ? 50 : (float)below(101), &job.filter));
    routines->resample(&job, scratch);
    int64_t input = 0;
    float offset = 0;
    for (int64_t i = 0; i < job.out_length; i++) {
        offset = i % HR_SINC_RUN ? offset + (float)job.step : hr_sinc_run_start(&job, i, &input);
        for (int channel = 0; channel < job.channels; channel++) {
            float value = hr_sinc_value(&job, job.from, input, hr_sinc_place_at(offset), channel);
            CHECK(fabsf(out[i * job.channels + channel] - value) < 1e-5F);
        }
    }
    hr_sinc_free(&job.filter);
}

static void test_silence(const hr_audio_routines *routines) {
    int16_t signal[1500];
    double energies[HR_COUNT(signal)] = {0};
    int32_t found[2];
    int32_t wanted[2];
    hr_silence_job job = {signal, &found[0], &found[1], HR_INT16, .count = below(HR_COUNT(signal))};
    job.window = 1 + below(200);
    job.reference = below(2) ? 0 : 1e7 * job.window;
    job.cutoff = pow(10, -below(60) / 10.0);
    double largest = 0;
    for (int i = 0; i < job.count; i++) {
        signal[i] = (int16_t)(in[i] * 9000 * pow(sin(M_PI * i / job.count), 8));
        energies[i] = (i > 0 ? energies[i - 1] : 0) + hr_energy_change(&job, HR_INT16, i);
        largest = fmax(largest, energies[i]);
    }
    routines->find_nonsilence(&job, (hr_chunk_energy *)scratch);
    int32_t first = INT32_MAX;
    int32_t last = -1;
    for (int i = 0; i < job.count; i++) {
        if (energies[i] >= (job.reference > 0 ? job.reference : largest) * job.cutoff) {
            first = HR_MIN(first, i);
            last = i;
        }
    }
    job.begin = &wanted[0];
    job.length = &wanted[1];
    hr_put_region(&job, first, last);
    CHECK(found[0] == wanted[0] && found[1] == wanted[1]);
}

static void test_decibels(const hr_audio_routines *routines) {
    int count = 1 + below(200);
    float largest = 0;
    for (int i = 0; i < count; i++) {
        expected[i] = ldexpf(in[i], below(250) - 145);
        largest = fmaxf(largest, expected[i]);
    }
    hr_decibels_job job = {expected, out, count, (float)below(2), FLT_TRUE_MIN, 1};
    routines->to_decibels(&job);
    float scale = hr_decibel_scale(job.reference == 0 ? largest : job.reference);
    for (int i = 0; i < count; i++) {
        double exact = log((double)fmaxf(expected[i] * scale, FLT_TRUE_MIN));
        CHECK(out[i] == exact || fabs(out[i] - exact) < 2e-7 * (1 + fabs(exact)));
    }
}

static void test_emphasis_and_mixing(const hr_audio_routines *routines) {
    int count = 2 + below(100);
    hr_preemphasis_job emphasis = {in, out, count, HR_FLOAT32, HR_FLOAT32, 0.5F, 1};
    routines->emphasize(&emphasis);
    for (int i = 0; i < count; i++) {
        CHECK(out[i] == in[i] - 0.5F * in[abs(i - 1)]);
    }
    hr_mix_job mix = {in, out, count, HR_FLOAT32, 1 + below(3), 0.25F};
    routines->mix(&mix);
    for (int i = 0; i < count; i++) {
        float sum = 0;
        for (int member = 0; member < mix.group; member++) {
            sum += in[i * mix.group + member];
        }
        CHECK(out[i] == sum * mix.scale);
    }
}

int main(void) {
    fill_with_noise(in, ROOM);
    for (int length = 1; length <= 640; length += length < 130 ? 1 : 30) {
        test_transform_by_its_definition(length);
    }
    for (int trial = 0; trial < 300; trial++) {
        const hr_audio_routines *routines = trial % 2 ? hr_audio_fastest() : &hr_audio_baseline;
        test_spectra(routines);
        test_projection(routines);
        test_resampling(routines);
        test_silence(routines);
        test_decibels(routines);
        test_emphasis_and_mixing(routines);
    }
    return 0;
}
