#include "ops/resize/match.h"

/* Pillow 12 blends the rows first in an image that is more than this many times as tall as wide. */
#define TALL_RATIO 100

const hr_arg_info hr_match_rows[] = {
    {HR_FIELD(hr_match_args, match, HR_ARG_CHOICE), HR_CHOICES("dali", "pillow12", "pillow13"),
     .help =
         "Whose pixels to give. \"dali\" is within one level of DALI. \"pillow12\" and "
         "\"pillow13\" give the very bytes of those releases of Pillow, and so of torchvision's "
         "transforms on PIL images, for uint8 images of up to four channels."},
    {0},
};

hr_status hr_match_setup(const hr_setup *setup, hr_match match, const hr_resampler_args *args) {
    if (match == HR_MATCH_DALI) {
        return HR_OK;
    }
    if (hr_setup_given(setup, "min_filter") || hr_setup_given(setup, "mag_filter")) {
        return hr_fail(HR_INVALID, "Pillow has one filter for both axes: give only `interp_type`");
    }
    if (!args->antialias) {
        return hr_fail(HR_INVALID, "Pillow always antialiases, so `antialias` cannot be false");
    }
    return HR_OK;
}

hr_status hr_match_infer(const hr_inference *inference, hr_match match) {
    const hr_spec *input = &inference->inputs[0];
    const hr_spec *output = &inference->outputs[0];
    if (match == HR_MATCH_DALI) {
        return HR_OK;
    }
    if (input->dtype != HR_UINT8 || output->dtype != HR_UINT8) {
        return hr_fail(HR_INVALID, "Pillow is matched from uint8 to uint8, not from %s to %s",
                       hr_dtype_name(input->dtype), hr_dtype_name(output->dtype));
    }
    if (hr_spatial_axes_of(input).count != 2) {
        return hr_fail(HR_INVALID, "Pillow cannot resize a volume (%s)", output->layout);
    }
    return HR_OK;
}

static hr_status plan_filter(hr_interp shape, hr_mapping mapping, int32_t offset,
                             hr_pillow_filter *filter) {
    if (shape == HR_INTERP_GAUSSIAN) {
        return hr_fail(HR_INVALID, "Pillow has no filter like INTERP_GAUSSIAN");
    }
    if (mapping.input_size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the input is empty, and cannot fill an output that is not");
    }
    if (!(mapping.start >= 0 && mapping.start <= mapping.end &&
          mapping.end <= (float)mapping.input_size)) {
        return hr_fail(HR_INVALID,
                       "Pillow neither flips nor reaches outside the input, but the region runs "
                       "from %g to %g of %d pixels",
                       mapping.start, mapping.end, mapping.input_size);
    }
    *filter =
        hr_pillow_filter_of(shape == HR_INTERP_TRIANGULAR ? HR_INTERP_LINEAR : shape,
                            mapping.input_size, mapping.start, mapping.end, mapping.output_size);
    filter->offset = offset;
    if (filter->taps > HR_FILTER_MAX_SUPPORT) {
        return hr_fail(HR_INVALID, "the filter would span %d pixels, but the limit is %d",
                       filter->taps, HR_FILTER_MAX_SUPPORT);
    }
    return HR_OK;
}

/* The image is rounded between the passes, so their order shows in the result. */
static bool blends_rows_first(hr_match match, hr_mapping rows, hr_mapping columns) {
    int32_t rows_lost = rows.input_size - rows.output_size;
    int32_t columns_lost = columns.input_size - columns.output_size;
    if (match == HR_MATCH_PILLOW_12) {
        return rows_lost > 0 && rows.input_size > (int64_t)columns.input_size * TALL_RATIO;
    }
    return rows_lost > 0 && rows_lost > 2 * columns_lost;
}

static hr_status check_fits(int32_t height, int32_t width, int64_t channels) {
    if (!hr_store_fits(height, width, channels)) {
        return hr_fail(HR_BAD_SAMPLE,
                       "matching Pillow would take an image of %d x %d x %lld, but the limits are "
                       "%d pixels and %d channels",
                       height, width, (long long)channels, HR_STORE_MAX_PIXELS,
                       HR_STORE_MAX_CHANNELS);
    }
    return HR_OK;
}

hr_status hr_match_plan(hr_match match, hr_interp shape, hr_region window,
                        const hr_mapping *mappings, hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    hr_tensor *output = sample->outputs[0];
    int first = hr_spatial_axes_of(&input->spec).first;
    hr_mapping rows = mappings[0];
    hr_mapping columns = mappings[1];
    memcpy(output->shape, input->shape, sizeof output->shape);
    output->shape[first] = rows.output_size;
    output->shape[first + 1] = columns.output_size;
    HR_TRY(hr_tensor_check_shape(output));
    if (hr_tensor_elements(output) == 0) {
        return HR_OK;
    }
    hr_pillow *pillow = &((hr_resampling *)sample->plan)->pillow;
    pillow->frames = hr_shape_volume(input->shape, 0, first);
    pillow->height = (int32_t)input->shape[first];
    pillow->width = (int32_t)input->shape[first + 1];
    pillow->rows_first = blends_rows_first(match, rows, columns);
    HR_TRY(plan_filter(shape, rows, window.y, &pillow->rows));
    HR_TRY(plan_filter(shape, columns, window.x, &pillow->columns));

    int64_t channels = hr_shape_volume(input->shape, first + 2, input->spec.ndim);
    hr_region between = hr_pillow_between(pillow);
    HR_TRY(check_fits(rows.output_size, columns.output_size, channels));
    HR_TRY(check_fits(between.height, between.width, channels));
    pillow->store = hr_store_copy(rows.output_size, columns.output_size, (int32_t)channels);
    return HR_OK;
}
