/* Small steps that operators of several families take. */
#ifndef HR_OPS_COMMON_H
#define HR_OPS_COMMON_H

#include <string.h>

#include "operator/operator.h"

/* A takes_whole_batch, for an operator whose arguments have no say in that. */
static inline bool hr_always(const void *args) {
    (void)args;
    return true;
}

/* For the infer of a decoder. */
static inline hr_status hr_check_encoded(const hr_spec *input) {
    if (input->dtype != HR_UINT8 || input->ndim != 1) {
        return hr_fail(HR_INVALID, "takes a file's bytes, as uint8 with one axis, but got %s",
                       hr_format_spec(input).text);
    }
    return HR_OK;
}

/* For a run with no plan: allocates an output of one axis, or a scalar, and copies `count` values
 * of its type there. */
static inline hr_status hr_sample_put(hr_sample *sample, int output, const void *values,
                                      int64_t count) {
    HR_TRY(hr_sample_allocate_rows(sample, output, count, 1));
    if (count > 0) {
        memcpy(sample->outputs[output]->data, values, hr_tensor_bytes(sample->outputs[output]));
    }
    return HR_OK;
}

/* Passes a status on, with what it is about before the message of a failure. */
static inline hr_status hr_blame(const char *subject, hr_status status) {
    return status == HR_OK ? HR_OK : hr_annotate(status, "%s", subject);
}

#endif
