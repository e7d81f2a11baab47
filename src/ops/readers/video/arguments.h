/* The arguments of DALI's two generations of video readers, which come to the same settings. */
#ifndef HR_OPS_READERS_VIDEO_ARGUMENTS_H
#define HR_OPS_READERS_VIDEO_ARGUMENTS_H

#include "ops/readers/video/clips.h"
#include "ops/resize/resampler.h"
#include "ops/resize/sizing.h"

typedef enum hr_frame_numbers {
    HR_NUMBER_NO_FRAME,
    HR_NUMBER_FIRST_FRAME,
    HR_NUMBER_ALL_FRAMES,
} hr_frame_numbers;

/* An argument that an operator lacks stays zero. */
typedef struct hr_video_reader_args {
    hr_reader_args reader;
    const char *file_root, *file_list;
    hr_strings filenames;
    hr_ints labels;
    int64_t sequence_length, stride, step;
    float frame_rate;
    bool uniform_sample;
    hr_color image_type;
    int enable_frame_num;
    bool enable_timestamps;

    /* The classic readers'. */
    bool file_list_frame_num, file_list_include_preceding_frame;
    bool pad_sequences, normalized;
    int64_t channels;
    hr_sizing_args sizing;
    hr_resampler_args resampler; /* has the dtype */

    /* The experimental reader's. */
    int file_list_format, file_list_rounding;
    bool file_list_include_end;
    int pad_mode;
    hr_ints fill_value;
} hr_video_reader_args;

extern const hr_arg_info hr_video_reader_rows[], hr_classic_video_rows[], hr_video_dtype_rows[],
    hr_experimental_video_rows[];

bool hr_video_has_labels(const hr_video_reader_args *args);
hr_status hr_video_files_of(const hr_video_reader_args *args, hr_file_source_args *files);
hr_status hr_video_format_of(const hr_video_reader_args *args, hr_pixel_format *format);
hr_cutting hr_classic_cutting(const hr_video_reader_args *args);
hr_cutting hr_experimental_cutting(const hr_video_reader_args *args);

#endif
