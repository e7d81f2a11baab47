/* Turns the arguments that choose files (a root folder, a list file, or names) into a file set. */
#ifndef HR_OPS_READERS_FILE_SOURCE_H
#define HR_OPS_READERS_FILE_SOURCE_H

#include "base/vector.h"
#include "io/file_set.h"
#include "ops/readers/reader.h"

typedef struct hr_file_source_args {
    const char *file_root;
    const char *file_list;
    hr_strings files;
    hr_ints labels;
    hr_strings file_filters;
    hr_strings dir_filters;
    bool case_sensitive_filter;
    bool unlabelled; /* no argument: a list has names alone, and the root's own files count too */
    bool is_unlike_dali; /* no argument: DALI lacks the reader, so no difference is warned of */
    hr_vector *ranges;   /* no argument: lets a list have ranges, and takes them */
} hr_file_source_args;

extern const hr_arg_info hr_file_source_rows[];

/* All zeros may be closed. A reader of whole files begins its state with one. */
typedef struct hr_file_source {
    hr_reader reader;
    hr_file_set files;
    char *root_path; /* what relative names start from, for messages; NULL if it was not named */
} hr_file_source;

/* For a reader that has hr_file_source_rows: refuses arguments that contradict each other. */
hr_status hr_file_source_check(const hr_file_source_args *args, const hr_setup *setup);

/* Finds at least one file, warns where DALI would find others, and starts the reader. */
hr_status hr_file_source_open(hr_file_source *source, const hr_file_source_args *args,
                              const hr_reader_args *reader_args, const hr_setup *setup);

/* The same in two steps, for a reader with a data set of its own: the first opens the storage and
 * gives the files as a data set, and the second is hr_reader_start(). */
hr_status hr_file_source_find(hr_file_source *source, const hr_file_source_args *args,
                              const hr_reader_args *reader_args, const hr_setup *setup,
                              hr_dataset *dataset);
void hr_file_source_close(void *state); /* untyped, so that it can be a teardown */

/* What this file's name starts from: the root, or NULL. */
const char *hr_file_source_folder(const hr_file_source *source, int64_t index);
bool hr_file_source_is_remote(const hr_file_source *source, int64_t index);

/* Names all outputs after this file. */
void hr_file_source_name(const hr_file_source *source, int64_t index, hr_sample *sample);

/* Picks a file, names the sample after it, and gives its index. */
int64_t hr_file_source_pick(const hr_file_source *source, hr_sample *sample);

/* Reads that file into an output. */
hr_status hr_file_source_read(const hr_file_source *source, int64_t index, hr_sample *sample,
                              int output);

#endif
