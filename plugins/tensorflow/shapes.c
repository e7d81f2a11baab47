#include "shapes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define TEXT_PER_EXTENT 24

typedef struct shape_text {
    char text[(MAX_RANK + 1) * TEXT_PER_EXTENT];
} shape_text;

static shape_text format_extents(const int64_t *extents, int rank) {
    shape_text out = {"["};
    char *end = out.text + 1;
    for (int axis = 0; axis < rank; axis++) {
        end = stpcpy(end, axis > 0 ? ", " : "");
        if (extents[axis] == ANY) {
            end = stpcpy(end, "None");
        } else {
            end += sprintf(end, "%" PRId64, extents[axis]);
        }
    }
    *end = ']';
    return out;
}

static bool dense_shape(const hr_batch *batch, int output, tensor_shape *shape, tf_status *status) {
    int ndim = hr_batch_spec(batch)->ndim;
    const int64_t *first = hr_batch_shape(batch, 0);
    for (int i = 1; i < hr_batch_size(batch); i++) {
        const int64_t *other = hr_batch_shape(batch, i);
        if (memcmp(first, other, ndim * sizeof *first) != 0) {
            return refuse(status,
                          "output %d cannot be a dense tensor: sample 0 has the shape %s, and "
                          "sample %d has %s. Resize or pad the samples, or ask for a sparse output",
                          output, format_extents(first, ndim).text, i,
                          format_extents(other, ndim).text);
        }
    }
    *shape = (tensor_shape){.rank = ndim + 1, .extents[0] = hr_batch_size(batch)};
    memcpy(shape->extents + 1, first, ndim * sizeof *first);
    return true;
}

/* Fills in `wanted` from `axis` on with the extents of `actual` from `from` on. Only where nothing
 * else fits is an axis of extent 1 dropped or added. */
static bool fit(tensor_shape *wanted, int axis, const tensor_shape *actual, int from) {
    bool wants_more = axis < wanted->rank;
    bool has_more = from < actual->rank;
    if (!wants_more && !has_more) {
        return true;
    }
    if (wants_more && has_more) {
        int64_t extent = actual->extents[from];
        bool agrees = wanted->extents[axis] == ANY || wanted->extents[axis] == extent;
        if (agrees && fit(wanted, axis + 1, actual, from + 1)) {
            wanted->extents[axis] = extent;
            return true;
        }
    }
    if (has_more && actual->extents[from] == 1 && fit(wanted, axis, actual, from + 1)) {
        return true;
    }
    return wants_more && wanted->extents[axis] == 1 && fit(wanted, axis + 1, actual, from);
}

bool expectation_apply(const expectation *expected, const hr_batch *batch, int output,
                       tensor_shape *shape, tf_status *status) {
    hr_dtype dtype = hr_batch_spec(batch)->dtype;
    if (dtype != expected->dtype) {
        return refuse(status, "output %d is of type %s, but %s was asked for", output,
                      hr_dtype_name(dtype), hr_dtype_name(expected->dtype));
    }
    if (expected->sparse) {
        return true;
    }
    tensor_shape actual;
    TRY(dense_shape(batch, output, &actual, status));
    *shape = expected->shape.rank == ANY ? actual : expected->shape;
    if (!fit(shape, 0, &actual, 0)) {
        return refuse(status,
                      "output %d has the shape %s, but %s is expected. Give the shapes of the "
                      "outputs, with None for each extent that varies",
                      output, format_extents(actual.extents, actual.rank).text,
                      format_extents(expected->shape.extents, expected->shape.rank).text);
    }
    return true;
}
