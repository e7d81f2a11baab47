#include "ops/coordinates/composition.h"

#include <inttypes.h>

const hr_arg_info hr_composition_rows[] = {
    {HR_FIELD(hr_composition_args, reverse_order, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Apply the transforms in the opposite order. By default points go through the "
             "inputs from first to last, and then through the operator's own transform."},
    {0},
};

hr_status hr_composition_infer(hr_inference *inference) {
    for (int i = 0; i < inference->input_count; i++) {
        const hr_spec *in = &inference->inputs[i];
        if (in->dtype != HR_FLOAT32 || in->ndim != 2) {
            return hr_fail(HR_INVALID, "input %d must be a float32 matrix, not %s", i,
                           hr_format_spec(in).text);
        }
    }
    inference->outputs[0] = hr_spec_of(HR_FLOAT32, 2, "");
    return HR_OK;
}

int64_t hr_composition_dimensions(const hr_sample *sample, int64_t otherwise) {
    return sample->input_count > 0 ? sample->inputs[0]->shape[0] : otherwise;
}

hr_status hr_composition_start(hr_sample *sample, int64_t dimensions) {
    if (dimensions < 1 || dimensions > HR_MAX_COORDINATES) {
        return hr_fail(HR_INVALID, "a transform has 1 to %d dimensions, not %" PRId64,
                       HR_MAX_COORDINATES, dimensions);
    }
    int64_t *shape = sample->outputs[0]->shape;
    shape[0] = dimensions;
    shape[1] = dimensions + 1;
    for (int i = 0; i < sample->input_count; i++) {
        const int64_t *found = sample->inputs[i]->shape;
        if (found[0] != shape[0] || found[1] != shape[1]) {
            return hr_fail(HR_INVALID, "input %d must have the shape %s, not %s", i,
                           hr_format_shape(shape, 2).text, hr_format_shape(found, 2).text);
        }
    }
    hr_point_map *map = sample->plan;
    map->rows = (int32_t)dimensions;
    map->columns = (int32_t)dimensions;
    for (int i = 0; i < dimensions; i++) {
        map->matrix[i][i] = 1;
    }
    return HR_OK;
}

static hr_point_map read_map(const float *numbers, int size) {
    hr_point_map map = {.rows = size, .columns = size};
    for (int row = 0; row < size; row++) {
        for (int column = 0; column < size; column++) {
            map.matrix[row][column] = *numbers++;
        }
        map.offset[row] = *numbers++;
    }
    return map;
}

static hr_point_map compose(const hr_point_map *first, const hr_point_map *second) {
    int size = first->rows;
    hr_point_map both = {.rows = size, .columns = size};
    for (int row = 0; row < size; row++) {
        for (int inner = 0; inner < size; inner++) {
            for (int column = 0; column < size; column++) {
                both.matrix[row][column] +=
                    second->matrix[row][inner] * first->matrix[inner][column];
            }
            both.offset[row] += second->matrix[row][inner] * first->offset[inner];
        }
        both.offset[row] += second->offset[row];
    }
    return both;
}

hr_status hr_composition_run(hr_sample *sample) {
    const hr_composition_args *args = sample->args;
    hr_point_map map = *(const hr_point_map *)sample->plan;
    for (int i = sample->input_count - 1; i >= 0; i--) {
        hr_point_map input = read_map(sample->inputs[i]->data, map.rows);
        map = args->reverse_order ? compose(&map, &input) : compose(&input, &map);
    }
    float *out = sample->outputs[0]->data;
    for (int row = 0; row < map.rows; row++) {
        for (int column = 0; column < map.columns; column++) {
            *out++ = map.matrix[row][column];
        }
        *out++ = map.offset[row];
    }
    return HR_OK;
}
