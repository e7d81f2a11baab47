#include "codecs/ffmpeg/module/scan.h"

#include <stdlib.h>

#define FIRST_CAPACITY 512
#define SAMPLED_PACKETS 16
#define MACROBLOCK 16
#define VP8_SHOW_FRAME 0x10

/* An index is worth keeping where it took a pass over more than these. */
#define COSTLY_BYTES (8 << 20)
#define COSTLY_PACKETS 2000

/* The formats that store when each frame is shown. */
#define FORMATS_WITH_ORDER "mov,matroska,mpegts,flv,nut,ivf"

/* In HEVC's configuration record. */
enum {
    HVCC_LAYERS_BYTE = 21,
    HVCC_LAYERS_SHIFT = 3,
    HVCC_LAYERS_MASK = 7
};

static hr_video_codec codec_of(enum AVCodecID id) {
    switch (id) {
    case AV_CODEC_ID_H264:
        return HR_CODEC_H264;
    case AV_CODEC_ID_HEVC:
        return HR_CODEC_HEVC;
    case AV_CODEC_ID_VP8:
        return HR_CODEC_VP8;
    case AV_CODEC_ID_VP9:
        return HR_CODEC_VP9;
    case AV_CODEC_ID_AV1:
        return HR_CODEC_AV1;
    default:
        return HR_CODEC_OTHER;
    }
}

/* The stream's own extent counts, but a container may crop the last macroblock. */
static int32_t choose_extent(int32_t container, int32_t stream) {
    bool crops = container <= stream && FFALIGN(container, MACROBLOCK) == stream;
    return stream <= 0 || crops ? container : stream;
}

/* Parses the headers of the first packets, from a key on. */
typedef struct sampler {
    AVCodecParserContext *parser;
    AVCodecContext *context;
    int count;
    int last_picture;
    int64_t last_stamp;
} sampler;

/* Takes the size, and checks that the stamps rise and fall as the codec's own numbers do. They do
 * not where a bare stream was put into a container. */
static void sample_packet(const hr_demuxer *demuxer, sampler *first, hr_video_scan *scan) {
    const AVPacket *packet = demuxer->packet;
    AVCodecParserContext *parser = first->parser;
    uint8_t *data = NULL;
    int size = 0;
    parser->flags |= PARSER_FLAG_COMPLETE_FRAMES;
    av_parser_parse2(parser, first->context, &data, &size, packet->data, packet->size, 0, 0, 0);
    int64_t stamp = hr_packet_stamp(packet);
    if (first->count == 0) {
        scan->header.width = choose_extent(scan->header.width, parser->width);
        scan->header.height = choose_extent(scan->header.height, parser->height);
    } else if (!(packet->flags & AV_PKT_FLAG_KEY) &&
               parser->output_picture_number < first->last_picture) {
        scan->has_order &= stamp < first->last_stamp;
    }
    first->last_picture = parser->output_picture_number;
    first->last_stamp = stamp;
}

static hr_status add_packet(const hr_demuxer *demuxer, hr_video_scan *scan) {
    if (scan->count >= hr_limit(HR_LIMIT_VIDEO_FRAMES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_VIDEO_FRAMES,
                             "the video has %d frames or more", scan->count + 1);
    }
    if (scan->count == scan->capacity) {
        scan->capacity = HR_MAX(2 * scan->capacity, FIRST_CAPACITY);
        hr_scanned *grown = realloc(scan->packets, scan->capacity * sizeof *grown);
        if (!grown) {
            return hr_fail_no_memory();
        }
        scan->packets = grown;
    }
    const AVPacket *packet = demuxer->packet;
    bool is_invisible = scan->header.codec == HR_CODEC_VP8 && !(packet->data[0] & VP8_SHOW_FRAME);
    scan->packets[scan->count++] = (hr_scanned){
        .packet = {hr_packet_stamp(packet), packet->pos, packet->size, HR_NO_FRAME},
        .order = hr_packet_stamp(packet),
        .is_key = packet->flags & AV_PKT_FLAG_KEY,
        .is_shown = !(packet->flags & AV_PKT_FLAG_DISCARD) && !is_invisible,
    };
    return HR_OK;
}

static void note_timing(const hr_demuxer *demuxer, int64_t *clock, hr_video_scan *scan) {
    const AVPacket *packet = demuxer->packet;
    const AVCodecParserContext *parser = av_stream_get_parser(demuxer->stream);
    bool is_field = parser && (parser->picture_structure == AV_PICTURE_STRUCTURE_TOP_FIELD ||
                               parser->picture_structure == AV_PICTURE_STRUCTURE_BOTTOM_FIELD);
    if (packet->dts != AV_NOPTS_VALUE && demuxer->input.format->iformat->flags & AVFMT_TS_DISCONT) {
        scan->has_stamps &= packet->dts >= *clock;
        *clock = packet->dts;
    }
    scan->has_stamps &= hr_packet_stamp(packet) != AV_NOPTS_VALUE;
    scan->has_order &= scan->has_stamps && !is_field;
    scan->frame_period = (double)packet->duration * scan->tick;
}

/* In HEVC a higher temporal layer may refer to a non-reference frame, and MPEG-4 packs such frames
 * into others' packets. */
static bool can_skip_frames(const AVCodecParameters *parameters) {
    if (parameters->codec_id != AV_CODEC_ID_HEVC) {
        return parameters->codec_id == AV_CODEC_ID_H264 ||
               parameters->codec_id == AV_CODEC_ID_MPEG2VIDEO;
    }
    const uint8_t *record = parameters->extradata;
    return parameters->extradata_size > HVCC_LAYERS_BYTE && record[0] == 1 &&
           (record[HVCC_LAYERS_BYTE] >> HVCC_LAYERS_SHIFT & HVCC_LAYERS_MASK) == 1;
}

static void start_scan(const hr_demuxer *demuxer, hr_video_scan *scan) {
    const AVCodecParameters *parameters = demuxer->stream->codecpar;
    const AVCodecDescriptor *codec = avcodec_descriptor_get(parameters->codec_id);
    scan->may_reorder = !codec || codec->props & AV_CODEC_PROP_REORDER;
    scan->header = (hr_video_index){
        .width = parameters->width,
        .height = parameters->height,
        .codec = codec_of(parameters->codec_id),
        .can_skip_frames = can_skip_frames(parameters),
        .coding = hr_picture_coding_of(parameters->color_space,
                                       parameters->color_range == AVCOL_RANGE_JPEG,
                                       (hr_picture_coding){HR_MATRIX_BT601, false}),
    };
    scan->tick = av_q2d(demuxer->stream->time_base);
    scan->has_stamps = true;
    scan->has_order = !scan->may_reorder || hr_demuxer_is(demuxer, FORMATS_WITH_ORDER);
}

static hr_status list_packets(hr_demuxer *demuxer, sampler *first, hr_video_scan *scan) {
    start_scan(demuxer, scan);
    int64_t clock = INT64_MIN;
    int error = 0;
    while ((error = hr_demuxer_read(demuxer)) == 0) {
        HR_TRY(add_packet(demuxer, scan));
        note_timing(demuxer, &clock, scan);
        if (first->count == SAMPLED_PACKETS ||
            (first->count == 0 && !(demuxer->packet->flags & AV_PKT_FLAG_KEY))) {
            continue;
        }
        if (first->parser) {
            sample_packet(demuxer, first, scan);
        }
        /* FFmpeg gives times of showing only with packets, but their bytes need not be read. */
        demuxer->input.gives_zeros = ++first->count == SAMPLED_PACKETS && demuxer->has_whole_table;
    }
    HR_TRY(demuxer->input.read_failure);
    HR_TRY(hr_demuxer_check_length(demuxer));
    if (error != AVERROR_EOF) {
        return hr_media_fail(&demuxer->input, error, "the file is damaged");
    }
    scan->header.was_costly =
        scan->count > COSTLY_PACKETS || demuxer->input.source.size > COSTLY_BYTES;
    return HR_OK;
}

hr_status hr_scan_packets(const hr_media_source *source, hr_video_scan *scan) {
    hr_demuxer demuxer;
    sampler first = {.context = avcodec_alloc_context3(NULL)};
    hr_status status = hr_demuxer_open(&demuxer, source);
    if (status == HR_OK) {
        const AVCodecParameters *parameters = demuxer.stream->codecpar;
        first.parser = av_parser_init(parameters->codec_id);
        status = first.context && avcodec_parameters_to_context(first.context, parameters) >= 0
                     ? list_packets(&demuxer, &first, scan)
                     : hr_fail_no_memory();
    }
    av_parser_close(first.parser);
    avcodec_free_context(&first.context);
    hr_demuxer_close(&demuxer);
    return status;
}

static void note_frame(const AVFrame *frame, int64_t order, hr_video_scan *scan) {
    if (frame->pts < 0 || frame->pts >= scan->count) {
        return;
    }
    if (order == 0) {
        scan->header.width = frame->width;
        scan->header.height = frame->height;
    }
    hr_scanned *packet = &scan->packets[frame->pts];
    packet->is_shown = true;
    if (!scan->has_order) {
        packet->order = order;
        packet->is_key &= frame->pict_type == AV_PICTURE_TYPE_I; /* AVI marks placeholders too */
    }
}

/* Damage is left for the clips that meet it. */
static hr_status decode_packets(hr_demuxer *demuxer, AVCodecContext *decoder, AVFrame *frame,
                                int32_t count, hr_video_scan *scan) {
    decoder->skip_loop_filter = AVDISCARD_ALL;
    decoder->skip_idct = AVDISCARD_ALL;
    decoder->err_recognition = 0;
    int64_t frames = 0;
    for (int32_t i = 0; i <= count; i++) {
        AVPacket *packet = i < count ? demuxer->packet : NULL;
        if (packet) {
            int error = hr_demuxer_read(demuxer);
            HR_TRY(error < 0 ? hr_media_fail(&demuxer->input, error, "cannot read") : HR_OK);
            scan->packets[i].is_shown = false;
            scan->packets[i].order = scan->has_order ? scan->packets[i].order : frames;
            packet->pts = i;
            packet->dts = AV_NOPTS_VALUE;
        }
        avcodec_send_packet(decoder, packet);
        while (avcodec_receive_frame(decoder, frame) >= 0) {
            note_frame(frame, frames++, scan);
        }
    }
    if (!scan->has_stamps && decoder->framerate.num > 0) {
        scan->frame_period = av_q2d(av_inv_q(decoder->framerate));
    }
    return HR_OK;
}

hr_status hr_scan_frames(const hr_media_source *source, hr_video_scan *scan, int32_t count) {
    hr_demuxer demuxer;
    AVCodecContext *decoder = NULL;
    AVFrame *frame = av_frame_alloc();
    hr_status status = hr_demuxer_open(&demuxer, source);
    if (status == HR_OK) {
        status = frame ? hr_open_video_decoder(&demuxer, &decoder) : hr_fail_no_memory();
    }
    if (status == HR_OK) {
        status = decode_packets(&demuxer, decoder, frame, count, scan);
    }
    av_frame_free(&frame);
    avcodec_free_context(&decoder);
    hr_demuxer_close(&demuxer);
    scan->header.was_costly = true;
    return status;
}
