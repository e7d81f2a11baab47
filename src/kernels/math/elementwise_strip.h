/* One cast or call over a strip of elements. Inlined with constant types and functions, these
 * loops are vectorised; each instruction set compiles its own copy. */
#ifndef HR_KERNELS_MATH_ELEMENTWISE_STRIP_H
#define HR_KERNELS_MATH_ELEMENTWISE_STRIP_H

#include "kernels/math/math_lanes.h"

/* As hr_strip_apply(). False means that there is no loop for this instruction. */
bool hr_strip_apply_avx2(const hr_instruction *step, const void *const *in, void *out, int count);

HR_INLINE int32_t hr_strip_integer(const void *data, hr_dtype dtype, int index) {
    if (dtype == HR_INT16) {
        return ((const int16_t *)data)[index];
    }
    return dtype == HR_UINT8 ? ((const uint8_t *)data)[index] : ((const int32_t *)data)[index];
}

HR_INLINE void hr_strip_call_as(hr_math_function function, hr_dtype dtype, const void *restrict a,
                                const void *restrict b, const void *restrict c, void *restrict out,
                                int count) {
    for (int i = 0; i < count; i++) {
        if (dtype == HR_FLOAT32) {
            ((float *)out)[i] = hr_lane_float(function, ((const float *)a)[i],
                                              ((const float *)b)[i], ((const float *)c)[i]);
        } else {
            uint32_t bits =
                hr_lane_integer(function, hr_strip_integer(a, dtype, i),
                                hr_strip_integer(b, dtype, i), hr_strip_integer(c, dtype, i));
            hr_store_integer(out, dtype, i, bits);
        }
    }
}

HR_INLINE void hr_strip_compare_as(hr_math_function function, hr_dtype dtype,
                                   const void *restrict a, const void *restrict b,
                                   uint8_t *restrict out, int count) {
    for (int i = 0; i < count; i++) {
        out[i] =
            dtype == HR_FLOAT32
                ? hr_lane_compare_floats(function, ((const float *)a)[i], ((const float *)b)[i])
                : hr_lane_compare_integers(function, hr_strip_integer(a, dtype, i),
                                           hr_strip_integer(b, dtype, i));
    }
}

/* The few elements that a series does not suit are done afterwards. */
HR_INLINE void hr_strip_series_as(hr_math_function function, const float *restrict a,
                                  const float *restrict b, float *restrict out, int count) {
    int suited = 0;
    for (int i = 0; i < count; i++) {
        out[i] = hr_math_series(function, a[i], b[i]);
    }
    for (int i = 0; i < count; i++) {
        suited += hr_suits_series(function, a[i], b[i]);
    }
    for (int i = 0; suited < count && i < count; i++) {
        if (!hr_suits_series(function, a[i], b[i])) {
            out[i] = (float)hr_math_double(function, a[i], b[i], 0);
        }
    }
}

#define HR_STRIP_SERIES(id)                                                                        \
    case HR_MATH_##id:                                                                             \
        hr_strip_series_as(HR_MATH_##id, in[0], in[1], out, count);                                \
        return true;
#define HR_STRIP_CALL(id)                                                                          \
    case HR_MATH_##id:                                                                             \
        hr_strip_call_as(HR_MATH_##id, dtype, in[0], in[1], in[2], out, count);                    \
        return true;
#define HR_STRIP_COMPARE(id)                                                                       \
    case HR_MATH_##id:                                                                             \
        hr_strip_compare_as(HR_MATH_##id, dtype, in[0], in[1], out, count);                        \
        return true;

/* Inlined behind so many other cases, these loops would seem too rare to be worth vectorising. */
static __attribute__((noinline, unused)) bool hr_strip_series(int function, const void *const *in,
                                                              void *out, int count) {
    switch (function) { HR_SERIES_FUNCTIONS(HR_STRIP_SERIES) }
    return false;
}

HR_INLINE bool hr_strip_call(int function, hr_dtype dtype, const void *const *in, void *out,
                             int count) {
    switch (function) { HR_LANE_COMPARISONS(HR_STRIP_COMPARE) }
    if (dtype == HR_FLOAT32) {
        switch (function) { HR_LANE_FLOAT_FUNCTIONS(HR_STRIP_CALL) }
        return hr_strip_series(function, in, out, count);
    }
    switch (function) { HR_LANE_INTEGER_FUNCTIONS(HR_STRIP_CALL) }
    return false;
}

HR_INLINE bool hr_strip_wide_as(hr_math_function function, hr_dtype dtype, const void *const *in,
                                void *restrict out, int count) {
    const hr_instruction call = {.function = function, .from = dtype, .to = dtype};
    const void *const operands[] = {in[0], in[1], in[2]};
    for (int i = 0; i < count; i++) {
        hr_call_element(&call, operands, out, i);
    }
    return true;
}

/* 64-bit types have loops for the commonest functions alone, in which signs play no part. */
HR_INLINE bool hr_strip_wide(int function, hr_dtype dtype, const void *const *in, void *out,
                             int count) {
    switch (function) {
    case HR_MATH_ADD:
        return hr_strip_wide_as(HR_MATH_ADD, dtype, in, out, count);
    case HR_MATH_SUBTRACT:
        return hr_strip_wide_as(HR_MATH_SUBTRACT, dtype, in, out, count);
    case HR_MATH_MULTIPLY:
        return hr_strip_wide_as(HR_MATH_MULTIPLY, dtype, in, out, count);
    default:
        return function == HR_MATH_DIVIDE && dtype == HR_FLOAT64 &&
               hr_strip_wide_as(HR_MATH_DIVIDE, dtype, in, out, count);
    }
}

HR_INLINE bool hr_strip_cast(hr_dtype from, hr_dtype to, const void *restrict in,
                             void *restrict out, int count) {
    for (int i = 0; i < count; i++) {
        if (from == HR_FLOAT32) {
            hr_store_float(out, to, i, ((const float *)in)[i]);
            continue;
        }
        int32_t value = (int32_t)hr_load_integer(in, from, i);
        if (to == HR_FLOAT32) {
            ((float *)out)[i] = (float)value;
        } else {
            hr_store_integer(out, to, i, to == HR_UINT8 ? HR_CLAMP(value, 0, UINT8_MAX) : value);
        }
    }
    return true;
}

#define HR_STRIP_CAST(source, target)                                                              \
    if (from == (source) && step->to == (target)) {                                                \
        return hr_strip_cast(source, target, in[0], out, count);                                   \
    }

HR_INLINE bool hr_strip_apply(const hr_instruction *step, const void *const *in, void *out,
                              int count) {
    hr_dtype from = step->from == HR_BOOL ? HR_UINT8 : step->from;
    if (step->action == HR_ACTION_CAST) {
        HR_STRIP_CAST(HR_UINT8, HR_UINT8)
        HR_STRIP_CAST(HR_UINT8, HR_INT16)
        HR_STRIP_CAST(HR_UINT8, HR_INT32)
        HR_STRIP_CAST(HR_INT16, HR_INT32)
        HR_STRIP_CAST(HR_UINT8, HR_FLOAT32)
        HR_STRIP_CAST(HR_INT16, HR_FLOAT32)
        HR_STRIP_CAST(HR_UINT16, HR_FLOAT32)
        HR_STRIP_CAST(HR_INT32, HR_UINT8)
        HR_STRIP_CAST(HR_INT32, HR_FLOAT32)
        HR_STRIP_CAST(HR_FLOAT32, HR_UINT8)
        HR_STRIP_CAST(HR_FLOAT32, HR_BFLOAT16)
        return false;
    }
    if (from == HR_FLOAT32) {
        return hr_strip_call(step->function, HR_FLOAT32, in, out, count);
    }
    if (from == HR_INT32) {
        return hr_strip_call(step->function, HR_INT32, in, out, count);
    }
    if (from == HR_INT16) {
        return hr_strip_call(step->function, HR_INT16, in, out, count);
    }
    if (from == HR_FLOAT64) {
        return hr_strip_wide(step->function, HR_FLOAT64, in, out, count);
    }
    if (hr_is_wide_integer(from)) {
        return hr_strip_wide(step->function, HR_UINT64, in, out, count);
    }
    bool done = from == HR_UINT8 && hr_strip_call(step->function, HR_UINT8, in, out, count);
    for (int i = 0; done && step->from == HR_BOOL && i < count; i++) {
        ((uint8_t *)out)[i] &= 1;
    }
    return done;
}

#endif
