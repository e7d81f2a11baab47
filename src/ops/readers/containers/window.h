/* Neighbouring records of a rank's stream, which are shuffled among themselves. */
#ifndef HR_OPS_READERS_CONTAINERS_WINDOW_H
#define HR_OPS_READERS_CONTAINERS_WINDOW_H

#include <stdatomic.h>

#include "ops/readers/containers/interleave.h"
#include "ops/readers/sampling/permutation.h"

typedef struct hr_window {
    struct hr_window *next;
    hr_bookmark *start;
    int64_t rows;
    /* Its rows' hr_stream_records. A short window has some later ones too, to replace bad ones. */
    hr_vector records;
} hr_window;

/* Reads at least one row and at most `rows`, and moves the bookmark past them. A window ends with
 * a pass, so no record comes again before all others have come. Setting `stop` makes it fail. */
hr_status hr_window_read(const hr_stream_order *order, hr_interleave *interleave,
                         hr_bookmark *bookmark, int64_t rows, const atomic_bool *stop,
                         hr_window **window);
void hr_window_free(hr_window *window);

/* Rows past the window's end, which pad an epoch, repeat its own. */
const hr_stream_record *hr_window_pick(const hr_stream_order *order, const hr_window *window,
                                       int64_t row, hr_draw draw);

#endif
