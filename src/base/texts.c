#include "base/texts.h"

#include <stdlib.h>
#include <string.h>

hr_status hr_texts_add(hr_vector *texts, const char *text) {
    char *copy = strdup(text);
    hr_status status = copy ? hr_vector_append(texts, &copy, 1, sizeof copy) : hr_fail_no_memory();
    if (status != HR_OK) {
        free(copy);
    }
    return status; // NOLINT(clang-analyzer-unix.Malloc): the array holds the copy
}

void hr_texts_free(hr_vector *texts) {
    for (int64_t i = 0; i < texts->count; i++) {
        free(((char **)texts->items)[i]);
    }
    free(texts->items);
    *texts = (hr_vector){0};
}
