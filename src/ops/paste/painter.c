#include "ops/paste/painter.h"

#include "device/jobs.h"

#define PICTURE_AXES 3

hr_status hr_painter_infer(hr_inference *inference, hr_dtype dtype) {
    const hr_spec *first = &inference->inputs[0];
    const char *layout = first->ndim == PICTURE_AXES + 1 ? "FHWC" : "HWC";
    for (int number = 0; number < inference->input_count; number++) {
        const hr_spec *input = &inference->inputs[number];
        bool is_unnamed_image = input->layout[0] == '\0' && input->ndim == PICTURE_AXES;
        if (strcmp(is_unnamed_image ? "HWC" : input->layout, layout) != 0) {
            return hr_fail(HR_INVALID,
                           "the inputs must all be HWC or all FHWC, but input %d has %d axes and "
                           "the layout \"%s\"",
                           number, input->ndim, input->layout);
        }
        if (input->dtype != first->dtype) {
            return hr_fail(HR_INVALID, "the inputs must have one type, but have %s and %s",
                           hr_dtype_name(first->dtype), hr_dtype_name(input->dtype));
        }
    }
    inference->outputs[0] =
        hr_spec_of(dtype == HR_NO_TYPE ? first->dtype : dtype, first->ndim, layout);
    return HR_OK;
}

static hr_status make_picture(int64_t frames, double height, double width, double channels,
                              hr_canvas_shape *picture) {
    if (!(height >= 0 && height <= INT32_MAX && width >= 0 &&
          fmax(width, 1) * fmax(channels, 1) <= INT32_MAX)) {
        return hr_fail(HR_INVALID,
                       "an image of %g x %g x %g is out of range: it can have from 0 to %d rows, "
                       "and as many values in a row",
                       height, width, channels, INT32_MAX);
    }
    *picture = (hr_canvas_shape){frames, (int32_t)height, (int32_t)width, (int32_t)channels};
    return HR_OK;
}

static const int64_t *picture_shape(const hr_tensor *tensor) {
    return tensor->shape + tensor->spec.ndim - PICTURE_AXES;
}

hr_status hr_painter_picture(const hr_tensor *input, hr_canvas_shape *picture) {
    const int64_t *shape = picture_shape(input);
    return make_picture(input->spec.ndim > PICTURE_AXES ? input->shape[0] : 1, (double)shape[0],
                        (double)shape[1], (double)shape[2], picture);
}

hr_status hr_painter_plan(hr_sample *sample, hr_canvas_shape like, double height, double width,
                          int64_t count, hr_paste **pastes) {
    hr_paste_plan *plan = sample->plan;
    HR_TRY(make_picture(like.frames, height, width, like.channels, &plan->canvas));
    if ((double)HR_MAX(count, 1) * (double)like.frames > INT32_MAX) {
        return hr_fail(HR_INVALID, "a sample can have at most %d pastes", INT32_MAX);
    }
    hr_tensor *output = sample->outputs[0];
    int64_t *shape = output->shape + output->spec.ndim - PICTURE_AXES;
    output->shape[0] = like.frames;
    shape[0] = plan->canvas.height;
    shape[1] = plan->canvas.width;
    shape[2] = plan->canvas.channels;
    *pastes = hr_sample_keep(sample, like.frames * count * sizeof **pastes);
    plan->count = (int32_t)count;
    plan->pastes = *pastes;
    return *pastes ? HR_OK : HR_NO_MEMORY;
}

static int32_t row_values(hr_canvas_shape picture) {
    return picture.width * picture.channels;
}

/* Repeats the first pixel, by doubling. */
static void fill_background(hr_ints fill, hr_dtype dtype, int32_t values, char *row) {
    size_t size = values * hr_dtype_size(dtype);
    if (fill.count == 0) {
        memset(row, 0, size);
        return;
    }
    for (int64_t channel = 0; channel < HR_MIN(fill.count, values); channel++) {
        hr_cast_value(fill.values, HR_INT64, channel, row, dtype, channel);
    }
    for (size_t done = fill.count * hr_dtype_size(dtype); done < size; done *= 2) {
        memcpy(row + done, row, HR_MIN(done, size - done));
    }
}

static hr_patch patch_of(const hr_paste *paste, const hr_tensor *source, int64_t frame) {
    const int64_t *shape = picture_shape(source);
    int32_t channels = (int32_t)shape[2];
    int64_t pixel = (frame * shape[0] + paste->source_y) * shape[1] + paste->source_x;
    hr_region place = paste->place;
    return (hr_patch){
        .in = (const char *)source->data + pixel * channels * hr_dtype_size(source->spec.dtype),
        .pitch = shape[1] * channels,
        .place = {place.y, place.x * channels, place.height, place.width * channels},
    };
}

static hr_canvas canvas_of(const hr_paste_plan *plan, hr_dtype from, const hr_tensor *output,
                           int64_t frame) {
    return (hr_canvas){
        .out = (char *)output->data + hr_tensor_bytes(output) / plan->canvas.frames * frame,
        .from = from,
        .to = output->spec.dtype,
        .from_size = (int32_t)hr_dtype_size(from),
        .to_size = (int32_t)hr_dtype_size(output->spec.dtype),
        .height = plan->canvas.height,
        .width = row_values(plan->canvas),
        .patch_count = plan->count,
    };
}

static const hr_tensor *source_of(const hr_sample *sample, const hr_paste *paste) {
    return paste->sample == HR_SAME_SAMPLE ? sample->inputs[paste->input]
                                           : &sample->batch->inputs[paste->input][paste->sample];
}

hr_status hr_painter_run(hr_sample *sample, hr_ints fill) {
    const hr_paste_plan *plan = sample->plan;
    if (hr_tensor_elements(sample->outputs[0]) == 0) {
        return HR_OK;
    }
    hr_dtype from = sample->inputs[0]->spec.dtype;
    int32_t values = row_values(plan->canvas);
    char *background = hr_arena_allocate(sample->scratch, values * hr_dtype_size(from));
    hr_patch *patches = hr_arena_allocate(sample->scratch, plan->count * sizeof *patches);
    if (!background || !patches) {
        return HR_NO_MEMORY;
    }
    fill_background(fill, from, values, background);
    for (int64_t frame = 0; frame < plan->canvas.frames; frame++) {
        for (int32_t number = 0; number < plan->count; number++) {
            const hr_paste *paste = &plan->pastes[frame * plan->count + number];
            patches[number] = patch_of(paste, source_of(sample, paste), frame);
        }
        hr_canvas canvas = canvas_of(plan, from, sample->outputs[0], frame);
        canvas.background = background;
        canvas.patches = patches;
        hr_canvas_run(&canvas);
    }
    return HR_OK;
}

static hr_status add_sample(const hr_launch *batch, int index, const void *background,
                            hr_job_list *list) {
    const hr_paste_plan *plan = (const hr_paste_plan *)batch->plans + index;
    hr_table table =
        hr_queue_table(batch->queue, plan->canvas.frames * plan->count * sizeof(hr_patch));
    hr_patch *patches = table.host;
    if (!patches) {
        return HR_NO_MEMORY;
    }
    for (int64_t frame = 0; frame < plan->canvas.frames; frame++) {
        int64_t first = frame * plan->count;
        for (int64_t number = first; number < first + plan->count; number++) {
            const hr_paste *paste = &plan->pastes[number];
            int source = paste->sample == HR_SAME_SAMPLE ? index : paste->sample;
            patches[number] = patch_of(paste, &batch->inputs[paste->input][source], frame);
        }
        hr_canvas canvas =
            canvas_of(plan, batch->inputs[0]->spec.dtype, &batch->outputs[0][index], frame);
        canvas.background = background;
        canvas.patches = (const hr_patch *)table.device + first;
        int64_t tiles = HR_DIVIDE_UP((int64_t)canvas.height, HR_CANVAS_TILE_ROWS);
        HR_TRY(hr_job_list_add(list, &canvas, tiles));
    }
    return HR_OK;
}

hr_status hr_painter_launch(hr_launch *batch, hr_ints fill) {
    static const hr_kernel kernel = {"canvas", "paint_canvas", HR_CANVAS_THREADS};
    const hr_paste_plan *plans = batch->plans;
    int64_t frames = 0;
    int32_t widest = 0;
    for (int i = 0; i < batch->count; i++) {
        if (hr_tensor_elements(&batch->outputs[0][i]) > 0) {
            frames += plans[i].canvas.frames;
            widest = HR_MAX(widest, row_values(plans[i].canvas));
        }
    }
    if (frames > INT32_MAX) {
        return hr_fail(HR_INVALID, "a batch can have at most %d frames", INT32_MAX);
    }
    hr_dtype from = batch->inputs[0]->spec.dtype;
    hr_table background = hr_queue_table(batch->queue, widest * hr_dtype_size(from));
    if (!background.host) {
        return HR_NO_MEMORY;
    }
    fill_background(fill, from, widest, background.host);
    hr_job_list list = hr_job_list_of(batch->queue, sizeof(hr_canvas), (int)frames);
    for (int i = 0; i < batch->count; i++) {
        if (hr_tensor_elements(&batch->outputs[0][i]) > 0) {
            HR_TRY(add_sample(batch, i, background.device, &list));
        }
    }
    hr_job_list_launch(&list, &kernel);
    return HR_OK;
}
