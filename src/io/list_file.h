/* List files: a file name and an integer label on each line, as text editors, scripts and
 * spreadsheets save them. docs/readers.md gives the forms. */
#ifndef HR_IO_LIST_FILE_H
#define HR_IO_LIST_FILE_H

#include "base/vector.h"
#include "io/file_set.h"
#include "io/storage.h"

/* A part of a file, in the reader's own unit. By default it is from 0 to infinity. */
typedef struct hr_list_range {
    double start, end;
} hr_list_range;

/* Appends the list's entries. A failure names the list, and the line where there is one. With
 * `ranges`, a start, or a start and an end, may follow the label. */
hr_status hr_list_file_read(const char *path, const hr_storage_options *options, hr_file_set *files,
                            hr_vector *ranges);

/* The same for a list that has a name alone on each line. Each label is 0. */
hr_status hr_name_list_read(const char *path, const hr_storage_options *options,
                            hr_file_set *files);

#endif
