/* MXNet's RecordIO files. A record is a magic number, a length and its data. Where the data holds
 * that number, it is left out and a new part begins. An index has lines of "<key> <offset>". */
#ifndef HR_IO_CONTAINERS_RECORDIO_H
#define HR_IO_CONTAINERS_RECORDIO_H

#include "io/containers/format.h"

/* It has no options. */
extern const hr_format hr_recordio_format;

/* The size of a record's data, with its parts joined. */
hr_status hr_recordio_measure(hr_scanner *shard, hr_record record, int64_t *size);

/* Copies `size` bytes of that data, from `skip` on. */
hr_status hr_recordio_copy(hr_scanner *shard, hr_record record, int64_t skip, int64_t size,
                           void *data);

#endif
