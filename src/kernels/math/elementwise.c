/* The host takes each instruction over a strip of elements, which stays in the cache for the
 * next. What is the same for all strips, such as a scalar or a value for each channel, is computed
 * for the first alone. */
#include "base/cpu.h"
#include "base/status.h"
#include "kernels/math/elementwise_run.h"
#include "kernels/math/elementwise_strip.h"

enum {
    LONGEST_STRIP = 768,
    LEAST_FOR_STRIPS = 8,
};

/* The result of one instruction for the current strip. */
typedef struct strip {
    const void *values;
    void *buffer;
    size_t element_size;
    bool repeats; /* in all strips */
} strip;

static bool apply_quickly(const hr_instruction *step, const void *const *in, void *out, int count) {
#if defined(__x86_64__)
    if (hr_cpu_features() & HR_CPU_AVX2) {
        return hr_strip_apply_avx2(step, in, out, count);
    }
#endif
    return hr_strip_apply(step, in, out, count);
}

static void apply(const hr_instruction *step, const void *const *in, void *out, int count) {
    if (apply_quickly(step, in, out, count)) {
        return;
    }
    for (int i = 0; i < count; i++) {
        if (step->action == HR_ACTION_CAST) {
            hr_cast_value(in[0], step->from, i, out, step->to, i);
        } else {
            hr_call_element(step, in, out, i);
        }
    }
}

/* After how many elements of the output an operand starts again; 0 if it never does. */
static int64_t period_of(const hr_operand *operand) {
    int outermost = operand->axis_count - 1;
    int64_t period = operand->strides[outermost] == 0 ? 1 : 0;
    for (int axis = 0; axis < outermost; axis++) {
        period *= operand->extents[axis];
    }
    return period;
}

/* A multiple of as many periods as it can be. */
static int strip_length(const hr_expression *expression, const hr_elementwise_job *job) {
    int64_t unit = 1;
    for (int k = 0; k < expression->input_count; k++) {
        int64_t period = period_of(&job->inputs[k]);
        if (period > 0 && period <= LONGEST_STRIP && period % unit == 0) {
            unit = period;
        }
    }
    return (int)(LONGEST_STRIP / unit * unit);
}

static bool repeats(const hr_instruction *step, const hr_elementwise_job *job, const strip *strips,
                    int length) {
    if (step->action == HR_ACTION_LOAD) {
        int64_t period = period_of(&job->inputs[step->input]);
        return period > 0 && length % period == 0;
    }
    bool all = true;
    for (int k = 0; k < step->operand_count; k++) {
        all = all && strips[step->operands[k]].repeats;
    }
    return all;
}

/* Gives where the values are: in `out`, unless an input already has them in a row. */
static const void *evaluate(const hr_instruction *step, const hr_elementwise_job *job,
                            const strip *strips, size_t size, int64_t begin, int count, void *out) {
    if (step->action == HR_ACTION_LOAD) {
        const hr_operand *input = &job->inputs[step->input];
        if (input->axis_count == 1 && input->strides[0] == 1) {
            return (const char *)input->data + begin * size;
        }
        hr_operand_gather(input, size, begin, count, out);
    } else if (step->action == HR_ACTION_CONSTANT) {
        hr_operand constant = hr_operand_of(&step->constant, NULL, 0, &job->count, 1);
        hr_operand_gather(&constant, size, begin, count, out);
    } else {
        const void *in[HR_MAX_OPERANDS];
        for (int k = 0; k < HR_MAX_OPERANDS; k++) {
            in[k] = strips[step->operands[k]].values;
        }
        apply(step, in, out, count);
    }
    return out;
}

static void run_strip(const hr_instruction *steps, int step_count, const hr_elementwise_job *job,
                      strip *strips, int64_t begin, int count) {
    for (int i = 0; i < step_count; i++) {
        const hr_instruction *step = &steps[i];
        size_t size = strips[i].element_size;
        if (i == step_count - 1) {
            void *out = (char *)job->out + begin * size;
            const void *values = evaluate(step, job, strips, size, begin, count, out);
            if (values != out) {
                memcpy(out, values, count * size);
            }
        } else if (begin == 0 || !strips[i].repeats) {
            strips[i].values = evaluate(step, job, strips, size, begin, count, strips[i].buffer);
        }
    }
}

hr_status hr_elementwise_run(const hr_expression *expression, const hr_elementwise_job *job,
                             hr_arena *scratch) {
    if (job->count < LEAST_FOR_STRIPS) {
        for (int64_t index = 0; index < job->count; index++) {
            hr_elementwise_at(expression, job, index);
        }
        return HR_OK;
    }
    const int step_count = expression->count;
    int length = strip_length(expression, job);
    strip strips[HR_MAX_INSTRUCTIONS] = {0};
    for (int i = 0; i < step_count; i++) {
        const hr_instruction *step = &expression->instructions[i];
        strips[i].element_size = hr_dtype_size(step->to);
        strips[i].repeats = repeats(step, job, strips, length);
        strips[i].buffer = hr_arena_allocate(scratch, length * strips[i].element_size);
        if (!strips[i].buffer) {
            return HR_NO_MEMORY;
        }
    }
    for (int64_t begin = 0; begin < job->count; begin += length) {
        run_strip(expression->instructions, step_count, job, strips, begin,
                  (int)HR_MIN(length, job->count - begin));
    }
    return HR_OK;
}
