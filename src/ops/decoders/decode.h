/* What the image decoders share: all but the choice of the window. */
#ifndef HR_OPS_DECODERS_DECODE_H
#define HR_OPS_DECODERS_DECODE_H

#include "codecs/image.h"
#include "codecs/jpeg/gpu.h"
#include "codecs/jpeg/index.h"
#include "operator/operator.h"

/* Every decoder's arguments begin with these. */
typedef struct hr_decode_args {
    hr_color output_type;
    hr_ints background;
    int64_t index_limit;
    const char *index_path;
    /* Only the experimental decoders have these. In the others they are zero. */
    bool adjust_orientation;
    hr_dtype dtype;
} hr_decode_args;

typedef struct hr_decode_state {
    hr_jpeg_index *index;     /* NULL where it is switched off */
    char *index_path;         /* absolute, or NULL */
    bool ignores_orientation; /* even a TIFF file's */
} hr_decode_state;

extern const hr_arg_info hr_decode_rows[];
extern const hr_arg_info hr_decode_classic_rows[];
extern const hr_arg_info hr_decode_experimental_rows[];
extern const hr_arg_info hr_decode_cache_rows[];

typedef struct hr_decode_plan {
    hr_image image;
    hr_color color;
    hr_orientation orientation;
    int32_t height, width; /* of the upright image, in which windows lie */
    hr_region region;   /* of the stored image: the window, or the part of it that will be read */
    int64_t offset;     /* of that part in the output, in elements */
    int64_t row_stride; /* of the output, in elements */
    bool is_staged; /* the region is decoded apart, and then turned and scaled into the output */
    bool is_deep;   /* it is staged as floats */
    hr_jpeg_lookup indexed;

    /* For a GPU node. */
    bool on_gpu;                    /* the kernels decode it; otherwise prepare does */
    uint8_t *host_pixels;           /* what prepare has decoded */
    uint8_t *gpu_pixels;            /* where the region is decoded or copied to */
    const hr_jpeg_outcome *outcome; /* of the kernels, for verify */
} hr_decode_plan;

hr_status hr_decode_setup(const hr_setup *setup);
hr_status hr_decode_setup_index(const hr_setup *setup);
void hr_decode_teardown(void *state);
hr_status hr_decode_save_index(const void *state);

hr_status hr_decode_check_input(const hr_spec *input);
hr_status hr_decode_infer(hr_inference *inference);

/* An operator's plan opens the image, chooses a window inside it, and sets that. */
hr_status hr_decode_open(hr_sample *sample);
void hr_decode_set_window(hr_sample *sample, const hr_decode_args *args, hr_region window);

void hr_decode_narrow(hr_sample *sample, hr_region needed);

static inline hr_dtype hr_decode_target_type(const hr_decode_plan *plan) {
    return plan->is_deep ? HR_FLOAT32 : HR_UINT8;
}

/* The bytes from row to row of the region, as it is decoded. */
static inline int64_t hr_decode_target_stride(const hr_decode_plan *plan) {
    if (!plan->is_staged) {
        return plan->row_stride;
    }
    return (int64_t)plan->region.width * hr_image_color_channels(plan->color) *
           (int64_t)hr_dtype_size(hr_decode_target_type(plan));
}

size_t hr_decode_staged_bytes(const hr_decode_plan *plan);
hr_upright_job hr_decode_upright_job(const hr_decode_plan *plan, const uint8_t *staged,
                                     const hr_tensor *output);
void hr_decode_turn_on_host(hr_upright_job job);

/* Decodes the plan's region, whose first pixel goes to `pixels`. */
hr_status hr_decode_on_host(hr_sample *sample, uint8_t *pixels);
hr_status hr_decode_run(hr_sample *sample);

hr_status hr_decode_prepare(hr_sample *sample);
hr_status hr_decode_launch(hr_launch *batch);
bool hr_decode_verify(const void *state, void *plans, int count, const void *report);

#endif
