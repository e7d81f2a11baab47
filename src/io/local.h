/* The half of a storage that reads local files. Its functions are those of storage.h. */
#ifndef HR_IO_LOCAL_H
#define HR_IO_LOCAL_H

#include "io/storage.h"

typedef struct hr_local hr_local;

hr_status hr_local_open(const char *root, hr_local **local);
void hr_local_close(hr_local *local);

hr_status hr_local_measure(hr_local *local, const char *path, int64_t *size);
hr_status hr_local_read(hr_local *local, hr_extent extent, void *data);
hr_status hr_local_read_whole(hr_local *local, const char *path, hr_allocate_function *allocate,
                              void *context);
hr_status hr_local_open_file(hr_local *local, const char *path, struct hr_file *file);

int hr_local_lookahead(hr_local *local);
void hr_local_expect(hr_local *local, hr_extent extent);

#endif
