/* A stand-in for the driver's libnvcuvid, made of FFmpeg's decoders. It shows that packets, numbers
 * and surfaces are handled as the headers describe them, and nothing about a real engine. */
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_nvcuvid.h>
#include <libavcodec/avcodec.h>
#include <libavutil/pixdesc.h>
#include <stdbool.h>
#include <stdlib.h>

#define MACROBLOCK 16
#define PITCH_ALIGNMENT 256
#define SMALLEST_SIDE 48
#define LARGEST_SIDE 4096
#define MOST_MACROBLOCKS 8192
#define SURFACES 4
#define FAILURE ((CUresult)1)

typedef struct parser {
    CUVIDPARSERPARAMS settings;
    AVCodecContext *context;
    AVFrame *frame;
    bool has_begun;
} parser;

typedef struct decoder {
    CUVIDDECODECREATEINFO settings;
    unsigned pitch;
    bool is_damaged;
    _Alignas(uint16_t) uint8_t surface[];
} decoder;

tcuvidCreateVideoParser cuvidCreateVideoParser;
tcuvidParseVideoData cuvidParseVideoData;
tcuvidDestroyVideoParser cuvidDestroyVideoParser;
tcuvidGetDecoderCaps cuvidGetDecoderCaps;
tcuvidCreateDecoder cuvidCreateDecoder;
tcuvidDestroyDecoder cuvidDestroyDecoder;
tcuvidDecodePicture cuvidDecodePicture;
tcuvidGetDecodeStatus cuvidGetDecodeStatus;
tcuvidMapVideoFrame64 cuvidMapVideoFrame64;
tcuvidUnmapVideoFrame64 cuvidUnmapVideoFrame64;

CUresult cuvidCreateVideoParser(CUvideoparser *handle, CUVIDPARSERPARAMS *settings) {
    static const enum AVCodecID ids[cudaVideoCodec_NumCodecs] = {
        [cudaVideoCodec_H264] = AV_CODEC_ID_H264, [cudaVideoCodec_HEVC] = AV_CODEC_ID_HEVC,
        [cudaVideoCodec_VP8] = AV_CODEC_ID_VP8,   [cudaVideoCodec_VP9] = AV_CODEC_ID_VP9,
        [cudaVideoCodec_AV1] = AV_CODEC_ID_AV1,
    };
    const AVCodec *codec = avcodec_find_decoder(ids[settings->CodecType]);
    parser *made = *handle = malloc(sizeof *made);
    *made = (parser){*settings, avcodec_alloc_context3(codec), av_frame_alloc(), false};
    made->context->thread_count = 1;
    made->context->strict_std_compliance = FF_COMPLIANCE_STRICT;
    return avcodec_open2(made->context, codec, NULL) < 0 ? FAILURE : CUDA_SUCCESS;
}

CUresult cuvidDestroyVideoParser(CUvideoparser handle) {
    parser *old = handle;
    av_frame_free(&old->frame);
    avcodec_free_context(&old->context);
    free(old);
    return CUDA_SUCCESS;
}

static CUVIDEOFORMAT format_of(const AVFrame *frame, cudaVideoCodec codec) {
    const AVPixFmtDescriptor *pixels = av_pix_fmt_desc_get(frame->format);
    int alignment = codec == cudaVideoCodec_H264 ? MACROBLOCK : 1;
    return (CUVIDEOFORMAT){
        .codec = codec,
        .progressive_sequence = 1,
        .bit_depth_luma_minus8 = pixels->comp[0].depth - 8,
        .bit_depth_chroma_minus8 = pixels->comp[0].depth - 8,
        .min_num_decode_surfaces = SURFACES,
        .coded_width = FFALIGN(frame->width, alignment),
        .coded_height = FFALIGN(frame->height, alignment),
        .display_area = {0, 0, frame->width, frame->height},
        .chroma_format =
            pixels->log2_chroma_h ? cudaVideoChromaFormat_420 : cudaVideoChromaFormat_444,
        .video_signal_description = {.video_full_range_flag =
                                         frame->color_range == AVCOL_RANGE_JPEG,
                                     .matrix_coefficients = frame->colorspace},
    };
}

/* The decoded frame stands in for the picture's bits. */
static bool announce(parser *self) {
    const CUVIDPARSERPARAMS *client = &self->settings;
    CUVIDEOFORMAT format = format_of(self->frame, client->CodecType);
    CUVIDPICPARAMS picture = {.pBitstreamData = (const unsigned char *)self->frame};
    CUVIDPARSERDISPINFO shown = {.progressive_frame = 1, .timestamp = self->frame->pts};
    self->has_begun = self->has_begun || client->pfnSequenceCallback(client->pUserData, &format);
    return self->has_begun && client->pfnDecodePicture(client->pUserData, &picture) &&
           client->pfnDisplayPicture(client->pUserData, &shown);
}

CUresult cuvidParseVideoData(CUvideoparser handle, CUVIDSOURCEDATAPACKET *data) {
    parser *self = handle;
    AVPacket *packet = data->flags & CUVID_PKT_ENDOFSTREAM ? NULL : av_packet_alloc();
    if (packet) {
        packet->data = (uint8_t *)data->payload;
        packet->size = (int)data->payload_size;
        packet->pts = data->timestamp;
    }
    bool is_sound = avcodec_send_packet(self->context, packet) >= 0;
    av_packet_free(&packet);
    while (is_sound && avcodec_receive_frame(self->context, self->frame) >= 0) {
        is_sound = announce(self);
    }
    return is_sound ? CUDA_SUCCESS : FAILURE;
}

CUresult cuvidGetDecoderCaps(CUVIDDECODECAPS *can) {
    can->bIsSupported = can->eCodecType != cudaVideoCodec_H264 || can->nBitDepthMinus8 == 0;
    can->nMinWidth = can->nMinHeight = SMALLEST_SIDE;
    can->nMaxWidth = can->nMaxHeight = LARGEST_SIDE;
    can->nMaxMBCount = MOST_MACROBLOCKS;
    return CUDA_SUCCESS;
}

CUresult cuvidCreateDecoder(CUvideodecoder *handle, CUVIDDECODECREATEINFO *settings) {
    unsigned pitch =
        FFALIGN(settings->ulTargetWidth << (settings->bitDepthMinus8 > 0), PITCH_ALIGNMENT);
    decoder *made = *handle = calloc(1, sizeof *made + pitch * settings->ulTargetHeight * 3 / 2);
    *made = (decoder){.settings = *settings, .pitch = pitch};
    return CUDA_SUCCESS;
}

CUresult cuvidDestroyDecoder(CUvideodecoder handle) {
    free(handle);
    return CUDA_SUCCESS;
}

CUresult cuvidDecodePicture(CUvideodecoder handle, CUVIDPICPARAMS *picture) {
    decoder *self = handle;
    const AVFrame *frame = (const AVFrame *)picture->pBitstreamData;
    unsigned long extra_bits = self->settings.bitDepthMinus8;
    for (int plane = 0; plane < 3; plane++) {
        int halves = plane > 0;
        for (int64_t y = 0; y < frame->height >> halves; y++) {
            const uint8_t *from = frame->data[plane] + y * frame->linesize[plane];
            uint8_t *to =
                self->surface + (y + halves * self->settings.ulTargetHeight) * self->pitch;
            for (int x = 0; x < frame->width >> halves; x++) {
                int place = halves ? 2 * x + plane - 1 : x;
                if (extra_bits > 0) {
                    ((uint16_t *)to)[place] = ((const uint16_t *)from)[x] << (8 - extra_bits);
                } else {
                    to[place] = from[x];
                }
            }
        }
    }
    self->is_damaged = frame->decode_error_flags != 0;
    return CUDA_SUCCESS;
}

CUresult cuvidGetDecodeStatus(CUvideodecoder handle, int picture, CUVIDGETDECODESTATUS *report) {
    (void)picture;
    report->decodeStatus = ((decoder *)handle)->is_damaged ? cuvidDecodeStatus_Error_Concealed
                                                           : cuvidDecodeStatus_Success;
    return CUDA_SUCCESS;
}

CUresult cuvidMapVideoFrame64(CUvideodecoder handle, int picture, unsigned long long *address,
                              unsigned *pitch, CUVIDPROCPARAMS *settings) {
    (void)picture, (void)settings;
    *address = (uintptr_t)((decoder *)handle)->surface;
    *pitch = ((decoder *)handle)->pitch;
    return CUDA_SUCCESS;
}

CUresult cuvidUnmapVideoFrame64(CUvideodecoder handle, unsigned long long address) {
    return address == (uintptr_t)((decoder *)handle)->surface ? CUDA_SUCCESS : FAILURE;
}
