/* What the internal `records` operators share. They let records from a binding's own code fail,
 * and be replaced, as a reader's do. */
#ifndef HR_OPS_READERS_RECORDS_RECORDS_H
#define HR_OPS_READERS_RECORDS_RECORDS_H

#include "operator/operator.h"

/* For an infer: checks that the spec is uint8 with one axis. */
hr_status hr_records_check_bytes(const hr_spec *spec);

/* All inputs are uint8 with one axis, and so is output 0. */
hr_status hr_records_infer_bytes(hr_inference *inference);

/* Makes a string of a path's bytes, which lasts as long as the batch. */
hr_status hr_records_keep_path(hr_sample *sample, const void *text, int64_t size,
                               const char **path);

#endif
