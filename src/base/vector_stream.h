/* A stdio stream that appends to an array of bytes. open_memstream() would do, but that it loses
 * bytes, or the whole buffer, without a word when memory runs out. */
#ifndef HR_BASE_VECTOR_STREAM_H
#define HR_BASE_VECTOR_STREAM_H

#include <stdio.h>

#include "base/vector.h"

hr_status hr_vector_stream_open(hr_vector *bytes, FILE **stream);

/* Fails if any write did. The array is the caller's to free either way. */
hr_status hr_vector_stream_close(FILE *stream);

#endif
