/* Where a pipeline is in its stream, and which positions its next batch has. */
#ifndef HR_EXEC_COURSE_H
#define HR_EXEC_COURSE_H

#include "graph/program.h"

#define HR_MAX_POSITION ((int64_t)1 << 62)

/* The place between two batches. */
typedef struct hr_mark {
    int64_t step;
    int64_t cursor;
} hr_mark;

/* The positions of one batch. */
typedef struct hr_batch_span {
    int64_t first, stride;
    int count;
    hr_mark end;
} hr_batch_span;

/* `count` is the batch's size, unless the program's pace says otherwise. */
hr_batch_span hr_course_span(const hr_program *program, hr_mark mark, int count);

hr_status hr_course_find_step(const hr_program *program, int batch_size, int64_t step,
                              hr_mark *mark);
hr_status hr_course_find_epoch(const hr_program *program, int64_t epoch, hr_mark *mark);

hr_run_progress hr_course_progress(const hr_program *program, hr_mark mark);

/* These call the readers' hooks of the same names. `saved` is by step, or NULL. If one reader
 * cannot move, those before it go back to `from`. */
void hr_course_advance(const hr_program *program, hr_mark mark);
hr_status hr_course_move(const hr_program *program, hr_mark from, hr_mark to,
                         const hr_bytes *saved);

#endif
