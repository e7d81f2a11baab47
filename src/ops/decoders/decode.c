#include "ops/decoders/decode.h"

#include "codecs/jpeg/cpu.h"
#include "codecs/jpeg/markers.h"
#include "codecs/jpeg/progressive.h"

#define BACKGROUND_CHANNELS 3

_Static_assert(HR_UINT8 == 0, "a decoder that has no `dtype` gives bytes");

hr_status hr_decode_setup(const hr_setup *setup) {
    const hr_decode_args *args = setup->args;
    hr_decode_state *state = setup->state;
    if (hr_white_level(args->dtype) == 0) {
        return hr_fail(
            HR_INVALID,
            "`dtype` must be an integer of 8 or 16 bits, or a float of 16 or 32, but is %s",
            hr_dtype_name(args->dtype));
    }
    if (args->background.count > 0 &&
        (args->background.count != BACKGROUND_CHANNELS || args->output_type == HR_COLOR_ANY ||
         args->dtype != HR_UINT8)) {
        return hr_fail(HR_INVALID, "`background` needs red, green and blue, and goes with neither "
                                   "ANY_DATA nor a `dtype` other than UINT8");
    }
    state->ignores_orientation =
        !args->adjust_orientation && hr_setup_given(setup, "adjust_orientation");
    return hr_decode_setup_index(setup);
}

hr_status hr_decode_check_input(const hr_spec *input) {
    if (input->dtype != HR_UINT8 || input->ndim != 1) {
        return hr_fail(HR_INVALID,
                       "the input must be a file's bytes, uint8 with one axis, but is %s with %d",
                       hr_dtype_name(input->dtype), input->ndim);
    }
    return HR_OK;
}

hr_status hr_decode_infer(hr_inference *inference) {
    const hr_decode_args *args = inference->args;
    inference->outputs[0] = hr_spec_of(args->dtype, 3, "HWC");
    return hr_decode_check_input(&inference->inputs[0]);
}

hr_status hr_decode_open(hr_sample *sample) {
    hr_decode_plan *plan = sample->plan;
    const hr_tensor *file = sample->inputs[0];
    HR_TRY(hr_image_open(file->data, file->shape[0], &plan->image));
    HR_TRY(hr_image_check_limits(&plan->image));
    const hr_decode_state *state = sample->state;
    const hr_decode_args *args = sample->args;
    if (args->adjust_orientation) {
        plan->orientation = hr_image_orientation(&plan->image);
    } else if (!state->ignores_orientation) {
        plan->orientation = plan->image.orientation;
    }
    plan->height = plan->orientation.transposes ? plan->image.width : plan->image.height;
    plan->width = plan->orientation.transposes ? plan->image.height : plan->image.width;
    if (state->index && plan->image.is_baseline_jpeg) {
        plan->indexed = hr_jpeg_index_look_up(state->index, file->origin, plan->image.file,
                                              plan->image.size, &plan->image.jpeg);
    }
    return HR_OK;
}

void hr_decode_set_window(hr_sample *sample, const hr_decode_args *args, hr_region window) {
    hr_decode_plan *plan = sample->plan;
    plan->color = hr_image_color(&plan->image, args->output_type);
    plan->region =
        hr_stored_region(plan->orientation, plan->image.height, plan->image.width, window);
    plan->is_staged = args->dtype != HR_UINT8 || !hr_is_upright(plan->orientation);
    plan->is_deep = args->dtype != HR_UINT8 && plan->image.is_deep;
    plan->on_gpu = sample->device == HR_GPU && plan->image.is_baseline_jpeg;
    int64_t *shape = sample->outputs[0]->shape;
    shape[0] = window.height;
    shape[1] = window.width;
    shape[2] = hr_image_color_channels(plan->color);
    plan->row_stride = shape[1] * shape[2];
}

void hr_decode_narrow(hr_sample *sample, hr_region needed) {
    hr_decode_plan *plan = sample->plan;
    int64_t channels = hr_image_color_channels(plan->color);
    plan->offset = needed.y * plan->row_stride + needed.x * channels;
    needed = hr_stored_region(plan->orientation, plan->region.height, plan->region.width, needed);
    needed.y += plan->region.y;
    needed.x += plan->region.x;
    plan->region = needed;
}

static bool suits_own_decoder(const hr_decode_plan *plan) {
    const hr_image *image = &plan->image;
    const hr_jpeg_header *jpeg = &image->jpeg;
    if (!image->is_baseline_jpeg ||
        jpeg->scan_end - jpeg->scan_begin < HR_JPEG_MIN_CPU_SCAN_BYTES) {
        return false;
    }
    /* The library judges a stray marker, even one past the region. No indexed file has any. */
    return plan->indexed.entries ||
           hr_jpeg_scan_reaches_end(image->file, jpeg->scan_begin, image->size);
}

static hr_status try_own_decoder(hr_sample *sample, hr_image_target target, bool *decoded) {
    const hr_decode_state *state = sample->state;
    const hr_decode_plan *plan = sample->plan;
    const hr_jpeg_lookup *indexed = &plan->indexed;
    hr_jpeg_job job = {&plan->image.jpeg, plan->image.file, target, indexed->entries, NULL};
    if (indexed->wants_entries) {
        size_t size = indexed->identity.entry_count * sizeof *job.found;
        job.found = hr_arena_allocate(sample->scratch, size);
        if (!job.found) {
            return HR_NO_MEMORY;
        }
    }
    HR_TRY(hr_jpeg_decode_on_cpu(&job, sample->scratch, decoded));
    if (*decoded && job.found) {
        hr_jpeg_index_add(state->index, &indexed->identity, job.found);
    }
    return HR_OK;
}

hr_status hr_decode_on_host(hr_sample *sample, uint8_t *pixels) {
    const hr_decode_plan *plan = sample->plan;
    hr_image_target target = {plan->region, plan->color, pixels, hr_decode_target_stride(plan),
                              plan->is_deep};
    hr_ints color = ((const hr_decode_args *)sample->args)->background;
    if (color.count > 0 && hr_image_is_translucent(&plan->image)) {
        const uint8_t background[] = {color.values[0], color.values[1], color.values[2]};
        return hr_image_decode_onto(&plan->image, background, &target, sample->scratch);
    }
    bool decoded = false;
    /* What the kernels have declined goes straight to the library. */
    if (sample->device == HR_CPU && suits_own_decoder(plan)) {
        HR_TRY(try_own_decoder(sample, target, &decoded));
    } else if (plan->image.is_progressive_jpeg) {
        HR_TRY(hr_jpeg_decode_progressive(plan->image.file, plan->image.size, &target,
                                          sample->scratch, &decoded));
    }
    return decoded ? HR_OK : hr_image_decode(&plan->image, &target, sample->scratch);
}

hr_status hr_decode_run(hr_sample *sample) {
    const hr_decode_plan *plan = sample->plan;
    if (!plan->is_staged) {
        return hr_decode_on_host(sample, (uint8_t *)sample->outputs[0]->data + plan->offset);
    }
    uint8_t *staged = hr_arena_allocate(sample->scratch, hr_decode_staged_bytes(plan));
    if (!staged) {
        return HR_NO_MEMORY;
    }
    HR_TRY(hr_decode_on_host(sample, staged));
    hr_decode_turn_on_host(hr_decode_upright_job(plan, staged, sample->outputs[0]));
    return HR_OK;
}
