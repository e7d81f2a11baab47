/* Reads the names in one folder, and sorts them into files and subfolders. */
#ifndef HR_IO_FOLDER_H
#define HR_IO_FOLDER_H

#include "io/file_set.h"
#include "io/name_filter.h"

/* Paths are relative to the root, and all take the folder's label. */
typedef struct hr_folder_contents {
    hr_file_set files;   /* visible, and passed by the filter; sorted */
    hr_file_set folders; /* hidden ones too; sorted */
    int64_t hidden_files;
} hr_folder_contents;

/* `folder.name` is relative to the descriptor `root`, and empty for the root itself. A link counts
 * as what it leads to, and as a file if it leads nowhere. Free the contents after a failure too. */
hr_status hr_folder_read(int root, hr_file_entry folder, const hr_name_filter *filter,
                         hr_folder_contents *contents);

/* For names that come from elsewhere. */
hr_status hr_folder_contents_add(hr_folder_contents *contents, hr_file_entry folder,
                                 const char *name, bool is_folder, const hr_name_filter *filter);
void hr_folder_contents_sort(hr_folder_contents *contents);

void hr_folder_contents_free(hr_folder_contents *contents);

#endif
