/* What the executor asks of a reader, beside its samples. A cursor is the first position of the
 * next batch to be delivered (operator/pace.h). Workers may be reading later positions during any
 * of these calls, but for `move`. */
#ifndef HR_OPERATOR_READER_HOOKS_H
#define HR_OPERATOR_READER_HOOKS_H

#include <stdio.h>

#include "base/status.h"
#include "headrace/checkpoint.h"
#include "operator/pace.h"

typedef struct hr_reader_hooks {
    void (*describe)(const void *state, hr_reader_meta *meta);

    /* NULL where the reader follows DALI's rules for shards, and so has no pace. */
    const hr_pace *(*pace)(const void *state);

    /* Writes a line for each fact about the data and its order that a resumed run must share, such
     * as "1000 samples". Users see the line that differs. No path and no secret belongs in one. */
    void (*identify)(const void *state, FILE *facts);

    /* Mixtures alone: which set serves this position, and at which position of its own? */
    int (*deal)(const void *state, int64_t position, int64_t *own_position);

    /* The rest is optional, for a reader that cannot go straight to a position. */

    /* No position before the cursor will be read again, short of a move. It must not wait. */
    void (*advance)(const void *state, int64_t cursor);

    /* Writes what would take `move` to that cursor quickly, to be kept in a checkpoint. */
    hr_status (*save)(const void *state, int64_t cursor, FILE *saved);

    /* Reading goes on from this cursor. `saved` is empty, unless a checkpoint is being restored.
     * A failure leaves the reader as it was. */
    hr_status (*move)(const void *state, int64_t cursor, hr_bytes saved);
} hr_reader_hooks;

/* A reader that a mixture reads. It has been set up. */
typedef struct hr_member {
    int set;
    const hr_reader_hooks *hooks;
    void *state;
} hr_member;

#endif
