/* Failure. A function of the plugin that can fail gives false, and sets a TensorFlow status. */
#ifndef HR_TF_STATUS_H
#define HR_TF_STATUS_H

#include "tensorflow.h"

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            return false;                                                                          \
        }                                                                                          \
    } while (0)

void status_format(tf_status *status, tf_code code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `return fail(status, code, "...")`. Macros, so that analysers see the value. */
#define fail(status, code, ...) (status_format(status, code, __VA_ARGS__), false)
#define refuse(status, ...) fail(status, TF_INVALID_ARGUMENT, __VA_ARGS__)
#define fail_no_memory(status) fail(status, TF_RESOURCE_EXHAUSTED, "out of host memory")

/* After a call of TensorFlow's. */
static inline bool is_ok(const tf_status *status) {
    return tf.status_code(status) == TF_OK;
}

void status_from_library(tf_status *status, hr_status result);

/* Passes on the result of a call of Headrace's, with its message. */
static inline bool check(hr_status result, tf_status *status) {
    if (result != HR_OK) {
        status_from_library(status, result);
    }
    return result == HR_OK;
}

#endif
