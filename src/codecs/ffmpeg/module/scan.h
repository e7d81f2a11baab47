/* A pass over a file that lists its video packets, from which an index is made. */
#ifndef HR_CODECS_FFMPEG_MODULE_SCAN_H
#define HR_CODECS_FFMPEG_MODULE_SCAN_H

#include "codecs/ffmpeg/module/video.h"

typedef struct hr_scanned {
    hr_video_packet packet;
    int64_t order; /* frames are shown as this rises */
    int32_t key;
    bool is_key, is_shown;
} hr_scanned;

typedef struct hr_video_scan {
    hr_video_index header; /* but for its counts and sizes */
    hr_scanned *packets;   /* to be freed, after a failure too */
    int32_t count, capacity;
    double tick;         /* of the stamps, in seconds */
    double frame_period; /* of the last frame, or of all if they have no stamps; may be 0 */
    bool may_reorder;    /* the codec can show frames in another order than it decodes them */
    bool has_stamps;     /* all packets have one, and the clock never jumps back */
    bool has_order;      /* the stamps are times of showing, and each packet is one frame */
} hr_video_scan;

hr_status hr_scan_packets(const hr_media_source *source, hr_video_scan *scan);

/* Decodes the first `count` packets, and hides those that give no frame. Where the scan lacks the
 * order, this gives it. */
hr_status hr_scan_frames(const hr_media_source *source, hr_video_scan *scan, int32_t count);

#endif
