#include <inttypes.h>

#include "ops/coordinates/mapper.h"
#include "ops/tensor/axes.h"

typedef struct transform_args {
    hr_floats M, T, MT;
    hr_dtype dtype;
} transform_args;

static const hr_arg_info transform_rows[] = {
    {HR_FIELD(transform_args, M, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "The matrix, row by row, with a column for each coordinate of a point. One number "
             "scales all coordinates alike."},
    {HR_FIELD(transform_args, T, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "What to add afterwards: a number for each row of M, or one for all."},
    {HR_FIELD(transform_args, MT, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "M with T as a further column, instead of the two."},
    {HR_FIELD(transform_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_FLOAT32),
     .help = "The result's type. Integers are rounded, and saturate."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    HR_TRY(hr_refuse_both(context, "MT", "M"));
    return hr_refuse_both(context, "MT", "T");
}

static hr_status infer(hr_inference *inference) {
    if (inference->inputs[0].ndim == 0) {
        return hr_fail(HR_INVALID, "needs an axis of coordinates, but the input is a scalar");
    }
    inference->outputs[0] = inference->inputs[0];
    inference->outputs[0].dtype = ((const transform_args *)inference->args)->dtype;
    return HR_OK;
}

static hr_status set_matrix(hr_point_map *map, hr_floats numbers, bool has_offset) {
    if (numbers.count <= 1) {
        for (int i = 0; numbers.count == 1 && i < map->rows; i++) {
            map->matrix[i][i] = numbers.values[0];
        }
        return HR_OK;
    }
    int64_t width = map->columns + has_offset;
    if (numbers.count % width != 0 || numbers.count / width > HR_MAX_COORDINATES) {
        return hr_fail(HR_INVALID,
                       "`%s` needs 1 to %d rows of %" PRId64 " numbers, but has %" PRId64 " in all",
                       has_offset ? "MT" : "M", HR_MAX_COORDINATES, width, numbers.count);
    }
    map->rows = (int32_t)(numbers.count / width);
    for (int row = 0; row < map->rows; row++) {
        memcpy(map->matrix[row], numbers.values + row * width, map->columns * sizeof(float));
        map->offset[row] = has_offset ? numbers.values[row * width + map->columns] : 0;
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const transform_args *args = sample->args;
    int last = sample->inputs[0]->spec.ndim - 1;
    int64_t coordinates = sample->inputs[0]->shape[last];
    if (coordinates < 1 || coordinates > HR_MAX_COORDINATES) {
        return hr_fail(HR_INVALID, "a point has 1 to %d coordinates, not %" PRId64,
                       HR_MAX_COORDINATES, coordinates);
    }
    hr_point_map *map = hr_mapper_start(sample, (int)coordinates);
    bool is_joined = args->MT.count > 0;
    HR_TRY(set_matrix(map, is_joined ? args->MT : args->M, is_joined));
    if (args->T.count > 1 && args->T.count != map->rows) {
        return hr_fail(HR_INVALID, "`T` has %" PRId64 " numbers, but `M` has %d rows",
                       args->T.count, map->rows);
    }
    for (int row = 0; args->T.count > 0 && row < map->rows; row++) {
        map->offset[row] = HR_FOR_AXIS(args->T, row);
    }
    sample->outputs[0]->shape[last] = map->rows;
    return HR_OK;
}

HR_OPERATOR(coord_transform) = {
    .info =
        {
            .name = "coord_transform",
            .help = "Replaces each point p with M p + T.\n\n"
                    "The last axis holds a point's coordinates, so pixels' colours are points too.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    .arg_groups = {{transform_rows, 0}},
    .args_size = sizeof(transform_args),
    .setup = setup,
    .infer = infer,
    .plan = plan,
    HR_MAPPER_METHODS,
};
