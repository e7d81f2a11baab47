/* An array that grows. All zeros is the empty one, and free(items) disposes of it. */
#ifndef HR_BASE_VECTOR_H
#define HR_BASE_VECTOR_H

#include "base/common.h"
#include "base/status.h"

typedef struct hr_vector {
    void *items;
    int64_t count, capacity;
} hr_vector;

/* Copies `count` items of `size` bytes to the end. The items may move. */
hr_status hr_vector_append(hr_vector *vector, const void *items, int64_t count, size_t size);

/* Like qsort and bsearch, which may not be given an empty array's null pointer. */
void hr_vector_sort(hr_vector *vector, size_t size, int (*compare)(const void *, const void *));
void *hr_vector_search(const hr_vector *vector, const void *key, size_t size,
                       int (*compare)(const void *, const void *));

#define HR_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
