#include <inttypes.h>

#include "ops/coordinates/composition.h"
#include "ops/tensor/axes.h"

#define RADIANS_PER_DEGREE (M_PI / 180)
#define RIGHT_ANGLE 90
#define VARYING (HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME)

/* Each operator has rows for only some of these. */
typedef struct transform_args {
    hr_composition_args composition;
    hr_floats offset, center;
    float angle;
    hr_floats axis;
    hr_floats scale;
    int64_t ndim;
    hr_floats shear, angles;
    hr_floats from_start, from_end, to_start, to_end;
    bool absolute;
} transform_args;

#define CENTER_ROW                                                                                 \
    HR_FIELD(transform_args, center, HR_ARG_FLOATS), .flags = VARYING,                             \
        .help = "The point that stays in place; by default the origin."

static const hr_arg_info translation_rows[] = {
    {HR_FIELD(transform_args, offset, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED | VARYING,
     .help = "How far to move along each axis."},
    {0},
};

static const hr_arg_info rotation_rows[] = {
    {HR_FIELD(transform_args, angle, HR_ARG_FLOAT), .flags = HR_ARG_REQUIRED | VARYING,
     .help = "In degrees. In two dimensions, a positive angle turns x towards y."},
    {HR_FIELD(transform_args, axis, HR_ARG_FLOATS), .flags = VARYING,
     .help = "Rotate in three dimensions, about this vector of any length but zero."},
    {CENTER_ROW},
    {0},
};

static const hr_arg_info scale_rows[] = {
    {HR_FIELD(transform_args, scale, HR_ARG_FLOATS), .flags = HR_ARG_REQUIRED | VARYING,
     .help = "The factor for each axis, or one for all."},
    {HR_FIELD(transform_args, ndim, HR_ARG_INT), HR_RANGE(1, HR_MAX_COORDINATES),
     .help = "The number of dimensions, where neither scale nor an input tells it."},
    {CENTER_ROW},
    {0},
};

static const hr_arg_info shear_rows[] = {
    {HR_FIELD(transform_args, shear, HR_ARG_FLOATS), .flags = VARYING,
     .help = "The matrix's entries off the diagonal, row by row: xy and yx, or xy, xz, yx, yz, zx "
             "and zy."},
    {HR_FIELD(transform_args, angles, HR_ARG_FLOATS), .flags = VARYING,
     .help = "Instead of shear: angles between -90 and 90 degrees, whose tangents are used."},
    {CENTER_ROW},
    {0},
};

static const hr_arg_info crop_rows[] = {
    {HR_FIELD(transform_args, from_start, HR_ARG_FLOATS), HR_DEFAULT(0), .flags = VARYING,
     .help = "The point that goes to to_start. In each of the four, one number serves all axes."},
    {HR_FIELD(transform_args, from_end, HR_ARG_FLOATS), HR_DEFAULT(1), .flags = VARYING,
     .help = "The point that goes to to_end."},
    {HR_FIELD(transform_args, to_start, HR_ARG_FLOATS), HR_DEFAULT(0), .flags = VARYING,
     .help = "Where from_start goes."},
    {HR_FIELD(transform_args, to_end, HR_ARG_FLOATS), HR_DEFAULT(1), .flags = VARYING,
     .help = "Where from_end goes."},
    {HR_FIELD(transform_args, absolute, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Swap each start that is above its end with it, so that nothing is mirrored."},
    {0},
};

static hr_status refuse_count(const char *name, int64_t expected, hr_floats list) {
    return hr_fail(HR_INVALID, "`%s` needs %" PRId64 " numbers, but has %" PRId64, name, expected,
                   list.count);
}

static hr_status keep_center(hr_point_map *map, hr_floats center) {
    if (center.count != 0 && center.count != map->rows) {
        return refuse_count("center", map->rows, center);
    }
    for (int row = 0; row < center.count; row++) {
        double moved = 0;
        for (int column = 0; column < center.count; column++) {
            moved += (double)map->matrix[row][column] * center.values[column];
        }
        map->offset[row] = (float)(center.values[row] - moved);
    }
    return HR_OK;
}

static hr_status plan_translation(hr_sample *sample) {
    const transform_args *args = sample->args;
    hr_point_map *map = sample->plan;
    HR_TRY(hr_composition_start(sample, args->offset.count));
    memcpy(map->offset, args->offset.values, map->rows * sizeof(float));
    return HR_OK;
}

static hr_status plan_rotation(hr_sample *sample) {
    const transform_args *args = sample->args;
    hr_point_map *map = sample->plan;
    bool is_flat = args->axis.count == 0;
    if (!is_flat && args->axis.count != 3) {
        return refuse_count("axis", 3, args->axis);
    }
    HR_TRY(hr_composition_start(sample, is_flat ? 2 : 3));
    static const float z_axis[] = {0, 0, 1};
    const float *axis = is_flat ? z_axis : args->axis.values;
    const double wide[] = {axis[0], axis[1], axis[2]};
    double length = sqrt(wide[0] * wide[0] + wide[1] * wide[1] + wide[2] * wide[2]);
    if (length == 0) {
        return hr_fail(HR_INVALID, "`axis` is zero, so it has no direction");
    }

    /* Rodrigues' formula. */
    const double unit[] = {axis[0] / length, axis[1] / length, axis[2] / length};
    const double cross[3][3] = {
        {0, -unit[2], unit[1]}, {unit[2], 0, -unit[0]}, {-unit[1], unit[0], 0}};
    double cosine = cos(args->angle * RADIANS_PER_DEGREE);
    double sine = sin(args->angle * RADIANS_PER_DEGREE);
    for (int row = 0; row < (is_flat ? 2 : 3); row++) {
        for (int column = 0; column < (is_flat ? 2 : 3); column++) {
            double turned = row == column ? cosine : sine * cross[row][column];
            map->matrix[row][column] = (float)(turned + (1 - cosine) * unit[row] * unit[column]);
        }
    }
    return keep_center(map, args->center);
}

static hr_status plan_scale(hr_sample *sample) {
    const transform_args *args = sample->args;
    hr_point_map *map = sample->plan;
    int64_t implied = hr_composition_dimensions(sample, args->scale.count);
    HR_TRY(hr_composition_start(sample, args->ndim > 0 ? args->ndim : implied));
    if (args->scale.count != 1 && args->scale.count != map->rows) {
        return refuse_count("scale", map->rows, args->scale);
    }
    for (int i = 0; i < map->rows; i++) {
        map->matrix[i][i] = HR_FOR_AXIS(args->scale, i);
    }
    return keep_center(map, args->center);
}

static hr_status setup_shear(const hr_setup *context) {
    if (hr_setup_given(context, "shear") == hr_setup_given(context, "angles")) {
        return hr_fail(HR_INVALID, "give one of `shear` and `angles`");
    }
    return HR_OK;
}

static hr_status plan_shear(hr_sample *sample) {
    const transform_args *args = sample->args;
    hr_point_map *map = sample->plan;
    bool has_angles = args->angles.count > 0;
    hr_floats list = has_angles ? args->angles : args->shear;
    int dimensions = 2;
    while (dimensions < HR_MAX_COORDINATES && (int64_t)dimensions * (dimensions - 1) < list.count) {
        dimensions++;
    }
    int expected = dimensions * (dimensions - 1);
    if (list.count != expected) {
        return refuse_count(has_angles ? "angles" : "shear", expected, list);
    }
    HR_TRY(hr_composition_start(sample, dimensions));
    for (int i = 0; i < list.count; i++) {
        float value = list.values[i];
        if (has_angles && fabsf(value) > RIGHT_ANGLE) {
            return hr_fail(HR_INVALID, "`angles` has %g, outside -90 to 90", value);
        }
        int row = i / (dimensions - 1);
        int column = i % (dimensions - 1);
        column += column >= row;
        map->matrix[row][column] = has_angles ? (float)tan(value * RADIANS_PER_DEGREE) : value;
    }
    return keep_center(map, args->center);
}

typedef struct interval {
    float start, end;
} interval;

static interval interval_of(hr_floats starts, hr_floats ends, int axis, bool absolute) {
    float start = starts.count > 0 ? HR_FOR_AXIS(starts, axis) : 0;
    float end = ends.count > 0 ? HR_FOR_AXIS(ends, axis) : 1;
    return absolute && start > end ? (interval){end, start} : (interval){start, end};
}

static hr_status plan_crop(hr_sample *sample) {
    const transform_args *args = sample->args;
    hr_point_map *map = sample->plan;
    const hr_floats lists[] = {args->from_start, args->from_end, args->to_start, args->to_end};
    int64_t longest = 1;
    for (int i = 0; i < HR_COUNT(lists); i++) {
        longest = HR_MAX(longest, lists[i].count);
    }
    HR_TRY(hr_composition_start(sample, hr_composition_dimensions(sample, longest)));
    for (int i = 0; i < HR_COUNT(lists); i++) {
        if (lists[i].count > 1 && lists[i].count != map->rows) {
            return refuse_count(crop_rows[i].name, map->rows, lists[i]);
        }
    }
    for (int axis = 0; axis < map->rows; axis++) {
        interval from = interval_of(args->from_start, args->from_end, axis, args->absolute);
        interval to = interval_of(args->to_start, args->to_end, axis, args->absolute);
        if (from.start == from.end) {
            return hr_fail(HR_INVALID, "`from_start` equals `from_end` on axis %d", axis);
        }
        map->matrix[axis][axis] = (to.end - to.start) / (from.end - from.start);
        map->offset[axis] = to.start - from.start * map->matrix[axis][axis];
    }
    return HR_OK;
}

static hr_status plan_combine(hr_sample *sample) {
    return hr_composition_start(sample, sample->inputs[0]->shape[0]);
}

#define TRANSFORM_INFO(operator_name, summary)                                                     \
    {                                                                                              \
        .name = (operator_name),                                                                   \
        .help = summary "\n\nThe matrix has n rows and n + 1 columns, and suits coord_transform "  \
                        "and warp_affine. An input matrix is composed with it.",                   \
        .max_inputs = 1,                                                                           \
        .outputs = 1,                                                                              \
        .flags = HR_OP_FRAMES,                                                                     \
    }

#define TRANSFORM_METHODS(rows, planner)                                                           \
    .arg_groups = {{hr_composition_rows, 0}, {rows, 0}}, .args_size = sizeof(transform_args),      \
    .plan_size = sizeof(hr_point_map), .infer = hr_composition_infer, .plan = (planner),           \
    .run = hr_composition_run

HR_OPERATOR(transforms_translation) = {
    .info = TRANSFORM_INFO("transforms.translation", "Gives the matrix that moves points."),
    TRANSFORM_METHODS(translation_rows, plan_translation),
};

HR_OPERATOR(transforms_rotation) = {
    .info = TRANSFORM_INFO("transforms.rotation", "Gives the matrix that rotates points."),
    TRANSFORM_METHODS(rotation_rows, plan_rotation),
};

HR_OPERATOR(transforms_scale) = {
    .info = TRANSFORM_INFO("transforms.scale", "Gives the matrix that scales points."),
    TRANSFORM_METHODS(scale_rows, plan_scale),
};

HR_OPERATOR(transforms_shear) = {
    .info = TRANSFORM_INFO("transforms.shear", "Gives the matrix that shears points."),
    .setup = setup_shear,
    TRANSFORM_METHODS(shear_rows, plan_shear),
};

HR_OPERATOR(transforms_crop) = {
    .info = TRANSFORM_INFO("transforms.crop", "Gives the matrix that maps one box onto another."),
    TRANSFORM_METHODS(crop_rows, plan_crop),
};

HR_OPERATOR(transforms_combine) = {
    .info =
        {
            .name = "transforms.combine",
            .help = "Composes affine transforms, each a matrix of n rows and n + 1 columns.",
            .min_inputs = 2,
            .max_inputs = HR_MAX_INPUTS,
            .outputs = 1,
            .flags = HR_OP_FRAMES,
        },
    TRANSFORM_METHODS(NULL, plan_combine),
};
