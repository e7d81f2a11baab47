/* A plugin with one operator, which keeps the highest bits of each pixel. Build it:
 *
 *   flags=$(python -c 'from headrace.sysconfig import *
 *   print(*get_compile_flags(), *get_link_flags())')
 *   cc -O2 -shared -fPIC posterize.c $flags -o libposterize.so
 *
 * or, with its kernel:
 *
 *   nvcc -O2 -shared -Xcompiler -fPIC -DWITH_GPU posterize.c posterize.cu $flags -o libposterize.so
 *
 * and use it:
 *
 *   headrace.plugin_manager.load_library("libposterize.so")
 *   images = fn.example.posterize(images, bits=3)
 */
#include "posterize.h"

static hr_status plan(hr_task *task) {
    const hr_array *input = hr_task_input(task, 0, 0);
    const hr_spec *spec = hr_array_spec(input);
    if (spec->dtype != HR_UINT8) {
        return hr_task_fail(task, "the input must be uint8, not %s", hr_dtype_name(spec->dtype));
    }
    return hr_task_describe_output(task, 0, spec, hr_array_shape(input));
}

static hr_status run(hr_task *task) {
    const hr_array *input = hr_task_input(task, 0, 0);
    const uint8_t *in = hr_array_data(input);
    uint8_t *out = hr_array_data(hr_task_output(task, 0, 0));
    uint8_t mask = mask_for(task, 0);
    int64_t count = hr_array_elements(input);
    for (int64_t i = 0; i < count; i++) {
        out[i] = in[i] & mask;
    }
    return HR_OK;
}

static const hr_plugin_arg args[] = {
    {
        .name = "bits",
        .type = HR_ARG_INT,
        .flags = HR_ARG_PER_SAMPLE,
        .help = "How many bits of each value are kept.",
        .default_value = 4,
        .min = 0,
        .max = BITS_IN_A_BYTE,
    },
    {0},
};

static const hr_plugin_operator posterize = {
    HR_PLUGIN_OPERATOR_SIZES,
    .name = "example.posterize",
    .help = "Reduces an image to a few levels in each channel.",
    .min_inputs = 1,
    .max_inputs = 1,
    .outputs = 1,
    .args = args,
    .plan = plan,
    .run = run,
#ifdef WITH_GPU
    .launch = posterize_on_gpu,
#endif
};

HR_PLUGIN(&posterize)
