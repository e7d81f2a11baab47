#include "ops/detection/plane.h"

#include "kernels/math/cast.h"
#include "ops/common.h"

#define MOTION_ROWS 2
#define MOTION_COLUMNS 3

hr_motion hr_motion_chain(const hr_motion *first, const hr_motion *second) {
    hr_spot shift = hr_motion_apply(second, (hr_spot){first->x_shift, first->y_shift});
    return (hr_motion){
        .xx = second->xx * first->xx + second->xy * first->yx,
        .xy = second->xx * first->xy + second->xy * first->yy,
        .x_shift = shift.x,
        .yx = second->yx * first->xx + second->yy * first->yx,
        .yy = second->yx * first->xy + second->yy * first->yy,
        .y_shift = shift.y,
    };
}

hr_motion hr_motion_invert(const hr_motion *motion) {
    float determinant = hr_motion_determinant(motion);
    hr_motion inverse = {
        .xx = motion->yy / determinant,
        .xy = -motion->xy / determinant,
        .yx = -motion->yx / determinant,
        .yy = motion->xx / determinant,
    };
    hr_spot shift = hr_motion_apply(&inverse, (hr_spot){-motion->x_shift, -motion->y_shift});
    inverse.x_shift = shift.x;
    inverse.y_shift = shift.y;
    return inverse;
}

void hr_rectangle_corners(hr_rectangle rectangle, hr_spot corners[HR_CORNERS]) {
    corners[0] = (hr_spot){rectangle.left, rectangle.top};
    corners[1] = (hr_spot){rectangle.right, rectangle.top};
    corners[2] = (hr_spot){rectangle.right, rectangle.bottom};
    corners[3] = (hr_spot){rectangle.left, rectangle.bottom};
}

void hr_rectangle_include(hr_rectangle *bounds, hr_spot spot) {
    *bounds = (hr_rectangle){HR_MIN(bounds->left, spot.x), HR_MIN(bounds->top, spot.y),
                             HR_MAX(bounds->right, spot.x), HR_MAX(bounds->bottom, spot.y)};
}

static bool is_extent(float extent) {
    return extent >= 1 && extent <= HR_PLANE_MAX_EXTENT;
}

hr_status hr_size_of(hr_floats numbers, hr_size *size) {
    if (numbers.count != 1 && numbers.count != 2) {
        return hr_fail(HR_INVALID, "`size` needs one number, or a height and a width, but has %lld",
                       (long long)numbers.count);
    }
    *size = (hr_size){roundf(numbers.values[0]), roundf(numbers.values[numbers.count - 1])};
    if (!is_extent(size->height) || !is_extent(size->width)) {
        return hr_fail(HR_INVALID, "a picture has from 1 to %d pixels a side, not %g x %g",
                       HR_PLANE_MAX_EXTENT, size->height, size->width);
    }
    return HR_OK;
}

static hr_status take_floats(const hr_tensor *tensor, const char *role, void *floats, size_t size) {
    int64_t count = (int64_t)(size / sizeof(float));
    if (hr_tensor_elements(tensor) != count) {
        return hr_fail(HR_INVALID, "%s needs %lld numbers, but has the shape %s", role,
                       (long long)count, hr_format_shape(tensor->shape, tensor->spec.ndim).text);
    }
    for (int64_t i = 0; i < count; i++) {
        float value = hr_load_float(tensor->data, tensor->spec.dtype, i);
        if (!isfinite(value)) {
            return hr_fail(HR_INVALID, "%s must be finite, but holds %g", role, value);
        }
        memcpy((float *)floats + i, &value, sizeof value);
    }
    return HR_OK;
}

hr_status hr_take_size(const hr_tensor *tensor, hr_size *size) {
    float extents[2] = {0};
    HR_TRY(take_floats(tensor, "a size", extents, sizeof extents));
    return hr_size_of((hr_floats){extents, HR_COUNT(extents)}, size);
}

hr_status hr_take_motion(const hr_tensor *tensor, hr_motion *motion) {
    HR_TRY(take_floats(tensor, "a 2 x 3 matrix", motion, sizeof *motion));
    if (!isnormal(hr_motion_determinant(motion))) {
        return hr_fail(HR_INVALID, "the matrix has no inverse");
    }
    return HR_OK;
}

hr_status hr_take_place(const hr_tensor *tensor, hr_tile_place *place) {
    return take_floats(tensor, "an image's place", place, sizeof *place);
}

hr_status hr_give_floats(hr_sample *sample, int output, const void *floats, size_t size) {
    return hr_sample_put(sample, output, floats, (int64_t)(size / sizeof(float)));
}

hr_status hr_give_motion(hr_sample *sample, int output, hr_motion motion) {
    HR_TRY(hr_sample_allocate_rows(sample, output, MOTION_ROWS, MOTION_COLUMNS));
    memcpy(sample->outputs[output]->data, &motion, sizeof motion);
    return HR_OK;
}
