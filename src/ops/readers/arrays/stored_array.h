/* The array in a .npy file that lies in memory, in storage, or partly in each. */
#ifndef HR_OPS_READERS_ARRAYS_STORED_ARRAY_H
#define HR_OPS_READERS_ARRAYS_STORED_ARRAY_H

#include "codecs/npy.h"
#include "device/arena.h"
#include "io/file.h"
#include "io/storage.h"
#include "tensor/strided.h"

typedef struct hr_stored_array {
    hr_npy_header header;
    const char *held; /* the file's first bytes */
    int64_t held_size;
    const hr_file *file; /* for the rest, where it is local */
    hr_storage *storage; /* or remote */
    const char *path;
} hr_stored_array;

/* Copies the box that has the shape of `to` and begins at the indices `start`, or at zeros if that
 * is NULL. It must lie inside the array. Values are converted as by cast. */
hr_status hr_stored_array_copy(const hr_stored_array *array, const int64_t *start,
                               const hr_strided *to, hr_arena *scratch);

#endif
