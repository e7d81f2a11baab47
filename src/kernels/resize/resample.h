/* The resampling of one sample, which is seen as [frames][depth][height][width][channels].
 * Whatever axes come before the resampled ones count as frames, and those after as channels. */
#ifndef HR_KERNELS_RESIZE_RESAMPLE_H
#define HR_KERNELS_RESIZE_RESAMPLE_H

#include "device/queue.h"
#include "kernels/resize/filter.h"
#include "kernels/resize/pillow.h"
#include "kernels/store/store.h"

enum {
    HR_DEPTH,
    HR_HEIGHT,
    HR_WIDTH,
    HR_RESAMPLED_AXES,
};

typedef struct hr_resampling {
    const void *in;
    void *out;
    hr_dtype from, to;
    int64_t frames, channels; /* no frames means nothing to do */
    int first_axis;           /* HR_DEPTH for volumes, HR_HEIGHT for images */
    int32_t output_size[HR_RESAMPLED_AXES];
    hr_filter filters[HR_RESAMPLED_AXES];

    /* Integer arithmetic alone can leave outputs out, through the filters, and apply a store. */
    bool in_integers; /* from hr_fits_integers() */
    bool folded;
    hr_store store; /* its window is what the filters want */

    hr_pillow pillow; /* where this has frames, it does the work instead */
} hr_resampling;

/* True for 8-bit images of up to four channels, unless a size or a scale is extreme. */
bool hr_fits_integers(const hr_resampling *resampling);

/* Whether a store to this type can be folded. */
bool hr_resample_can_store(hr_dtype dtype);

hr_status hr_resample(const hr_resampling *resampling, hr_arena *scratch);

/* One launch for the weights, one for the samples in integers, and one an axis for the others. */
hr_status hr_resample_batch(const hr_resampling *resamplings, int count, hr_queue *queue);

#endif
