/* A batch's samples in Python's memory, described as hr_batch_make() takes them. */
#ifndef HR_PYTHON_SAMPLES_H
#define HR_PYTHON_SAMPLES_H

#include "native.h"

typedef struct native_samples {
    hr_spec spec;
    hr_place place;
    int count;
    const void **addresses;
    int64_t *shapes;
    int64_t *strides; /* NULL where all are row-major */
} native_samples;

/* Both start from zeroed samples, and native_samples_free() follows even on failure. */

/* Reads (dtype, ndim, layout), a list of (address, shape) or else of (address, shape, strides), and
 * (device, GPU, stream). */
bool native_samples_read(native_samples *samples, PyObject *spec, PyObject *list, PyObject *place);

/* Reads a tuple of row-major NumPy arrays or DLPack capsules that are alike, or one whose first
 * axis counts the samples. Gives false with no exception for anything else. It leaves the stream
 * alone. */
bool native_samples_read_plain(native_samples *samples, PyObject *data, const char *layout);

void native_samples_free(native_samples *samples);

#endif
