/* Writing a file so that a crash leaves the old one or the new one, whole. */
#ifndef HR_IO_REPLACE_H
#define HR_IO_REPLACE_H

#include <stdio.h>

#include "base/status.h"

/* It may leave failed writes to the stream's error flag. */
typedef hr_status hr_file_writer(void *context, FILE *file);

/* Has `write` fill a hidden draft beside the file, which then takes its name. Several processes
 * may do so at once. A failure leaves no draft, though a kill does. */
hr_status hr_file_replace(const char *path, hr_file_writer *write, void *context);

#endif
