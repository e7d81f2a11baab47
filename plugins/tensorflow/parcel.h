/* The outputs of one step, on their way from a pipeline to TensorFlow. */
#ifndef HR_TF_PARCEL_H
#define HR_TF_PARCEL_H

#include "headrace/pipeline.h"
#include "settings.h"

typedef struct parcel_item {
    hr_batch *batch;
    bool sparse;
    tensor_shape shape; /* unless it is sparse */
} parcel_item;

typedef struct parcel {
    /* While it waits to be claimed. */
    int64_t ticket;
    const void *sender;
    struct parcel *next;

    int count;
    parcel_item items[];
} parcel;

/* Waits for the pipeline's next batch, and checks it against the expected outputs. */
bool parcel_take(hr_pipeline *pipeline, const loader_settings *settings, parcel **taken,
                 tf_status *status);
void parcel_free(parcel *goods);

/* A tensor cannot carry a parcel from one op to the next, so it carries a ticket. Depositing gives
 * the parcel up, and claiming takes it over. */
int64_t parcel_deposit(parcel *goods, const void *sender);
bool parcel_claim(int64_t ticket, parcel **claimed, tf_status *status);

#endif
