#include "operator/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/secrets.h"
#include "operator/operator.h"

hr_status hr_setup_warn(const hr_setup *setup, const char *format, ...) {
    char cause[HR_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    hr_remove_secrets(cause);

    char *text = NULL;
    if (asprintf(&text, "%s: %s", setup->warnings->operator_name, cause) < 0) {
        return hr_fail_no_memory();
    }
    hr_status status = hr_texts_add(&setup->warnings->texts, text);
    free(text);
    return status;
}
