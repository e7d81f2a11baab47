/* What the readers of one array to a file share. The state of each is an hr_file_source. */
#ifndef HR_OPS_READERS_ARRAYS_ARRAY_FILES_H
#define HR_OPS_READERS_ARRAYS_ARRAY_FILES_H

#include "ops/readers/file_source.h"

typedef struct hr_array_files_args {
    const char *file_root;
    const char *file_list;
    hr_strings files;
    const char *file_filter; /* each reader has its own row, for the default */
} hr_array_files_args;

extern const hr_arg_info hr_array_files_rows[];

#define HR_FILE_FILTER_ROW(args, pattern)                                                          \
    {.name = "file_filter",                                                                        \
     .type = HR_ARG_STRING,                                                                        \
     .offset = offsetof(args, files.file_filter),                                                  \
     .default_text = (pattern),                                                                    \
     .flags = HR_ARG_UNRECORDED,                                                                   \
     .help = "A shell pattern that chooses files when file_root is listed. Case matters."}

/* As hr_file_source_find(), after checking the arguments. */
hr_status hr_array_files_find(const hr_array_files_args *args, const hr_reader_args *reader_args,
                              const hr_setup *setup, hr_dataset *dataset);

#endif
