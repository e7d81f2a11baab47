#include <inttypes.h>

#include "ops/coordinates/mapper.h"

#define AXES "xyz"

typedef struct flip_args {
    const char *layout;
    int64_t flip_x, flip_y, flip_z;
    float center_x, center_y, center_z;
} flip_args;

static const hr_arg_info flip_rows[] = {
    {HR_FIELD(flip_args, layout, HR_ARG_STRING), .default_text = "",
     .help = "The order of a point's coordinates, in the letters x, y and z. By default that one."},
    {HR_FIELD(flip_args, flip_x, HR_ARG_INT), HR_DEFAULT(1), .flags = HR_ARG_PER_SAMPLE,
     .help = "Reflect x, unless this is 0."},
    {HR_FIELD(flip_args, flip_y, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "Reflect y, unless this is 0."},
    {HR_FIELD(flip_args, flip_z, HR_ARG_INT), HR_DEFAULT(0), .flags = HR_ARG_PER_SAMPLE,
     .help = "Reflect z, unless this is 0."},
    {HR_FIELD(flip_args, center_x, HR_ARG_FLOAT), HR_DEFAULT(0.5), .flags = HR_ARG_PER_SAMPLE,
     .help = "The x that stays in place."},
    {HR_FIELD(flip_args, center_y, HR_ARG_FLOAT), HR_DEFAULT(0.5), .flags = HR_ARG_PER_SAMPLE,
     .help = "The y that stays in place."},
    {HR_FIELD(flip_args, center_z, HR_ARG_FLOAT), HR_DEFAULT(0.5), .flags = HR_ARG_PER_SAMPLE,
     .help = "The z that stays in place."},
    {0},
};

static hr_status setup(const hr_setup *context) {
    const char *layout = ((const flip_args *)context->args)->layout;
    for (const char *letter = layout; *letter; letter++) {
        if (!strchr(AXES, *letter) || strchr(letter + 1, *letter)) {
            return hr_fail(HR_INVALID, "`layout` may have x, y and z once each, but is \"%s\"",
                           layout);
        }
    }
    return HR_OK;
}

static hr_status plan(hr_sample *sample) {
    const flip_args *args = sample->args;
    const hr_tensor *in = sample->inputs[0];
    int64_t coordinates = in->shape[in->spec.ndim - 1];
    const char *layout = args->layout[0] ? args->layout : AXES;
    int64_t most = (int64_t)strlen(layout);
    if (coordinates > most || coordinates < (args->layout[0] ? most : 1)) {
        return hr_fail(HR_INVALID, "points of %" PRId64 " coordinates do not suit the layout %s",
                       coordinates, layout);
    }
    const int64_t flips[] = {args->flip_x, args->flip_y, args->flip_z};
    const float centers[] = {args->center_x, args->center_y, args->center_z};
    hr_point_map *map = hr_mapper_start(sample, (int)coordinates);
    for (int i = 0; i < coordinates; i++) {
        int axis = layout[i] - 'x';
        if (flips[axis]) {
            map->matrix[i][i] = -1;
            map->offset[i] = 2 * centers[axis];
        }
    }
    return HR_OK;
}

HR_OPERATOR(coord_flip) = {
    .info =
        {
            .name = "coord_flip",
            .help = "Reflects points, whose coordinates lie along the last axis, about a centre.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{flip_rows, 0}},
    .args_size = sizeof(flip_args),
    .setup = setup,
    .infer = hr_mapper_infer_floats,
    .plan = plan,
    HR_MAPPER_METHODS,
};
