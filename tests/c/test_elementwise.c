/* The host's loops over strips against the element function, and broadcasting against plain
 * indices. */
#include "base/random.h"
#include "check.h"
#include "kernels/math/elementwise_run.h"
#include "ops/math/expression.h"
#include "ops/math/promotion.h"

enum {
    RANK = 4,
    MAX_EXTENT = 7,
    MAX_ELEMENTS = MAX_EXTENT * MAX_EXTENT * MAX_EXTENT * MAX_EXTENT,
    TRIALS = 150, /* for each function */
};

static const hr_dtype all_types[] = {
    HR_UINT8, HR_UINT16,  HR_UINT32,  HR_UINT64,  HR_INT8, HR_INT16,    HR_INT32,
    HR_INT64, HR_FLOAT16, HR_FLOAT32, HR_FLOAT64, HR_BOOL, HR_BFLOAT16,
};

static hr_dtype draw_type(hr_rng *rng) {
    static const hr_dtype common[] = {HR_UINT8, HR_INT32, HR_FLOAT32, HR_BOOL};
    return hr_rng_below(rng, 2) ? common[hr_rng_below(rng, HR_COUNT(common))]
                                : all_types[hr_rng_below(rng, HR_COUNT(all_types))];
}

/* Storing saturates, so the infinities give each integer type's limits. */
static void fill(hr_rng *rng, void *data, hr_dtype dtype, int64_t count) {
    static const double edges[] = {0, 1, -1, 2, -2, 0.5, 63, 64, 200, INFINITY, -INFINITY, NAN};
    for (int64_t index = 0; index < count; index++) {
        double value = hr_rng_below(rng, 2) ? edges[hr_rng_below(rng, HR_COUNT(edges))]
                                            : 600 * hr_rng_unit(rng) - 300;
        hr_store_double(data, dtype, index, value);
    }
}

static int64_t plain_offset(const int64_t *shape, int ndim, const int64_t *out, int64_t index) {
    int64_t offset = 0;
    for (int axis = 0; axis < ndim; axis++) {
        int out_axis = RANK - ndim + axis;
        int64_t coordinate = index / hr_shape_volume(out, out_axis + 1, RANK) % out[out_axis];
        offset = offset * shape[axis] + coordinate % shape[axis];
    }
    return offset;
}

static hr_operand draw_operand(hr_rng *rng, const int64_t *out, hr_dtype dtype, void *data) {
    int ndim = (int)hr_rng_below(rng, RANK + 1);
    int64_t shape[RANK] = {0};
    for (int axis = 0; axis < ndim; axis++) {
        shape[axis] = hr_rng_below(rng, 3) ? out[RANK - ndim + axis] : 1;
    }
    fill(rng, data, dtype, hr_shape_volume(shape, 0, ndim));
    hr_operand operand = hr_operand_of(data, shape, ndim, out, RANK);
    for (int64_t index = 0; index < hr_shape_volume(out, 0, RANK); index += 5) {
        CHECK(hr_operand_offset(&operand, index) == plain_offset(shape, ndim, out, index));
    }
    return operand;
}

static void compare(hr_rng *rng, const hr_expression *expression, const hr_spec *specs,
                    hr_arena *scratch) {
    static uint64_t inputs[HR_MAX_OPERANDS][MAX_ELEMENTS];
    static uint64_t fast[MAX_ELEMENTS];
    static uint64_t plain[MAX_ELEMENTS];
    int64_t shape[RANK];
    for (int axis = 0; axis < RANK; axis++) {
        shape[axis] = 1 + (int64_t)hr_rng_below(rng, MAX_EXTENT);
    }
    hr_operand operands[HR_MAX_OPERANDS];
    for (int k = 0; k < expression->input_count; k++) {
        operands[k] = draw_operand(rng, shape, specs[k].dtype, inputs[k]);
    }
    hr_elementwise_job job = {operands, fast, hr_shape_volume(shape, 0, RANK)};
    CHECK_OK(hr_elementwise_run(expression, &job, scratch));
    hr_arena_reset(scratch);

    job.out = plain;
    hr_dtype result = expression->instructions[expression->count - 1].to;
    size_t size = hr_dtype_size(result);
    for (int64_t index = 0; index < job.count; index++) {
        hr_elementwise_at(expression, &job, index);
        bool both_nan = isnan(hr_load_double(fast, result, index)) &&
                        isnan(hr_load_double(plain, result, index));
        CHECK(both_nan ||
              memcmp((char *)fast + index * size, (char *)plain + index * size, size) == 0);
    }
}

/* A call, whose operands and result are sometimes cast. */
static hr_formula draw_formula(hr_rng *rng, hr_math_function function, int operand_count) {
    hr_formula formula = {0};
    for (int k = 0; k <= operand_count; k++) {
        hr_formula_add(&formula, k < operand_count ? hr_term_load(k) : hr_term_call(function, k));
        if (hr_rng_below(rng, 4) == 0) {
            hr_formula_add(&formula, hr_term_cast(draw_type(rng)));
        }
    }
    return formula;
}

int main(void) {
    hr_rng rng = hr_rng_at(1, 0);
    hr_arena scratch = {.block_size = 1 << 20};
    CHECK_OK(hr_pool_create(HR_MEMORY_HOST, NULL, &scratch.pool));
    for (int function = 0; hr_math_names[function]; function++) {
        for (int trials = 0; trials < TRIALS;) {
            hr_spec specs[HR_MAX_OPERANDS];
            int count = 1 + (int)hr_rng_below(&rng, HR_MAX_OPERANDS);
            for (int k = 0; k < count; k++) {
                specs[k] = hr_spec_of(draw_type(&rng), RANK, "");
            }
            hr_formula formula = draw_formula(&rng, function, count);
            hr_expression expression;
            if (hr_formula_compile(&formula, specs, count, &expression) == HR_OK) {
                compare(&rng, &expression, specs, &scratch);
                trials++;
            }
        }
    }
    hr_arena_release(&scratch);
    hr_pool_close(scratch.pool);
    return 0;
}
