/* The arithmetic of expressions on one element. Every function is defined for all operands:
 * integers wrap, and dividing them by zero gives 0. */
#ifndef HR_KERNELS_MATH_MATH_ELEMENT_H
#define HR_KERNELS_MATH_MATH_ELEMENT_H

#include "kernels/math/series.h"

/* X(enumerator, name, operands, type rule). The rules are those of ops/math/promotion.h. */
#define HR_MATH_FUNCTIONS(X)                                                                       \
    X(ADD, "add", 2, NUMERIC)                                                                      \
    X(SUBTRACT, "subtract", 2, NUMERIC)                                                            \
    X(MULTIPLY, "multiply", 2, ANY)                                                                \
    X(DIVIDE, "divide", 2, REAL)                                                                   \
    X(QUOTIENT, "quotient", 2, NUMERIC)                                                            \
    X(REMAINDER, "remainder", 2, NUMERIC)                                                          \
    X(NEGATE, "negate", 1, NUMERIC)                                                                \
    X(SQUARE, "square", 1, NUMERIC)                                                                \
    X(ABS, "abs", 1, NUMERIC)                                                                      \
    X(POW, "pow", 2, NUMERIC)                                                                      \
    X(MIN, "min", 2, NUMERIC)                                                                      \
    X(MAX, "max", 2, NUMERIC)                                                                      \
    X(CLAMP, "clamp", 3, NUMERIC)                                                                  \
    X(EQUAL, "equal", 2, COMPARISON)                                                               \
    X(NOT_EQUAL, "not_equal", 2, COMPARISON)                                                       \
    X(LESS, "less", 2, COMPARISON)                                                                 \
    X(LESS_EQUAL, "less_equal", 2, COMPARISON)                                                     \
    X(GREATER, "greater", 2, COMPARISON)                                                           \
    X(GREATER_EQUAL, "greater_equal", 2, COMPARISON)                                               \
    X(AND, "and", 2, BITWISE)                                                                      \
    X(OR, "or", 2, BITWISE)                                                                        \
    X(XOR, "xor", 2, BITWISE)                                                                      \
    X(INVERT, "invert", 1, BITWISE)                                                                \
    X(SHIFT_LEFT, "shift_left", 2, INTEGER)                                                        \
    X(SHIFT_RIGHT, "shift_right", 2, INTEGER)                                                      \
    X(FPOW, "fpow", 2, REAL)                                                                       \
    X(ATAN2, "atan2", 2, REAL)                                                                     \
    X(FABS, "fabs", 1, REAL)                                                                       \
    X(FLOOR, "floor", 1, REAL)                                                                     \
    X(CEIL, "ceil", 1, REAL)                                                                       \
    X(SQRT, "sqrt", 1, REAL)                                                                       \
    X(RSQRT, "rsqrt", 1, REAL)                                                                     \
    X(CBRT, "cbrt", 1, REAL)                                                                       \
    X(EXP, "exp", 1, REAL)                                                                         \
    X(LOG, "log", 1, REAL)                                                                         \
    X(LOG2, "log2", 1, REAL)                                                                       \
    X(LOG10, "log10", 1, REAL)                                                                     \
    X(SIN, "sin", 1, REAL)                                                                         \
    X(COS, "cos", 1, REAL)                                                                         \
    X(TAN, "tan", 1, REAL)                                                                         \
    X(ASIN, "asin", 1, REAL)                                                                       \
    X(ACOS, "acos", 1, REAL)                                                                       \
    X(ATAN, "atan", 1, REAL)                                                                       \
    X(SINH, "sinh", 1, REAL)                                                                       \
    X(COSH, "cosh", 1, REAL)                                                                       \
    X(TANH, "tanh", 1, REAL)                                                                       \
    X(ASINH, "asinh", 1, REAL)                                                                     \
    X(ACOSH, "acosh", 1, REAL)                                                                     \
    X(ATANH, "atanh", 1, REAL)

#define HR_MATH_ENUMERATOR(id, name, operands, rule) HR_MATH_##id,
typedef enum hr_math_function {
    HR_MATH_FUNCTIONS(HR_MATH_ENUMERATOR)
} hr_math_function;

/* Holds a value of any integer type: two's complement bits, and the sign beside them. */
typedef struct hr_integer {
    uint64_t bits;
    bool negative;
} hr_integer;

#define HR_INTEGER_BITS 64

HR_INLINE hr_integer hr_integer_of(uint64_t bits, bool is_signed) {
    hr_integer value = {bits, is_signed && (int64_t)bits < 0};
    return value;
}

HR_INLINE uint64_t hr_with_sign(uint64_t bits, bool negate) {
    return negate ? 0 - bits : bits;
}

HR_INLINE uint64_t hr_magnitude(hr_integer a) {
    return hr_with_sign(a.bits, a.negative);
}

HR_INLINE bool hr_integer_less(hr_integer a, hr_integer b) {
    return a.negative == b.negative ? a.bits < b.bits : a.negative;
}

HR_INLINE bool hr_integer_equal(hr_integer a, hr_integer b) {
    return a.negative == b.negative && a.bits == b.bits;
}

HR_INLINE hr_integer hr_integer_min(hr_integer a, hr_integer b) {
    return hr_integer_less(a, b) ? a : b;
}

HR_INLINE hr_integer hr_integer_max(hr_integer a, hr_integer b) {
    return hr_integer_less(b, a) ? a : b;
}

HR_INLINE uint64_t hr_integer_power(uint64_t base, uint64_t exponent) {
    uint64_t power = 1;
    for (; exponent > 0; exponent >>= 1) {
        power *= exponent & 1 ? base : 1;
        base *= base;
    }
    return power;
}

HR_INLINE uint64_t hr_integer_shift_right(hr_integer a, uint64_t count) {
    uint64_t sign = a.negative ? UINT64_MAX : 0;
    return count < HR_INTEGER_BITS ? ((a.bits ^ sign) >> count) ^ sign : sign;
}

/* The caller keeps as many of the low bits as its type has. */
HR_INLINE uint64_t hr_math_integer(hr_math_function function, hr_integer a, hr_integer b,
                                   hr_integer c) {
    switch (function) {
    case HR_MATH_ADD:
        return a.bits + b.bits;
    case HR_MATH_SUBTRACT:
        return a.bits - b.bits;
    case HR_MATH_MULTIPLY:
        return a.bits * b.bits;
    case HR_MATH_QUOTIENT:
        return b.bits ? hr_with_sign(hr_magnitude(a) / hr_magnitude(b), a.negative != b.negative)
                      : 0;
    case HR_MATH_REMAINDER:
        return b.bits ? hr_with_sign(hr_magnitude(a) % hr_magnitude(b), a.negative) : 0;
    case HR_MATH_NEGATE:
        return 0 - a.bits;
    case HR_MATH_SQUARE:
        return a.bits * a.bits;
    case HR_MATH_ABS:
        return hr_magnitude(a);
    case HR_MATH_POW:
        return b.negative ? 0 : hr_integer_power(a.bits, b.bits);
    case HR_MATH_MIN:
        return hr_integer_min(a, b).bits;
    case HR_MATH_MAX:
        return hr_integer_max(a, b).bits;
    case HR_MATH_CLAMP:
        return hr_integer_min(hr_integer_max(a, b), c).bits;
    case HR_MATH_EQUAL:
        return hr_integer_equal(a, b);
    case HR_MATH_NOT_EQUAL:
        return !hr_integer_equal(a, b);
    case HR_MATH_LESS:
        return hr_integer_less(a, b);
    case HR_MATH_LESS_EQUAL:
        return !hr_integer_less(b, a);
    case HR_MATH_GREATER:
        return hr_integer_less(b, a);
    case HR_MATH_GREATER_EQUAL:
        return !hr_integer_less(a, b);
    case HR_MATH_AND:
        return a.bits & b.bits;
    case HR_MATH_OR:
        return a.bits | b.bits;
    case HR_MATH_XOR:
        return a.bits ^ b.bits;
    case HR_MATH_INVERT:
        return ~a.bits;
    case HR_MATH_SHIFT_LEFT:
        return b.bits < HR_INTEGER_BITS ? a.bits << b.bits : 0;
    default:
        return hr_integer_shift_right(a, b.bits);
    }
}

HR_INLINE double hr_math_unary_double(hr_math_function function, double a) {
    switch (function) {
    case HR_MATH_NEGATE:
        return -a;
    case HR_MATH_SQUARE:
        return a * a;
    case HR_MATH_ABS:
    case HR_MATH_FABS:
        return fabs(a);
    case HR_MATH_FLOOR:
        return floor(a);
    case HR_MATH_CEIL:
        return ceil(a);
    case HR_MATH_SQRT:
        return sqrt(a);
    case HR_MATH_RSQRT:
        return 1 / sqrt(a);
    case HR_MATH_CBRT:
        return cbrt(a);
    case HR_MATH_EXP:
        return exp(a);
    case HR_MATH_LOG:
        return log(a);
    case HR_MATH_LOG2:
        return log2(a);
    case HR_MATH_LOG10:
        return log10(a);
    case HR_MATH_SIN:
        return sin(a);
    case HR_MATH_COS:
        return cos(a);
    case HR_MATH_TAN:
        return tan(a);
    case HR_MATH_ASIN:
        return asin(a);
    case HR_MATH_ACOS:
        return acos(a);
    case HR_MATH_ATAN:
        return atan(a);
    case HR_MATH_SINH:
        return sinh(a);
    case HR_MATH_COSH:
        return cosh(a);
    case HR_MATH_TANH:
        return tanh(a);
    case HR_MATH_ASINH:
        return asinh(a);
    case HR_MATH_ACOSH:
        return acosh(a);
    default:
        return atanh(a);
    }
}

/* Where an operand is NaN, min and max give their second operand, and clamp its first. */
#define HR_MATH_CLAMP_REAL(value, low, high) HR_MIN(high, HR_MAX(low, value))

HR_INLINE double hr_math_double(hr_math_function function, double a, double b, double c) {
    switch (function) {
    case HR_MATH_ADD:
        return a + b;
    case HR_MATH_SUBTRACT:
        return a - b;
    case HR_MATH_MULTIPLY:
        return a * b;
    case HR_MATH_DIVIDE:
    case HR_MATH_QUOTIENT:
        return a / b;
    case HR_MATH_REMAINDER:
        return fmod(a, b);
    case HR_MATH_POW:
    case HR_MATH_FPOW:
        return b == 2 ? a * a : pow(a, b); /* the usual exponent, and pow is slow */
    case HR_MATH_ATAN2:
        return atan2(a, b);
    case HR_MATH_MIN:
        return HR_MIN(a, b);
    case HR_MATH_MAX:
        return HR_MAX(a, b);
    case HR_MATH_CLAMP:
        return HR_MATH_CLAMP_REAL(a, b, c);
    case HR_MATH_EQUAL:
        return a == b;
    case HR_MATH_NOT_EQUAL:
        return a != b;
    case HR_MATH_LESS:
        return a < b;
    case HR_MATH_LESS_EQUAL:
        return a <= b;
    case HR_MATH_GREATER:
        return a > b;
    case HR_MATH_GREATER_EQUAL:
        return a >= b;
    default:
        return hr_math_unary_double(function, a);
    }
}

#define HR_SERIES_FUNCTIONS(X) X(EXP) X(LOG) X(LOG2) X(LOG10) X(POW) X(FPOW)
#define HR_LOG10_OF_E 0.4342944819032518

/* Whether hr_math_series() takes this function and these operands. */
HR_INLINE bool hr_suits_series(hr_math_function function, float a, float b) {
    bool has_logarithm = (a > 0) & (a < INFINITY);
    switch (function) {
    case HR_MATH_EXP:
        return fabsf(a) < INFINITY;
    case HR_MATH_LOG:
    case HR_MATH_LOG2:
    case HR_MATH_LOG10:
        return has_logarithm;
    case HR_MATH_POW:
    case HR_MATH_FPOW:
        return has_logarithm & (fabsf(b) < INFINITY) & (b != 2);
    default:
        return false;
    }
}

HR_INLINE float hr_math_series(hr_math_function function, float a, float b) {
    switch (function) {
    case HR_MATH_EXP:
        return (float)hr_series_exp(a);
    case HR_MATH_LOG:
        return (float)hr_series_log(a);
    case HR_MATH_LOG2:
        return (float)(hr_series_log(a) * (1 / HR_LN2));
    case HR_MATH_LOG10:
        return (float)(hr_series_log(a) * HR_LOG10_OF_E);
    default:
        return (float)hr_series_exp(b * hr_series_log(a));
    }
}

/* Through double, so that devices with different math libraries round to the same float nearly
 * always. */
HR_INLINE float hr_math_float(hr_math_function function, float a, float b, float c) {
    return hr_suits_series(function, a, b) ? hr_math_series(function, a, b)
                                           : (float)hr_math_double(function, a, b, c);
}

#endif
