#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/secrets.h"

static _Thread_local char message[HR_MESSAGE_SIZE];
static _Thread_local int quiet_depth;

const char *hr_last_error(void) {
    return message;
}

void hr_set_message(const char *format, ...) {
    if (quiet_depth > 0) {
        return;
    }
    /* The values may include the old message. */
    char text[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    hr_remove_secrets(text);
    memcpy(message, text, strlen(text) + 1);
}

void hr_clear_message(void) {
    message[0] = '\0';
}

void hr_begin_quiet(void) {
    quiet_depth++;
}

hr_status hr_end_quiet(hr_status status) {
    quiet_depth--;
    return status;
}

void hr_prefix_message(const char *format, ...) {
    char prefix[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(prefix, sizeof prefix, format, values);
    va_end(values);
    hr_set_message("%s: %s", prefix, message);
}

#define NAME_CASE(status)                                                                          \
    case status:                                                                                   \
        return #status

const char *hr_status_name(hr_status status) {
    switch (status) {
        NAME_CASE(HR_OK);
        NAME_CASE(HR_INVALID);
        NAME_CASE(HR_UNKNOWN_NAME);
        NAME_CASE(HR_BAD_SAMPLE);
        NAME_CASE(HR_IO_ERROR);
        NAME_CASE(HR_NO_MEMORY);
        NAME_CASE(HR_UNAVAILABLE);
        NAME_CASE(HR_GPU_ERROR);
        NAME_CASE(HR_TIMEOUT);
        NAME_CASE(HR_NOT_FED);
        NAME_CASE(HR_BROKEN_DATA);
    }
    return "unknown";
}
