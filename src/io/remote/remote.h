/* The half of a storage that reads URLs. Its functions are those of storage.h, and take URLs that
 * hr_url_resolve() gave. */
#ifndef HR_IO_REMOTE_REMOTE_H
#define HR_IO_REMOTE_REMOTE_H

#include "io/storage.h"

typedef struct hr_remote hr_remote;

hr_status hr_remote_open(const hr_storage_options *options, hr_remote **remote);
void hr_remote_close(hr_remote *remote);
void hr_remote_interrupt(hr_remote *remote);

/* Fails if the settings that this URL needs are wrong. */
hr_status hr_remote_prepare(hr_remote *remote, const char *url);

hr_status hr_remote_measure(hr_remote *remote, const char *url, int64_t *size);
hr_status hr_remote_read(hr_remote *remote, hr_extent extent, void *data);
hr_status hr_remote_read_whole(hr_remote *remote, const char *url, hr_allocate_function *allocate,
                               void *context);
hr_status hr_remote_list(hr_remote *remote, const char *root, hr_file_entry folder,
                         const hr_name_filter *filter, hr_folder_contents *contents);

int hr_remote_lookahead(void);
int hr_remote_backlog(hr_remote *remote);
void hr_remote_expect(hr_remote *remote, hr_extent extent);

#endif
