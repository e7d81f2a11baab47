#include "ops/color/images.h"

#include <limits.h>

#include "kernels/move/cells.h"

hr_status hr_infer_image(const hr_spec *in, int fewest_axes, hr_spec *out) {
    static const char *const layouts[] = {[2] = "HW", [3] = "HWC", [4] = "FHWC", [5] = "FDHWC"};
    if (in->ndim < fewest_axes || in->ndim >= HR_COUNT(layouts)) {
        return hr_fail(HR_INVALID, "the input needs %d to %d axes, but has %d", fewest_axes,
                       HR_COUNT(layouts) - 1, in->ndim);
    }
    *out = hr_spec_of(in->dtype, in->ndim, in->layout[0] ? in->layout : layouts[in->ndim]);
    return HR_OK;
}

hr_status hr_infer_channels_last(const hr_spec *in, hr_spec *out) {
    HR_TRY(hr_infer_image(in, 3, out));
    if (out->layout[out->ndim - 1] != 'C') {
        return hr_fail(HR_INVALID, "the channels must come last, but the layout is \"%s\"",
                       out->layout);
    }
    return HR_OK;
}

hr_status hr_require_bytes(const hr_spec *in) {
    if (in->dtype != HR_UINT8) {
        return hr_fail(HR_INVALID, "the input must be uint8, but is %s", hr_dtype_name(in->dtype));
    }
    return HR_OK;
}

hr_status hr_require_channels(const hr_tensor *in, int channels) {
    int64_t found = in->shape[in->spec.ndim - 1];
    if (found != channels) {
        return hr_fail(HR_INVALID, "the input needs %d channel%s, but has %lld", channels,
                       channels == 1 ? "" : "s", (long long)found);
    }
    return HR_OK;
}

hr_status hr_check_sides(int64_t height, int64_t width) {
    if (HR_MAX(height, width) > HR_MAX_CELLS) {
        return hr_fail(HR_INVALID, "an image of %lld x %lld is past the limit of %d a side",
                       (long long)height, (long long)width, HR_MAX_CELLS);
    }
    return HR_OK;
}

int64_t hr_image_count(const hr_tensor *out) {
    return hr_tensor_elements(out) > 0 ? hr_shape_volume(out->shape, 0, out->spec.ndim - 3) : 0;
}

void *hr_image_data(const hr_tensor *tensor, const hr_tensor *out, int64_t image) {
    size_t images = (size_t)hr_shape_volume(out->shape, 0, out->spec.ndim - 3);
    return (char *)tensor->data + hr_tensor_bytes(tensor) / images * image;
}

hr_status hr_image_job_list(const hr_launch *batch, size_t job_size, hr_job_list *jobs) {
    int64_t total = 0;
    for (int i = 0; i < batch->count; i++) {
        total += hr_image_count(&batch->outputs[0][i]);
    }
    if (total > INT_MAX) {
        return hr_fail(HR_INVALID, "a batch of %lld images is too large", (long long)total);
    }
    *jobs = hr_job_list_of(batch->queue, job_size, (int)total);
    return HR_OK;
}
