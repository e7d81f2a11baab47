/* The two ends of a conditional. Both are views, and the executor knows them by `branching`. */
#include "kernels/convert.h"
#include "operator/operator.h"

enum {
    DATA_INPUT,
    PREDICATE_INPUT
};
enum {
    TRUE_SIDE,
    FALSE_SIDE,
    SIDES
};

static hr_status infer_split(hr_inference *inference) {
    int ndim = inference->inputs[PREDICATE_INPUT].ndim;
    if (ndim != 0) {
        return hr_fail(HR_INVALID,
                       "a condition must be one number for each sample, but has %d ax%s; index "
                       "it or reduce it",
                       ndim, ndim == 1 ? "is" : "es");
    }
    inference->outputs[TRUE_SIDE] = inference->inputs[DATA_INPUT];
    inference->outputs[FALSE_SIDE] = inference->inputs[DATA_INPUT];
    return HR_OK;
}

static hr_status plan_split(hr_sample *sample) {
    const hr_tensor *predicate = sample->inputs[PREDICATE_INPUT];
    bool holds = hr_load_double(predicate->data, predicate->spec.dtype, 0) != 0;
    *sample->outputs[TRUE_SIDE] = holds ? *sample->inputs[DATA_INPUT] : HR_ABSENT;
    *sample->outputs[FALSE_SIDE] = holds ? HR_ABSENT : *sample->inputs[DATA_INPUT];
    return HR_OK;
}

/* Called for one sample, this finds one of the sides absent. */
static hr_status infer_merge(hr_inference *inference) {
    const hr_spec *first = &inference->inputs[TRUE_SIDE];
    const hr_spec *second = &inference->inputs[FALSE_SIDE];
    if (first->dtype != HR_NO_TYPE && second->dtype != HR_NO_TYPE &&
        !hr_spec_equal(first, second)) {
        return hr_fail(HR_INVALID,
                       "both branches must give the same type, rank and layout, but one gives %s "
                       "and the other %s",
                       hr_format_spec(first).text, hr_format_spec(second).text);
    }
    inference->outputs[0] = first->dtype != HR_NO_TYPE ? *first : *second;
    return HR_OK;
}

static hr_status plan_merge(hr_sample *sample) {
    int side = hr_tensor_is_absent(sample->inputs[TRUE_SIDE]) ? FALSE_SIDE : TRUE_SIDE;
    *sample->outputs[0] = *sample->inputs[side];
    return HR_OK;
}

HR_OPERATOR(split) = {
    .info =
        {
            .name = "_conditional.split",
            .help = "Sends each sample of input 0 to output 0 if input 1 is not zero, and else to "
                    "output 1.\n\n"
                    "An operator that reads an output sees only the samples that went there.",
            .min_inputs = 2,
            .max_inputs = 2,
            .outputs = SIDES,
            .flags = HR_OP_INTERNAL | HR_OP_VIEW,
        },
    .parameter_inputs = 1 << PREDICATE_INPUT,
    .branching = HR_SPLITS,
    .infer = infer_split,
    .plan = plan_split,
};

HR_OPERATOR(merge) = {
    .info =
        {
            .name = "_conditional.merge",
            .help = "Joins values from the two sides of one split condition.",
            .min_inputs = SIDES,
            .max_inputs = SIDES,
            .outputs = 1,
            .flags = HR_OP_INTERNAL | HR_OP_VIEW,
        },
    .branching = HR_MERGES,
    .infer = infer_merge,
    .plan = plan_merge,
};
