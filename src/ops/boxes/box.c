#include "ops/boxes/box.h"

#include <inttypes.h>

static bool find_letters(const char *text, const char *letters, int count, int *places) {
    for (int i = 0; i < count; i++) {
        const char *found = strchr(text, letters[i]);
        if (!found) {
            return false;
        }
        places[i] = (int)(found - text);
    }
    return true;
}

hr_status hr_box_layout_parse(const char *letters, hr_box_layout *layout) {
    size_t length = strlen(letters);
    int axes = length == 4 ? 2 : HR_BOX_AXES;
    *layout = (hr_box_layout){.axes = axes, .has_extents = strchr(letters, 'W') != NULL};
    if (length != 2 * (size_t)axes || !find_letters(letters, "xyz", axes, layout->low) ||
        !find_letters(letters, layout->has_extents ? "WHD" : "XYZ", axes, layout->high)) {
        return hr_fail(HR_INVALID,
                       "`bbox_layout` must be xyXY, xyWH, xyzXYZ or xyzWHD, in any order, not "
                       "\"%s\"",
                       letters);
    }
    return HR_OK;
}

hr_status hr_boxes_check_specs(const hr_inference *inference, int first) {
    const hr_spec *boxes = &inference->inputs[first];
    if (boxes->dtype != HR_FLOAT32 || boxes->ndim != 2) {
        return hr_fail(HR_INVALID, "the boxes must be float32 with a row for each, not %s",
                       hr_format_spec(boxes).text);
    }
    if (inference->input_count > first + 1 && inference->inputs[first + 1].ndim == 0) {
        return hr_fail(HR_INVALID, "the labels must have a row for each box, but are a scalar");
    }
    return HR_OK;
}

hr_status hr_boxes_check_shapes(const hr_sample *sample, int first, int axes) {
    const int64_t *shape = sample->inputs[first]->shape;
    if (shape[1] != 2 * (int64_t)axes) {
        return hr_fail(HR_INVALID, "a box needs %d numbers, not %" PRId64, 2 * axes, shape[1]);
    }
    if (shape[0] > INT32_MAX) {
        return hr_fail(HR_INVALID, "%" PRId64 " boxes are past the limit of %d", shape[0],
                       INT32_MAX);
    }
    if (sample->input_count > first + 1 && sample->inputs[first + 1]->shape[0] != shape[0]) {
        return hr_fail(HR_INVALID, "there are %" PRId64 " boxes, but %" PRId64 " labels", shape[0],
                       sample->inputs[first + 1]->shape[0]);
    }
    return HR_OK;
}

hr_status hr_boxes_read(hr_sample *sample, int input, const hr_box_layout *layout,
                        hr_box_list *list) {
    HR_TRY(hr_boxes_check_shapes(sample, input, layout->axes));
    const hr_tensor *in = sample->inputs[input];
    list->count = in->shape[0];
    list->boxes = hr_arena_allocate(sample->scratch, list->count * sizeof *list->boxes);
    list->rows = hr_arena_allocate(sample->scratch, list->count * sizeof *list->rows);
    if (!list->boxes || !list->rows) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < list->count; i++) {
        const float *row = (const float *)in->data + i * in->shape[1];
        hr_box box = HR_UNIT_BOX;
        for (int axis = 0; axis < layout->axes; axis++) {
            box.low[axis] = row[layout->low[axis]];
            box.high[axis] = row[layout->high[axis]] + (layout->has_extents ? box.low[axis] : 0);
        }
        list->boxes[i] = box;
        list->rows[i] = i;
    }
    return HR_OK;
}

static hr_status write_labels(hr_sample *sample, const hr_tensor *in, int output,
                              const hr_box_list *list) {
    hr_tensor *out = sample->outputs[output];
    memcpy(out->shape, in->shape, sizeof in->shape);
    out->shape[0] = list->count;
    HR_TRY(hr_sample_allocate(sample, output));
    size_t size = hr_shape_volume(in->shape, 1, in->spec.ndim) * hr_dtype_size(in->spec.dtype);
    for (int64_t i = 0; i < list->count; i++) {
        memcpy((char *)out->data + i * size, (const char *)in->data + list->rows[i] * size, size);
    }
    return HR_OK;
}

hr_status hr_boxes_write(hr_sample *sample, int input, int output, const hr_box_layout *layout,
                         const hr_box_list *list) {
    int64_t length = 2 * (int64_t)layout->axes;
    HR_TRY(hr_sample_allocate_rows(sample, output, list->count, length));
    for (int64_t i = 0; i < list->count; i++) {
        float *row = (float *)sample->outputs[output]->data + i * length;
        const hr_box *box = &list->boxes[i];
        for (int axis = 0; axis < layout->axes; axis++) {
            row[layout->low[axis]] = box->low[axis];
            row[layout->high[axis]] = box->high[axis] - (layout->has_extents ? box->low[axis] : 0);
        }
    }
    bool has_labels = sample->input_count > input + 1;
    return has_labels ? write_labels(sample, sample->inputs[input + 1], output + 1, list) : HR_OK;
}
