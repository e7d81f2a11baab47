/* Fills a dense array from a window of another, whose axes may be reversed and in another order.
 * On the way it converts or normalises, and it pads where the window leaves the input. */
#ifndef HR_KERNELS_MOVE_GATHER_H
#define HR_KERNELS_MOVE_GATHER_H

#include "kernels/math/cast.h"

#define HR_GATHER_MAX_AXES 5
#define HR_GATHER_NO_AXIS (-1)
#define HR_GATHER_THREADS 256
#define HR_GATHER_TILE 2048

/* Output index i comes from input index first + i * step, if that is from 0 up to `limit`. */
typedef struct hr_gather_axis {
    int64_t extent;
    int64_t first, step, limit;
    int64_t stride; /* of the input, in elements */
} hr_gather_axis;

typedef struct hr_gather_channel {
    float multiply, add, fill;
} hr_gather_channel;

typedef struct hr_gather {
    const void *in;
    void *out;
    hr_dtype from, to;
    int32_t element_size; /* of the output */
    bool normalize;       /* if not, values are only converted */
    int32_t ndim;
    int32_t channel_axis; /* its index selects from `channels`; with none, the first serves all */
    const hr_gather_channel *channels;
    hr_gather_axis axes[HR_GATHER_MAX_AXES]; /* in the output's order */
} hr_gather;

typedef struct hr_gather_params {
    const hr_gather *jobs;
    hr_tiles tiles;
} hr_gather_params;

typedef struct hr_gather_source {
    int64_t index;
    bool inside;
    const hr_gather_channel *channel;
} hr_gather_source;

HR_INLINE int64_t hr_gather_elements(const hr_gather *gather) {
    int64_t count = 1;
    for (int axis = 0; axis < gather->ndim; axis++) {
        count *= gather->axes[axis].extent;
    }
    return count;
}

/* Where an output element comes from, with no regard to `ignored_axis`. */
HR_INLINE hr_gather_source hr_gather_locate(const hr_gather *gather, uint64_t index,
                                            int ignored_axis) {
    hr_gather_source source = {0, true, gather->channels};
    for (int number = gather->ndim - 1; number >= 0; number--) {
        const hr_gather_axis *axis = &gather->axes[number];
        uint64_t rest = number > 0 ? index / axis->extent : 0;
        int64_t position = (int64_t)(index - rest * axis->extent);
        index = rest;
        if (number == gather->channel_axis) {
            source.channel += position;
        }
        int64_t along = axis->first + position * axis->step;
        if (number != ignored_axis) {
            source.inside = source.inside && along >= 0 && along < axis->limit;
            source.index += source.inside ? along * axis->stride : 0;
        }
    }
    return source;
}

/* Keeps every bit, even of a NaN. */
HR_INLINE void hr_copy_value(const void *in, int64_t in_index, void *out, int64_t out_index,
                             int size) {
    switch (size) {
    case sizeof(uint8_t):
        ((uint8_t *)out)[out_index] = ((const uint8_t *)in)[in_index];
        break;
    case sizeof(uint16_t):
        ((uint16_t *)out)[out_index] = ((const uint16_t *)in)[in_index];
        break;
    case sizeof(uint32_t):
        ((uint32_t *)out)[out_index] = ((const uint32_t *)in)[in_index];
        break;
    default:
        ((uint64_t *)out)[out_index] = ((const uint64_t *)in)[in_index];
    }
}

/* The definition of a gather, for one element of the output. */
HR_INLINE void hr_gather_element(const hr_gather *gather, int64_t index) {
    hr_gather_source source = hr_gather_locate(gather, index, HR_GATHER_NO_AXIS);
    if (!source.inside) {
        hr_store_float(gather->out, gather->to, index, source.channel->fill);
    } else if (gather->normalize) {
        float value = hr_load_float(gather->in, gather->from, source.index);
        value = value * source.channel->multiply + source.channel->add;
        hr_store_float(gather->out, gather->to, index, value);
    } else if (gather->from == gather->to) {
        hr_copy_value(gather->in, source.index, gather->out, index, gather->element_size);
    } else {
        hr_cast_value(gather->in, gather->from, source.index, gather->out, gather->to, index);
    }
}

/* Joins neighbouring axes where that gives the same result with less arithmetic. */
void hr_gather_merge_axes(hr_gather *gather);

/* On the host, a line at a time. There must be an axis other than the channels. */
void hr_gather_run(const hr_gather *gather);

#endif
