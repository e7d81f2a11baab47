#include "feeding.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct fed_input {
    const char *name;
    const char *layout;
    tensor_view values;
    tensor_view shapes;
} fed_input;

static bool describe(const fed_input *input, hr_spec *spec, int *count, tf_status *status) {
    const tensor_shape *matrix = &input->shapes.shape;
    if (input->shapes.type != TF_INT64 || matrix->rank != 2 || matrix->extents[0] < 1 ||
        matrix->extents[0] > INT32_MAX || matrix->extents[1] > HR_MAX_DIMS) {
        return refuse(status, "input \"%s\" needs at least one sample, of at most %d axes",
                      input->name, HR_MAX_DIMS);
    }
    *count = (int)matrix->extents[0];
    *spec = (hr_spec){.dtype = tf_to_dtype(input->values.type), .ndim = (int)matrix->extents[1]};
    if (spec->dtype == HR_NO_TYPE) {
        return refuse(status, "input \"%s\" has a type that a pipeline cannot take", input->name);
    }
    if (input->layout[0] && strlen(input->layout) != (size_t)spec->ndim) {
        return refuse(status, "input \"%s\" has samples of %d axes, but the layout \"%s\"",
                      input->name, spec->ndim, input->layout);
    }
    snprintf(spec->layout, sizeof spec->layout, "%s", input->layout);
    return true;
}

static bool locate_samples(const fed_input *input, const hr_spec *spec, int count,
                           const void **samples, tf_status *status) {
    const int64_t *extent = input->shapes.data;
    size_t offset = 0;
    for (int i = 0; i < count; i++) {
        size_t bytes = hr_dtype_size(spec->dtype);
        bool overflows = false;
        for (int axis = 0; axis < spec->ndim; axis++) {
            overflows |= __builtin_mul_overflow(bytes, *extent++, &bytes);
        }
        if (overflows || bytes > input->values.bytes - offset) {
            return refuse(status, "input \"%s\" has fewer elements than its shapes", input->name);
        }
        samples[i] = (const char *)input->values.data + offset;
        offset += bytes;
    }
    return true;
}

static bool feed(const fed_input *input, hr_batch_maker *maker, hr_pipeline *pipeline,
                 tf_status *status) {
    hr_spec spec;
    int count = 0;
    TRY(describe(input, &spec, &count, status));
    const void **samples = (const void **)calloc(count, sizeof *samples);
    if (!samples) {
        return fail_no_memory(status);
    }
    hr_batch *batch = NULL;
    bool ok =
        locate_samples(input, &spec, count, samples, status) &&
        check(hr_batch_borrow(maker, &spec, count, samples, input->shapes.data, &batch), status) &&
        check(hr_pipeline_feed(pipeline, input->name, batch), status);
    hr_batch_release(batch);
    free((void *)samples);
    return ok;
}

/* Gives the empty text past the last one. */
static const char *take_text(byte_string texts, size_t *offset) {
    if (*offset >= texts.size) {
        return "";
    }
    const char *text = texts.data + *offset;
    *offset += strlen(text) + 1;
    return text;
}

bool feed_inputs(kernel_call *call, int first_input, byte_string feeds, hr_batch_maker *maker,
                 hr_pipeline *pipeline) {
    size_t offset = 0;
    for (int i = first_input; i < tf.input_count(call->context); i += 2) {
        fed_input input;
        input.name = take_text(feeds, &offset);
        input.layout = take_text(feeds, &offset);
        TRY(call_read_input(call, i, &input.values));
        TRY(call_read_input(call, i + 1, &input.shapes));
        TRY(feed(&input, maker, pipeline, call->status));
    }
    return true;
}
