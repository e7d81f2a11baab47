#include "operator/operator.h"

typedef struct source_args {
    hr_dtype dtype;
    int64_t ndim;
    const char *layout;
} source_args;

static const hr_arg_info source_rows[] = {
    {HR_FIELD(source_args, dtype, HR_ARG_DTYPE), .help = "The type that the data must have."},
    {HR_FIELD(source_args, ndim, HR_ARG_INT), HR_DEFAULT(-1), HR_RANGE(0, HR_MAX_DIMS),
     .help = "The number of axes that each sample must have."},
    {HR_FIELD(source_args, layout, HR_ARG_STRING), .default_text = "",
     .help = "The samples' layout, such as \"HWC\"."},
    /* A binding acts on these. They are here so that a serialized pipeline keeps them. */
    {HR_HINT("blocking", HR_ARG_BOOL)},
    {HR_HINT("repeat_last", HR_ARG_BOOL)},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const source_args *args = context->args;
    int64_t letters = (int64_t)strlen(args->layout);
    if (letters > HR_MAX_DIMS || (letters > 0 && args->ndim >= 0 && letters != args->ndim)) {
        return hr_fail(HR_INVALID, "the layout \"%s\" does not have one letter for each axis",
                       args->layout);
    }
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const source_args *args = inference->args;
    hr_spec *spec = &inference->outputs[0];
    int letters = (int)strlen(args->layout);
    if (spec->dtype == HR_NO_TYPE) {
        /* Nothing has been fed. Without a layout of ours, the data may yet bring one. */
        if (args->dtype != HR_NO_TYPE && letters > 0) {
            *spec = hr_spec_of(args->dtype, letters, args->layout);
        } else if (args->dtype != HR_NO_TYPE && args->ndim >= 0) {
            *spec = hr_spec_of(args->dtype, (int)args->ndim, HR_LAYOUT_FROM_DATA);
        }
        return HR_OK;
    }
    if (args->dtype != HR_NO_TYPE && spec->dtype != args->dtype) {
        return hr_fail(HR_INVALID, "expected data of type %s, but got %s",
                       hr_dtype_name(args->dtype), hr_dtype_name(spec->dtype));
    }
    if (args->ndim >= 0 && spec->ndim != args->ndim) {
        return hr_fail(HR_INVALID, "expected samples of %d axes, but got %d", (int)args->ndim,
                       spec->ndim);
    }
    if (letters == 0) {
        return HR_OK;
    }
    if (spec->layout[0] && strcmp(spec->layout, args->layout) != 0) {
        return hr_fail(HR_INVALID, "expected the layout \"%s\", but got \"%s\"", args->layout,
                       spec->layout);
    }
    *spec = hr_spec_of(spec->dtype, spec->ndim, args->layout);
    return hr_spec_check(spec);
}

HR_OPERATOR(external_source) = {
    .info =
        {
            .name = "external_source",
            .help = "Gives the batches that the program feeds to the pipeline.",
            .outputs = 1,
            .flags = HR_OP_FED,
        },
    .arg_groups = {{source_rows, 0}},
    .args_size = sizeof(source_args),
    .setup = setup,
    .infer = infer,
};
