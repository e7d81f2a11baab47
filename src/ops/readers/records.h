/* What the internal `records` operators share. */
#ifndef HR_OPS_READERS_RECORDS_H
#define HR_OPS_READERS_RECORDS_H

#include "ops/readers/reader.h"

/* All inputs are uint8 with one axis, and so is output 0. */
hr_status hr_records_infer_bytes(hr_inference *inference);

/* For an operator that reads files. Its arguments begin with an hr_storage_options, and its state
 * is an hr_reader that has only its storage. */
hr_status hr_records_open_storage(const hr_setup *setup);
void hr_records_close_storage(void *state);

#define HR_RECORDS_STORAGE_MEMBERS                                                                 \
    .state_size = sizeof(hr_reader), .setup = hr_records_open_storage,                             \
    .teardown = hr_records_close_storage, .interrupt = hr_reader_interrupt

/* Makes a string of a path's bytes, which lasts as long as the batch. */
hr_status hr_records_keep_path(hr_sample *sample, const void *text, int64_t size,
                               const char **path);

/* A bundle holds any number of files in one tensor of bytes: for each an int64 size, and then its
 * contents. Before records.read_bundle, a negative size stands before a path of that length. */
typedef struct hr_bundled {
    const uint8_t *data;
    int64_t size;
    bool is_path;
} hr_bundled;

/* Gives the file at *offset, which starts at 0, and moves on. False means the end. */
bool hr_bundle_next(const hr_tensor *bundle, int64_t *offset, hr_bundled *file);
int64_t hr_bundle_count(const hr_tensor *bundle);

#endif
