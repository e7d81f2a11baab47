/* The common functions and casts in 32 bits, as SIMD lanes and GPU registers take them. They give
 * what math_element.h and cast.h give. */
#ifndef HR_KERNELS_MATH_MATH_LANES_H
#define HR_KERNELS_MATH_MATH_LANES_H

#include "kernels/math/elementwise.h"

#define HR_LANE_COMPARISONS(X)                                                                     \
    X(EQUAL) X(NOT_EQUAL) X(LESS) X(LESS_EQUAL) X(GREATER) X(GREATER_EQUAL)
#define HR_LANE_ARITHMETIC(X)                                                                      \
    X(ADD) X(SUBTRACT) X(MULTIPLY) X(NEGATE) X(SQUARE) X(ABS) X(MIN) X(MAX) X(CLAMP)
#define HR_LANE_INTEGER_FUNCTIONS(X) HR_LANE_ARITHMETIC(X) X(QUOTIENT) X(AND) X(OR) X(XOR) X(INVERT)
#define HR_LANE_FLOAT_FUNCTIONS(X) HR_LANE_ARITHMETIC(X) X(DIVIDE) X(FABS) X(FLOOR) X(CEIL) X(SQRT)

/* On the GPU, each thread has this many elements, with a stack of this depth for each. */
#define HR_LANES 8
#define HR_LANE_STACK 4

#define HR_COMPARE_LANES(function, a, b)                                                           \
    switch (function) {                                                                            \
    case HR_MATH_EQUAL:                                                                            \
        return (a) == (b);                                                                         \
    case HR_MATH_NOT_EQUAL:                                                                        \
        return (a) != (b);                                                                         \
    case HR_MATH_LESS:                                                                             \
        return (a) < (b);                                                                          \
    case HR_MATH_LESS_EQUAL:                                                                       \
        return (a) <= (b);                                                                         \
    case HR_MATH_GREATER:                                                                          \
        return (a) > (b);                                                                          \
    default:                                                                                       \
        return (a) >= (b);                                                                         \
    }

HR_INLINE bool hr_lane_compare_integers(hr_math_function function, int32_t a,
                                        int32_t b){HR_COMPARE_LANES(function, a, b)}

HR_INLINE bool hr_lane_compare_floats(hr_math_function function, float a,
                                      float b){HR_COMPARE_LANES(function, a, b)}

/* The caller keeps as many of the low bits as its type has. */
HR_INLINE uint32_t hr_lane_integer(hr_math_function function, int32_t a, int32_t b, int32_t c) {
    switch (function) {
    case HR_MATH_ADD:
        return (uint32_t)a + (uint32_t)b;
    case HR_MATH_SUBTRACT:
        return (uint32_t)a - (uint32_t)b;
    case HR_MATH_MULTIPLY:
        return (uint32_t)a * (uint32_t)b;
    case HR_MATH_QUOTIENT:
        return b == 0 || b == -1 ? (uint32_t)a * (uint32_t)b : (uint32_t)(a / b);
    case HR_MATH_NEGATE:
        return 0 - (uint32_t)a;
    case HR_MATH_SQUARE:
        return (uint32_t)a * (uint32_t)a;
    case HR_MATH_ABS:
        return a < 0 ? 0 - (uint32_t)a : (uint32_t)a;
    case HR_MATH_MIN:
        return HR_MIN(a, b);
    case HR_MATH_MAX:
        return HR_MAX(a, b);
    case HR_MATH_CLAMP:
        return HR_CLAMP(a, b, c);
    case HR_MATH_AND:
        return a & b;
    case HR_MATH_OR:
        return a | b;
    case HR_MATH_XOR:
        return a ^ b;
    default:
        return ~a;
    }
}

HR_INLINE float hr_lane_float(hr_math_function function, float a, float b, float c) {
    switch (function) {
    case HR_MATH_ADD:
        return a + b;
    case HR_MATH_SUBTRACT:
        return a - b;
    case HR_MATH_MULTIPLY:
        return a * b;
    case HR_MATH_DIVIDE:
        return a / b;
    case HR_MATH_NEGATE:
        return -a;
    case HR_MATH_SQUARE:
        return a * a;
    case HR_MATH_MIN:
        return HR_MIN(a, b);
    case HR_MATH_MAX:
        return HR_MAX(a, b);
    case HR_MATH_CLAMP:
        return HR_MATH_CLAMP_REAL(a, b, c);
    case HR_MATH_FLOOR:
        return floorf(a);
    case HR_MATH_CEIL:
        return ceilf(a);
    case HR_MATH_SQRT:
        return sqrtf(a);
    default:
        return fabsf(a);
    }
}

#endif
