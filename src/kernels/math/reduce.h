/* Reductions over any axes: elements are added to totals, and totals are finished into results.
 *
 * Real totals are doubles, which hold the sums of 8-bit samples and of their squares exactly, so
 * those give the same bytes in any order. Other sums follow an order that the shape alone decides
 * on each device. */
#ifndef HR_KERNELS_MATH_REDUCE_H
#define HR_KERNELS_MATH_REDUCE_H

#include <float.h>

#include "kernels/math/cast.h"
#include "kernels/math/operand.h"

#define HR_REDUCE_THREADS 256
#define HR_REDUCE_SHORT_TILE 4096 /* outputs, for reduce_short */
#define HR_REDUCE_RUNS 4          /* outputs, and warps, in a block of reduce_runs */
#define HR_REDUCE_RUN_THREADS (32 * HR_REDUCE_RUNS)
#define HR_REDUCE_MAX_CHANNELS 4    /* for reduce_pixels */
#define HR_REDUCE_PIXEL_THREADS 192 /* a multiple of each number of channels */

typedef enum hr_statistic {
    HR_STATISTIC_SUM,
    HR_STATISTIC_MIN,
    HR_STATISTIC_MAX,
    HR_STATISTIC_MEAN,
    HR_STATISTIC_MEAN_SQUARE,
    HR_STATISTIC_RMS,
    HR_STATISTIC_VARIANCE,
    HR_STATISTIC_STD_DEV,
    HR_STATISTIC_NORMALIZER, /* floats: all the means, and then each scale / deviation */
} hr_statistic;

typedef enum hr_total_kind {
    HR_TOTAL_SUM,
    HR_TOTAL_MOMENTS, /* the sum of squares too */
    HR_TOTAL_MIN,
    HR_TOTAL_MAX,
    HR_TOTAL_INTEGER_SUM, /* it wraps */
    HR_TOTAL_INTEGER_MIN, /* these two are for 64 bits, which no double holds */
    HR_TOTAL_INTEGER_MAX,
} hr_total_kind;

typedef struct hr_total {
    union {
        double real;
        uint64_t bits;
    };
    double squares;
} hr_total;

/* What all samples of a batch share. */
typedef struct hr_reduction {
    hr_statistic statistic;
    hr_dtype in, out;
    hr_dtype mean_type; /* HR_NO_TYPE where no mean is given */
    bool has_deviation; /* given to a normalizer, as floats */
    int64_t ddof;
    float scale, epsilon; /* of a normalizer */
} hr_reduction;

typedef struct hr_reduce_job {
    /* An element's offset in kept.data is the sum of these two: by its output, and by its place
     * among that output's elements. */
    hr_operand kept, reduced;
    int64_t output_count, reduced_count;
    hr_operand mean, deviation; /* broadcast to the outputs */
    void *out;
} hr_reduce_job;

/* A thread block takes `columns` outputs, with `rows` threads for each. */
typedef struct hr_reduce_pass {
    const hr_reduce_job *job;
    hr_total *totals; /* [slice][output] */
    int64_t slice_length, slice_count;
    int64_t element_count; /* behind each output, over all slices */
    uint32_t rows, columns;
    bool rows_adjoin; /* in memory, and so among the threads */
} hr_reduce_pass;

typedef struct hr_reduce_params {
    const hr_reduce_pass *passes;
    hr_tiles tiles;
    hr_reduction reduction;
} hr_reduce_params;

HR_INLINE bool hr_is_integer(hr_dtype dtype) {
    return dtype <= HR_INT64 || dtype == HR_BOOL;
}

HR_INLINE hr_total_kind hr_total_kind_of(const hr_reduction *reduction) {
    bool wide = hr_is_wide_integer(reduction->in);
    switch (reduction->statistic) {
    case HR_STATISTIC_SUM:
        return hr_is_integer(reduction->in) && hr_is_integer(reduction->out) ? HR_TOTAL_INTEGER_SUM
                                                                             : HR_TOTAL_SUM;
    case HR_STATISTIC_MIN:
        return wide ? HR_TOTAL_INTEGER_MIN : HR_TOTAL_MIN;
    case HR_STATISTIC_MAX:
        return wide ? HR_TOTAL_INTEGER_MAX : HR_TOTAL_MAX;
    case HR_STATISTIC_MEAN:
        return HR_TOTAL_SUM;
    default:
        return HR_TOTAL_MOMENTS;
    }
}

/* Whether the results follow from what was given, with no look at the elements. */
HR_INLINE bool hr_reduction_is_given(const hr_reduction *reduction) {
    return reduction->mean_type != HR_NO_TYPE && reduction->has_deviation;
}

/* With this bit flipped, int64 values compare as unsigned ones. */
HR_INLINE uint64_t hr_order_flip(hr_dtype dtype) {
    return dtype == HR_INT64 ? (uint64_t)INT64_MIN : 0;
}

HR_INLINE hr_total hr_total_empty(hr_total_kind kind) {
    hr_total total = {{0}, 0};
    if (kind == HR_TOTAL_MIN || kind == HR_TOTAL_MAX) {
        total.real = kind == HR_TOTAL_MIN ? INFINITY : -INFINITY;
    } else if (kind == HR_TOTAL_INTEGER_MIN) {
        total.bits = UINT64_MAX;
    }
    return total;
}

/* The extremes pass over NaN. */
HR_INLINE void hr_total_join(hr_total_kind kind, hr_total *total, hr_total other) {
    switch (kind) {
    case HR_TOTAL_MIN:
        total->real = HR_MIN(other.real, total->real);
        break;
    case HR_TOTAL_MAX:
        total->real = HR_MAX(other.real, total->real);
        break;
    case HR_TOTAL_INTEGER_SUM:
        total->bits += other.bits;
        break;
    case HR_TOTAL_INTEGER_MIN:
        total->bits = HR_MIN(other.bits, total->bits);
        break;
    case HR_TOTAL_INTEGER_MAX:
        total->bits = HR_MAX(other.bits, total->bits);
        break;
    default:
        total->real += other.real;
        total->squares += other.squares;
    }
}

HR_INLINE hr_total hr_total_of_element(hr_total_kind kind, const void *data, hr_dtype dtype,
                                       int64_t offset, double origin) {
    hr_total total = {{0}, 0};
    if (kind >= HR_TOTAL_INTEGER_SUM) {
        uint64_t flip = kind == HR_TOTAL_INTEGER_SUM ? 0 : hr_order_flip(dtype);
        total.bits = hr_load_integer(data, dtype, offset) ^ flip;
    } else if (kind == HR_TOTAL_MOMENTS) {
        total.real = hr_load_double(data, dtype, offset) - origin;
        total.squares = total.real * total.real;
    } else {
        total.real = hr_load_double(data, dtype, offset);
    }
    return total;
}

/* 0 where none is given. */
HR_INLINE double hr_given_mean(const hr_reduction *reduction, const hr_reduce_job *job,
                               int64_t output) {
    if (reduction->mean_type == HR_NO_TYPE) {
        return 0;
    }
    return hr_load_double(job->mean.data, reduction->mean_type,
                          hr_operand_offset(&job->mean, output));
}

/* What moments are taken about: for precision the given mean, unless they are exact about 0. */
HR_INLINE double hr_moment_origin(const hr_reduction *reduction, const hr_reduce_job *job,
                                  int64_t output) {
    bool exact = reduction->in == HR_UINT8 || reduction->in == HR_INT8;
    return exact ? 0 : hr_given_mean(reduction, job, output);
}

/* The definition of a total: that of every `step`-th of an output's elements, in a range. */
HR_INLINE hr_total hr_total_over(hr_total_kind kind, hr_dtype dtype, const hr_reduce_job *job,
                                 int64_t output, double origin, int64_t begin, int64_t end,
                                 int64_t step) {
    hr_total total = hr_total_empty(kind);
    const void *data = job->kept.data;
    int64_t base = hr_operand_offset(&job->kept, output);
    for (int64_t index = begin; index < end; index += step) {
        int64_t offset = base + hr_operand_offset(&job->reduced, index);
        hr_total_join(kind, &total, hr_total_of_element(kind, data, dtype, offset, origin));
    }
    return total;
}

/* The sum of squared distances from a point, which is given relative to the moments' origin. */
HR_INLINE double hr_squares_about(hr_total total, double count, double point) {
    if (point == 0) {
        return total.squares;
    }
    double squares = total.squares - point * (2 * total.real - count * point);
    return squares < 0 ? 0 : squares;
}

/* Where the deviation is 0, so is the factor. */
HR_INLINE void hr_finish_normalizer(const hr_reduction *reduction, const hr_reduce_job *job,
                                    int64_t output, hr_total total, double count) {
    bool has_mean = reduction->mean_type != HR_NO_TYPE;
    double mean = has_mean ? hr_given_mean(reduction, job, output) : total.real / count;
    double degrees = count - (double)reduction->ddof;
    double variance = 0;
    double scale = reduction->scale;
    if (reduction->has_deviation) {
        int64_t offset = hr_operand_offset(&job->deviation, output);
        double deviation = ((const float *)job->deviation.data)[offset];
        variance = deviation * deviation;
        scale = deviation < 0 && reduction->epsilon == 0 ? -scale : scale;
    } else if (degrees > 0) {
        double point = mean - hr_moment_origin(reduction, job, output);
        variance = hr_squares_about(total, count, point) / degrees;
    }
    variance += reduction->epsilon;
    float *out = (float *)job->out;
    out[output] = (float)mean;
    out[job->output_count + output] = variance == 0 ? 0 : (float)(scale / sqrt(variance));
}

HR_INLINE double hr_real_result(const hr_reduction *reduction, const hr_reduce_job *job,
                                int64_t output, hr_total total, double count) {
    switch (reduction->statistic) {
    case HR_STATISTIC_SUM:
        return total.real;
    case HR_STATISTIC_MIN:
        return count == 0 && reduction->out == HR_FLOAT32 ? FLT_MAX : total.real;
    case HR_STATISTIC_MAX:
        if (count == 0 && reduction->out == HR_BOOL) {
            return 0;
        }
        return count == 0 && reduction->out == HR_FLOAT32 ? -FLT_MAX : total.real;
    case HR_STATISTIC_MEAN:
        return total.real / count;
    case HR_STATISTIC_MEAN_SQUARE:
        return total.squares / count;
    case HR_STATISTIC_RMS:
        return sqrt(total.squares / count);
    default:
        break;
    }
    double point = hr_given_mean(reduction, job, output) - hr_moment_origin(reduction, job, output);
    double degrees = HR_MAX(count - (double)reduction->ddof, 0);
    double variance = hr_squares_about(total, count, point) / degrees;
    return reduction->statistic == HR_STATISTIC_STD_DEV ? sqrt(variance) : variance;
}

/* Writes one result, from the total of `count` elements. */
HR_INLINE void hr_finish_total(const hr_reduction *reduction, const hr_reduce_job *job,
                               int64_t output, hr_total total, int64_t count) {
    hr_total_kind kind = hr_total_kind_of(reduction);
    if (reduction->statistic == HR_STATISTIC_NORMALIZER) {
        hr_finish_normalizer(reduction, job, output, total, (double)count);
    } else if (kind == HR_TOTAL_INTEGER_SUM) {
        uint64_t sum = reduction->out == HR_BOOL ? total.bits != 0 : total.bits;
        hr_store_integer(job->out, reduction->out, output, sum);
    } else if (kind > HR_TOTAL_INTEGER_SUM) {
        ((uint64_t *)job->out)[output] = total.bits ^ hr_order_flip(reduction->in);
    } else {
        double result = hr_real_result(reduction, job, output, total, (double)count);
        hr_store_double(job->out, reduction->out, output, result);
    }
}

#endif
