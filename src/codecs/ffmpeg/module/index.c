/* Numbers a video's frames, and finds the key of each. */
#include <stdlib.h>

#include "base/vector.h"
#include "codecs/ffmpeg/module/scan.h"

/* What FFmpeg assumes of a stream that does not say. */
#define DEFAULT_FRAME_PERIOD (1.0 / 25)

#define NO_KEY (-1)
#define MOST_REORDERING 16 /* packets */

/* A frame that is shown before the key that precedes it, as in an open GOP, needs the key before
 * that. Gives one more than the last shown packet that has no key. */
static int32_t find_keys(hr_video_scan *scan) {
    int32_t latest = NO_KEY;
    int32_t previous = NO_KEY;
    int32_t keyless_end = 0;
    for (int32_t i = 0; i < scan->count; i++) {
        hr_scanned *packet = &scan->packets[i];
        if (packet->is_key) {
            previous = latest;
            latest = i;
        }
        bool leads = latest != NO_KEY && packet->order < scan->packets[latest].order;
        packet->key = leads ? previous : latest;
        keyless_end = packet->key == NO_KEY && packet->is_shown ? i + 1 : keyless_end;
    }
    return keyless_end;
}

/* Of two frames with one stamp, only a decoder can tell which comes first. */
static bool repeats_a_stamp(const hr_video_scan *scan) {
    for (int32_t i = 0; i < scan->count && scan->may_reorder; i++) {
        for (int32_t k = HR_MAX(i - MOST_REORDERING, 0); k < i && scan->packets[i].is_shown; k++) {
            if (scan->packets[k].is_shown && scan->packets[k].order == scan->packets[i].order) {
                return true;
            }
        }
    }
    return false;
}

/* Decodes as much as it takes to know which frames come out, in which order, and at what size. */
static hr_status settle_frames(const hr_media_source *source, hr_video_scan *scan) {
    scan->has_order = scan->has_order && !repeats_a_stamp(scan);
    int32_t doubtful = scan->has_order ? find_keys(scan) : scan->count;
    if (doubtful == 0 && (scan->header.width <= 0 || scan->header.height <= 0)) {
        doubtful = 1;
    }
    if (doubtful > 0) {
        HR_TRY(hr_scan_frames(source, scan, doubtful));
        find_keys(scan);
    }
    return HR_OK;
}

static int compare_order(const void *first, const void *second) {
    const hr_scanned *a = *(const hr_scanned *const *)first;
    const hr_scanned *b = *(const hr_scanned *const *)second;
    return a->order != b->order ? HR_COMPARE(a->order, b->order) : HR_COMPARE(a, b);
}

static int compare_times(const void *first, const void *second) {
    return HR_COMPARE(((const hr_video_frame *)first)->time,
                      ((const hr_video_frame *)second)->time);
}

/* `sorted` has the packets in the order of showing. */
static void number_frames(const hr_video_scan *scan, hr_scanned *const *sorted,
                          hr_video_index *index) {
    int32_t next = 0;
    for (int32_t i = 0; !sorted[i]->is_shown; i++) {
        next--;
    }
    index->is_regular = scan->has_order;
    for (int32_t i = 0; i < scan->count; i++) {
        if (sorted[i]->is_shown || next < 0 || next >= index->frame_count) {
            sorted[i]->packet.frame = next++;
        } else {
            index->is_regular = false;
        }
    }
}

/* The stamps of a format without order still say when frames are shown, but not which. */
static void set_times(const hr_video_scan *scan, hr_video_index *index, hr_video_frame *frames) {
    int32_t count = index->frame_count;
    double period = scan->frame_period > 0 ? scan->frame_period : DEFAULT_FRAME_PERIOD;
    for (int32_t i = 0, frame = 0; i < scan->count; i++) {
        if (scan->packets[i].is_shown) {
            double stamp = (double)scan->packets[i].packet.stamp;
            frames[frame].time = scan->has_stamps ? stamp * scan->tick : frame * period;
            frame++;
        }
    }
    qsort(frames, count, sizeof *frames, compare_times);
    for (int32_t i = count - 1; i >= 0; i--) {
        frames[i].time -= frames[0].time;
    }
    double last = frames[count - 1].time;
    index->duration = last + (scan->frame_period <= 0 && last > 0 ? last / (count - 1) : period);
}

static void fill(const hr_video_scan *scan, hr_scanned **sorted, hr_video_index *index) {
    hr_video_packet *packets = (hr_video_packet *)hr_video_packets(index);
    hr_video_frame *frames = (hr_video_frame *)hr_video_frames(index);
    for (int32_t i = 0; i < scan->count; i++) {
        sorted[i] = &scan->packets[i];
    }
    qsort((void *)sorted, scan->count, sizeof(hr_scanned *), compare_order);
    number_frames(scan, sorted, index);
    set_times(scan, index, frames);
    for (int32_t i = 0; i < scan->count; i++) {
        const hr_scanned *from = &scan->packets[i];
        packets[i] = from->packet;
        if (from->is_shown) {
            frames[from->packet.frame].packet = i;
            frames[from->packet.frame].key = HR_MAX(from->key, 0);
        }
    }
}

static hr_status build(const hr_video_scan *scan, hr_video_index **index) {
    hr_video_index header = scan->header;
    header.packet_count = scan->count;
    for (int32_t i = 0; i < scan->count; i++) {
        header.frame_count += scan->packets[i].is_shown;
    }
    if (header.frame_count == 0 || header.width <= 0 || header.height <= 0) {
        return hr_fail(HR_BAD_SAMPLE, "the video has no frame that can be decoded");
    }
    if ((int64_t)header.width * header.height > hr_limit(HR_LIMIT_VIDEO_PIXELS)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_VIDEO_PIXELS,
                             "the video has frames of %d x %d", header.width, header.height);
    }
    header.bytes = sizeof header + header.packet_count * sizeof(hr_video_packet) +
                   header.frame_count * sizeof(hr_video_frame);
    hr_scanned **sorted = (hr_scanned **)calloc(scan->count, sizeof(hr_scanned *));
    *index = sorted ? calloc(1, header.bytes) : NULL;
    if (*index) {
        **index = header;
        fill(scan, sorted, *index);
    }
    free((void *)sorted);
    return *index ? HR_OK : hr_fail_no_memory();
}

hr_status hr_video_make_index(const hr_media_source *source, hr_video_index **index) {
    hr_video_scan scan = {0};
    hr_status status = hr_scan_packets(source, &scan);
    if (status == HR_OK) {
        status = settle_frames(source, &scan);
    }
    if (status == HR_OK) {
        status = build(&scan, index);
    }
    free(scan.packets);
    return status;
}
