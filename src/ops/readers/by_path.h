/* What the operators share that are given the paths of the files that they read. */
#ifndef HR_OPS_READERS_BY_PATH_H
#define HR_OPS_READERS_BY_PATH_H

#include "ops/readers/reader.h"

/* The arguments begin with an hr_storage_options. The state is an hr_reader that has only its
 * storage. */
static inline hr_status hr_by_path_setup(const hr_setup *setup) {
    return hr_storage_open(NULL, setup->args, &((hr_reader *)setup->state)->storage);
}

#define HR_BY_PATH_MEMBERS                                                                         \
    .state_size = sizeof(hr_reader), .setup = hr_by_path_setup, .teardown = hr_reader_close,       \
    .interrupt = hr_reader_interrupt

/* Names the sample after the path, which must last as long as the batch, and fills output 0. */
static inline hr_status hr_read_by_path(hr_sample *sample, const char *path) {
    hr_reader_name(sample, NULL, path);
    return hr_reader_read(sample->state, (hr_extent){path, 0, HR_WHOLE_FILE}, sample, 0);
}

#endif
