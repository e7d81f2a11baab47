#include "codecs/ffmpeg/module/audio.h"

#include <libavcodec/avcodec.h>

#include "codecs/ffmpeg/module/input.h"

/* A module that is built with FFmpeg 5.1 serves 5.0 too, whose frames have no ch_layout. */
static int channels_of(const AVFrame *frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
    return frame->ch_layout.nb_channels;
#else
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    return frame->channels;
#pragma GCC diagnostic pop
#endif
}

typedef struct sound_decoder {
    hr_media_input input;
    const AVStream *stream;
    AVCodecContext *codec;
    AVPacket *packet;
    AVFrame *frame;
} sound_decoder;

static hr_status open_decoder(sound_decoder *decoder, const hr_media_source *source) {
    HR_TRY(hr_media_open(&decoder->input, source));
    AVFormatContext *format = decoder->input.format;
    avformat_find_stream_info(format, NULL); /* what it misses, decoding reports */
    for (unsigned i = 0; i < format->nb_streams; i++) {
        if (!decoder->stream && format->streams[i]->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) {
            decoder->stream = format->streams[i];
        } else {
            format->streams[i]->discard = AVDISCARD_ALL;
        }
    }
    HR_TRY(decoder->input.read_failure);
    if (!decoder->stream) {
        return hr_fail(HR_BAD_SAMPLE, "the file holds no audio");
    }
    const AVCodecParameters *parameters = decoder->stream->codecpar;
    const AVCodec *codec = avcodec_find_decoder(parameters->codec_id);
    if (!codec) {
        return hr_fail(HR_BAD_SAMPLE, "this FFmpeg has no decoder for the audio codec \"%s\"",
                       avcodec_get_name(parameters->codec_id));
    }
    decoder->codec = avcodec_alloc_context3(codec);
    decoder->packet = av_packet_alloc();
    decoder->frame = av_frame_alloc();
    if (!decoder->codec || !decoder->packet || !decoder->frame ||
        avcodec_parameters_to_context(decoder->codec, parameters) < 0) {
        return hr_fail_no_memory();
    }
    decoder->codec->pkt_timebase = decoder->stream->time_base;
    decoder->codec->thread_count = 1;
    int error = avcodec_open2(decoder->codec, codec, NULL);
    return error < 0 ? hr_media_fail(&decoder->input, error, "the audio is damaged") : HR_OK;
}

static void close_decoder(sound_decoder *decoder) {
    av_frame_free(&decoder->frame);
    av_packet_free(&decoder->packet);
    avcodec_free_context(&decoder->codec);
    hr_media_close(&decoder->input);
}

static int feed_packet(sound_decoder *decoder) {
    AVPacket *packet = decoder->packet;
    int error = av_read_frame(decoder->input.format, packet);
    if (error < 0) {
        return error == AVERROR_EOF ? avcodec_send_packet(decoder->codec, NULL) : error;
    }
    if (packet->stream_index == decoder->stream->index) {
        error = packet->flags & AV_PKT_FLAG_CORRUPT ? AVERROR_INVALIDDATA
                                                    : avcodec_send_packet(decoder->codec, packet);
    }
    av_packet_unref(packet);
    return error;
}

/* At the end, the frame has no samples. */
static hr_status next_frame(sound_decoder *decoder) {
    int error = avcodec_receive_frame(decoder->codec, decoder->frame);
    while (error == AVERROR(EAGAIN)) {
        error = feed_packet(decoder);
        error = error < 0 ? error : avcodec_receive_frame(decoder->codec, decoder->frame);
    }
    if ((error < 0 && error != AVERROR_EOF) || decoder->input.read_failure != HR_OK) {
        return hr_media_fail(&decoder->input, error, "the audio is cut short or damaged");
    }
    return HR_OK;
}

static inline float value_at(const uint8_t *data, enum AVSampleFormat packed, int64_t index) {
    switch (packed) {
    case AV_SAMPLE_FMT_FLT:
        return ((const float *)data)[index];
    case AV_SAMPLE_FMT_DBL:
        return (float)((const double *)data)[index];
    case AV_SAMPLE_FMT_U8:
        return (float)(data[index] + INT8_MIN) / -(float)INT8_MIN;
    case AV_SAMPLE_FMT_S16:
        return (float)((const int16_t *)data)[index] / -(float)INT16_MIN;
    case AV_SAMPLE_FMT_S32:
        return (float)((const int32_t *)data)[index] / -(float)INT32_MIN;
    default:
        return (float)((const int64_t *)data)[index] / -(float)INT64_MIN;
    }
}

static hr_status append(const AVFrame *frame, int64_t begin, int64_t end, hr_sound *sound) {
    int channels = sound->channels;
    if (channels_of(frame) != channels || frame->sample_rate != sound->rate) {
        return hr_fail(HR_BAD_SAMPLE, "the audio changes its rate or its number of channels");
    }
    HR_TRY(sound->reserve(sound, end - begin));
    enum AVSampleFormat packed = av_get_packed_sample_fmt(frame->format);
    bool is_planar = av_sample_fmt_is_planar(frame->format);
    float *out = (float *)sound->data + sound->frames * channels;
    for (int channel = 0; channel < channels; channel++) {
        const uint8_t *data = frame->extended_data[is_planar ? channel : 0];
        for (int64_t i = begin; i < end; i++) {
            out[(i - begin) * channels + channel] =
                value_at(data, packed, is_planar ? i : i * channels + channel);
        }
    }
    sound->frames += end - begin;
    return HR_OK;
}

/* Moves from the first frame to one before sample `first`, where timestamps count samples. */
static hr_status skip_ahead(sound_decoder *decoder, int64_t first, int64_t *position) {
    int rate = decoder->frame->sample_rate;
    int64_t origin = decoder->frame->pts;
    int64_t target = first - (int64_t)HR_PREROLL_SECONDS * rate;
    if (target <= 0 || origin == AV_NOPTS_VALUE || llabs(origin) > INT32_MAX ||
        av_cmp_q(decoder->stream->time_base, (AVRational){1, rate}) != 0 ||
        av_seek_frame(decoder->input.format, decoder->stream->index, origin + target,
                      AVSEEK_FLAG_BACKWARD) < 0) {
        return HR_OK;
    }
    avcodec_flush_buffers(decoder->codec);
    HR_TRY(next_frame(decoder));
    int64_t time = decoder->frame->nb_samples > 0 ? decoder->frame->pts : origin + target;
    if (time < origin || time > origin + first) {
        return hr_fail(HR_BAD_SAMPLE, "the audio's timestamps are damaged");
    }
    *position = time - origin;
    return HR_OK;
}

static hr_status decode(sound_decoder *decoder, const hr_sound_request *request, hr_sound *sound) {
    const AVFrame *frame = decoder->frame;
    HR_TRY(next_frame(decoder));
    if (frame->nb_samples == 0 || frame->sample_rate <= 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file holds no audio");
    }
    sound->dtype = HR_FLOAT32;
    sound->channels = channels_of(frame);
    sound->rate = frame->sample_rate;
    int64_t first = hr_frames_in(request->offset, sound->rate);
    int64_t last = first + hr_frames_in(request->duration, sound->rate);
    int64_t position = 0;
    HR_TRY(sound->reserve(sound, 0));
    HR_TRY(skip_ahead(decoder, first, &position));
    while (frame->nb_samples > 0) {
        HR_TRY(append(frame, HR_CLAMP(first - position, 0, frame->nb_samples),
                      HR_CLAMP(last - position, 0, frame->nb_samples), sound));
        position += frame->nb_samples;
        if (position >= last) {
            break;
        }
        HR_TRY(next_frame(decoder));
    }
    return position < first ? hr_fail_offset(request, position, sound->rate) : HR_OK;
}

hr_status hr_ffmpeg_decode_sound(const hr_media_source *source, const hr_sound_request *request,
                                 hr_sound *sound) {
    sound_decoder decoder = {0};
    hr_status status = open_decoder(&decoder, source);
    if (status == HR_OK) {
        status = decode(&decoder, request, sound);
    }
    close_decoder(&decoder);
    return status;
}
