/* A bundle holds any number of files in one tensor of bytes: for each an int64 size, and then its
 * contents. Before records.read_bundle, a negative size stands before a path of that length. */
#ifndef HR_OPS_READERS_RECORDS_BUNDLE_H
#define HR_OPS_READERS_RECORDS_BUNDLE_H

#include "tensor/tensor.h"

typedef struct hr_bundled {
    const uint8_t *data;
    int64_t size;
    bool is_path;
} hr_bundled;

/* Gives the file at *offset, which starts at 0, and moves on. False means the end. */
bool hr_bundle_next(const hr_tensor *bundle, int64_t *offset, hr_bundled *file);
int64_t hr_bundle_count(const hr_tensor *bundle);

#endif
