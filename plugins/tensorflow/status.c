#include "status.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define LAST_CODE_POINT 0x10FFFF

/* Python cannot raise a status whose message is not UTF-8, as a file's name need not be. */
static void print_escaped(FILE *stream, const char *text) {
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t previous = uselocale(utf8);
    for (size_t left = strlen(text); left > 0;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, left, &(mbstate_t){0});
        if (length <= left && character <= LAST_CODE_POINT) {
            fwrite(text, 1, length, stream);
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text);
            length = 1;
        }
        text += length;
        left -= length;
    }
    uselocale(previous);
    if (utf8) {
        freelocale(utf8);
    }
}

static void set_status(tf_status *status, tf_code code, const char *message) {
    char *escaped = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&escaped, &size);
    if (stream) {
        print_escaped(stream, message);
        fclose(stream);
    }
    tf.status_set(status, code, escaped ? escaped : message);
    free(escaped);
}

void status_format(tf_status *status, tf_code code, const char *format, ...) {
    char *message = NULL;
    va_list values;
    va_start(values, format);
    bool formatted = vasprintf(&message, format, values) >= 0;
    va_end(values);
    set_status(status, code, formatted ? message : format);
    if (formatted) {
        free(message);
    }
}

/* Never OutOfRange, which ends a dataset in silence, nor Unavailable, which means a lost worker. */
static tf_code code_of(hr_status result) {
    switch (result) {
    case HR_INVALID:
    case HR_BAD_SAMPLE: /* as from TensorFlow's own decoders */
        return TF_INVALID_ARGUMENT;
    case HR_UNKNOWN_NAME:
        return TF_NOT_FOUND;
    case HR_NO_MEMORY:
        return TF_RESOURCE_EXHAUSTED;
    case HR_UNAVAILABLE:
    case HR_NOT_FED:
        return TF_FAILED_PRECONDITION;
    case HR_GPU_ERROR:
        return TF_INTERNAL;
    case HR_BROKEN_DATA:
        return TF_DATA_LOSS;
    default:
        return TF_UNKNOWN;
    }
}

void status_from_library(tf_status *status, hr_status result) {
    set_status(status, code_of(result), hr_last_error());
}
