/* TensorFlow's Example, a protocol buffer that maps names to lists of values. It is read in place.
 * Malformed data is HR_INVALID. */
#ifndef HR_IO_CONTAINERS_EXAMPLE_H
#define HR_IO_CONTAINERS_EXAMPLE_H

#include "io/protobuf.h"

/* The numbers of their fields. */
typedef enum hr_list_kind {
    HR_NO_LIST,
    HR_BYTES_LIST,
    HR_FLOAT_LIST,
    HR_INT64_LIST,
} hr_list_kind;

typedef struct hr_feature {
    hr_list_kind kind;
    hr_proto list;
} hr_feature;

/* Gives a feature for each name. One that the example lacks has no list. */
hr_status hr_example_find(hr_proto example, const char *const *names, int count,
                          hr_feature *features);

hr_status hr_feature_first_string(hr_feature feature, hr_proto *string);

/* Counts a list's floats or int64s. Unless `values` is NULL, it also writes them there. */
hr_status hr_feature_read(hr_feature feature, void *values, int64_t *count);

#endif
