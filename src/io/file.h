/* Reading local files, whole in four system calls. Messages give the cause, but not the name. */
#ifndef HR_IO_FILE_H
#define HR_IO_FILE_H

#include "base/common.h"
#include "base/limits.h"

typedef struct hr_file {
    int descriptor;
    int64_t size;
} hr_file;

/* Whether an errno puts the fault with the storage or the process, and not with the one path. */
bool hr_is_outage(int error);

/* fstatat(), but that it fails only in an outage. A path that leads nowhere gets a mode of 0,
 * and errno says why. */
struct stat;
hr_status hr_path_examine(int folder, const char *path, int flags, struct stat *info);

/* Gives a descriptor that names can be relative to, whatever the working directory becomes. */
hr_status hr_folder_open(const char *path, int *folder);

/* Fails with HR_IO_ERROR if the folder has been removed, or its mount has gone stale. */
hr_status hr_folder_check(int folder);

/* `folder` may be AT_FDCWD. A file that is missing, forbidden, empty, too large or not a regular
 * file is HR_BAD_SAMPLE; other failures are HR_IO_ERROR. */
hr_status hr_file_open(int folder, const char *name, hr_file *file);

/* The same, for any size, even 0. */
hr_status hr_file_open_container(int folder, const char *name, hr_file *file);

/* These fail with HR_BAD_SAMPLE: for a whole file that is empty or too large; for a container's
 * record that is too large; for a bad range. */
hr_status hr_file_check_size(int64_t size);
hr_status hr_file_check_record(int64_t size);
hr_status hr_file_check_range(int64_t file_size, int64_t offset, int64_t size);

/* Reads file->size bytes. */
hr_status hr_file_read(const hr_file *file, void *data);
hr_status hr_file_read_range(const hr_file *file, int64_t offset, int64_t size, void *data);

/* Whether reading there would wait for storage. False where the file system cannot tell. */
bool hr_file_is_uncached(const hr_file *file, int64_t offset);

/* Starts to bring a range, or the first part of a large one, into the page cache. */
void hr_file_prefetch(const hr_file *file, int64_t offset, int64_t size);

void hr_file_close(const hr_file *file);

#endif
