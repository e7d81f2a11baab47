#include "base/vector.h"

#include <stdlib.h>
#include <string.h>

hr_status hr_vector_append(hr_vector *vector, const void *items, int64_t count, size_t size) {
    if (count == 0) {
        return HR_OK;
    }
    if (vector->count + count > vector->capacity) {
        int64_t capacity = HR_MAX(2 * vector->capacity, vector->count + count);
        void *grown = realloc(vector->items, capacity * size);
        if (!grown) {
            return hr_fail_no_memory();
        }
        vector->items = grown;
        vector->capacity = capacity;
    }
    memcpy((char *)vector->items + vector->count * size, items, count * size);
    vector->count += count;
    return HR_OK;
}

void hr_vector_sort(hr_vector *vector, size_t size, int (*compare)(const void *, const void *)) {
    if (vector->count > 0) {
        qsort(vector->items, vector->count, size, compare);
    }
}

void *hr_vector_search(const hr_vector *vector, const void *key, size_t size,
                       int (*compare)(const void *, const void *)) {
    return vector->count > 0 ? bsearch(key, vector->items, vector->count, size, compare) : NULL;
}
