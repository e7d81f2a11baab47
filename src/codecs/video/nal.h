/* What the units of an H.264 or HEVC packet, with start codes, say about it. */
#ifndef HR_CODECS_VIDEO_NAL_H
#define HR_CODECS_VIDEO_NAL_H

#include "codecs/ffmpeg/ffmpeg.h"

typedef struct hr_packet_traits {
    bool is_disposable; /* no picture of its temporal layer needs anything in it */
    bool is_entry;      /* the pictures that are shown after it need none before it */
} hr_packet_traits;

/* A packet of another codec is not disposable, and is taken for an entry. */
hr_packet_traits hr_packet_traits_of(hr_video_codec codec, hr_bytes packet);

/* Whether it has a run of zeros that is no start code, which is how a lost block of a file reads.
 * A packet of another codec has none. */
bool hr_packet_has_gap(hr_video_codec codec, hr_bytes packet);

#endif
