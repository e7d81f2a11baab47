/* How much input the library accepts. A limit holds for the whole process, from the next file or
 * sample on, and any thread may read or set it at any time. */
#ifndef HEADRACE_LIMITS_H
#define HEADRACE_LIMITS_H

#include "headrace/core.h"

typedef struct hr_limit_info {
    const char *name; /* such as "image_pixels" */
    const char *help;
    int64_t default_value;
    int64_t ceiling; /* past which the code would be wrong */
} hr_limit_info;

/* Gives NULL past the last index. Names last, but their order may change. */
HR_API const hr_limit_info *hr_limit_at(int index);

/* A wrong name is HR_UNKNOWN_NAME, and a value below 1 or past the ceiling is HR_INVALID. */
HR_API hr_status hr_limit_get(const char *name, int64_t *value);
HR_API hr_status hr_limit_set(const char *name, int64_t value);

#endif
