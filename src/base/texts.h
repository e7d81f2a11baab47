/* An hr_array of `char *` that owns its strings. */
#ifndef HR_BASE_TEXTS_H
#define HR_BASE_TEXTS_H

#include "base/array.h"

/* Appends a copy. */
hr_status hr_texts_add(hr_array *texts, const char *text);
void hr_texts_free(hr_array *texts);

static inline const char *hr_texts_at(const hr_array *texts, int64_t index) {
    return ((char *const *)texts->items)[index];
}

#endif
