#include "ops/crop/view.h"

#include "device/jobs.h"
#include "kernels/store/store_job.h"
#include "ops/crop/window.h"
#include "ops/tensor/mover.h"

static const char *layout_of(const hr_spec *spec, hr_view_guess guess) {
    if (spec->layout[0] != '\0') {
        return spec->layout;
    }
    switch (spec->ndim) {
    case 2:
        return "HW";
    case 3:
        return "HWC";
    case 4:
        return guess == HR_GUESS_VOLUME ? "DHWC" : "FHWC";
    default:
        return "FDHWC";
    }
}

static int axis_number(const hr_view *view, char letter) {
    const char *found = strchr(view->layout, letter);
    return found ? (int)(found - view->layout) : HR_GATHER_NO_AXIS;
}

static bool has_repeated_letter(const char *layout) {
    for (const char *letter = layout; *letter != '\0'; letter++) {
        if (strchr(letter + 1, *letter)) {
            return true;
        }
    }
    return false;
}

hr_status hr_view_infer(hr_inference *inference, hr_view_guess guess) {
    const hr_spec *in = &inference->inputs[0];
    if (in->ndim < 2 || in->ndim > HR_GATHER_MAX_AXES) {
        return hr_fail(HR_INVALID, "the input needs 2 to %d axes, but has %d", HR_GATHER_MAX_AXES,
                       in->ndim);
    }
    const char *layout = layout_of(in, guess);
    if (!strchr(layout, 'H') || !strchr(layout, 'W') || has_repeated_letter(layout)) {
        return hr_fail(HR_INVALID,
                       "the input's layout needs H and W, and no letter twice, but is \"%s\"",
                       layout);
    }
    inference->outputs[0] = hr_spec_of(in->dtype, in->ndim, layout);
    return HR_OK;
}

hr_view *hr_view_start(hr_sample *sample, hr_view_guess guess) {
    const hr_tensor *in = sample->inputs[0];
    hr_view *view = sample->plan;
    const char *layout = layout_of(&in->spec, guess);
    memcpy(view->layout, layout, in->spec.ndim);
    for (int number = 0; number < in->spec.ndim; number++) {
        view->axes[number] = (hr_gather_axis){
            .extent = in->shape[number],
            .step = 1,
            .limit = in->shape[number],
            .stride = hr_shape_volume(in->shape, number + 1, in->spec.ndim),
        };
    }
    view->few_channels[0].multiply = 1;
    view->channel_count = 1;
    return view;
}

void hr_view_finish(hr_sample *sample) {
    const hr_view *view = sample->plan;
    hr_tensor *out = sample->outputs[0];
    for (int number = 0; number < out->spec.ndim; number++) {
        out->shape[number] = view->axes[axis_number(view, out->spec.layout[number])].extent;
    }
}

hr_gather_channel *hr_view_make_channels(hr_sample *sample, int64_t count) {
    hr_view *view = sample->plan;
    view->channel_count = count;
    if (count <= HR_COUNT(view->few_channels)) {
        return view->few_channels;
    }
    view->many_channels = hr_sample_keep(sample, count * sizeof *view->many_channels);
    return view->many_channels;
}

static const hr_gather_channel *channels_of(const hr_view *view) {
    return view->many_channels ? view->many_channels : view->few_channels;
}

hr_gather_axis *hr_view_axis(hr_view *view, char letter) {
    int number = axis_number(view, letter);
    return number == HR_GATHER_NO_AXIS ? NULL : &view->axes[number];
}

void hr_view_reverse(hr_view *view, char letter) {
    hr_gather_axis *axis = hr_view_axis(view, letter);
    if (axis) {
        axis->first += axis->extent - 1;
        axis->step = -1;
    }
}

static int64_t lowest_index(const hr_gather_axis *axis) {
    return axis->step > 0 ? axis->first : axis->first - (axis->extent - 1);
}

static bool lies_inside(const hr_gather_axis *axis) {
    return lowest_index(axis) >= 0 && lowest_index(axis) + axis->extent <= axis->limit;
}

/* Whether the layouts are HWC and HWC or CHW, after one more letter that they may share. */
static bool has_store_layouts(const hr_view *view, const hr_spec *out) {
    int outer = out->ndim - 3;
    if (outer != 0 && !(outer == 1 && view->layout[0] == out->layout[0])) {
        return false;
    }
    return strcmp(view->layout + outer, "HWC") == 0 &&
           (strcmp(out->layout + outer, "HWC") == 0 || strcmp(out->layout + outer, "CHW") == 0);
}

/* The store that the view is for each image, but for any reversal of its rows. */
static bool find_store(const hr_view *view, const hr_tensor *in, const hr_tensor *out,
                       hr_store *store) {
    if (in->spec.dtype != HR_UINT8 || !has_store_layouts(view, &out->spec)) {
        return false;
    }
    int outer = in->spec.ndim - 3;
    const hr_gather_axis *rows = &view->axes[outer];
    const hr_gather_axis *columns = rows + 1;
    const hr_gather_axis *channels = rows + 2;
    if (hr_tensor_elements(out) == 0 || !lies_inside(&view->axes[0]) || !lies_inside(rows) ||
        !lies_inside(columns) || !hr_store_fits(rows->limit, columns->limit, channels->extent)) {
        return false;
    }
    *store = (hr_store){
        .window = {(int32_t)lowest_index(rows), (int32_t)lowest_index(columns),
                   (int32_t)rows->extent, (int32_t)columns->extent},
        .mirror = columns->step < 0,
        .planar = out->spec.layout[outer] == 'C',
        .channels = (int32_t)channels->limit,
        .output_channels = (int32_t)channels->extent,
        .dtype = out->spec.dtype,
    };
    for (int number = 0; number < store->output_channels; number++) {
        const hr_gather_channel *channel = &channels_of(view)[view->channel_count > 1 ? number : 0];
        if (number < store->channels) {
            store->multiply[number] = channel->multiply;
            store->add[number] = channel->add;
        } else if (hr_float_bits(channel->fill) != 0) {
            return false;
        }
    }
    return true;
}

static bool find_store_job(const hr_view *view, const hr_tensor *in, const hr_tensor *out,
                           hr_store_job *job) {
    hr_store store;
    if (!find_store(view, in, out, &store)) {
        return false;
    }
    bool has_images = in->spec.ndim > 3;
    const hr_gather_axis *rows = &view->axes[has_images ? 1 : 0];
    const hr_gather_axis *columns = rows + 1;
    *job = hr_store_job_for(&store, in->data, 1, rows->limit, columns->limit, out->data);
    if (has_images) {
        job->images = view->axes[0].extent;
        job->pixels += view->axes[0].first * job->image_stride;
        job->image_stride *= view->axes[0].step;
    }
    if (rows->step < 0) {
        job->pixels += rows->first * job->row_stride;
        job->row_stride = -job->row_stride;
        job->store.window.y = 0;
    }
    return true;
}

static hr_gather gather_for(const hr_view *view, const hr_tensor *in, const hr_tensor *out) {
    hr_gather gather = {
        .in = in->data,
        .out = out->data,
        .from = in->spec.dtype,
        .to = out->spec.dtype,
        .element_size = (int32_t)hr_dtype_size(out->spec.dtype),
        .normalize = view->normalize,
        .ndim = out->spec.ndim,
        .channel_axis = view->channel_count > 1 ? hr_spec_axis(&out->spec, 'C') : HR_GATHER_NO_AXIS,
        .channels = channels_of(view),
    };
    for (int number = 0; number < gather.ndim; number++) {
        gather.axes[number] = view->axes[axis_number(view, out->spec.layout[number])];
    }
    hr_gather_merge_axes(&gather);
    return gather;
}

/* Does the view as a move, unless it normalises or pads. */
static bool try_move(hr_mover *mover, const hr_view *view, const hr_tensor *in,
                     const hr_tensor *out) {
    if (view->normalize) {
        return false;
    }
    int64_t size = (int64_t)hr_dtype_size(in->spec.dtype);
    hr_strided to = hr_strided_of(out);
    hr_strided from = {.data = in->data, .dtype = in->spec.dtype};
    for (int number = 0; number < to.ndim; number++) {
        const hr_gather_axis *axis = &view->axes[axis_number(view, out->spec.layout[number])];
        if (axis->extent == 0 || !lies_inside(axis)) {
            return false;
        }
        from.data += axis->first * axis->stride * size;
        from.strides[number] = axis->step * axis->stride * size;
    }
    hr_mover_copy(mover, &to, &from);
    return true;
}

hr_status hr_view_run(hr_sample *sample) {
    const hr_tensor *in = sample->inputs[0];
    const hr_tensor *out = sample->outputs[0];
    hr_mover mover = {0};
    /* A store takes even plain bytes through floats. */
    bool keeps_type = in->spec.dtype == out->spec.dtype;
    if (keeps_type && try_move(&mover, sample->plan, in, out)) {
        return hr_mover_finish(&mover);
    }
    hr_store_job job;
    if (find_store_job(sample->plan, in, out, &job)) {
        hr_store_job_run(&job);
    } else if (!try_move(&mover, sample->plan, in, out) && hr_tensor_elements(out) > 0) {
        hr_gather gather = gather_for(sample->plan, in, out);
        hr_gather_run(&gather);
    }
    return hr_mover_finish(&mover);
}

static hr_status add_gather(hr_job_list *gathers, const hr_view *view, const hr_tensor *in,
                            const hr_tensor *out) {
    hr_gather gather = gather_for(view, in, out);
    size_t size = view->channel_count * sizeof *gather.channels;
    gather.channels = hr_queue_upload(gathers->queue, gather.channels, size);
    if (!gather.channels) {
        return HR_NO_MEMORY;
    }
    return hr_job_list_add(gathers, &gather, HR_DIVIDE_UP(hr_tensor_elements(out), HR_GATHER_TILE));
}

hr_status hr_view_launch(hr_launch *batch) {
    static const hr_kernel store_kernel = {"store", "store_images", HR_STORE_THREADS};
    static const hr_kernel gather_kernel = {"gather", "gather", HR_GATHER_THREADS};
    hr_job_list stores = hr_job_list_of(batch->queue, sizeof(hr_store_job), batch->count);
    hr_job_list gathers = hr_job_list_of(batch->queue, sizeof(hr_gather), batch->count);
    hr_mover mover = {.queue = batch->queue};
    const hr_view *views = batch->plans;
    for (int i = 0; i < batch->count; i++) {
        const hr_tensor *in = &batch->inputs[0][i];
        const hr_tensor *out = &batch->outputs[0][i];
        hr_store_job job;
        if (find_store_job(&views[i], in, out, &job)) {
            HR_TRY(hr_job_list_add(&stores, &job, job.images * hr_store_image_tiles(&job.store)));
        } else if (!try_move(&mover, &views[i], in, out) && hr_tensor_elements(out) > 0) {
            HR_TRY(add_gather(&gathers, &views[i], in, out));
        }
    }
    hr_job_list_launch(&stores, &store_kernel);
    hr_job_list_launch(&gathers, &gather_kernel);
    return hr_mover_finish(&mover);
}

static hr_crop_span span_of(const hr_gather_axis *axis) {
    return (hr_crop_span){lowest_index(axis), axis->extent};
}

bool hr_view_input_region(const hr_sample *sample, hr_region *region) {
    const hr_view *view = sample->plan;
    return hr_crop_overlap(span_of(&view->axes[0]), span_of(&view->axes[1]),
                           sample->inputs[0]->shape, region);
}

bool hr_view_as_store(const hr_sample *sample, hr_store *store) {
    const hr_view *view = sample->plan;
    return sample->inputs[0]->spec.ndim == 3 && view->axes[0].step > 0 &&
           find_store(view, sample->inputs[0], sample->outputs[0], store);
}
