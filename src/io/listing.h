/* Lists a data set that has one folder for each class, reading many folders at once.
 *
 * A class's label is the rank of its folder's name. Its files may lie at any depth: a folder's own
 * come first, then those of each subfolder. Where no class has a file, the root's own files are
 * the data, with label 0. Hidden files and folders play no part. */
#ifndef HR_IO_LISTING_H
#define HR_IO_LISTING_H

#include "io/storage.h"

typedef struct hr_listing_options {
    const char *root_path; /* a folder, or an s3:// URL */
    const hr_storage_options *storage;
    hr_name_filter files;
    hr_name_filter classes; /* with no patterns, every folder is a class */
    bool takes_root_files;  /* before those of the classes, for data that has no labels */
} hr_listing_options;

/* What the listing met that a user may want to hear of. */
typedef struct hr_listing_notes {
    int64_t hidden_classes;
    int64_t hidden_files; /* directly in a class's folder */
    int64_t nested_files; /* listed from subfolders of a class */
    int64_t stray_files;  /* left out, as they lie beside the class folders */
    bool flat;
} hr_listing_notes;

/* Fills an empty set, which the caller frees after a failure too. */
hr_status hr_list_classes(const hr_listing_options *options, hr_file_set *files,
                          hr_listing_notes *notes);

#endif
