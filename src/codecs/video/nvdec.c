/* The driver's parser reads the packets, and calls back to have pictures decoded and shown. */
#include "codecs/video/nal.h"
#include "codecs/video/nvdec_decoder.h"
#include "device/driver.h"

/* A frame's number travels as its time, on the parser's clock of 10 MHz. */
#define TICKS_PER_FRAME 400000

typedef struct session {
    hr_nvdec_pool *pool;
    hr_nvdec_target target;
    const hr_frame_request *request;
    hr_nvdec_decoder *decoder;
    CUVIDEOFORMAT format;
    hr_status failure; /* of a callback */

    /* Of the present run. */
    CUvideoparser parser;
    hr_frame_sink sink;
    int32_t key_frame;
    int32_t frames_due;
    CUvideotimestamp last_shown;
} session;

/* As FFmpeg's decoder must be able to stand in for the engine, pixel for pixel. */
static hr_status check_format(const CUVIDEOFORMAT *format) {
    if (format->chroma_format != cudaVideoChromaFormat_420 ||
        format->bit_depth_luma_minus8 != format->bit_depth_chroma_minus8) {
        return hr_fail(HR_UNAVAILABLE, "the pictures are not 4:2:0");
    }
    if (!format->progressive_sequence) {
        return hr_fail(HR_UNAVAILABLE, "the pictures are interlaced");
    }
    if (format->coded_width % 2 || format->coded_height % 2) {
        return hr_fail(HR_UNAVAILABLE, "the pictures have an odd size");
    }
    if (format->display_area.left < 0 || format->display_area.top < 0 ||
        format->display_area.right > (int)format->coded_width ||
        format->display_area.bottom > (int)format->coded_height) {
        return hr_fail(HR_UNAVAILABLE, "the pictures are smaller than what they show");
    }
    return HR_OK;
}

static hr_status begin_sequence(session *open, const CUVIDEOFORMAT *format) {
    HR_TRY(check_format(format));
    open->format = *format;
    if (!open->decoder) {
        return hr_nvdec_acquire(open->pool, open->target.gpu, format, &open->decoder);
    }
    return hr_nvdec_suits(open->decoder, format) ? HR_OK
                                                 : hr_fail(HR_UNAVAILABLE, "the format changes");
}

/* A surface has the rows of luma, and then half as many in which Cb and Cr alternate. */
static hr_picture describe(const session *open, const uint8_t *surface, int32_t pitch) {
    const CUVIDEOFORMAT *format = &open->format;
    int32_t bytes = format->bit_depth_luma_minus8 > 0 ? 2 : 1;
    int64_t top = format->display_area.top;
    const uint8_t *left = surface + (int64_t)format->display_area.left * bytes;
    const uint8_t *chroma = left + (format->coded_height + top / 2) * pitch;
    return (hr_picture){
        .components = {{left + top * pitch, pitch, bytes},
                       {chroma, pitch, 2 * bytes},
                       {chroma + bytes, pitch, 2 * bytes}},
        .width = format->display_area.right - format->display_area.left,
        .height = format->display_area.bottom - format->display_area.top,
        .bits = 8 * bytes,
        .depth = 8 + format->bit_depth_luma_minus8,
        .chroma_shift_x = 1,
        .chroma_shift_y = 1,
        .coding = hr_picture_coding_of(format->video_signal_description.matrix_coefficients,
                                       format->video_signal_description.video_full_range_flag,
                                       open->request->index->coding),
    };
}

static hr_status check_picture(const session *open, int picture) {
    CUVIDGETDECODESTATUS report = {0};
    /* Not every engine can tell. */
    bool is_known = hr_nvcuvid.decode_status(open->decoder->handle, picture, &report) == 0;
    if (is_known && (report.decodeStatus == cuvidDecodeStatus_Error ||
                     report.decodeStatus == cuvidDecodeStatus_Error_Concealed)) {
        return hr_fail(HR_UNAVAILABLE, "the engine finds damage");
    }
    return HR_OK;
}

static hr_status copy_surface(const session *open, const void *surface, unsigned pitch,
                              hr_picture *picture) {
    size_t size = (size_t)pitch * open->format.coded_height * 3 / 2;
    void *copy = open->target.allocate(open->target.context, size);
    if (!copy) {
        return HR_NO_MEMORY;
    }
    *picture = describe(open, copy, (int32_t)pitch);
    HR_TRY(HR_CU(copy, copy, surface, size, open->decoder->stream));
    return HR_CU(stream_synchronize, open->decoder->stream);
}

static hr_status fetch(const session *open, const CUVIDPARSERDISPINFO *shown, hr_picture *picture) {
    CUVIDPROCPARAMS mapping = {.progressive_frame = 1, .output_stream = open->decoder->stream};
    unsigned long long surface = 0;
    unsigned pitch = 0;
    HR_TRY(
        HR_NVCUVID(map, open->decoder->handle, shown->picture_index, &surface, &pitch, &mapping));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
    hr_status status = copy_surface(open, (const void *)surface, pitch, picture);
    HR_TRY(HR_NVCUVID(unmap, open->decoder->handle, surface));
    return status;
}

/* If each packet gives one frame, and their times rise, no frame can have another's number. */
static hr_status show(session *open, const CUVIDPARSERDISPINFO *shown) {
    /* VP9 is shown in the order of its packets, but a superframe is given an earlier one's time. */
    bool counts = open->request->index->codec == HR_CODEC_VP9;
    CUvideotimestamp time = counts ? open->last_shown + TICKS_PER_FRAME : shown->timestamp;
    if (time <= open->last_shown || time % TICKS_PER_FRAME != 0 || open->frames_due == 0) {
        return hr_fail(HR_UNAVAILABLE, "the engine shows the time %lld after %lld",
                       shown->timestamp, open->last_shown);
    }
    open->last_shown = time;
    open->frames_due--;
    int32_t frame = open->key_frame + (int32_t)(time / TICKS_PER_FRAME) - 1;
    bool is_awaited = hr_find_awaited(open->request, frame) != NULL;
    hr_picture picture;
    if (is_awaited) {
        HR_TRY(fetch(open, shown, &picture));
    }
    HR_TRY(check_picture(open, shown->picture_index));
    return is_awaited ? open->sink.take(open->sink.context, frame, &picture) : HR_OK;
}

/* The parser's callbacks give 0 for a failure. */

static int on_sequence(void *context, CUVIDEOFORMAT *format) {
    session *open = context;
    if (open->failure == HR_OK) {
        open->failure = begin_sequence(open, format);
    }
    return open->failure == HR_OK ? (int)open->decoder->settings.ulNumDecodeSurfaces : 0;
}

static int on_decode(void *context, CUVIDPICPARAMS *picture) {
    session *open = context;
    if (open->failure == HR_OK && open->decoder) {
        open->failure = HR_NVCUVID(decode, open->decoder->handle, picture);
    }
    return open->failure == HR_OK;
}

static int on_show(void *context, CUVIDPARSERDISPINFO *shown) {
    session *open = context;
    if (open->failure == HR_OK && open->decoder && shown) {
        open->failure = show(open, shown);
    }
    return open->failure == HR_OK;
}

static hr_status begin_run(session *open, int32_t key_frame, hr_frame_sink sink) {
    static const cudaVideoCodec codecs[] = {
        [HR_CODEC_H264] = cudaVideoCodec_H264, [HR_CODEC_HEVC] = cudaVideoCodec_HEVC,
        [HR_CODEC_VP8] = cudaVideoCodec_VP8,   [HR_CODEC_VP9] = cudaVideoCodec_VP9,
        [HR_CODEC_AV1] = cudaVideoCodec_AV1,
    };
    CUVIDPARSERPARAMS settings = {
        .CodecType = codecs[open->request->index->codec],
        .ulMaxNumDecodeSurfaces = 1, /* until on_sequence() knows better */
        .pUserData = open,
        .pfnSequenceCallback = on_sequence,
        .pfnDecodePicture = on_decode,
        .pfnDisplayPicture = on_show,
    };
    open->sink = sink;
    open->key_frame = key_frame;
    open->last_shown = 0;
    return HR_NVCUVID(create_parser, &open->parser, &settings);
}

static hr_status parse(session *open, CUVIDSOURCEDATAPACKET packet) {
    int result = (int)hr_nvcuvid.parse(open->parser, &packet);
    return open->failure != HR_OK ? open->failure : hr_nvcuvid_check(result, "parse");
}

static hr_status decode(void *context, hr_video *video, int32_t packet, bool is_wanted,
                        hr_frame_sink sink) {
    session *open = context;
    const hr_video_index *index = open->request->index;
    int32_t frame = hr_video_packets(index)[packet].frame;
    hr_bytes bytes;
    HR_TRY(open->request->ffmpeg->read_video(video, &bytes));
    hr_packet_traits traits = hr_packet_traits_of(index->codec, bytes);
    if (!open->parser) {
        HR_TRY(traits.is_entry ? begin_run(open, frame, sink)
                               : hr_fail(HR_UNAVAILABLE, "the clip starts in an open GOP"));
    }
    if (frame < open->key_frame || (!is_wanted && traits.is_disposable && index->can_skip_frames)) {
        return HR_OK;
    }
    /* The engine would decode up to the gap, and report no damage. */
    if (hr_packet_has_gap(index->codec, bytes)) {
        return hr_fail(HR_UNAVAILABLE, "a packet has a run of zeros");
    }
    open->frames_due++;
    return parse(open, (CUVIDSOURCEDATAPACKET){
                           .flags = CUVID_PKT_TIMESTAMP,
                           .payload_size = bytes.size,
                           .payload = bytes.data,
                           .timestamp = (int64_t)(frame - open->key_frame + 1) * TICKS_PER_FRAME,
                       });
}

static void end_run(session *open) {
    if (open->parser) {
        hr_nvcuvid.destroy_parser(open->parser);
        open->parser = NULL;
    }
}

static hr_status drain(void *context, hr_video *video, hr_frame_sink sink) {
    (void)video, (void)sink;
    session *open = context;
    HR_TRY(parse(open, (CUVIDSOURCEDATAPACKET){.flags = CUVID_PKT_ENDOFSTREAM}));
    end_run(open);
    if (open->frames_due != 0) {
        return hr_fail(HR_UNAVAILABLE, "the engine owes %d frames", open->frames_due);
    }
    return HR_OK;
}

hr_status hr_nvdec_decode_frames(hr_nvdec_pool *pool, hr_nvdec_target target,
                                 const hr_frame_request *request) {
    if (request->index->codec == HR_CODEC_OTHER) {
        return hr_fail(HR_UNAVAILABLE, "the codec is not H.264, HEVC, VP8, VP9 or AV1");
    }
    if (!request->index->is_regular) {
        return hr_fail(HR_UNAVAILABLE, "the file's packets do not match its frames one to one");
    }
    HR_TRY(hr_nvcuvid_open());
    HR_TRY(hr_gpu_enter(target.gpu));
    session open = {.pool = pool, .target = target, .request = request};
    hr_status status = hr_decode_frames(request, &(hr_frame_decoder){decode, drain, &open});
    end_run(&open);
    if (status != HR_OK) {
        hr_nvdec_destroy(open.decoder); /* it may be in the middle of a picture */
    } else if (open.decoder) {
        hr_nvdec_release(pool, open.decoder);
    }
    hr_gpu_leave();
    return status;
}
