/* Decodes packets, or hands them over in the form that a GPU's engine takes. */
#include "codecs/ffmpeg/module/video.h"

#include <libavcodec/bsf.h>
#include <libavutil/pixdesc.h>
#include <stdlib.h>

#define PADDING_PIXELS (1 << 16)

struct hr_video {
    hr_demuxer demuxer;
    const hr_video_index *index;
    int32_t key_frame; /* frames before it lack their references, and may come out wrong */
    int64_t last_frame;
    AVCodecContext *decoder;
    AVFrame *frame;
    AVBSFContext *filter;
};

hr_status hr_open_video_decoder(const hr_demuxer *demuxer, AVCodecContext **decoder) {
    const AVCodecParameters *parameters = demuxer->stream->codecpar;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec) {
        return hr_fail(HR_BAD_SAMPLE, "FFmpeg %s has no decoder for the codec %s",
                       av_version_info(), avcodec_get_name(parameters->codec_id));
    }
    AVCodecContext *context = *decoder = avcodec_alloc_context3(codec);
    if (!context || avcodec_parameters_to_context(context, parameters) < 0) {
        return hr_fail_no_memory();
    }
    context->thread_count = 1;
    /* Against a stream whose frames grow. FFmpeg counts its own padding too. */
    context->max_pixels = 2 * hr_limit(HR_LIMIT_VIDEO_PIXELS) + PADDING_PIXELS;
    context->flags |= AV_CODEC_FLAG_UNALIGNED; /* or a crop on the left may be left undone */
    if (codec->id == AV_CODEC_ID_H264) {
        /* It would otherwise guess how far frames are reordered, and drop some while it learns. */
        context->strict_std_compliance = FF_COMPLIANCE_STRICT;
    } else if (codec->id == AV_CODEC_ID_HEVC) {
        context->err_recognition |= AV_EF_EXPLODE; /* it marks no frame as damaged */
    }
    int error = avcodec_open2(context, codec, NULL);
    return error < 0 ? hr_media_fail(&demuxer->input, error, "cannot decode the video") : HR_OK;
}

hr_status hr_video_open(const hr_media_source *source, const hr_video_index *index,
                        hr_video **video) {
    *video = calloc(1, sizeof **video);
    if (!*video) {
        return hr_fail_no_memory();
    }
    (*video)->index = index;
    return hr_demuxer_open(&(*video)->demuxer, source);
}

void hr_video_close(hr_video *video) {
    if (video) {
        av_bsf_free(&video->filter);
        av_frame_free(&video->frame);
        avcodec_free_context(&video->decoder);
        hr_demuxer_close(&video->demuxer);
        free(video);
    }
}

hr_status hr_video_seek(hr_video *video, int32_t packet) {
    if (video->decoder) {
        avcodec_flush_buffers(video->decoder);
        video->decoder->flags &= ~AV_CODEC_FLAG_OUTPUT_CORRUPT;
    }
    av_bsf_free(&video->filter);
    video->key_frame = hr_video_packets(video->index)[packet].frame;
    video->last_frame = INT64_MIN;
    return hr_demuxer_seek(&video->demuxer, video->index, packet);
}

static hr_status read_packet(hr_video *video) {
    hr_demuxer *demuxer = &video->demuxer;
    int error = hr_demuxer_read(demuxer);
    if (error < 0) {
        return hr_media_fail(&demuxer->input, error, "cannot read the video");
    }
    if (demuxer->packet->size != hr_video_packets(video->index)[demuxer->number].size) {
        return hr_fail(HR_BAD_SAMPLE, "the file has changed since it was indexed");
    }
    return HR_OK;
}

static bool is_full_range(const AVFrame *frame, const AVPixFmtDescriptor *format) {
    bool is_gray = format->nb_components < HR_PICTURE_COMPONENTS;
    return frame->color_range == AVCOL_RANGE_JPEG || strncmp(format->name, "yuvj", 4) == 0 ||
           (is_gray && frame->color_range != AVCOL_RANGE_MPEG);
}

static hr_status describe(const hr_video *video, hr_picture *picture) {
    const AVFrame *frame = video->frame;
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const uint64_t unsupported = AV_PIX_FMT_FLAG_BE | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BAYER |
                                 AV_PIX_FMT_FLAG_BITSTREAM | AV_PIX_FMT_FLAG_FLOAT;
    const AVComponentDescriptor *first = format->comp;
    bool is_gray = format->nb_components < HR_PICTURE_COMPONENTS;
    if (format->flags & unsupported || first->depth < 8 || first->depth + first->shift > 16 ||
        (!is_gray && first->shift != format->comp[1].shift)) {
        return hr_fail(HR_BAD_SAMPLE, "the pixel format %s is not supported", format->name);
    }
    *picture = (hr_picture){
        .width = frame->width,
        .height = frame->height,
        .bits = first->depth + first->shift,
        .depth = first->depth,
        .chroma_shift_x = format->log2_chroma_w,
        .chroma_shift_y = format->log2_chroma_h,
        .coding = hr_picture_coding_of(frame->colorspace, is_full_range(frame, format),
                                       video->index->coding),
    };
    if (is_gray || format->flags & AV_PIX_FMT_FLAG_RGB) {
        picture->coding.matrix = is_gray ? HR_MATRIX_GRAY : HR_MATRIX_RGB;
    }
    for (int i = 0; i < HR_PICTURE_COMPONENTS; i++) {
        const AVComponentDescriptor *from = is_gray ? first : &format->comp[i];
        picture->components[i] = (hr_component){frame->data[from->plane] + from->offset,
                                                frame->linesize[from->plane], from->step};
    }
    return HR_OK;
}

static hr_status deliver(hr_video *video, hr_frame_sink sink) {
    const AVFrame *frame = video->frame;
    if (frame->pts < video->key_frame) {
        return HR_OK;
    }
    /* H.264's decoder holds back the frames of a gradual refresh until they are whole. It would do
     * the same to those after a whole key in an open GOP, if they are drained early. */
    if (frame->pts == video->key_frame && frame->pict_type == AV_PICTURE_TYPE_I &&
        video->index->codec == HR_CODEC_H264) {
        video->decoder->flags |= AV_CODEC_FLAG_OUTPUT_CORRUPT;
    }
    if (frame->decode_error_flags) {
        return hr_fail(HR_BAD_SAMPLE, "the video is damaged at frame %d", (int)frame->pts);
    }
    if (frame->pts < 0 || frame->pts >= video->index->frame_count) {
        return HR_OK;
    }
    if (frame->pts < video->last_frame) {
        return hr_fail(HR_BAD_SAMPLE, "the file's times are out of order at frame %d",
                       (int)frame->pts);
    }
    video->last_frame = frame->pts;
    hr_picture picture;
    HR_TRY(describe(video, &picture));
    return sink.take(sink.context, (int32_t)frame->pts, &picture);
}

/* No packet means the end. */
static hr_status exchange(hr_video *video, const AVPacket *packet, hr_frame_sink sink) {
    int error = avcodec_send_packet(video->decoder, packet);
    while (error >= 0 && (error = avcodec_receive_frame(video->decoder, video->frame)) >= 0) {
        HR_TRY(deliver(video, sink));
    }
    if (error == AVERROR(EAGAIN) || error == AVERROR_EOF ||
        (packet && packet->pts < video->key_frame && packet->pts != HR_NO_FRAME)) {
        return HR_OK;
    }
    return hr_media_fail(&video->demuxer.input, error, "the video is damaged");
}

hr_status hr_video_decode(hr_video *video, bool is_wanted, hr_frame_sink sink) {
    if (!video->decoder) {
        video->frame = av_frame_alloc();
        HR_TRY(video->frame ? hr_open_video_decoder(&video->demuxer, &video->decoder)
                            : hr_fail_no_memory());
    }
    HR_TRY(read_packet(video));
    AVPacket *packet = video->demuxer.packet;
    /* The frame comes out with its number. */
    packet->pts = hr_video_packets(video->index)[video->demuxer.number].frame;
    packet->dts = AV_NOPTS_VALUE;
    packet->flags &= ~AV_PKT_FLAG_DISCARD;
    bool may_skip = !is_wanted && packet->pts != HR_NO_FRAME && video->index->can_skip_frames;
    video->decoder->skip_frame = may_skip ? AVDISCARD_NONREF : AVDISCARD_DEFAULT;
    return exchange(video, packet, sink);
}

hr_status hr_video_drain(hr_video *video, hr_frame_sink sink) {
    return exchange(video, NULL, sink);
}

/* Gives H.264 and HEVC start codes, and puts their parameter sets into the stream. */
static int open_filter(hr_video *video) {
    static const char *const names[HR_CODEC_AV1 + 1] = {
        [HR_CODEC_H264] = "h264_mp4toannexb",
        [HR_CODEC_HEVC] = "hevc_mp4toannexb",
    };
    const char *name = names[video->index->codec] ? names[video->index->codec] : "null";
    int error = av_bsf_list_parse_str(name, &video->filter);
    if (error >= 0) {
        video->filter->time_base_in = video->demuxer.stream->time_base;
        error = avcodec_parameters_copy(video->filter->par_in, video->demuxer.stream->codecpar);
    }
    return error < 0 ? error : av_bsf_init(video->filter);
}

hr_status hr_video_read(hr_video *video, hr_bytes *packet) {
    HR_TRY(read_packet(video));
    AVPacket *filtered = video->demuxer.packet;
    int error = video->filter ? 0 : open_filter(video);
    if (error >= 0) {
        error = av_bsf_send_packet(video->filter, filtered);
    }
    if (error >= 0) {
        error = av_bsf_receive_packet(video->filter, filtered);
    }
    *packet = (hr_bytes){filtered->data, (size_t)filtered->size};
    return error < 0 ? hr_media_fail(&video->demuxer.input, error, "the video is damaged") : HR_OK;
}
