/* What the readers of Caffe's and Caffe2's LMDB databases share. */
#ifndef HR_OPS_READERS_CAFFE_DATABASE_H
#define HR_OPS_READERS_CAFFE_DATABASE_H

#include "io/file_set.h"
#include "io/lmdb.h"
#include "io/protobuf.h"
#include "ops/readers/reader.h"

/* Each reader's arguments begin with these. */
typedef struct hr_database_args {
    hr_strings path;
    bool image_available;
    hr_reader_args reader;
} hr_database_args;

extern const hr_arg_info hr_database_rows[];

/* The state of each. */
typedef struct hr_databases {
    hr_reader reader;
    hr_file_set files; /* the data file of each path */
    hr_lmdb_index index;
} hr_databases;

hr_status hr_databases_setup(const hr_setup *setup);
void hr_databases_teardown(void *state);

/* Picks a record, names the sample, and has `parse` fill the outputs. HR_INVALID from that becomes
 * HR_BAD_SAMPLE. */
hr_status hr_databases_run(hr_sample *sample, hr_status (*parse)(hr_sample *, hr_proto record));

/* Fills output 0 with an encoded image; or, unless `shape` is NULL, with pixels of three axes. */
hr_status hr_databases_put_image(hr_sample *sample, hr_proto bytes, const int64_t *shape);

#define HR_DATABASE_MEMBERS                                                                        \
    .state_size = sizeof(hr_databases), .setup = hr_databases_setup,                               \
    .teardown = hr_databases_teardown, HR_READER_MEMBERS

#endif
