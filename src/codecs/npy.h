/* The header of NumPy's .npy format, versions 1 to 3. A fault is HR_BAD_SAMPLE. */
#ifndef HR_CODECS_NPY_H
#define HR_CODECS_NPY_H

#include "tensor/tensor.h"

typedef struct hr_npy_header {
    hr_dtype dtype;
    int ndim;
    int64_t shape[HR_MAX_DIMS];
    bool is_fortran; /* the first axis varies fastest */
    bool is_big_endian;
    int64_t size; /* the elements start here */
} hr_npy_header;

/* A header that NumPy writes has a few hundred bytes at most. */
#define HR_NPY_MAX_HEADER_BYTES 4096

/* `start` has the file's first HR_NPY_MAX_HEADER_BYTES, or all of a smaller file. On success the
 * file is known to be large enough for the elements. */
hr_status hr_npy_parse(const char *start, int64_t file_size, hr_npy_header *header);

#endif
