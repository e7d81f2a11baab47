/* A data set of clips: the files, and how each is cut. It keeps a few numbers for each file, and
 * none for a clip. */
#ifndef HR_OPS_READERS_VIDEO_CLIPS_H
#define HR_OPS_READERS_VIDEO_CLIPS_H

#include "ops/readers/file_source.h"
#include "ops/video/clip.h"

typedef struct hr_cutting {
    int64_t length, stride, step;
    int64_t room; /* the steps that a clip must have before the end of its range */
    double frame_rate;
    hr_clip_padding padding;
    bool pads_one_clip; /* and leaves out any later ones */
    bool is_uniform;    /* each range gives one clip, spread over all of it */

    /* How a list's ranges are read. */
    bool in_frames;
    bool rounds_start_up, rounds_end_up;
    bool includes_end;
} hr_cutting;

/* A reader's state begins with one. All zeros may be closed. */
typedef struct hr_clip_set {
    hr_file_source source;
    hr_clip_state clips; /* the owner sets up these two, before it opens the set */
    hr_cutting cutting;
    hr_vector ranges;     /* an hr_list_range for each file, or none */
    int64_t *first_clips; /* of each file, and then the number of all */
} hr_clip_set;

/* Looks into each file. One that cannot be read counts as one clip, which is a bad sample. */
hr_status hr_clip_set_open(hr_clip_set *set, hr_file_source_args files,
                           const hr_reader_args *reader_args, const hr_setup *setup);
void hr_clip_set_close(hr_clip_set *set);

/* Picks a clip, names the sample, and sets the frames of the hr_clip that begins its plan. */
hr_status hr_clip_set_pick(const hr_clip_set *set, hr_sample *sample, int32_t *label);

#endif
