/* What paste and multi_paste share: every step after the choice of rectangles. */
#ifndef HR_OPS_PASTE_PAINTER_H
#define HR_OPS_PASTE_PAINTER_H

#include "kernels/warp/canvas.h"
#include "operator/operator.h"

/* The last three axes of an input or an output, after the frames if it has any. */
typedef struct hr_canvas_shape {
    int64_t frames;
    int32_t height, width, channels;
} hr_canvas_shape;

#define HR_SAME_SAMPLE (-1)

/* A rectangle of one sample of one input, in pixels. Only an operator that takes_whole_batch may
 * name another sample than HR_SAME_SAMPLE. */
typedef struct hr_paste {
    int32_t input, sample;
    int32_t source_y, source_x;
    hr_region place;
} hr_paste;

typedef struct hr_paste_plan {
    hr_canvas_shape canvas;
    int32_t count;          /* of pastes in a frame */
    const hr_paste *pastes; /* [frame][paste] */
} hr_paste_plan;

/* Checks the inputs, and gives the output this type, or theirs for HR_NO_TYPE. */
hr_status hr_painter_infer(hr_inference *inference, hr_dtype dtype);

/* Refuses an input that is too large. */
hr_status hr_painter_picture(const hr_tensor *input, hr_canvas_shape *picture);

/* Sets the output's shape and the plan, with frames and channels as in `like`. The caller then
 * fills in the pastes. */
hr_status hr_painter_plan(hr_sample *sample, hr_canvas_shape like, double height, double width,
                          int64_t count, hr_paste **pastes);

/* `fill` is the background's value in each channel, or in all. With none it is zero. */
hr_status hr_painter_run(hr_sample *sample, hr_ints fill);
hr_status hr_painter_launch(hr_launch *batch, hr_ints fill);

#endif
