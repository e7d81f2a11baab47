#include "ops/math/promotion.h"

/* Unless its rule says otherwise, a function's result has the common type of its operands. */
typedef enum type_rule {
    RULE_ANY,
    RULE_NUMERIC,    /* not bools alone */
    RULE_REAL,       /* likewise, and integers become float32 */
    RULE_BITWISE,    /* no floats */
    RULE_INTEGER,    /* no floats, and not bools alone */
    RULE_COMPARISON, /* gives bool */
} type_rule;

typedef struct signature {
    int operand_count;
    type_rule rule;
} signature;

#define NAME(id, name, operands, rule) name,
#define SIGNATURE(id, name, operands, rule) {operands, RULE_##rule},

const char *const hr_math_names[] = {HR_MATH_FUNCTIONS(NAME) NULL};
static const signature signatures[] = {HR_MATH_FUNCTIONS(SIGNATURE)};

static hr_dtype wider(hr_dtype a, hr_dtype b) {
    return hr_dtype_size(a) >= hr_dtype_size(b) ? a : b;
}

/* The narrowest signed type that holds all of an integer type; int64 for uint64. */
static hr_dtype signed_cover(hr_dtype dtype) {
    switch (dtype) {
    case HR_UINT8:
        return HR_INT16;
    case HR_UINT16:
        return HR_INT32;
    case HR_UINT32:
    case HR_UINT64:
        return HR_INT64;
    default:
        return dtype;
    }
}

static hr_dtype common_type(hr_dtype a, hr_dtype b) {
    if (a == b || b == HR_BOOL) {
        return a;
    }
    if (a == HR_BOOL) {
        return b;
    }
    if (hr_dtype_is_float(a) != hr_dtype_is_float(b)) {
        return hr_dtype_is_float(a) ? a : b;
    }
    if (hr_dtype_is_float(a)) {
        return wider(HR_FLOAT32, wider(a, b)); /* float16 and bfloat16 meet in float32 */
    }
    if (hr_dtype_is_signed(a) != hr_dtype_is_signed(b)) {
        return wider(signed_cover(a), signed_cover(b));
    }
    return wider(a, b);
}

static hr_status check_common_type(hr_math_function function, hr_dtype common) {
    type_rule rule = signatures[function].rule;
    if (common == HR_BOOL && (rule == RULE_NUMERIC || rule == RULE_REAL || rule == RULE_INTEGER)) {
        return hr_fail(HR_INVALID, "%s does not take bools alone: cast one, or use &, |, ^ or ~",
                       hr_math_names[function]);
    }
    if (hr_dtype_is_float(common) && (rule == RULE_BITWISE || rule == RULE_INTEGER)) {
        return hr_fail(HR_INVALID, "\"%s\" works on the bits of integers, but was given %s",
                       hr_math_names[function], hr_dtype_name(common));
    }
    return HR_OK;
}

hr_status hr_promote(hr_math_function function, const hr_dtype *types, int count,
                     hr_promotion *promotion) {
    signature wanted = signatures[function];
    if (count != wanted.operand_count) {
        return hr_fail(HR_INVALID, "%s takes %d operands, not %d", hr_math_names[function],
                       wanted.operand_count, count);
    }
    hr_dtype common = HR_BOOL;
    for (int k = 0; k < count; k++) {
        common = common_type(common, types[k]);
    }
    HR_TRY(check_common_type(function, common));
    if (wanted.rule == RULE_REAL && !hr_dtype_is_float(common)) {
        common = HR_FLOAT32;
    }
    promotion->operands = hr_dtype_is_float(common) ? wider(HR_FLOAT32, common) : common;
    promotion->result = wanted.rule == RULE_COMPARISON ? HR_BOOL : common;
    return HR_OK;
}
