/* CFITSIO divides and allocates by the keywords of a compressed image as soon as it meets them. */
#ifndef HR_CODECS_FITS_HEADER_H
#define HR_CODECS_FITS_HEADER_H

#include "base/common.h"
#include "base/status.h"

/* Refuses, as HR_BAD_SAMPLE, the values that it would not survive. `size` is all that is left. */
hr_status hr_fits_check_header(const char *header, int64_t size);

#endif
