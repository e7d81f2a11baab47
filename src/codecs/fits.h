/* The images of a FITS file in memory, through CFITSIO, which is opened on first use. The library
 * never sees a file's name, so nothing in a name can make it filter, fetch or write anything.
 * A fault of the file is HR_BAD_SAMPLE. */
#ifndef HR_CODECS_FITS_H
#define HR_CODECS_FITS_H

#include "device/arena.h"
#include "tensor/tensor.h"

/* CFITSIO reads whole blocks, so this many bytes after a file must be readable zeros. */
#define HR_FITS_BLOCK_BYTES 2880

/* It must not move while it is open. */
typedef struct hr_fits {
    struct hr_fitsfile *handle;
    void *bytes;
    size_t size, padded_size;
    bool may_have_blanks; /* of the present image */
} hr_fits;

/* Call it before the rest. A failure says what to install. */
hr_status hr_fits_load_library(void);

/* The file may be compressed with gzip. Close it only after a success. */
hr_status hr_fits_open(hr_fits *fits, char *bytes, size_t size, hr_arena *scratch);
void hr_fits_close(hr_fits *fits);

/* Moves to an HDU, counted from 1, and gives its image's shape and its type after scaling. */
hr_status hr_fits_select(hr_fits *fits, int hdu, hr_tensor *image);

/* Fills the data of the tensor that hr_fits_select() described. */
hr_status hr_fits_read(hr_fits *fits, const hr_tensor *image);

#endif
