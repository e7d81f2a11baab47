/* Which positions of the stream make up each batch.
 *
 * Without a pace they are 0, 1, 2 and so on. With one, all ranks share one stream of epochs: a
 * position is an epoch and a slot in it, and the ranks take the slots in turn. The cursor, which is
 * the first position of a step on any rank, is thus the same on all, whatever their number. */
#ifndef HR_OPERATOR_PACE_H
#define HR_OPERATOR_PACE_H

#include "base/common.h"

#define HR_SLOT_BITS 40
#define HR_MAX_EPOCH (((int64_t)1 << (62 - HR_SLOT_BITS)) - 1)

/* What becomes of an epoch's last step, if it is not full. Padding has the slots past the end. */
typedef enum hr_last_batch {
    HR_LAST_EVEN,  /* short, and padded to one size on all ranks */
    HR_LAST_FILL,  /* padded to the batch size */
    HR_LAST_DROP,  /* left out */
    HR_LAST_EXACT, /* short; a rank that gets no sample has a step less */
} hr_last_batch;

typedef struct hr_pace {
    int64_t epoch_size; /* on all ranks together */
    int64_t ranks, rank;
    int batch_size;
    hr_last_batch last_batch;
    /* With buckets, ranks take whole batches in turn. Each has batch_size slots, of which it uses
     * as many as this function says of its first position. */
    const void *buckets;
    int (*count_in_bucket)(const void *buckets, int64_t position);
} hr_pace;

static inline int64_t hr_position_at(int64_t epoch, int64_t slot) {
    return epoch << HR_SLOT_BITS | slot;
}

static inline int64_t hr_position_epoch(int64_t position) {
    return position >> HR_SLOT_BITS;
}

static inline int64_t hr_position_slot(int64_t position) {
    return position & (((int64_t)1 << HR_SLOT_BITS) - 1);
}

/* This rank's steps from the cursor to its epoch's end. */
int64_t hr_pace_steps_left(const hr_pace *pace, int64_t cursor);

/* The cursor itself, or the start of the next epoch if it leaves this rank no step. */
int64_t hr_pace_settle(const hr_pace *pace, int64_t cursor);

/* The batch at a settled cursor has this many samples. Sample i is at first + i * stride. */
int hr_pace_count(const hr_pace *pace, int64_t cursor);
int64_t hr_pace_first(const hr_pace *pace, int64_t cursor);
int64_t hr_pace_stride(const hr_pace *pace);

/* The settled cursor that follows. */
int64_t hr_pace_advance(const hr_pace *pace, int64_t cursor);

#endif
