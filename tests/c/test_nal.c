#include <string.h>

#include "check.h"
#include "codecs/video/nal.h"

int main(void) {
    /* A delimiter, padding, and a key picture with escaped zeros. */
    uint8_t packet[] = {0,    0, 0, 1, 0x09, 0xF0, 0, 0, 0, 0, 0, 1,
                        0x65, 7, 0, 0, 3,    0,    0, 3, 1, 9, 9};
    hr_bytes bytes = {packet, sizeof packet};
    CHECK(hr_packet_traits_of(HR_CODEC_H264, bytes).is_entry);
    CHECK(!hr_packet_has_gap(HR_CODEC_H264, bytes));

    const int picture = 13;
    memset(packet + picture, 0, sizeof packet - picture - 1);
    CHECK(hr_packet_has_gap(HR_CODEC_H264, bytes));
    CHECK(hr_packet_has_gap(HR_CODEC_HEVC, bytes));
    CHECK(!hr_packet_has_gap(HR_CODEC_VP9, bytes));
    return 0;
}
