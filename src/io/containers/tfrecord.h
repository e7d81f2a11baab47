/* TFRecord files. A record is its data's length, a checksum, the data, and another checksum.
 * DALI's index has a line "<offset> <size>" for each. */
#ifndef HR_IO_CONTAINERS_TFRECORD_H
#define HR_IO_CONTAINERS_TFRECORD_H

#include "io/containers/format.h"

#define HR_TFRECORD_HEADER 12
#define HR_TFRECORD_FOOTER 4

typedef struct hr_tfrecord_options {
    bool verifies_checksums;
} hr_tfrecord_options;

extern const hr_format hr_tfrecord_format;

/* Checks a whole record that is in memory. */
hr_status hr_tfrecord_check(const hr_tfrecord_options *options, hr_record record,
                            const uint8_t *bytes);

#endif
