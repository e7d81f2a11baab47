/* elementwise_lanes is a stack machine whose stack stays in registers, as it is shifted rather
 * than indexed. A thread decodes each instruction once for HR_LANES elements, which lie a block's
 * width apart, so that every access is coalesced whatever the alignment. */
#include "device/kernel.cuh"

#include "kernels/math/math_lanes.h"

#define EACH_LANE _Pragma("unroll") for (int lane = 0; lane < HR_LANES; lane++)

/* Integers are extended to int32; floats of each width keep their bits. */
struct lanes {
    uint32_t at[HR_LANES];
};

struct lane_stack {
    lanes level[HR_LANE_STACK]; /* the top first */
};

HR_DEVICE void push(lane_stack &stack, const lanes &values) {
#pragma unroll
    for (int level = HR_LANE_STACK - 1; level > 0; level--) {
        stack.level[level] = stack.level[level - 1];
    }
    stack.level[0] = values;
}

HR_DEVICE lanes pop(lane_stack &stack) {
    lanes top = stack.level[0];
#pragma unroll
    for (int level = 0; level < HR_LANE_STACK - 1; level++) {
        stack.level[level] = stack.level[level + 1];
    }
    return top;
}

/* Lanes past the end read the last element. */
HR_DEVICE lanes offsets_of(const hr_operand *operand, uint32_t first, uint32_t count) {
    lanes index;
    lanes offset = {};
    EACH_LANE {
        index.at[lane] = HR_MIN(first + lane * HR_ELEMENTWISE_THREADS, count - 1);
    }
    int outermost = operand->axis_count - 1;
    for (int axis = 0; axis < outermost; axis++) {
        uint32_t extent = (uint32_t)operand->extents[axis];
        uint32_t stride = (uint32_t)operand->strides[axis];
        EACH_LANE {
            offset.at[lane] += index.at[lane] % extent * stride;
            index.at[lane] /= extent;
        }
    }
    uint32_t stride = (uint32_t)operand->strides[outermost];
    EACH_LANE {
        offset.at[lane] += index.at[lane] * stride;
    }
    return offset;
}

template <typename T> HR_DEVICE lanes load_as(const void *data, const lanes &offset) {
    lanes values;
    EACH_LANE {
        /* NOLINTNEXTLINE(bugprone-signed-char-misuse,cert-str34-c): the sign is to be extended */
        values.at[lane] = (uint32_t)((const T *)data)[offset.at[lane]];
    }
    return values;
}

HR_DEVICE lanes load(const hr_operand *operand, hr_dtype dtype, uint32_t first, uint32_t count) {
    lanes offset = offsets_of(operand, first, count);
    switch (dtype) {
    case HR_UINT8:
    case HR_BOOL:
        return load_as<uint8_t>(operand->data, offset);
    case HR_INT8:
        return load_as<int8_t>(operand->data, offset);
    case HR_INT16:
        return load_as<int16_t>(operand->data, offset);
    case HR_INT32:
    case HR_FLOAT32:
        return load_as<uint32_t>(operand->data, offset);
    default:
        return load_as<uint16_t>(operand->data, offset);
    }
}

template <typename T>
HR_DEVICE void store_as(void *data, const lanes &values, uint32_t first, uint32_t count) {
    EACH_LANE {
        uint32_t index = first + lane * HR_ELEMENTWISE_THREADS;
        if (index < count) {
            ((T *)data)[index] = (T)values.at[lane];
        }
    }
}

HR_DEVICE void store(void *data, hr_dtype dtype, const lanes &values, uint32_t first,
                     uint32_t count) {
    if (dtype == HR_FLOAT32 || dtype == HR_INT32) {
        store_as<uint32_t>(data, values, first, count);
    } else if (dtype == HR_UINT8 || dtype == HR_INT8 || dtype == HR_BOOL) {
        store_as<uint8_t>(data, values, first, count);
    } else {
        store_as<uint16_t>(data, values, first, count);
    }
}

/* Those of int32 for a type that fills the lane. */
struct limits {
    int32_t low, high;
};

HR_DEVICE limits limits_of(hr_dtype dtype) {
    switch (dtype) {
    case HR_BOOL:
        return {0, 1};
    case HR_UINT8:
        return {0, UINT8_MAX};
    case HR_INT8:
        return {INT8_MIN, INT8_MAX};
    case HR_INT16:
        return {INT16_MIN, INT16_MAX};
    case HR_INT32:
    case HR_FLOAT32:
        return {INT32_MIN, INT32_MAX};
    default:
        return {0, UINT16_MAX};
    }
}

HR_DEVICE uint32_t wrap(uint32_t bits, limits range) {
    uint32_t low = (uint32_t)range.low;
    return ((bits - low) & ((uint32_t)range.high - low)) + low;
}

/* Replaces the `value` of each lane. */
#define MAP(result)                                                                                \
    EACH_LANE {                                                                                    \
        uint32_t value = values.at[lane];                                                          \
        values.at[lane] = (uint32_t)(result);                                                      \
    }

HR_DEVICE void cast_floats(lanes &values, hr_dtype to) {
    limits range = limits_of(to);
    if (to == HR_UINT8) {
        MAP(hr_round_uint8(hr_float_from_bits(value)))
    } else if (to == HR_FLOAT16) {
        MAP(hr_float_to_half(hr_float_from_bits(value)))
    } else if (to == HR_BFLOAT16) {
        MAP(hr_float_to_bfloat(hr_float_from_bits(value)))
    } else if (to == HR_INT32) {
        MAP(hr_round_signed(hr_float_from_bits(value), INT32_MIN, INT32_MAX))
    } else if (to != HR_FLOAT32) {
        MAP(hr_round_narrow(hr_float_from_bits(value), (float)range.low, (float)range.high))
    }
}

HR_DEVICE void cast(lanes &values, hr_dtype from, hr_dtype to) {
    bool to_float = to == HR_FLOAT32 || to == HR_FLOAT16 || to == HR_BFLOAT16;
    if (from == HR_FLOAT16) {
        MAP(hr_float_bits(hr_half_to_float((uint16_t)value)))
    } else if (from == HR_BFLOAT16) {
        MAP(hr_float_bits(hr_bfloat_to_float((uint16_t)value)))
    } else if (from != HR_FLOAT32 && to_float) {
        MAP(hr_float_bits((float)(int32_t)value))
    } else if (from != HR_FLOAT32) {
        limits range = limits_of(to);
        MAP(HR_CLAMP((int32_t)value, range.low, range.high))
        return;
    }
    cast_floats(values, to);
}

#define REAL(operand) hr_float_from_bits((operand).at[lane])
#define WHOLE(operand) ((int32_t)(operand).at[lane])
#define LANE_CASE(id, result)                                                                      \
    case HR_MATH_##id:                                                                             \
        EACH_LANE {                                                                                \
            a.at[lane] = result;                                                                   \
        }                                                                                          \
        break;
#define FLOAT_CASE(id)                                                                             \
    LANE_CASE(id, hr_float_bits(hr_lane_float(HR_MATH_##id, REAL(a), REAL(b), REAL(c))))
#define FLOAT_COMPARISON(id) LANE_CASE(id, hr_lane_compare_floats(HR_MATH_##id, REAL(a), REAL(b)))
#define INTEGER_CASE(id) LANE_CASE(id, hr_lane_integer(HR_MATH_##id, WHOLE(a), WHOLE(b), WHOLE(c)))
#define INTEGER_COMPARISON(id)                                                                     \
    LANE_CASE(id, hr_lane_compare_integers(HR_MATH_##id, WHOLE(a), WHOLE(b)))

/* One copy serves all lanes. */
static __device__ __noinline__ uint32_t call_rare(hr_math_function function, bool on_floats,
                                                  uint32_t a, uint32_t b) {
    if (on_floats) {
        return hr_float_bits(
            hr_math_float(function, hr_float_from_bits(a), hr_float_from_bits(b), 0));
    }
    hr_integer first = hr_integer_of((uint64_t)(int32_t)a, true);
    hr_integer second = hr_integer_of((uint64_t)(int32_t)b, true);
    return (uint32_t)hr_math_integer(function, first, second, second);
}

#define RARE_CASES(on_floats)                                                                      \
    default:                                                                                       \
        EACH_LANE {                                                                                \
            a.at[lane] = with_rare ? call_rare((hr_math_function)step.function, on_floats,         \
                                               a.at[lane], b.at[lane])                             \
                                   : 0;                                                            \
        }

/* Inlined, the lanes' series overlap. False if another function is wanted, or a lane needs it. */
template <hr_math_function FUNCTION>
HR_DEVICE bool sum_series(const hr_instruction &step, lanes &values) {
    if (step.function != FUNCTION) {
        return false;
    }
    bool suits = true;
    EACH_LANE {
        suits &= hr_suits_series(FUNCTION, REAL(values), 0);
    }
    if (suits) {
        MAP(hr_float_bits(hr_math_series(FUNCTION, hr_float_from_bits(value), 0)))
    }
    return suits;
}

template <bool with_rare> HR_DEVICE void call(lane_stack &stack, const hr_instruction &step) {
    lanes c = {};
    lanes b = {};
    if (step.operand_count > 2) {
        c = pop(stack);
    }
    if (step.operand_count > 1) {
        b = pop(stack);
    }
    lanes &a = stack.level[0];
    if (step.from == HR_FLOAT32) {
        if (with_rare && (sum_series<HR_MATH_LOG>(step, a) || sum_series<HR_MATH_EXP>(step, a))) {
            return;
        }
        switch (step.function) {
            HR_LANE_FLOAT_FUNCTIONS(FLOAT_CASE)
            HR_LANE_COMPARISONS(FLOAT_COMPARISON)
            RARE_CASES(true)
        }
        return;
    }
    switch (step.function) {
        HR_LANE_INTEGER_FUNCTIONS(INTEGER_CASE)
        HR_LANE_COMPARISONS(INTEGER_COMPARISON)
        RARE_CASES(false)
    }
    limits range = limits_of(step.to);
    EACH_LANE {
        a.at[lane] = wrap(a.at[lane], range);
    }
}

HR_DEVICE lanes constant_of(const hr_instruction &step) {
    uint32_t bits = wrap(step.constant.bits32, limits_of(step.to));
    lanes values;
    EACH_LANE {
        values.at[lane] = bits;
    }
    return values;
}

template <bool with_rare> HR_DEVICE void run_in_lanes(const hr_elementwise_params &params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_elementwise_job job = params.jobs[tile.job];
    uint32_t count = (uint32_t)job.count;
    uint32_t begin = tile.index * HR_ELEMENTWISE_TILE;
    uint32_t end = HR_MIN(begin + HR_ELEMENTWISE_TILE, count);
    int step_count = params.expression.count;
    lane_stack stack = {};
    for (uint32_t first = begin + threadIdx.x; first < end;
         first += HR_LANES * HR_ELEMENTWISE_THREADS) {
        for (int i = 0; i < step_count; i++) {
            const hr_instruction &step = params.expression.instructions[i];
            if (step.action == HR_ACTION_LOAD) {
                push(stack, load(&job.inputs[step.input], step.to, first, count));
            } else if (step.action == HR_ACTION_CONSTANT) {
                push(stack, constant_of(step));
            } else if (step.action == HR_ACTION_CAST) {
                cast(stack.level[0], step.from, step.to);
            } else {
                call<with_rare>(stack, step);
            }
        }
        hr_dtype dtype = params.expression.instructions[step_count - 1].to;
        store(job.out, dtype, stack.level[0], first, count);
    }
}

HR_KERNEL(elementwise_lanes, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    run_in_lanes<false>(params);
}

/* The functions that math_lanes.h lacks take more registers, which the others should not pay for.
 */
HR_KERNEL(elementwise_lanes_rare, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    run_in_lanes<true>(params);
}

HR_KERNEL(elementwise_any, HR_ELEMENTWISE_THREADS, hr_elementwise_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_elementwise_job job = params.jobs[tile.job];
    int64_t begin = (int64_t)tile.index * HR_ELEMENTWISE_TILE;
    int64_t end = HR_MIN(begin + HR_ELEMENTWISE_TILE, job.count);
    for (int64_t index = begin + threadIdx.x; index < end; index += HR_ELEMENTWISE_THREADS) {
        hr_elementwise_at(&params.expression, &job, index);
    }
}
