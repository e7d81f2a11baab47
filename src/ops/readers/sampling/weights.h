/* Independent draws of an index, each as likely as its weight. */
#ifndef HR_OPS_READERS_SAMPLING_WEIGHTS_H
#define HR_OPS_READERS_SAMPLING_WEIGHTS_H

#include "base/status.h"
#include "operator/arguments.h"

/* All zeros may be freed. */
typedef struct hr_weights {
    double *sums; /* of each weight and those before it */
    int64_t count;
} hr_weights;

hr_status hr_weights_init(hr_weights *weights, hr_floats values, int64_t count);
void hr_weights_free(hr_weights *weights);

int64_t hr_weights_draw(const hr_weights *weights, uint64_t key, int64_t turn);

#endif
