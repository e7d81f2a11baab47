/* A checkpoint as bytes. docs/checkpoints.md describes the format. */
#ifndef HR_EXEC_CHECKPOINT_FORMAT_H
#define HR_EXEC_CHECKPOINT_FORMAT_H

#include "base/vector.h"
#include "headrace/checkpoint.h"

/* A checkpoint holds the caller's notes, and a body of numbers and runs of bytes. */
hr_status hr_body_put_number(hr_vector *body, int64_t number);
hr_status hr_body_put_bytes(hr_vector *body, hr_bytes bytes);
hr_status hr_body_put_text(hr_vector *body, const char *text);

/* These take from the front, and give what points into the body. */
hr_status hr_body_take_number(hr_bytes *body, int64_t *number);
hr_status hr_body_take_bytes(hr_bytes *body, hr_bytes *bytes);
hr_status hr_body_take_text(hr_bytes *body, const char **text);

/* Appends to `checkpoint`, an array of bytes. */
hr_status hr_checkpoint_pack(hr_bytes notes, hr_bytes body, hr_vector *checkpoint);

/* The caller frees `memory`, which holds the body, after a failure too. */
hr_status hr_checkpoint_unpack(hr_bytes checkpoint, void **memory, hr_bytes *body);

#define hr_fail_damaged_checkpoint() hr_fail(HR_INVALID, "the checkpoint is damaged or cut short")

#endif
