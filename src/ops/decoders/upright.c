/* The second step, for a sample that is turned or is not wanted as bytes. */
#include "ops/decoders/decode.h"

size_t hr_decode_staged_bytes(const hr_decode_plan *plan) {
    return plan->region.height * hr_decode_target_stride(plan);
}

hr_upright_job hr_decode_upright_job(const hr_decode_plan *plan, const uint8_t *staged,
                                     const hr_tensor *output) {
    hr_orientation orientation = plan->orientation;
    hr_region region = plan->region;
    int32_t channels = hr_image_color_channels(plan->color);
    hr_dtype from = hr_decode_target_type(plan);
    int64_t row = (int64_t)region.width * channels;
    int64_t first = (orientation.flips_y ? (region.height - 1) * row : 0) +
                    (orientation.flips_x ? row - channels : 0);
    int64_t y_step = orientation.flips_y ? -row : row;
    int64_t x_step = orientation.flips_x ? -channels : channels;
    return (hr_upright_job){
        .in = staged + first * hr_dtype_size(from),
        .out = (char *)output->data + plan->offset * hr_dtype_size(output->spec.dtype),
        .in_down = orientation.transposes ? x_step : y_step,
        .in_across = orientation.transposes ? y_step : x_step,
        .out_down = plan->row_stride,
        .height = orientation.transposes ? region.width : region.height,
        .width = orientation.transposes ? region.height : region.width,
        .channels = channels,
        .from = from,
        .to = output->spec.dtype,
    };
}

/* Inlined with constant types, this has no switch in it. It goes down a strip of tiles at a time.
 */
HR_INLINE void turn_all(hr_upright_job job, hr_dtype from, hr_dtype to) {
    for (int32_t left = 0; left < job.width; left += HR_UPRIGHT_TILE) {
        int32_t right = HR_MIN(left + HR_UPRIGHT_TILE, job.width);
        for (int32_t y = 0; y < job.height; y++) {
            for (int32_t channel = 0; channel < job.channels; channel++) {
                for (int32_t x = left; x < right; x++) {
                    hr_upright_element(&job, from, to, y, x, channel);
                }
            }
        }
    }
}

void hr_decode_turn_on_host(hr_upright_job job) {
    if (job.from == HR_UINT8 && job.to == HR_UINT8) {
        turn_all(job, HR_UINT8, HR_UINT8);
    } else if (job.from == HR_UINT8 && job.to == HR_FLOAT32) {
        turn_all(job, HR_UINT8, HR_FLOAT32);
    } else {
        turn_all(job, job.from, job.to);
    }
}
