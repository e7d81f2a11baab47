/* Where a pipeline stands in its stream, and moving it elsewhere. See docs/checkpoints.md.
 *
 * All of it speaks of the batches that hr_pipeline_next() has given, whatever is prefetched. A move
 * replays nothing, and drops what was prefetched or fed. Do not call these during that function. */
#ifndef HEADRACE_CHECKPOINT_H
#define HEADRACE_CHECKPOINT_H

#include "headrace/pipeline.h"

/* Epochs are counted where a reader was given `sampling`. Otherwise their members are -1. */
typedef struct hr_run_progress {
    int64_t step;           /* the batches before the next one, failed ones too */
    int64_t epoch;          /* of the next batch */
    int64_t steps_in_epoch; /* of a whole epoch, on this rank */
    int64_t steps_left;     /* in that epoch; at least one */
} hr_run_progress;

HR_API void hr_pipeline_progress(const hr_pipeline *pipeline, hr_run_progress *progress);

/* The next batch becomes the one that an unbroken run gives after `step` others. */
HR_API hr_status hr_pipeline_seek(hr_pipeline *pipeline, int64_t step);

/* The next batch becomes the first of that epoch. It needs a reader that was given `sampling`. */
HR_API hr_status hr_pipeline_seek_epoch(hr_pipeline *pipeline, int64_t epoch);

typedef struct hr_bytes {
    const void *data;
    size_t size;
} hr_bytes;

/* Gives a checkpoint that lasts until the next such call, or the pipeline's end. `notes` are the
 * caller's own bytes, which travel in it; they may be empty. */
HR_API hr_status hr_pipeline_checkpoint(hr_pipeline *pipeline, hr_bytes notes,
                                        hr_bytes *checkpoint);

/* `notes` then points into `checkpoint`. */
HR_API hr_status hr_checkpoint_notes(hr_bytes checkpoint, hr_bytes *notes);

enum {
    /* Compares only the readers and their data, so that the augmentation may have changed. */
    HR_RESTORE_ANY_GRAPH = 1 << 0,
};

/* Takes the checkpoint's position and seed. One that is damaged, or from other data, another graph
 * or a later version, is HR_INVALID and changes nothing. */
HR_API hr_status hr_pipeline_restore(hr_pipeline *pipeline, hr_bytes checkpoint, unsigned flags);

#endif
