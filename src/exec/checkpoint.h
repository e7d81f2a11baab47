/* What a checkpoint says of a program, and the checks that it passes before a run resumes. */
#ifndef HR_EXEC_CHECKPOINT_H
#define HR_EXEC_CHECKPOINT_H

#include "base/vector.h"
#include "exec/course.h"

/* Appends to `checkpoint`, an array of bytes. */
hr_status hr_checkpoint_write(const hr_program *program, hr_mark mark, hr_bytes notes,
                              hr_vector *checkpoint);

/* Arrays are indexed by step. */
typedef struct hr_resumption {
    hr_mark mark;
    int64_t seed;
    uint64_t *keys;
    hr_bytes *saved;
    void *memory;
} hr_resumption;

/* `flags` are hr_pipeline_restore()'s. hr_resumption_free() follows, even on failure. */
hr_status hr_checkpoint_read(const hr_program *program, hr_bytes checkpoint, unsigned flags,
                             hr_resumption *resumption);
void hr_resumption_free(hr_resumption *resumption);

#endif
