#include <inttypes.h>
#include <stdlib.h>

#include "device/jobs.h"
#include "kernels/math/elementwise_run.h"
#include "operator/formula.h"
#include "operator/operator.h"

typedef struct constant_args {
    hr_floats fdata;
    hr_ints idata;
    hr_ints shape;
    hr_dtype dtype;
    const char *layout;
} constant_args;

static const hr_arg_info constant_rows[] = {
    {HR_FIELD(constant_args, fdata, HR_ARG_FLOATS),
     .help = "The elements as floats, in row-major order; one value fills the whole shape."},
    {HR_FIELD(constant_args, idata, HR_ARG_INTS),
     .help = "The elements as integers, in place of fdata."},
    {HR_FIELD(constant_args, shape, HR_ARG_INTS), HR_RANGE(0, HR_MAX_SAMPLE_BYTES),
     .help = "The shape. By default, one axis as long as the data."},
    {HR_FIELD(constant_args, dtype, HR_ARG_DTYPE),
     .help = "The type to convert to, as cast does. By default, float32 or int32."},
    {HR_FIELD(constant_args, layout, HR_ARG_STRING), .default_text = "",
     .help = "One letter for each axis, or empty."},
    {0},
};

/* The elements as they were given. */
typedef struct elements {
    const void *data;
    int64_t count;
    hr_dtype dtype;
} elements;

static hr_status describe(const hr_setup *context, elements given, hr_tensor *value) {
    const constant_args *args = context->args;
    hr_ints shape = hr_setup_given(context, "shape") ? args->shape : (hr_ints){&given.count, 1};
    if (shape.count > HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "shape has %" PRId64 " axes; the limit is %d", shape.count,
                       HR_MAX_DIMS);
    }
    if (*args->layout && (int64_t)strlen(args->layout) != shape.count) {
        return hr_fail(HR_INVALID, "the layout \"%s\" does not suit %" PRId64 " axes", args->layout,
                       shape.count);
    }
    hr_dtype natural = given.dtype == HR_FLOAT32 ? HR_FLOAT32 : HR_INT32;
    hr_dtype dtype = args->dtype == HR_NO_TYPE ? natural : args->dtype;
    value->spec = hr_spec_of(dtype, (int)shape.count, args->layout);
    for (int axis = 0; axis < value->spec.ndim; axis++) {
        value->shape[axis] = shape.values[axis];
    }
    HR_TRY(hr_tensor_check_shape(value));
    if (given.count != 1 && given.count != hr_tensor_elements(value)) {
        return hr_fail(HR_INVALID, "%" PRId64 " values do not fill the shape %s", given.count,
                       hr_format_shape(value->shape, value->spec.ndim).text);
    }
    return HR_OK;
}

static hr_status fill(elements given, hr_tensor *value) {
    value->data = malloc(HR_MAX(hr_tensor_bytes(value), 1));
    if (!value->data) {
        return hr_fail_no_memory();
    }
    hr_cast_job job = {given.data, value->data, hr_tensor_elements(value)};
    size_t size = hr_dtype_size(value->spec.dtype);
    for (int64_t index = 0; index < job.count; index++) {
        if (index < given.count) {
            hr_cast_element(&job, given.dtype, value->spec.dtype, index);
        } else {
            memcpy((char *)value->data + index * size, value->data, size);
        }
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const constant_args *args = context->args;
    bool has_floats = hr_setup_given(context, "fdata");
    if (has_floats == hr_setup_given(context, "idata")) {
        return hr_fail(HR_INVALID, "give exactly one of fdata and idata");
    }
    elements given = has_floats ? (elements){args->fdata.values, args->fdata.count, HR_FLOAT32}
                                : (elements){args->idata.values, args->idata.count, HR_INT64};
    HR_TRY(describe(context, given, context->state));
    return fill(given, context->state);
}

static void teardown(void *state) {
    free(((hr_tensor *)state)->data);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = ((const hr_tensor *)inference->state)->spec;
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const hr_tensor *value = sample->state;
    memcpy(sample->outputs[0]->shape, value->shape, sizeof value->shape);
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *value = sample->state;
    memcpy(sample->outputs[0]->data, value->data, hr_tensor_bytes(value));
    return HR_OK;
}

static bool stays_on_host(const hr_setup *context) {
    const constant_args *args = context->args;
    int64_t length = args->fdata.count + args->idata.count;
    return hr_shape_is_small(hr_setup_given(context, "shape") ? args->shape
                                                              : (hr_ints){&length, 1});
}

/* One copy goes up, and a kernel repeats it. */
static hr_status launch(hr_launch *batch) {
    const hr_tensor *value = batch->state;
    int64_t count = hr_tensor_elements(value);
    const void *data = hr_queue_upload(batch->queue, value->data, hr_tensor_bytes(value));
    hr_operand whole = hr_operand_of(data, &count, 1, &count, 1);
    const hr_operand *input = hr_queue_upload(batch->queue, &whole, sizeof whole);
    hr_elementwise_job *jobs = hr_queue_host_scratch(batch->queue, batch->count * sizeof *jobs);
    if (!data || !input || !jobs) {
        return HR_NO_MEMORY;
    }
    for (int i = 0; i < batch->count; i++) {
        jobs[i] = (hr_elementwise_job){input, batch->outputs[0][i].data, count};
    }
    hr_expression copy = {
        .count = 1,
        .input_count = 1,
        .instructions = {{.action = HR_ACTION_LOAD, .to = value->spec.dtype}},
    };
    return hr_elementwise_launch(&copy, jobs, batch->count, batch->queue);
}

static bool as_formula(const void *args, const void *state, hr_formula *formula) {
    (void)args;
    const hr_tensor *value = state;
    if (value->spec.ndim > 0) {
        return false;
    }
    hr_term term = {.action = HR_ACTION_CONSTANT, .dtype = value->spec.dtype};
    memcpy(&term.constant, value->data, hr_tensor_bytes(value));
    return hr_formula_add(formula, term);
}

HR_OPERATOR(constant) = {
    .info =
        {
            .name = "constant",
            .help = "Gives the same tensor for every sample.\n\n"
                    "types.Constant makes one from a number, a list or an array.",
            .outputs = 1,
        },
    .arg_groups = {{constant_rows, 0}},
    .args_size = sizeof(constant_args),
    .state_size = sizeof(hr_tensor),
    .setup = setup,
    .teardown = teardown,
    .infer = infer,
    .plan = plan,
    .run = run,
    .launch = launch,
    .stays_on_host = stays_on_host,
    .as_formula = as_formula,
};
