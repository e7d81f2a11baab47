#include "ops/torchvision/resizing.h"

#include "ops/torchvision/draws.h"

const hr_arg_info hr_resizing_rows[] = {
    {HR_FIELD(hr_resizing_args, size, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(1, HR_FILTER_MAX_EXTENT), .help = "A height and a width."},
    {HR_FIELD(hr_resizing_args, filters, HR_ARG_INTS), .flags = HR_ARG_REQUIRED,
     HR_RANGE(HR_INTERP_NN, HR_INTERP_LANCZOS3),
     .help = "Types of interpolation, of which each sample draws one."},
    {0},
};

hr_status hr_resizing_check(const hr_resizing_args *args) {
    if (args->size.count != 2 || args->filters.count < 1 || args->matching.match == HR_MATCH_DALI) {
        return hr_fail(HR_INVALID, "it needs a height, a width, a filter and a Pillow to match");
    }
    return HR_OK;
}

hr_status hr_resizing_plan(const hr_resizing_args *args, hr_region window, int32_t height,
                           int32_t width, hr_sample *sample) {
    int64_t filter = args->filters.values[hr_draw_up_to(&sample->rng, args->filters.count - 1)];
    hr_mapping within[] = {
        {window.height, height, 0, (float)window.height},
        {window.width, width, 0, (float)window.width},
    };
    return hr_match_plan(args->matching.match, (hr_interp)filter, window, within, sample);
}
