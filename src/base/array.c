#include "base/array.h"

#include <stdlib.h>
#include <string.h>

hr_status hr_array_append(hr_array *array, const void *items, int64_t count, size_t size) {
    if (count == 0) {
        return HR_OK;
    }
    if (array->count + count > array->capacity) {
        int64_t capacity = HR_MAX(2 * array->capacity, array->count + count);
        void *grown = realloc(array->items, capacity * size);
        if (!grown) {
            return hr_fail_no_memory();
        }
        array->items = grown;
        array->capacity = capacity;
    }
    memcpy((char *)array->items + array->count * size, items, count * size);
    array->count += count;
    return HR_OK;
}

void hr_array_sort(hr_array *array, size_t size, int (*compare)(const void *, const void *)) {
    if (array->count > 0) {
        qsort(array->items, array->count, size, compare);
    }
}

void *hr_array_search(const hr_array *array, const void *key, size_t size,
                      int (*compare)(const void *, const void *)) {
    return array->count > 0 ? bsearch(key, array->items, array->count, size, compare) : NULL;
}
