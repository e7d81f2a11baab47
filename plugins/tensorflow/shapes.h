/* What the program expects of an output of the pipeline, and the shape that a batch then has. */
#ifndef HR_TF_SHAPES_H
#define HR_TF_SHAPES_H

#include "call.h"
#include "headrace/batch.h"

/* A rank or an extent that may be anything. */
#define ANY (-1)

typedef struct expectation {
    hr_dtype dtype;
    bool sparse;
    tensor_shape shape; /* of the whole batch */
} expectation;

/* Checks a batch. For a dense output, also gives its shape as a tensor: the expected one, which
 * may differ from the batch's own by axes of extent 1. */
bool expectation_apply(const expectation *expected, const hr_batch *batch, int output,
                       tensor_shape *shape, tf_status *status);

#endif
