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

    hr_warnings *warnings = setup->warnings;
    char **texts =
        (char **)reallocarray((void *)warnings->texts, warnings->count + 1, sizeof *texts);
    if (!texts) {
        return hr_fail_no_memory();
    }
    warnings->texts = texts;
    if (asprintf(&texts[warnings->count], "%s: %s", warnings->operator_name, cause) < 0) {
        return hr_fail_no_memory();
    }
    warnings->count++;
    return HR_OK;
}

void hr_warnings_free(hr_warnings *warnings) {
    for (int i = 0; i < warnings->count; i++) {
        free(warnings->texts[i]);
    }
    free((void *)warnings->texts);
}
