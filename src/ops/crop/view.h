/* What crop, crop_mirror_normalize and flip share. Each plans a view of its input: a window, with
 * axes reversed or reordered and values converted. From there on, they are one operator. */
#ifndef HR_OPS_CROP_VIEW_H
#define HR_OPS_CROP_VIEW_H

#include "kernels/move/gather.h"
#include "operator/operator.h"

typedef struct hr_view {
    char layout[HR_GATHER_MAX_AXES + 1];     /* the input's, or the one assumed for it */
    hr_gather_axis axes[HR_GATHER_MAX_AXES]; /* in the input's order */
    bool normalize;
    int64_t channel_count; /* 1 if all are alike; otherwise the output's */
    hr_gather_channel few_channels[HR_STORE_MAX_CHANNELS];
    hr_gather_channel *many_channels; /* where those are too few */
} hr_view;

/* Four axes with no layout are taken as a volume by some operators, and as a clip by others. */
typedef enum hr_view_guess {
    HR_GUESS_VOLUME,
    HR_GUESS_CLIP,
} hr_view_guess;

/* Checks the input's layout, and gives the output that layout and the input's type. */
hr_status hr_view_infer(hr_inference *inference, hr_view_guess guess);

/* A plan starts with a view of the whole input, changes it, and finishes. */
hr_view *hr_view_start(hr_sample *sample, hr_view_guess guess);
void hr_view_finish(hr_sample *sample);

/* Room for the view's channels, which the caller fills. NULL means HR_NO_MEMORY. */
hr_gather_channel *hr_view_make_channels(hr_sample *sample, int64_t count);

/* NULL if the layout has no such letter. */
hr_gather_axis *hr_view_axis(hr_view *view, char letter);
void hr_view_reverse(hr_view *view, char letter);

hr_status hr_view_run(hr_sample *sample);
hr_status hr_view_launch(hr_launch *batch);
bool hr_view_input_region(const hr_sample *sample, hr_region *region);
bool hr_view_as_store(const hr_sample *sample, hr_store *store);

/* The members of a descriptor whose plan is a view. */
#define HR_VIEW_OPERATOR                                                                           \
    .plan_size = sizeof(hr_view), .run = hr_view_run, .launch = hr_view_launch,                    \
    .input_region = hr_view_input_region, .as_store = hr_view_as_store

#endif
