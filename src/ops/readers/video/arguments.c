#include "ops/readers/video/arguments.h"

#include <inttypes.h>

#define FIELD(name, type) HR_FIELD(hr_video_reader_args, name, type)

enum {
    FORMAT_TIMESTAMPS,
    FORMAT_FRAMES,
};
enum {
    START_DOWN_END_UP,
    START_UP_END_DOWN,
    ALL_UP,
    ALL_DOWN,
};

const hr_arg_info hr_video_reader_rows[] = {
    {FIELD(file_root, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "The folder to list: each subfolder is a class, labelled by the rank of its name. "
             "With file_list or filenames, the folder that relative names start from."},
    {FIELD(file_list, HR_ARG_STRING), .flags = HR_ARG_UNRECORDED,
     .help = "A text file whose lines are `name label [start [end]]`. A negative bound counts from "
             "the video's end, and an end of 0 is the video's end."},
    {FIELD(filenames, HR_ARG_STRINGS), .flags = HR_ARG_UNRECORDED,
     .help = "The names of the videos. Excludes file_list."},
    {FIELD(labels, HR_ARG_INTS), .flags = HR_ARG_UNRECORDED, HR_RANGE(INT32_MIN, INT32_MAX),
     .help = "A label for each name in filenames; an empty list gives each its index. Without it, "
             "filenames gives no labels."},
    {FIELD(sequence_length, HR_ARG_INT), .flags = HR_ARG_REQUIRED, HR_RANGE(1, HR_MAX_VIDEO_FRAMES),
     .help = "The frames in a clip."},
    {FIELD(stride, HR_ARG_INT), HR_DEFAULT(1), HR_RANGE(1, INT32_MAX),
     .help = "The distance from each frame of a clip to the next."},
    {FIELD(step, HR_ARG_INT), HR_DEFAULT(-1), HR_RANGE(INT32_MIN, INT32_MAX),
     .help = "The distance from each clip's start to the next one's. Below 1, it is "
             "sequence_length times stride."},
    {FIELD(frame_rate, HR_ARG_FLOAT), HR_RANGE(0, HR_MAX_FRAME_RATE),
     .help = "Counts frames as if each video had this many a second, by dropping or repeating its "
             "own. All clips then span the same time."},
    {FIELD(uniform_sample, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Makes one clip of each video or range, with frames spread evenly from its first to "
             "its last, in place of stride, step and padding."},
    {FIELD(image_type, HR_ARG_COLOR), HR_DEFAULT(HR_COLOR_RGB),
     .help = "RGB, or YCbCr for the video's own values."},
    {FIELD(enable_frame_num, HR_ARG_CHOICE), HR_CHOICES("none", "scalar", "sequence"),
     .help = "Adds an int32 output: the number of the clip's first frame (also for True), or of "
             "each frame, with -1 for padding of one colour."},
    {FIELD(enable_timestamps, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Adds a float64 output: each frame's time, in seconds from the video's first, with -1 "
             "for padding of one colour."},
    {0},
};

const hr_arg_info hr_classic_video_rows[] = {
    {FIELD(file_list_frame_num, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Reads the bounds in file_list as frame numbers, and not as seconds."},
    {FIELD(file_list_include_preceding_frame, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Rounds a range of seconds outwards to whole frames, and not inwards."},
    {FIELD(pad_sequences, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Also gives the clips that run past the end, completed with frames of zeros."},
    {FIELD(normalized, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Gives values from 0 to 1. It needs dtype=FLOAT."},
    {FIELD(channels, HR_ARG_INT), HR_DEFAULT(HR_PICTURE_COMPONENTS),
     HR_RANGE(HR_PICTURE_COMPONENTS, HR_PICTURE_COMPONENTS), .help = "Must be 3."},
    {HR_HINT("additional_decode_surfaces", HR_ARG_INT)},
    {HR_HINT("skip_vfr_check", HR_ARG_BOOL)},
    {0},
};

const hr_arg_info hr_video_dtype_rows[] = {
    {HR_FIELD(hr_resampler_args, dtype, HR_ARG_DTYPE), HR_DEFAULT(HR_UINT8),
     .help = "UINT8, or FLOAT, which keeps the precision of deeper videos."},
    {0},
};

const hr_arg_info hr_experimental_video_rows[] = {
    {FIELD(file_list_format, HR_ARG_CHOICE), HR_CHOICES("timestamps", "frames"),
     .help = "Whether the bounds in file_list are seconds or frame numbers."},
    {FIELD(file_list_rounding, HR_ARG_CHOICE),
     HR_CHOICES("start_down_end_up", "start_up_end_down", "all_up", "all_down"),
     .help = "How bounds that lie between frames are rounded."},
    {FIELD(file_list_include_end, HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Makes the frame at a range's end a part of it."},
    {FIELD(pad_mode, HR_ARG_CHOICE), HR_PAD_CHOICES,
     .help =
         "Unless \"none\", also gives the first clip that runs past the end. After the frames ABC "
         "it has fill_value, CC (edge, repeat), CB (symmetric, reflect_1001) or BA "
         "(reflect, reflect_101)."},
    {FIELD(fill_value, HR_ARG_INTS), HR_DEFAULT(0), HR_RANGE(0, UINT8_MAX),
     .help = "The colour of constant padding: one value, or one for each channel."},
    {0},
};

static bool is_given(const char *path) {
    return path && *path;
}

/* A list that was given has its values somewhere, even if it is empty. */
bool hr_video_has_labels(const hr_video_reader_args *args) {
    return args->labels.values != NULL || args->filenames.count == 0;
}

hr_status hr_video_files_of(const hr_video_reader_args *args, hr_file_source_args *files) {
    if (args->filenames.count > 0 && is_given(args->file_list)) {
        return hr_fail(HR_INVALID, "give filenames or file_list, not both");
    }
    if (args->filenames.count == 0 && !is_given(args->file_list) && !is_given(args->file_root)) {
        return hr_fail(HR_INVALID, "give file_root, file_list or filenames");
    }
    if (args->labels.count > 0 && args->labels.count != args->filenames.count) {
        return hr_fail(HR_INVALID,
                       "labels needs one value for each name in filenames, but has %" PRId64
                       " for %" PRId64,
                       args->labels.count, args->filenames.count);
    }
    *files = (hr_file_source_args){
        .file_root = args->file_root,
        .file_list = args->file_list,
        .files = args->filenames,
        .labels = args->labels,
    };
    return HR_OK;
}

hr_status hr_video_format_of(const hr_video_reader_args *args, hr_pixel_format *format) {
    hr_dtype dtype = args->resampler.dtype;
    if (dtype != HR_NO_TYPE && dtype != HR_UINT8 && dtype != HR_FLOAT32) {
        return hr_fail(HR_INVALID, "dtype must be UINT8 or FLOAT, not %s", hr_dtype_name(dtype));
    }
    if (args->image_type != HR_COLOR_RGB && args->image_type != HR_COLOR_YCBCR) {
        return hr_fail(HR_INVALID, "image_type must be RGB or YCbCr");
    }
    if (args->normalized && dtype != HR_FLOAT32) {
        return hr_fail(HR_INVALID, "normalized needs dtype=FLOAT");
    }
    *format = (hr_pixel_format){
        .keeps_ycbcr = args->image_type == HR_COLOR_YCBCR,
        .is_float = dtype == HR_FLOAT32,
        .is_normalized = args->normalized,
    };
    return HR_OK;
}

static hr_cutting shared_cutting(const hr_video_reader_args *args) {
    return (hr_cutting){
        .length = args->sequence_length,
        .stride = args->stride,
        .step = args->step > 0 ? args->step : args->sequence_length * args->stride,
        .frame_rate = args->frame_rate,
        .is_uniform = args->uniform_sample,
    };
}

hr_cutting hr_classic_cutting(const hr_video_reader_args *args) {
    hr_cutting cutting = shared_cutting(args);
    cutting.room = (cutting.length - 1) * cutting.stride + 1;
    cutting.padding = args->pad_sequences ? HR_PAD_CONSTANT : HR_PAD_NONE;
    cutting.in_frames = args->file_list_frame_num;
    cutting.rounds_end_up = args->file_list_include_preceding_frame && !cutting.in_frames;
    cutting.rounds_start_up = !cutting.rounds_end_up;
    return cutting;
}

hr_cutting hr_experimental_cutting(const hr_video_reader_args *args) {
    hr_cutting cutting = shared_cutting(args);
    int rounding = args->file_list_rounding;
    cutting.room = cutting.length * cutting.stride; /* DALI wants a stride after the last frame */
    cutting.padding = hr_clip_padding_of(args->pad_mode);
    cutting.pads_one_clip = true;
    cutting.in_frames = args->file_list_format == FORMAT_FRAMES;
    cutting.rounds_start_up = rounding == START_UP_END_DOWN || rounding == ALL_UP;
    cutting.rounds_end_up = rounding == START_DOWN_END_UP || rounding == ALL_UP;
    cutting.includes_end = args->file_list_include_end;
    return cutting;
}
