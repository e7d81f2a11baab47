/* Selects file names by shell patterns, such as "*.jpg". */
#ifndef HR_IO_NAME_FILTER_H
#define HR_IO_NAME_FILTER_H

#include "base/common.h"

typedef struct hr_name_filter {
    const char *const *patterns;
    int64_t count;
    bool case_sensitive;
} hr_name_filter;

/* The index of the first pattern that matches, or -1. */
int64_t hr_name_filter_find(const hr_name_filter *filter, const char *name);

/* Whether file managers keep this name from view: it starts with a dot, or is a system's own. */
bool hr_name_is_hidden(const char *name);

#endif
