/* warp_affine and rotate. They go through a sequence's frames themselves, because the canvas of a
 * rotation depends on the angles of all of them. */
#include "ops/warp/warper.h"

/* In pixels: what a rotated corner may stick out by before the canvas grows. */
#define CANVAS_TOLERANCE 0.01

#define AXES 3

typedef struct affine_args {
    hr_floats size;
    hr_interp interp_type;
    float fill_value;
    hr_dtype dtype;
    /* Of warp_affine. */
    hr_floats matrix;
    bool inverse_map;
    /* Of rotate. */
    hr_floats angle, axis;
    bool keep_size;
} affine_args;

typedef struct affine_state {
    bool fills;
} affine_state;

/* An hr_affine, before it is rounded. */
typedef struct transform {
    double rows[AXES][AXES + 1];
} transform;

static const hr_arg_info shared_rows[] = {
    {HR_FIELD(affine_args, size, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The output's (depth,) height and width, which are rounded to whole pixels."},
    {HR_FIELD(affine_args, interp_type, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_LINEAR),
     .help = "INTERP_NN or INTERP_LINEAR; for images, also INTERP_CUBIC or INTERP_LANCZOS3."},
    {HR_FIELD(affine_args, fill_value, HR_ARG_FLOAT),
     .help = "What lies outside the input. Without it, the edge pixels repeat."},
    {HR_FIELD(affine_args, dtype, HR_ARG_DTYPE), .alias = "output_dtype",
     .help = "The output's type; by default the input's. Values are not rescaled."},
    {0},
};

static const hr_arg_info warp_rows[] = {
    {HR_FIELD(affine_args, matrix, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "A 2 x 3 matrix that acts on (x, y, 1), or for volumes a 3 x 4 one that acts on "
             "(x, y, z, 1). The origin is the outer corner of the first pixel."},
    {HR_FIELD(affine_args, inverse_map, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "If true, the matrix takes output positions to input positions; if false, input "
             "positions to output positions."},
    {0},
};

static const hr_arg_info rotate_rows[] = {
    {HR_FIELD(affine_args, angle, HR_ARG_FLOATS),
     .flags = HR_ARG_REQUIRED | HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "In degrees. An image turns counter-clockwise; a volume turns about `axis`, by the "
             "right-hand rule."},
    {HR_FIELD(affine_args, axis, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE | HR_ARG_PER_FRAME,
     .help = "For volumes: the direction (x, y, z) to turn about, of any length but zero."},
    {HR_FIELD(affine_args, keep_size, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Gives the output the input's size. Without this or `size`, the output is just large "
             "enough for the turned input."},
    {0},
};

static hr_status infer(hr_inference *inference) {
    const affine_args *args = inference->args;
    if (inference->input_count > 1 && !hr_dtype_is_float(inference->inputs[1].dtype)) {
        return hr_fail(HR_INVALID, "the matrix must hold floats, but its type is %s",
                       hr_dtype_name(inference->inputs[1].dtype));
    }
    return hr_warper_infer(inference, args->dtype, args->interp_type, true);
}

static int axes_of(const hr_warp *warp) {
    return warp->volume ? 3 : 2;
}

static hr_status set_output(hr_warp *warp, const double extents[AXES]) {
    HR_TRY(hr_warper_extent(extents[0], &warp->output.x));
    HR_TRY(hr_warper_extent(extents[1], &warp->output.y));
    return hr_warper_extent(warp->volume ? extents[2] : 1, &warp->output.z);
}

static hr_status start(hr_sample *sample) {
    const affine_args *args = sample->args;
    const affine_state *state = sample->state;
    HR_TRY(hr_warper_start(sample,
                           (hr_warp_sampling){args->interp_type, state->fills, args->fill_value}));
    if (args->size.count == 0) {
        return HR_OK;
    }
    hr_warp_plan *plan = sample->plan;
    int axes = axes_of(&plan->warp);
    if (args->size.count != axes) {
        return hr_fail(HR_INVALID, "`size` needs %d numbers for this input, but has %lld", axes,
                       (long long)args->size.count);
    }
    double extents[AXES] = {0};
    for (int axis = 0; axis < axes; axis++) {
        double extent = args->size.values[axes - 1 - axis];
        extents[axis] = extent > 0 ? fmax(round(extent), 1) : extent;
    }
    return set_output(&plan->warp, extents);
}

static hr_status check_count(const char *name, int64_t count, int64_t each, int64_t frames) {
    if (count != each && count != each * frames) {
        return hr_fail(HR_INVALID, "`%s` needs %lld number%s for this input%s, but has %lld", name,
                       (long long)each, each == 1 ? "" : "s",
                       frames > 1 ? ", or as many for each frame" : "", (long long)count);
    }
    return HR_OK;
}

/* Room for the plan's maps, which the caller fills. NULL means HR_NO_MEMORY. */
static hr_affine *make_maps(hr_sample *sample, int64_t count) {
    hr_warp_plan *plan = sample->plan;
    if (count <= 1) {
        return &plan->warp.map.affine;
    }
    hr_affine *maps = hr_sample_keep(sample, count * sizeof *maps);
    plan->frame_affine = maps;
    return maps;
}

static hr_status round_transform(const transform *exact, hr_affine *affine) {
    for (int row = 0; row < AXES; row++) {
        for (int column = 0; column <= AXES; column++) {
            affine->rows[row][column] = (float)exact->rows[row][column];
            if (!isfinite(affine->rows[row][column])) {
                return hr_fail(HR_INVALID, "the transform must be finite");
            }
        }
    }
    return HR_OK;
}

/* warp_affine */

static hr_status setup_warp(const hr_setup *setup) {
    if (hr_setup_given(setup, "matrix") == (setup->input_count > 1)) {
        return hr_fail(HR_INVALID, "give the matrix once: as `matrix`, or as the second input");
    }
    *(affine_state *)setup->state = (affine_state){hr_setup_given(setup, "fill_value")};
    return HR_OK;
}

static transform read_matrix(const void *numbers, hr_dtype dtype, int64_t first, int axes) {
    transform matrix = {.rows[2][2] = 1};
    for (int row = 0; row < axes; row++) {
        for (int column = 0; column <= axes; column++) {
            matrix.rows[row][column == axes ? AXES : column] =
                hr_load_double(numbers, dtype, first++);
        }
    }
    return matrix;
}

static double cofactor(const transform *matrix, int row, int column) {
    const double *next = matrix->rows[(row + 1) % AXES];
    const double *last = matrix->rows[(row + 2) % AXES];
    return next[(column + 1) % AXES] * last[(column + 2) % AXES] -
           next[(column + 2) % AXES] * last[(column + 1) % AXES];
}

static hr_status invert(transform *matrix) {
    double determinant = 0;
    for (int column = 0; column < AXES; column++) {
        determinant += matrix->rows[0][column] * cofactor(matrix, 0, column);
    }
    if (determinant == 0) {
        return hr_fail(HR_INVALID, "the matrix has no inverse, which `inverse_map=False` needs");
    }
    transform inverse = {0};
    for (int row = 0; row < AXES; row++) {
        for (int other = 0; other < AXES; other++) {
            inverse.rows[row][other] = cofactor(matrix, other, row) / determinant;
            inverse.rows[row][AXES] -= inverse.rows[row][other] * matrix->rows[other][AXES];
        }
    }
    *matrix = inverse;
    return HR_OK;
}

static hr_status plan_warp(hr_sample *sample) {
    const affine_args *args = sample->args;
    const hr_warp_plan *plan = sample->plan;
    HR_TRY(start(sample));
    const hr_tensor *input = sample->input_count > 1 ? sample->inputs[1] : NULL;
    const void *numbers = input ? input->data : args->matrix.values;
    hr_dtype dtype = input ? input->spec.dtype : HR_FLOAT32;
    int64_t count = input ? hr_tensor_elements(input) : args->matrix.count;
    int axes = axes_of(&plan->warp);
    int each = axes * (axes + 1);
    HR_TRY(check_count("matrix", count, each, plan->frames));
    hr_affine *maps = make_maps(sample, count / each);
    if (!maps) {
        return HR_NO_MEMORY;
    }
    for (int64_t frame = 0; frame < count / each; frame++) {
        transform matrix = read_matrix(numbers, dtype, frame * each, axes);
        if (!args->inverse_map) {
            HR_TRY(invert(&matrix));
        }
        HR_TRY(round_transform(&matrix, &maps[frame]));
    }
    return hr_warper_finish(sample);
}

/* rotate */

static hr_status setup_rotate(const hr_setup *setup) {
    const affine_args *args = setup->args;
    if (args->keep_size && hr_setup_given(setup, "size")) {
        return hr_fail(HR_INVALID, "`keep_size` cannot go with `size`");
    }
    *(affine_state *)setup->state = (affine_state){hr_setup_given(setup, "fill_value")};
    return HR_OK;
}

/* From the output to the input, about the origin. */
static hr_status rotation_of(const affine_args *args, bool volume, int64_t frame, transform *turn) {
    /* With y pointing down, counter-clockwise is the right-hand rule about this. */
    static const float toward_viewer[AXES] = {0, 0, -1};
    const float *axis = toward_viewer;
    if (volume) {
        axis = args->axis.values + (args->axis.count > AXES ? frame * AXES : 0);
    }
    double length = hypot(hypot((double)axis[0], (double)axis[1]), (double)axis[2]);
    double degrees = args->angle.values[args->angle.count > 1 ? frame : 0];
    if (length == 0 || !isfinite(length) || !isfinite(degrees)) {
        return hr_fail(HR_INVALID,
                       "`angle` and `axis` must be finite, and `axis` must not be zero");
    }
    /* At 45 degrees, this rounding decides the canvas's parity, as it does in DALI. */
    double radians = (float)degrees * (float)(M_PI / 180);
    bool is_square = fmod(degrees, 90) == 0;
    double cosine = is_square ? round(cos(radians)) : cos(radians);
    double sine = is_square ? round(sin(radians)) : sin(radians);
    *turn = (transform){0};
    for (int row = 0; row < AXES; row++) {
        for (int column = 0; column < AXES; column++) {
            turn->rows[row][column] = (1 - cosine) * (axis[row] / length) * (axis[column] / length);
        }
        int next = (row + 1) % AXES;
        int last = (row + 2) % AXES;
        turn->rows[row][row] += cosine;
        turn->rows[row][next] += sine * axis[last] / length;
        turn->rows[row][last] -= sine * axis[next] / length;
    }
    return HR_OK;
}

/* Each extent of the canvas is odd or even as is the input's axis that lies most nearly along it,
 * in most frames. Pixel centres then meet at the middle, and small turns blur less. */
static hr_status fit_canvas(const affine_args *args, int64_t turns, hr_warp *warp) {
    const int32_t input[AXES] = {warp->input.x, warp->input.y, warp->input.z};
    double extents[AXES] = {0};
    int64_t odd_frames[AXES] = {0};
    for (int64_t frame = 0; frame < turns; frame++) {
        transform turn;
        HR_TRY(rotation_of(args, warp->volume, frame, &turn));
        for (int axis = 0; axis < AXES; axis++) {
            double extent = 0;
            int along = axis;
            for (int source = 0; source < AXES; source++) {
                double share = fabs(turn.rows[source][axis]);
                extent += share * input[source];
                along = share > fabs(turn.rows[along][axis]) ? source : along;
            }
            extents[axis] = fmax(extents[axis], ceil(extent - CANVAS_TOLERANCE));
            odd_frames[axis] += input[along] % 2;
        }
    }
    for (int axis = 0; axis < AXES; axis++) {
        extents[axis] += (fmod(extents[axis], 2) != 0) != (2 * odd_frames[axis] > turns);
    }
    return set_output(warp, extents);
}

static void join_centres(const hr_warp *warp, transform *turn) {
    const int32_t input[AXES] = {warp->input.x, warp->input.y, warp->input.z};
    const int32_t output[AXES] = {warp->output.x, warp->output.y, warp->output.z};
    for (int row = 0; row < AXES; row++) {
        turn->rows[row][AXES] = 0.5 * input[row];
        for (int column = 0; column < AXES; column++) {
            turn->rows[row][AXES] -= turn->rows[row][column] * 0.5 * output[column];
        }
    }
}

static hr_status plan_rotate(hr_sample *sample) {
    const affine_args *args = sample->args;
    hr_warp_plan *plan = sample->plan;
    hr_warp *warp = &plan->warp;
    HR_TRY(start(sample));
    HR_TRY(check_count("angle", args->angle.count, 1, plan->frames));
    int64_t turns = args->angle.count;
    if (warp->volume) {
        HR_TRY(check_count("axis", args->axis.count, AXES, plan->frames));
        turns = plan->frames == 0 ? 0 : HR_MAX(turns, args->axis.count / AXES);
    }
    bool is_empty = hr_tensor_elements(sample->inputs[0]) == 0;
    if (args->size.count == 0 && !args->keep_size && !is_empty) {
        HR_TRY(fit_canvas(args, turns, warp));
    }
    hr_affine *maps = make_maps(sample, turns);
    if (!maps) {
        return HR_NO_MEMORY;
    }
    for (int64_t frame = 0; frame < turns; frame++) {
        transform turn;
        HR_TRY(rotation_of(args, warp->volume, frame, &turn));
        join_centres(warp, &turn);
        HR_TRY(round_transform(&turn, &maps[frame]));
    }
    return hr_warper_finish(sample);
}

HR_OPERATOR(warp_affine) = {
    .info =
        {
            .name = "warp_affine",
            .help = "Applies an affine transform to images, volumes or sequences of them.\n\n"
                    "The matrix is given as `matrix` or as a second input. Channels come last, and "
                    "an input with no layout is taken as HW, HWC or DHWC. Without `size`, the "
                    "output has the input's.",
            .min_inputs = 1,
            .max_inputs = 2,
            .outputs = 1,
        },
    .arg_groups = {{warp_rows, 0}, {shared_rows, 0}},
    .args_size = sizeof(affine_args),
    .state_size = sizeof(affine_state),
    .plan_size = sizeof(hr_warp_plan),
    .parameter_inputs = 1 << 1,
    .setup = setup_warp,
    .infer = infer,
    .plan = plan_warp,
    .run = hr_warper_run,
    .launch = hr_warper_launch,
};

HR_OPERATOR(rotate) = {
    .info =
        {
            .name = "rotate",
            .help = "Turns images, volumes or sequences of them about their centres.\n\n"
                    "Channels come last, and an input with no layout is taken as HW, HWC or DHWC. "
                    "The frames of a sequence share one output size.",
            .min_inputs = 1,
            .max_inputs = 1,
            .outputs = 1,
        },
    .arg_groups = {{rotate_rows, 0}, {shared_rows, 0}},
    .args_size = sizeof(affine_args),
    .state_size = sizeof(affine_state),
    .plan_size = sizeof(hr_warp_plan),
    .setup = setup_rotate,
    .infer = infer,
    .plan = plan_rotate,
    .run = hr_warper_run,
    .launch = hr_warper_launch,
};
