/* An array that grows. All zeros is the empty one, and free(items) disposes of it. */
#ifndef HR_BASE_ARRAY_H
#define HR_BASE_ARRAY_H

#include "base/common.h"
#include "base/status.h"

typedef struct hr_array {
    void *items;
    int64_t count, capacity;
} hr_array;

/* Copies `count` items of `size` bytes to the end. The items may move. */
hr_status hr_array_append(hr_array *array, const void *items, int64_t count, size_t size);

/* Like qsort and bsearch, which may not be given an empty array's null pointer. */
void hr_array_sort(hr_array *array, size_t size, int (*compare)(const void *, const void *));
void *hr_array_search(const hr_array *array, const void *key, size_t size,
                      int (*compare)(const void *, const void *));

#define HR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
