/* Where a reader's bytes lie: local files, s3:// and https://. Any thread may use a storage.
 *
 * Messages give the cause, but not the path. A file that is missing, forbidden, empty, too large or
 * shorter than an extent is HR_BAD_SAMPLE; an outage is HR_IO_ERROR. */
#ifndef HR_IO_STORAGE_H
#define HR_IO_STORAGE_H

#include "base/common.h"
#include "base/status.h"
#include "io/folder.h"

#define HR_WHOLE_FILE (-1)

typedef struct hr_extent {
    const char *path; /* absolute, a URL, or relative to the storage's root */
    int64_t offset;
    int64_t size; /* or HR_WHOLE_FILE, from offset 0 */
} hr_extent;

#define HR_DEFAULT_TIMEOUT 30
#define HR_DEFAULT_ATTEMPTS 10
#define HR_DEFAULT_CONNECTIONS 512

/* All zeros gives the defaults. */
typedef struct hr_storage_options {
    const char *cache_dir;
    int64_t cache_bytes;
    float remote_timeout; /* in seconds */
    int64_t remote_attempts, remote_connections;
} hr_storage_options;

typedef struct hr_storage hr_storage;

bool hr_path_is_remote(const char *path);
bool hr_path_is_relative(const char *path);

/* `root` is a folder or a URL. NULL stands for the present working directory. */
hr_status hr_storage_open(const char *root, const hr_storage_options *options,
                          hr_storage **storage);
void hr_storage_close(hr_storage *storage);

/* Calls that wait for the network fail at once, now and from now on. */
void hr_storage_interrupt(hr_storage *storage);

/* For containers, which may have any size, even 0. A bounded number of them stay open. */
hr_status hr_storage_measure(hr_storage *storage, const char *path, int64_t *size);
hr_status hr_storage_read(hr_storage *storage, hr_extent extent, void *data);

/* Reads a whole file, within the limit file_bytes, into the memory that `allocate` gives. */
typedef hr_status hr_allocate_function(void *context, int64_t size, void **data);
hr_status hr_storage_read_whole(hr_storage *storage, const char *path,
                                hr_allocate_function *allocate, void *context);

/* Opens a local file, for a few reads that do not earn it a place among the containers. */
struct hr_file;
hr_status hr_storage_open_local(hr_storage *storage, const char *path, struct hr_file *file);

/* As hr_folder_read(), below a root that is a URL. A web server cannot be listed. */
hr_status hr_storage_list(hr_storage *storage, hr_file_entry folder, const hr_name_filter *filter,
                          hr_folder_contents *contents);

/* Reading ahead. A reader calls the first for each sample. Unless that gives 0, it then tells the
 * second what it will read that many samples later. Reads of an expected extent, or of parts of
 * it, find their bytes waiting. Neither call waits for the network, or fails. */
int hr_storage_lookahead(hr_storage *storage);
void hr_storage_expect(hr_storage *storage, hr_extent extent);

/* At the start and after a seek, the samples before that distance are not expected yet. This gives
 * how many of them the reader should tell of first, and is 0 at all other times. */
int hr_storage_backlog(hr_storage *storage, int distance);

#endif
