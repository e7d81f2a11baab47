/* Any move as the GPU can do it, by whichever of four kernels suits its strides. */
#ifndef HR_KERNELS_MOVE_MOVE_JOB_H
#define HR_KERNELS_MOVE_MOVE_JOB_H

#include "device/tiles.h"
#include "kernels/move/move.h"

#define HR_MOVE_THREADS 256

/* HR_MOVE_BY_VECTORS: a thread writes this many aligned vectors of the output. */
#define HR_MOVE_VECTOR 16
#define HR_MOVE_THREAD_VECTORS 8

/* HR_MOVE_BY_WALKS and HR_MOVE_BY_CONVERSION: a thread takes this many steps along one axis. */
#define HR_MOVE_WALK 16

/* HR_MOVE_BY_SQUARES: a block transposes a square, whose rows have at most this many bytes. */
#define HR_MOVE_SQUARE_SIDE 64
#define HR_MOVE_SQUARE_ROW 256

typedef enum hr_move_method {
    HR_MOVE_BY_VECTORS, /* long cells */
    HR_MOVE_BY_SQUARES, /* short cells, where the two sides are dense along different axes */
    HR_MOVE_BY_WALKS,   /* any other short cells */
    HR_MOVE_BY_CONVERSION,
    HR_MOVE_METHODS,
} hr_move_method;

typedef struct hr_move_job {
    hr_move move;
    hr_move_method method;
    int32_t unit;  /* the bytes that one access moves, but for vectors */
    int64_t tiles; /* the thread blocks that it takes */
    int64_t count; /* of vectors, or of walks */
    union {
        int64_t cell_vectors; /* the most that one cell touches */
        /* This axis is cut down to the walks' first steps, which are then neighbours. */
        struct {
            int64_t extent; /* before the cut */
            int32_t axis;
        } walk;
        /* These axes are taken out of the move. */
        struct {
            hr_move_axis rows, columns; /* as the input has them */
            int32_t side;
        } square;
    };
} hr_move_job;

typedef struct hr_move_params {
    const hr_move_job *jobs;
    hr_tiles tiles;
} hr_move_params;

/* The move must be simplified, and not empty. */
hr_move_job hr_move_job_for(const hr_move *move);

#endif
