/* Failure: a status is returned, and its message is kept for the calling thread. */
#ifndef HR_BASE_STATUS_H
#define HR_BASE_STATUS_H

#include "headrace/core.h"

/* Room for a path of the longest kind, with its operator and cause. */
#define HR_MESSAGE_SIZE 5120

#define HR_PRINTF(text, values) __attribute__((format(printf, text, values)))

void hr_set_message(const char *format, ...) HR_PRINTF(1, 2);
void hr_clear_message(void);
void hr_prefix_message(const char *format, ...) HR_PRINTF(1, 2);

/* `return hr_fail(HR_INVALID, "...")` sets the message. Macros, so that analysers see the value. */
#define hr_fail(status, ...) (hr_set_message(__VA_ARGS__), (status))
#define hr_fail_no_memory() hr_fail(HR_NO_MEMORY, "out of host memory")

/* Puts "<text>: " before the message of a failure that is being passed on. */
#define hr_annotate(status, ...) (hr_prefix_message(__VA_ARGS__), (status))

/* Tells whether a call worked, and leaves the message alone. It is for clean-up and bookkeeping,
 * which may run while another failure is being passed on. */
#define HR_SUCCEEDS_QUIETLY(call) (hr_begin_quiet(), hr_end_quiet(call) == HR_OK)
void hr_begin_quiet(void);
hr_status hr_end_quiet(hr_status status);

#define HR_TRY(call)                                                                               \
    do {                                                                                           \
        hr_status try_status = (call);                                                             \
        if (try_status != HR_OK) {                                                                 \
            return try_status;                                                                     \
        }                                                                                          \
    } while (0)

#endif
