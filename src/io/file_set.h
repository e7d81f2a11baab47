/* A list of labelled file names, at 16 bytes a file beyond the names themselves. */
#ifndef HR_IO_FILE_SET_H
#define HR_IO_FILE_SET_H

#include "base/common.h"
#include "base/status.h"

typedef struct hr_file_entry {
    const char *name;
    int32_t label;
} hr_file_entry;

/* All zeros is the empty set. */
typedef struct hr_file_set {
    hr_file_entry *entries;
    int64_t count;
    int64_t capacity;
    struct hr_name_block *blocks; /* hold the names, which never move; newest first */
} hr_file_set;

/* Appends "folder/name", or the name alone if `folder` is empty. */
hr_status hr_file_set_add(hr_file_set *set, const char *folder, const char *name, int32_t label);

/* Appends all of `other`, which is left empty. */
hr_status hr_file_set_take(hr_file_set *set, hr_file_set *other);

/* By the bytes of the names, whatever the locale. */
void hr_file_set_sort(hr_file_set *set);

void hr_file_set_free(hr_file_set *set);

#endif
