/* Fills a tensor with random numbers, or adds noise to one.
 *
 * Draw i takes word i of its sample's Philox stream, and where that is not enough, a stream of its
 * own. So any thread of any device can make any draw. */
#ifndef HR_KERNELS_RANDOM_DRAW_H
#define HR_KERNELS_RANDOM_DRAW_H

#include "kernels/math/elementwise.h"
#include "kernels/random/variates.h"

#define HR_DRAW_THREADS 256
#define HR_DRAW_TILE 4096
#define HR_DRAW_PACKED_TILE 16384
#define HR_PHILOX_WORDS 4

/* One word chooses among this many items with a bias that no one could measure. */
#define HR_MOST_CHOICES_FOR_A_WORD 65536

/* The streams of single draws start in the upper half of the blocks, this many bits apart. */
#define HR_OWN_STREAM_BITS 24

typedef enum hr_draw_kind {
    HR_DRAW_UNIFORM,
    HR_DRAW_PRECISE_UNIFORM, /* with the bits of a double */
    HR_DRAW_NORMAL,
    HR_DRAW_PRECISE_NORMAL,
    HR_DRAW_COIN,
    HR_DRAW_BETA,
    HR_DRAW_CHOICE,
    HR_DRAW_GAUSSIAN_NOISE,
    HR_DRAW_SHOT_NOISE,
    HR_DRAW_SALT_AND_PEPPER,
} hr_draw_kind;

/* X(kind, type): these have loops of their own, on both devices. */
#define HR_COMMON_DRAWS(X)                                                                         \
    X(HR_DRAW_UNIFORM, HR_FLOAT32)                                                                 \
    X(HR_DRAW_UNIFORM, HR_UINT8)                                                                   \
    X(HR_DRAW_NORMAL, HR_FLOAT32)                                                                  \
    X(HR_DRAW_COIN, HR_INT32)                                                                      \
    X(HR_DRAW_COIN, HR_BOOL)                                                                       \
    X(HR_DRAW_GAUSSIAN_NOISE, HR_UINT8)                                                            \
    X(HR_DRAW_GAUSSIAN_NOISE, HR_FLOAT32)                                                          \
    X(HR_DRAW_SALT_AND_PEPPER, HR_UINT8)                                                           \
    X(HR_DRAW_SALT_AND_PEPPER, HR_FLOAT32)

/* X(kind, type, C type): on the GPU these have a kernel that stores four draws at a time, where
 * the output is aligned for that. */
#define HR_PACKED_DRAWS(X)                                                                         \
    X(HR_DRAW_UNIFORM, HR_FLOAT32, float)                                                          \
    X(HR_DRAW_UNIFORM, HR_UINT8, uint8_t)                                                          \
    X(HR_DRAW_NORMAL, HR_FLOAT32, float)                                                           \
    X(HR_DRAW_COIN, HR_INT32, uint32_t)                                                            \
    X(HR_DRAW_COIN, HR_BOOL, uint8_t)

/* An event happens for the words below its threshold. */
typedef uint64_t hr_threshold;

typedef struct hr_uniform {
    float low, high;
    float last; /* the float before `high`: rounding must not reach the open end */
    double precise_last;
} hr_uniform;

typedef struct hr_normal {
    float mean, stddev;
} hr_normal;

typedef struct hr_beta {
    float alpha, beta;
} hr_beta;

typedef struct hr_choice {
    const void *items;              /* of the output's type; NULL draws their numbers instead */
    const hr_threshold *thresholds; /* cumulative; NULL for equal chances */
    uint64_t item_count;
    int64_t item_length; /* in elements */
} hr_choice;

/* A draw is for a pixel, whose channels lie `channel_stride` apart. */
typedef struct hr_speckles {
    hr_threshold salted, changed;
    hr_cell salt, pepper;
    int64_t channels, channel_stride;
} hr_speckles;

typedef struct hr_draw_job {
    hr_draw_kind kind;
    hr_dtype dtype;
    uint64_t key, position;
    const void *in; /* for noise */
    void *out;
    int64_t count; /* of draws */
    union {
        hr_uniform uniform;
        hr_normal normal;
        hr_threshold heads;
        hr_beta beta;
        hr_choice choice;
        float shot_factor;
        hr_speckles speckles;
    };
} hr_draw_job;

typedef struct hr_draw_params {
    const hr_draw_job *jobs;
    hr_tiles tiles;
} hr_draw_params;

/* On the host. Each gives what hr_draw_words() and hr_draw_element() define. */
void hr_draw_run(const hr_draw_job *job);
void hr_draw_run_reference(const hr_draw_job *job);

HR_INLINE hr_threshold hr_threshold_of(double chance) {
    return (hr_threshold)(HR_CLAMP(chance, 0, 1) * (UINT32_MAX + 1.0));
}

HR_INLINE bool hr_draw_takes_normals(hr_draw_kind kind) {
    return kind == HR_DRAW_NORMAL || kind == HR_DRAW_GAUSSIAN_NOISE;
}

/* The words for four draws: random bits, or those of standard normal floats. */
HR_INLINE void hr_draw_words(const hr_draw_job *job, uint64_t block,
                             uint32_t words[HR_PHILOX_WORDS]) {
    hr_philox(job->key, job->position, block, words);
    if (hr_draw_takes_normals(job->kind)) {
        hr_words_to_normals(&words[0]);
        hr_words_to_normals(&words[2]);
    }
}

HR_INLINE hr_rng hr_own_stream(const hr_draw_job *job, int64_t index) {
    hr_rng rng = hr_rng_at(job->key, job->position);
    rng.block = (uint64_t)INT64_MIN | (uint64_t)index << HR_OWN_STREAM_BITS;
    return rng;
}

/* From the middle, as the width of the range may overflow. */
HR_INLINE float hr_draw_uniform(hr_uniform range, uint32_t word) {
    float middle = range.low / 2 + range.high / 2;
    float value = middle + (range.high / 2 - range.low / 2) * hr_word_to_signed_unit(word);
    return HR_CLAMP(value, range.low, range.last);
}

HR_INLINE float hr_draw_normal(hr_normal normal, uint32_t word) {
    return normal.mean + normal.stddev * hr_float_from_bits(word);
}

HR_INLINE double hr_draw_precisely(const hr_draw_job *job, hr_draw_kind kind, int64_t index) {
    hr_rng rng = hr_own_stream(job, index);
    if (kind == HR_DRAW_BETA) {
        return hr_rng_beta(&rng, job->beta.alpha, job->beta.beta);
    }
    if (kind == HR_DRAW_PRECISE_NORMAL) {
        return job->normal.mean + job->normal.stddev * hr_rng_normal(&rng);
    }
    double low = job->uniform.low;
    double value = low + (job->uniform.high - low) * hr_rng_unit(&rng);
    return HR_MIN(value, job->uniform.precise_last);
}

HR_INLINE uint64_t hr_choose_item(const hr_draw_job *job, int64_t index, uint32_t word) {
    const hr_choice *choice = &job->choice;
    if (!choice->thresholds && choice->item_count <= HR_MOST_CHOICES_FOR_A_WORD) {
        return word * choice->item_count >> 32;
    }
    if (!choice->thresholds) {
        hr_rng rng = hr_own_stream(job, index);
        return hr_rng_below(&rng, choice->item_count);
    }
    uint64_t first = 0;
    for (uint64_t left = choice->item_count; left > 1; left -= left / 2) {
        first += choice->thresholds[first + left / 2 - 1] <= word ? left / 2 : 0;
    }
    return first;
}

HR_INLINE void hr_draw_choice(const hr_draw_job *job, hr_dtype dtype, int64_t index,
                              uint32_t word) {
    uint64_t item = hr_choose_item(job, index, word);
    if (!job->choice.items) {
        hr_store_integer(job->out, dtype, index, item);
        return;
    }
    int64_t length = job->choice.item_length;
    for (int64_t i = 0; i < length; i++) {
        hr_copy_element(job->choice.items, (int64_t)item * length + i, dtype, job->out,
                        index * length + i);
    }
}

HR_INLINE void hr_add_noise(const hr_draw_job *job, hr_dtype dtype, int64_t index, float noise) {
    if (dtype == HR_UINT8 || dtype == HR_FLOAT32) {
        hr_store_float(job->out, dtype, index, hr_load_float(job->in, dtype, index) + noise);
    } else {
        hr_store_double(job->out, dtype, index, hr_load_double(job->in, dtype, index) + noise);
    }
}

/* What would need endless events, as with a factor of 0, stays as it is. */
HR_INLINE void hr_draw_shot(const hr_draw_job *job, hr_dtype dtype, int64_t index, uint32_t word) {
    float mean = hr_load_float(job->in, dtype, index) / job->shot_factor;
    if (!(fabsf(mean) < INFINITY)) {
        hr_copy_element(job->in, index, dtype, job->out, index);
    } else if (mean <= HR_POISSON_SEARCH_LIMIT) {
        float events = hr_word_to_poisson(word, HR_MAX(mean, 0));
        hr_store_float(job->out, dtype, index, events * job->shot_factor);
    } else {
        hr_rng rng = hr_own_stream(job, index);
        hr_store_double(job->out, dtype, index, hr_rng_poisson(&rng, mean) * job->shot_factor);
    }
}

HR_INLINE void hr_draw_speckle(const hr_draw_job *job, hr_dtype dtype, int64_t pixel,
                               uint32_t word) {
    const hr_speckles *speckles = &job->speckles;
    int64_t stride = speckles->channel_stride;
    int64_t within_plane = stride == 1 ? 0 : pixel % stride;
    int64_t index = (pixel - within_plane) * speckles->channels + within_plane;
    hr_cell speck = word < speckles->salted ? speckles->salt : speckles->pepper;
    for (int64_t channel = 0; channel < speckles->channels; channel++, index += stride) {
        if (word < speckles->changed) {
            hr_copy_element(&speck, 0, dtype, job->out, index);
        } else {
            hr_copy_element(job->in, index, dtype, job->out, index);
        }
    }
}

/* Makes one draw. `kind` and `dtype` are the job's, so that callers can make them constants. */
HR_INLINE void hr_draw_element(const hr_draw_job *job, hr_draw_kind kind, hr_dtype dtype,
                               int64_t index, uint32_t word) {
    switch (kind) {
    case HR_DRAW_UNIFORM:
        hr_store_float(job->out, dtype, index, hr_draw_uniform(job->uniform, word));
        break;
    case HR_DRAW_NORMAL:
        hr_store_float(job->out, dtype, index, hr_draw_normal(job->normal, word));
        break;
    case HR_DRAW_COIN:
        if (dtype == HR_INT32 || dtype == HR_BOOL) {
            hr_store_integer(job->out, dtype, index, word < job->heads);
        } else {
            hr_store_float(job->out, dtype, index, word < job->heads ? 1 : 0);
        }
        break;
    case HR_DRAW_CHOICE:
        hr_draw_choice(job, dtype, index, word);
        break;
    case HR_DRAW_GAUSSIAN_NOISE:
        hr_add_noise(job, dtype, index, hr_draw_normal(job->normal, word));
        break;
    case HR_DRAW_SHOT_NOISE:
        hr_draw_shot(job, dtype, index, word);
        break;
    case HR_DRAW_SALT_AND_PEPPER:
        hr_draw_speckle(job, dtype, index, word);
        break;
    default:
        hr_store_double(job->out, dtype, index, hr_draw_precisely(job, kind, index));
    }
}

#endif
