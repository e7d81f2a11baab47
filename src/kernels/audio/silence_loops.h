/* Silence by chunks: vector sums bound each chunk's energy, and few chunks need a closer look. */
#ifndef HR_KERNELS_AUDIO_SILENCE_LOOPS_H
#define HR_KERNELS_AUDIO_SILENCE_LOOPS_H

#include "kernels/audio/silence.h"

#define SQUARE_SUMS 8

/* Of the positions from `start` that a chunk has and that lie before `end`. */
HR_INLINE double chunk_squares(const void *in, hr_dtype dtype, int64_t start, int64_t end) {
    double total = 0;
    if (start < 0 || start + HR_SILENCE_CHUNK > end) {
        for (int64_t at = HR_MAX(start, 0); at < HR_MIN(start + HR_SILENCE_CHUNK, end); at++) {
            total += hr_square_at(in, dtype, at);
        }
        return total;
    }
    double squares[HR_SILENCE_CHUNK];
    for (int i = 0; i < HR_SILENCE_CHUNK; i++) {
        double value = hr_load_double(in, dtype, start + i);
        squares[i] = value * value;
    }
    double sums[SQUARE_SUMS] = {0};
    for (int i = 0; i < HR_SILENCE_CHUNK; i += SQUARE_SUMS) {
        for (int lane = 0; lane < SQUARE_SUMS; lane++) {
            sums[lane] += squares[i + lane];
        }
    }
    for (int lane = 0; lane < SQUARE_SUMS; lane++) {
        total += sums[lane];
    }
    return total;
}

HR_INLINE void bound_chunks(const hr_silence_job *job, hr_dtype dtype, hr_chunk_energy *chunks) {
    const double rounding = 1 + 1e-12;
    double energy = 0;
    for (int64_t start = 0; start < job->count; start += HR_SILENCE_CHUNK) {
        double gained = chunk_squares(job->in, dtype, start, job->count);
        *chunks++ = (hr_chunk_energy){energy, (energy + gained) * rounding};
        energy += gained - chunk_squares(job->in, dtype, start - job->window, job->count);
    }
}

typedef struct loud_span {
    int32_t first, last;
    double largest;
} loud_span;

/* Adds what one chunk has to the span, if it can reach the threshold. */
static void search_chunk(const hr_silence_job *job, const hr_chunk_energy *chunks, int32_t chunk,
                         double threshold, loud_span *span) {
    if (chunks[chunk].bound < threshold) {
        return;
    }
    double energy = chunks[chunk].before;
    int64_t start = (int64_t)chunk * HR_SILENCE_CHUNK;
    for (int64_t at = start; at < HR_MIN(start + HR_SILENCE_CHUNK, job->count); at++) {
        energy += hr_energy_change(job, job->dtype, at);
        span->largest = HR_MAX(energy, span->largest);
        if (energy >= threshold) {
            span->first = HR_MIN(span->first, (int32_t)at);
            span->last = HR_MAX(span->last, (int32_t)at);
        }
    }
}

static double largest_energy(const hr_silence_job *job, const hr_chunk_energy *chunks,
                             int32_t count) {
    int32_t likeliest = 0;
    for (int32_t chunk = 0; chunk < count; chunk++) {
        likeliest = chunks[chunk].bound > chunks[likeliest].bound ? chunk : likeliest;
    }
    loud_span span = {0};
    for (int32_t i = 0; i < count; i++) {
        search_chunk(job, chunks, (likeliest + i) % count, span.largest, &span);
    }
    return span.largest;
}

static void find_nonsilence(const hr_silence_job *job, hr_chunk_energy *chunks) {
    if (job->dtype == HR_FLOAT32) {
        bound_chunks(job, HR_FLOAT32, chunks);
    } else if (job->dtype == HR_INT16) {
        bound_chunks(job, HR_INT16, chunks);
    } else {
        bound_chunks(job, job->dtype, chunks);
    }
    int32_t count = (int32_t)HR_DIVIDE_UP((int64_t)job->count, HR_SILENCE_CHUNK);
    double reference = job->reference == 0 ? largest_energy(job, chunks, count) : job->reference;
    loud_span head = {.first = INT32_MAX, .last = -1};
    loud_span tail = head;
    for (int32_t chunk = 0; chunk < count && head.last < 0; chunk++) {
        search_chunk(job, chunks, chunk, reference * job->cutoff, &head);
    }
    for (int32_t chunk = count - 1; chunk >= 0 && tail.last < 0; chunk--) {
        search_chunk(job, chunks, chunk, reference * job->cutoff, &tail);
    }
    hr_put_region(job, head.first, tail.last);
}

#endif
