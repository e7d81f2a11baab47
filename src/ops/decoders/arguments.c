/* Most of DALI's decoder arguments tune nvJPEG, and are accepted so that programs run unchanged. */
#include "ops/decoders/decode.h"

/* Enough for ImageNet. */
#define DEFAULT_INDEX_LIMIT ((int64_t)4 << 30)
#define MAX_INDEX_LIMIT ((int64_t)1 << 50)

#define NO_EFFECT(what) .help = "Has no effect. In DALI: " what "."
#define RETIRED(hint_name)                                                                         \
    .name = (hint_name), .type = HR_ARG_BOOL, .flags = HR_ARG_HINT | HR_ARG_DEPRECATED,            \
    HR_DEFAULT(false), .help = "Has no effect."

const hr_arg_info hr_decode_rows[] = {
    {HR_FIELD(hr_decode_args, output_type, HR_ARG_COLOR), HR_DEFAULT(HR_COLOR_RGB),
     .help = "The colour space of the result. GRAY has one channel, and YCbCr has BT.601's limited "
             "range. ANY_DATA follows the file: grey, RGB, or RGB and alpha."},
    {HR_FIELD(hr_decode_args, background, HR_ARG_INTS), HR_RANGE(0, UINT8_MAX),
     .help = "The red, green and blue that transparent pixels are blended onto, from alpha, a "
             "palette or a colour key. By default, transparency is dropped."},
    {HR_FIELD(hr_decode_args, index_limit, HR_ARG_INT), HR_DEFAULT(DEFAULT_INDEX_LIMIT),
     HR_RANGE(0, MAX_INDEX_LIMIT),
     .help = "The most bytes of host memory for the entry-point index, which makes a JPEG file "
             "quicker to decode from its second time on. It takes at most 4% of each file's size, "
             "and never changes a pixel. 0 switches it off."},
    {HR_FIELD(hr_decode_args, index_path, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "A file for the entry-point index, which ranks and runs may share. It is loaded when "
             "the pipeline is built, if it exists, and written by the pipeline's save_index()."},
    {HR_HINT("jpeg_fancy_upsampling", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: chroma is always interpolated, on both devices."},
    {HR_HINT("use_fast_idct", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: the accurate inverse transform is always used."},
    {HR_HINT("affine", HR_ARG_BOOL), HR_DEFAULT(true), NO_EFFECT("pins threads to cores")},
    {HR_HINT("device_memory_padding", HR_ARG_INT), HR_DEFAULT(16777216),
     NO_EFFECT("GPU memory set aside for JPEG")},
    {HR_HINT("device_memory_padding_jpeg2k", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("GPU memory set aside for JPEG 2000")},
    {HR_HINT("host_memory_padding", HR_ARG_INT), HR_DEFAULT(8388608),
     NO_EFFECT("host memory set aside for JPEG")},
    {HR_HINT("host_memory_padding_jpeg2k", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("host memory set aside for JPEG 2000")},
    {HR_HINT("hybrid_huffman_threshold", HR_ARG_INT), HR_DEFAULT(1000000),
     NO_EFFECT("the image size at which Huffman decoding moves to the GPU")},
    {HR_HINT("preallocate_height_hint", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("the image height that the fixed JPEG engines prepare for")},
    {HR_HINT("preallocate_width_hint", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("the image width that the fixed JPEG engines prepare for")},
    {RETIRED("split_stages")},
    {RETIRED("use_chunk_allocator")},
    {0},
};

const hr_arg_info hr_decode_classic_rows[] = {
    {HR_HINT("hw_decoder_load", HR_ARG_FLOAT), HR_DEFAULT(0.65),
     NO_EFFECT("the share of files sent to the fixed JPEG engines")},
    {HR_HINT("memory_stats", HR_ARG_BOOL), HR_DEFAULT(false), NO_EFFECT("prints memory use")},
    {0},
};

const hr_arg_info hr_decode_experimental_rows[] = {
    {HR_FIELD(hr_decode_args, adjust_orientation, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Turns the image upright, as its EXIF data says. Windows lie in the upright image."},
    {HR_FIELD(hr_decode_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_UINT8),
     .help = "An integer type of 8 or 16 bits, whose largest value is white, or a float type of 16 "
             "or 32 bits, in which white is 1. All but UINT8 keep the precision of deep files."},
    {HR_HINT("hw_decoder_load", HR_ARG_FLOAT), HR_DEFAULT(0.9),
     NO_EFFECT("the share of files sent to the fixed JPEG engines")},
    {RETIRED("memory_stats")},
    {0},
};

const hr_arg_info hr_decode_cache_rows[] = {
    {HR_HINT("cache_batch_copy", HR_ARG_BOOL), HR_DEFAULT(true),
     NO_EFFECT("copies cached images in one launch")},
    {HR_HINT("cache_debug", HR_ARG_BOOL), HR_DEFAULT(false), NO_EFFECT("reports on the cache")},
    {HR_HINT("cache_size", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("megabytes of decoded images to keep")},
    {HR_HINT("cache_threshold", HR_ARG_INT), HR_DEFAULT(0),
     NO_EFFECT("the smallest decoded image to keep")},
    {HR_HINT("cache_type", HR_ARG_STRING), .default_text = "",
     NO_EFFECT("which decoded images to keep")},
    {0},
};
