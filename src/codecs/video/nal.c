#include "codecs/video/nal.h"

#include <string.h>

enum {
    H264_TYPE_MASK = 0x1F,
    H264_REFERENCE_MASK = 0x60,
    H264_FIRST_SLICE = 1,
    H264_IDR = 5,
    H264_SEI = 6,
    H264_DELIMITER = 9,

    HEVC_TYPE_MASK = 0x3F,
    HEVC_FIRST_ENTRY = 16, /* the even types below it are no references */
    HEVC_LAST_SLICE = 31,
    HEVC_DELIMITER = 35,
    HEVC_SEI = 39,

    /* Units escape their own zeros. A start code has three, and some encoders pad with a few. */
    SHORTEST_GAP = 8,
};

/* The header of the next unit, or NULL. */
static const uint8_t *next_unit(const uint8_t *from, const uint8_t *end) {
    static const uint8_t start_code[] = {0, 0, 1};
    const uint8_t *found = memmem(from, end - from, start_code, sizeof start_code);
    return found && found + sizeof start_code < end ? found + sizeof start_code : NULL;
}

static bool has_units(hr_video_codec codec) {
    return codec == HR_CODEC_H264 || codec == HR_CODEC_HEVC;
}

hr_packet_traits hr_packet_traits_of(hr_video_codec codec, hr_bytes packet) {
    if (!has_units(codec)) {
        return (hr_packet_traits){.is_entry = true};
    }
    const uint8_t *end = (const uint8_t *)packet.data + packet.size;
    bool has_parameters = false;
    for (const uint8_t *unit = next_unit(packet.data, end); unit; unit = next_unit(unit, end)) {
        if (codec == HR_CODEC_H264) {
            int type = *unit & H264_TYPE_MASK;
            if (type >= H264_FIRST_SLICE && type <= H264_IDR) {
                bool is_reference = *unit & H264_REFERENCE_MASK;
                return (hr_packet_traits){!is_reference && !has_parameters, type == H264_IDR};
            }
            has_parameters |= type != H264_SEI && type != H264_DELIMITER;
        } else {
            int type = *unit >> 1 & HEVC_TYPE_MASK;
            if (type <= HEVC_LAST_SLICE) {
                bool is_entry = type >= HEVC_FIRST_ENTRY;
                return (hr_packet_traits){!is_entry && type % 2 == 0 && !has_parameters, is_entry};
            }
            has_parameters |= type != HEVC_SEI && type != HEVC_DELIMITER;
        }
    }
    return (hr_packet_traits){0};
}

bool hr_packet_has_gap(hr_video_codec codec, hr_bytes packet) {
    static const uint8_t gap[SHORTEST_GAP] = {0};
    return has_units(codec) && memmem(packet.data, packet.size, gap, sizeof gap) != NULL;
}
