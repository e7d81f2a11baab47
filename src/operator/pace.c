#include "operator/pace.h"

static int64_t slots_in_a_step(const hr_pace *pace) {
    return pace->ranks * pace->batch_size;
}

/* This rank's samples from the cursor to its epoch's end, with their padding. */
static int64_t samples_left(const hr_pace *pace, int64_t cursor) {
    int64_t slots = HR_MAX(pace->epoch_size - hr_position_slot(cursor), 0);
    if (pace->buckets && pace->last_batch != HR_LAST_DROP) {
        int64_t unused = pace->last_batch == HR_LAST_EXACT ? pace->rank * pace->batch_size : 0;
        return HR_DIVIDE_UP(slots - unused, slots_in_a_step(pace)) * pace->batch_size;
    }
    switch (pace->last_batch) {
    case HR_LAST_FILL:
        return HR_DIVIDE_UP(slots, slots_in_a_step(pace)) * pace->batch_size;
    case HR_LAST_DROP:
        return slots / slots_in_a_step(pace) * pace->batch_size;
    case HR_LAST_EXACT:
        return HR_DIVIDE_UP(slots - pace->rank, pace->ranks);
    default:
        return HR_DIVIDE_UP(slots, pace->ranks);
    }
}

int64_t hr_pace_steps_left(const hr_pace *pace, int64_t cursor) {
    return HR_DIVIDE_UP(samples_left(pace, cursor), pace->batch_size);
}

int64_t hr_pace_settle(const hr_pace *pace, int64_t cursor) {
    if (samples_left(pace, cursor) > 0) {
        return cursor;
    }
    /* The count starts again after four million epochs, rather than overflow. */
    return hr_position_at((hr_position_epoch(cursor) + 1) & HR_MAX_EPOCH, 0);
}

int hr_pace_count(const hr_pace *pace, int64_t cursor) {
    if (pace->buckets) {
        return pace->count_in_bucket(pace->buckets, hr_pace_first(pace, cursor));
    }
    int64_t left = samples_left(pace, cursor);
    return (int)HR_MIN(left, pace->batch_size);
}

int64_t hr_pace_first(const hr_pace *pace, int64_t cursor) {
    return cursor + pace->rank * (pace->buckets ? pace->batch_size : 1);
}

int64_t hr_pace_stride(const hr_pace *pace) {
    return pace->buckets ? 1 : pace->ranks;
}

int64_t hr_pace_advance(const hr_pace *pace, int64_t cursor) {
    return hr_pace_settle(pace, cursor + slots_in_a_step(pace));
}
