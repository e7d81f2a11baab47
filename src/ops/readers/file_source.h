/* Turns the arguments that choose files (a root folder, a list file, or names) into a file set. */
#ifndef HR_OPS_READERS_FILE_SOURCE_H
#define HR_OPS_READERS_FILE_SOURCE_H

#include "io/file_set.h"
#include "operator/operator.h"

typedef struct hr_file_source_args {
    const char *file_root;
    const char *file_list;
    hr_strings files;
    hr_ints labels;
    hr_strings file_filters;
    hr_strings dir_filters;
    bool case_sensitive_filter;
} hr_file_source_args;

extern const hr_arg_info hr_file_source_rows[];

/* All zeros may be closed. */
typedef struct hr_file_source {
    hr_file_set files;
    char *root_path; /* what relative names start from, for messages; NULL if it was not named */
    int root;        /* its descriptor, if holds_root */
    bool holds_root;
} hr_file_source;

/* Finds at least one file, and warns where DALI would find others. */
hr_status hr_file_source_open(hr_file_source *source, const hr_file_source_args *args,
                              const hr_setup *setup);

/* For a reader that has the names from elsewhere. `root` may be NULL. */
hr_status hr_file_source_open_names(hr_file_source *source, const char *root, hr_strings names);
void hr_file_source_close(hr_file_source *source);

/* Reads that file into output 0, and makes it the origin of all the sample's outputs. */
hr_status hr_file_source_read(const hr_file_source *source, int64_t index, hr_sample *sample,
                              int output_count);

#endif
