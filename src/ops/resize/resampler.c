#include "ops/resize/resampler.h"

/* Of an input or an output. Rows, and the values in one, can then be counted in 32 bits. */
#define MAX_ELEMENTS INT32_MAX

const hr_arg_info hr_resampler_rows[] = {
    {HR_FIELD(hr_resampler_args, antialias, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Widens the filter by as much as an axis shrinks, so that every input pixel counts. "
             "It has no effect on INTERP_NN."},
    {HR_FIELD(hr_resampler_args, interp_type, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_LINEAR),
     .flags = HR_ARG_PER_SAMPLE,
     .help = "The filter, where `min_filter` or `mag_filter` is not given. INTERP_TRIANGULAR is "
             "the same as INTERP_LINEAR."},
    {HR_FIELD(hr_resampler_args, min_filter, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_LINEAR),
     .flags = HR_ARG_PER_SAMPLE, .help = "The filter for an axis that shrinks."},
    {HR_FIELD(hr_resampler_args, mag_filter, HR_ARG_INTERP), HR_DEFAULT(HR_INTERP_LINEAR),
     .flags = HR_ARG_PER_SAMPLE, .help = "The filter for an axis that grows or keeps its size."},
    {HR_FIELD(hr_resampler_args, dtype, HR_ARG_DTYPE),
     .help = "The output's type; by default the input's. Values are not rescaled."},
    {HR_HINT("minibatch_size", HR_ARG_INT), .help = "Has no effect: a batch is never split."},
    {HR_HINT("temp_buffer_hint", HR_ARG_INT), .help = "Has no effect: buffers come from a pool."},
    {0},
};

hr_resampler hr_resampler_of(const hr_setup *setup) {
    return (hr_resampler){
        .has_min_filter = hr_setup_given(setup, "min_filter"),
        .has_mag_filter = hr_setup_given(setup, "mag_filter"),
    };
}

static const char *layout_of(const hr_spec *spec) {
    static const char *const by_rank[HR_MAX_DIMS + 1] = {
        [2] = "HW", [3] = "HWC", [4] = "FHWC", [5] = "FDHWC"};
    if (spec->layout[0] != '\0') {
        return spec->layout;
    }
    return by_rank[spec->ndim] ? by_rank[spec->ndim] : "";
}

/* The count is zero where the layout does not suit. */
hr_spatial_axes hr_spatial_axes_of(const hr_spec *spec) {
    const char *layout = layout_of(spec);
    const char *spatial = strchr(layout, 'D') ? "DHW" : "HW";
    const char *found = strstr(layout, spatial);
    if (!found) {
        return (hr_spatial_axes){0};
    }
    return (hr_spatial_axes){(int)(found - layout), (int)strlen(spatial)};
}

hr_status hr_resampler_infer(const hr_resampler_args *args, hr_inference *inference) {
    const hr_spec *input = &inference->inputs[0];
    if (hr_spatial_axes_of(input).count == 0) {
        if (input->layout[0] == '\0') {
            return hr_fail(HR_INVALID, "an input with no layout needs 2 to 5 axes, but has %d",
                           input->ndim);
        }
        return hr_fail(HR_INVALID,
                       "the layout needs the axes HW or DHW side by side, but is \"%s\"",
                       input->layout);
    }
    hr_dtype dtype = args->dtype == HR_NO_TYPE ? input->dtype : args->dtype;
    inference->outputs[0] = hr_spec_of(dtype, input->ndim, layout_of(input));
    return HR_OK;
}

static hr_status check_size(const char *role, const hr_tensor *tensor) {
    hr_spatial_axes axes = hr_spatial_axes_of(&tensor->spec);
    double elements = 1;
    bool fits = true;
    for (int axis = 0; axis < tensor->spec.ndim; axis++) {
        bool spatial = axis >= axes.first && axis < axes.first + axes.count;
        fits = fits && (!spatial || tensor->shape[axis] <= HR_FILTER_MAX_EXTENT);
        elements *= (double)tensor->shape[axis];
    }
    if (!fits || elements > MAX_ELEMENTS) {
        return hr_fail(HR_BAD_SAMPLE,
                       "an %s of shape %s is too large: the limits are %d pixels a side and %d "
                       "values in all",
                       role, hr_format_shape(tensor->shape, tensor->spec.ndim).text,
                       HR_FILTER_MAX_EXTENT, MAX_ELEMENTS);
    }
    return HR_OK;
}

hr_status hr_resampler_extents(const hr_tensor *input, int32_t *extents) {
    HR_TRY(check_size("input", input));
    hr_spatial_axes axes = hr_spatial_axes_of(&input->spec);
    for (int axis = 0; axis < axes.count; axis++) {
        extents[axis] = (int32_t)input->shape[axes.first + axis];
    }
    return HR_OK;
}

static hr_interp choose_shape(const hr_resampler *resampler, const hr_resampler_args *args,
                              hr_mapping mapping) {
    if ((float)mapping.output_size < fabsf(mapping.end - mapping.start)) {
        return resampler->has_min_filter ? args->min_filter : args->interp_type;
    }
    return resampler->has_mag_filter ? args->mag_filter : args->interp_type;
}

static hr_status plan_filter(hr_mapping mapping, hr_interp shape, bool antialias, bool innermost,
                             hr_filter *filter) {
    if (mapping.input_size == 0) {
        return hr_fail(HR_BAD_SAMPLE, "the input is empty, and cannot fill an output that is not");
    }
    if (!(fabsf(mapping.start) <= HR_FILTER_MAX_EXTENT &&
          fabsf(mapping.end) <= HR_FILTER_MAX_EXTENT)) {
        return hr_fail(HR_INVALID,
                       "the region to resize runs from %g to %g, but must lie within %d pixels of "
                       "the origin",
                       mapping.start, mapping.end, HR_FILTER_MAX_EXTENT);
    }
    *filter = hr_filter_of(mapping, shape, antialias, innermost);
    if (filter->support > HR_FILTER_MAX_SUPPORT) {
        return hr_fail(
            HR_INVALID,
            "shrinking by a factor of %g needs a filter of %d pixels, but the limit is %d",
            fabsf(filter->scale), filter->support, HR_FILTER_MAX_SUPPORT);
    }
    return HR_OK;
}

hr_status hr_resampler_plan(const hr_resampler *resampler, const hr_resampler_args *args,
                            const hr_mapping *mappings, hr_sample *sample) {
    const hr_tensor *input = sample->inputs[0];
    hr_tensor *output = sample->outputs[0];
    hr_spatial_axes axes = hr_spatial_axes_of(&input->spec);
    memcpy(output->shape, input->shape, sizeof output->shape);
    for (int axis = 0; axis < axes.count; axis++) {
        output->shape[axes.first + axis] = mappings[axis].output_size;
    }
    HR_TRY(check_size("output", output));

    hr_resampling *plan = sample->plan;
    plan->first_axis = HR_RESAMPLED_AXES - axes.count;
    if (hr_tensor_elements(output) == 0) {
        return HR_OK;
    }
    plan->from = input->spec.dtype;
    plan->to = output->spec.dtype;
    plan->frames = hr_shape_volume(input->shape, 0, axes.first);
    plan->channels = hr_shape_volume(input->shape, axes.first + axes.count, input->spec.ndim);
    for (int axis = plan->first_axis; axis < HR_RESAMPLED_AXES; axis++) {
        hr_mapping mapping = mappings[axis - plan->first_axis];
        plan->output_size[axis] = mapping.output_size;
        HR_TRY(plan_filter(mapping, choose_shape(resampler, args, mapping), args->antialias,
                           axis == HR_WIDTH, &plan->filters[axis]));
    }
    plan->in_integers = hr_fits_integers(plan);
    return HR_OK;
}

hr_status hr_resampler_run(hr_sample *sample) {
    hr_resampling *plan = sample->plan;
    plan->in = sample->inputs[0]->data;
    plan->out = sample->outputs[0]->data;
    if (plan->pillow.frames > 0) {
        plan->pillow.in = plan->in;
        plan->pillow.out = plan->out;
        return hr_pillow_run(&plan->pillow, hr_pillow_choose_row(), sample->scratch);
    }
    return hr_resample(plan, sample->scratch);
}

hr_status hr_resampler_launch(hr_launch *batch) {
    hr_resampling *plans = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        plans[i].in = batch->inputs[0][i].data;
        plans[i].out = batch->outputs[0][i].data;
        plans[i].pillow.in = plans[i].in;
        plans[i].pillow.out = plans[i].out;
    }
    HR_TRY(hr_pillow_launch(&plans->pillow, sizeof *plans, batch->count, batch->queue));
    return hr_resample_batch(plans, batch->count, batch->queue);
}

/* Whether the first two axes, which rewrites speak of, are the ones that are resampled. */
static bool is_one_image(const hr_sample *sample) {
    const hr_resampling *plan = sample->plan;
    hr_spatial_axes axes = hr_spatial_axes_of(&sample->inputs[0]->spec);
    return axes.first == 0 && axes.count == 2 && plan->frames + plan->pillow.frames == 1;
}

static void want_only(hr_resampling *plan, hr_region region) {
    plan->filters[HR_HEIGHT].begin = region.y;
    plan->filters[HR_HEIGHT].count = region.height;
    plan->filters[HR_WIDTH].begin = region.x;
    plan->filters[HR_WIDTH].count = region.width;
}

void hr_resampler_narrow(hr_sample *sample, hr_region needed) {
    hr_resampling *plan = sample->plan;
    if (is_one_image(sample) && plan->in_integers && !plan->folded) {
        want_only(plan, needed);
    }
}

bool hr_resampler_input_region(const hr_sample *sample, hr_region *region) {
    if (!is_one_image(sample)) {
        return false;
    }
    const hr_resampling *plan = sample->plan;
    if (plan->pillow.frames > 0) {
        *region = hr_pillow_reach(&plan->pillow);
        return true;
    }
    hr_span rows = hr_filter_reach(&plan->filters[HR_HEIGHT]);
    hr_span columns = hr_filter_reach(&plan->filters[HR_WIDTH]);
    *region = (hr_region){rows.first, columns.first, rows.count, columns.count};
    return true;
}

bool hr_resampler_fold_store(hr_sample *sample, const hr_store *store) {
    hr_resampling *plan = sample->plan;
    if (is_one_image(sample) && plan->pillow.frames > 0) {
        hr_pillow_set_store(&plan->pillow, store);
        return true;
    }
    if (!is_one_image(sample) || !plan->in_integers || !hr_resample_can_store(store->dtype)) {
        return false;
    }
    /* A store that adds a channel may pass what the kernel's offsets hold. */
    if ((int64_t)store->window.height * store->window.width * store->output_channels >
        MAX_ELEMENTS) {
        return false;
    }
    plan->folded = true;
    plan->store = *store;
    want_only(plan, store->window);
    return true;
}
