#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[HR_MESSAGE_SIZE];

const char *hr_last_error(void) {
    return message;
}

void hr_set_message(const char *format, ...) {
    /* The values may include the old message. */
    char text[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    memcpy(message, text, strlen(text) + 1);
}

void hr_clear_message(void) {
    message[0] = '\0';
}

void hr_prefix_message(const char *format, ...) {
    char prefix[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(prefix, sizeof prefix, format, values);
    va_end(values);
    hr_set_message("%s: %s", prefix, message);
}
