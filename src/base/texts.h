/* An hr_vector of `char *` that owns its strings. */
#ifndef HR_BASE_TEXTS_H
#define HR_BASE_TEXTS_H

#include "base/vector.h"

/* Appends a copy. */
hr_status hr_texts_add(hr_vector *texts, const char *text);
void hr_texts_free(hr_vector *texts);

static inline const char *hr_texts_at(const hr_vector *texts, int64_t index) {
    return ((char *const *)texts->items)[index];
}

#endif
