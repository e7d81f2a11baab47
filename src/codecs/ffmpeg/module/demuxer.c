#include "codecs/ffmpeg/module/demuxer.h"

#include <libavutil/avstring.h>

/* Reading on is cheaper than a seek, up to this many packets. */
#define NEAR_PACKETS 8

/* Containers seek by different clocks, and may land late. Each attempt aims this many packets
 * before the target. */
static const int32_t seek_margins[] = {0, 32, 512};

bool hr_demuxer_is(const hr_demuxer *demuxer, const char *names) {
    return av_match_list(demuxer->input.format->iformat->name, names, ',');
}

static int table_size(AVStream *stream) {
#if LIBAVFORMAT_VERSION_MAJOR < 59
    return stream->nb_index_entries;
#else
    return avformat_index_get_entries_count(stream);
#endif
}

static AVIndexEntry table_entry(AVStream *stream, int number) {
#if LIBAVFORMAT_VERSION_MAJOR < 59
    return stream->index_entries[number];
#else
    return *avformat_index_get_entry(stream, number);
#endif
}

/* An MP4's table is not whole where fragments follow, or where it lacks the table of keys, so that
 * all packets seem to be one. */
static bool has_whole_table(const hr_demuxer *demuxer) {
    AVStream *stream = demuxer->stream;
    int last = table_size(stream) - 1;
    if (!hr_demuxer_is(demuxer, "mov") || stream->nb_frames == 0 || last < 1 ||
        stream->codecpar->codec_id == AV_CODEC_ID_VP8 ||
        table_entry(stream, 1).flags & AVINDEX_KEYFRAME) {
        return false;
    }
    double span =
        (double)table_entry(stream, last).timestamp - (double)table_entry(stream, 0).timestamp;
    return (double)stream->duration <= span + 2 * span / last;
}

hr_status hr_demuxer_check_length(const hr_demuxer *demuxer) {
    int last = table_size(demuxer->stream) - 1;
    if (hr_demuxer_is(demuxer, "mov") && last >= 0) {
        AVIndexEntry entry = table_entry(demuxer->stream, last);
        if (entry.pos > demuxer->input.source.size - entry.size) {
            return hr_fail(HR_BAD_SAMPLE, "the file is cut short");
        }
    }
    return HR_OK;
}

static bool is_video(const AVStream *stream) {
    return stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
           !(stream->disposition & AV_DISPOSITION_ATTACHED_PIC);
}

/* Some formats tell of a stream only with its first packet. */
static void choose_stream(hr_demuxer *demuxer) {
    const AVFormatContext *format = demuxer->input.format;
    for (unsigned i = 0; i < format->nb_streams && !demuxer->stream; i++) {
        demuxer->stream = is_video(format->streams[i]) ? format->streams[i] : NULL;
    }
    for (unsigned i = 0; i < format->nb_streams && demuxer->stream; i++) {
        if (format->streams[i] != demuxer->stream) {
            format->streams[i]->discard = AVDISCARD_ALL;
        }
    }
}

int hr_demuxer_read(hr_demuxer *demuxer) {
    if (demuxer->is_held) {
        demuxer->is_held = false;
        return 0;
    }
    AVPacket *packet = demuxer->packet;
    do {
        av_packet_unref(packet);
        int error = av_read_frame(demuxer->input.format, packet);
        if (error < 0 || demuxer->input.read_failure != HR_OK) {
            return demuxer->input.read_failure != HR_OK ? AVERROR(EIO) : error;
        }
        if (!demuxer->stream) {
            choose_stream(demuxer);
        }
    } while (!demuxer->stream || packet->stream_index != demuxer->stream->index ||
             packet->size == 0);
    demuxer->number++;
    return 0;
}

hr_status hr_demuxer_open(hr_demuxer *demuxer, const hr_media_source *source) {
    *demuxer = (hr_demuxer){.packet = av_packet_alloc(), .number = -1};
    if (!demuxer->packet) {
        return hr_fail_no_memory();
    }
    HR_TRY(hr_media_open(&demuxer->input, source));
    choose_stream(demuxer);
    demuxer->has_whole_table = demuxer->stream && has_whole_table(demuxer);
    demuxer->input.format->flags |= demuxer->has_whole_table ? AVFMT_FLAG_NOPARSE : 0;
    int error = hr_demuxer_read(demuxer);
    if (error < 0) {
        return hr_media_fail(&demuxer->input, error, "the file has no video");
    }
    demuxer->is_held = true;
    return HR_OK;
}

void hr_demuxer_close(hr_demuxer *demuxer) {
    av_packet_free(&demuxer->packet);
    hr_media_close(&demuxer->input);
}

/* Seeks to `stamp`, and reads up to the target. False leaves the demuxer lost. */
static bool land(hr_demuxer *demuxer, int64_t stamp, const hr_video_packet *target) {
    if (stamp == AV_NOPTS_VALUE || av_seek_frame(demuxer->input.format, demuxer->stream->index,
                                                 stamp, AVSEEK_FLAG_BACKWARD) < 0) {
        return false;
    }
    demuxer->is_held = false;
    const AVPacket *packet = demuxer->packet;
    while (hr_demuxer_read(demuxer) == 0 && packet->pos <= target->position) {
        if (packet->pos == target->position && packet->size == target->size &&
            hr_packet_stamp(packet) == target->stamp) {
            return true;
        }
    }
    return false;
}

static hr_status read_up_to(hr_demuxer *demuxer, int32_t number) {
    while (demuxer->number < number) {
        int error = hr_demuxer_read(demuxer);
        if (error < 0) {
            return hr_media_fail(&demuxer->input, error, "cannot seek");
        }
    }
    demuxer->is_held = true;
    return HR_OK;
}

hr_status hr_demuxer_seek(hr_demuxer *demuxer, const hr_video_index *index, int32_t number) {
    int32_t ahead = number - demuxer->number - (demuxer->is_held ? 0 : 1);
    if (ahead >= 0 && ahead <= NEAR_PACKETS) {
        return read_up_to(demuxer, number);
    }
    const hr_video_packet *packets = hr_video_packets(index);
    for (int i = 0; i < HR_COUNT(seek_margins) && seek_margins[i] < number; i++) {
        if (land(demuxer, packets[number - seek_margins[i]].stamp, &packets[number])) {
            demuxer->number = number;
            demuxer->is_held = true;
            return HR_OK;
        }
    }
    HR_TRY(demuxer->input.read_failure);
    /* Counting from the start is exact in every format. */
    hr_media_source source = demuxer->input.source;
    hr_demuxer_close(demuxer);
    HR_TRY(hr_demuxer_open(demuxer, &source));
    return read_up_to(demuxer, number);
}
