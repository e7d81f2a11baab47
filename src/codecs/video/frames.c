#include "codecs/video/frames.h"

#include <stdlib.h>

#include "base/vector.h"

/* A stream that refreshes gradually has keys that give whole frames only some time later. So do
 * keys that a container marks wrongly. Missing frames are sought this many keys back. */
#define MOST_KEYS_BACK 2

/* A container may crop less than this from what the codec gives. */
#define MACROBLOCK 16

typedef struct session {
    const hr_frame_request *request;
    hr_frame_decoder decoder;
    hr_video *video;
} session;

static hr_status decode_with_ffmpeg(void *context, hr_video *video, int32_t packet, bool is_wanted,
                                    hr_frame_sink sink) {
    (void)packet;
    return ((const hr_ffmpeg *)context)->decode_video(video, is_wanted, sink);
}

static hr_status drain_ffmpeg(void *context, hr_video *video, hr_frame_sink sink) {
    return ((const hr_ffmpeg *)context)->drain_video(video, sink);
}

static int compare_frames(const void *key, const void *item) {
    return HR_COMPARE(*(const int32_t *)key, ((const hr_wanted_frame *)item)->frame);
}

hr_wanted_frame *hr_find_awaited(const hr_frame_request *request, int32_t frame) {
    hr_wanted_frame *found =
        bsearch(&frame, request->wanted, request->count, sizeof *found, compare_frames);
    return found && !found->has_arrived ? found : NULL;
}

static bool covers(int32_t extent, int32_t needed) {
    return extent == needed || extent == HR_ROUND_UP(needed, MACROBLOCK);
}

static hr_status take(void *context, int32_t frame, const hr_picture *picture) {
    const hr_frame_request *request = context;
    const hr_video_index *index = request->index;
    hr_wanted_frame *wanted = hr_find_awaited(request, frame);
    if (!wanted) {
        return HR_OK;
    }
    if (!covers(picture->width, index->width) || !covers(picture->height, index->height)) {
        return hr_fail(HR_BAD_SAMPLE, "frame %d is %d x %d, but the video began as %d x %d", frame,
                       picture->width, picture->height, index->width, index->height);
    }
    hr_picture cropped = *picture;
    cropped.width = index->width;
    cropped.height = index->height;
    wanted->has_arrived = true;
    return request->sink.take(request->sink.context, (int32_t)(wanted - request->wanted), &cropped);
}

static hr_status decode_run(const session *open, int32_t key, int32_t last) {
    const hr_frame_request *request = open->request;
    const hr_video_packet *packets = hr_video_packets(request->index);
    hr_frame_sink sink = {take, (void *)request};
    HR_TRY(request->ffmpeg->seek_video(open->video, key));
    for (int32_t packet = key; packet <= last; packet++) {
        bool is_wanted = hr_find_awaited(request, packets[packet].frame) != NULL;
        HR_TRY(open->decoder.decode(open->decoder.context, open->video, packet, is_wanted, sink));
    }
    return open->decoder.drain(open->decoder.context, open->video, sink);
}

static int32_t key_before(const hr_video_index *index, int32_t key) {
    int32_t frame = hr_video_packets(index)[key].frame;
    return frame > 0 && frame <= index->frame_count ? hr_video_frames(index)[frame - 1].key : 0;
}

/* Frames share a run wherever separate ones would overlap or touch. */
static hr_status decode_awaited(const session *open, int keys_back) {
    const hr_frame_request *request = open->request;
    int32_t first = 0;
    int32_t last = -1;
    for (int32_t i = 0; i < request->count; i++) {
        if (request->wanted[i].has_arrived) {
            continue;
        }
        hr_video_frame frame = hr_video_frames(request->index)[request->wanted[i].frame];
        for (int back = 0; back < keys_back; back++) {
            frame.key = key_before(request->index, frame.key);
        }
        if (last >= 0 && frame.key > last + 1) {
            HR_TRY(decode_run(open, first, last));
            last = -1;
        }
        first = last < 0 ? frame.key : HR_MIN(first, frame.key);
        last = HR_MAX(last, frame.packet);
    }
    return last < 0 ? HR_OK : decode_run(open, first, last);
}

static hr_status decode_all(const session *open, int most_keys_back) {
    const hr_frame_request *request = open->request;
    for (int keys_back = 0; keys_back <= most_keys_back; keys_back++) {
        HR_TRY(decode_awaited(open, keys_back));
    }
    for (int32_t i = 0; i < request->count; i++) {
        if (!request->wanted[i].has_arrived) {
            return hr_fail(HR_BAD_SAMPLE, "the video is damaged: frame %d cannot be decoded",
                           request->wanted[i].frame);
        }
    }
    return HR_OK;
}

hr_status hr_decode_frames(const hr_frame_request *request, const hr_frame_decoder *decoder) {
    hr_frame_decoder software = {decode_with_ffmpeg, drain_ffmpeg, (void *)request->ffmpeg};
    session open = {.request = request, .decoder = decoder ? *decoder : software};
    for (int32_t i = 0; i < request->count; i++) {
        request->wanted[i].has_arrived = false;
    }
    hr_status status = request->ffmpeg->open_video(request->source, request->index, &open.video);
    if (status == HR_OK) {
        status = decode_all(&open, decoder ? 0 : MOST_KEYS_BACK);
    }
    request->ffmpeg->close_video(open.video);
    return status;
}
