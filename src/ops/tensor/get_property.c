#include "operator/operator.h"

enum {
    SOURCE_INFO,
    LAYOUT,
    INDEX,
};

typedef struct property_args {
    int key;
} property_args;

static const hr_arg_info property_rows[] = {
    {HR_FIELD(property_args, key, HR_ARG_CHOICE), HR_CHOICES("source_info", "layout", "index"),
     .flags = HR_ARG_REQUIRED,
     .help =
         "\"source_info\": the name of the sample's file or record, as uint8. \"layout\": the "
         "letters of its axes, as uint8. Both are empty where there is none. \"index\": its "
         "place in its reader's data set, as an int64 scalar, or -1 if it came from no reader."},
    {0},
};

static int key_of(const void *args) {
    return ((const property_args *)args)->key;
}

static const char *text_of(const hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    if (key_of(sample->args) == LAYOUT) {
        return in->spec.layout;
    }
    return in->origin.name ? in->origin.name : "";
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = key_of(inference->args) == INDEX ? hr_spec_of(HR_INT64, 0, "")
                                                             : hr_spec_of(HR_UINT8, 1, "");
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    if (key_of(sample->args) != INDEX) {
        sample->outputs[0]->shape[0] = (int64_t)strlen(text_of(sample));
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const hr_tensor *out = sample->outputs[0];
    if (key_of(sample->args) == INDEX) {
        *(int64_t *)out->data = sample->inputs[0]->origin.ordinal - 1;
    } else {
        memcpy(out->data, text_of(sample), out->shape[0]);
    }
    return HR_OK;
}

HR_OPERATOR(get_property) = {
    .info =
        {
            .name = "get_property",
            .help = "Tells where each sample came from, or how it is laid out, without reading or "
                    "waiting for its data.\n\n"
                    "`DataNode.property()` does the same.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_SHAPE_INPUT,
        },
    .arg_groups = {{property_rows, 0}},
    .args_size = sizeof(property_args),
    .infer = infer,
    .plan = plan,
    .run = run,
};
