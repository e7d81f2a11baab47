/* Entry points: the decoder's state at every few MCUs, from which a region can be decoded alone. */
#ifndef HR_CODECS_JPEG_ENTRY_H
#define HR_CODECS_JPEG_ENTRY_H

#include "codecs/jpeg/header.h"

/* Entry k is at MCU k * HR_JPEG_ENTRY_MCUS, in raster order. */
#define HR_JPEG_ENTRY_MCUS 8

#define HR_JPEG_ENTRY_POSITION_BITS 28
#define HR_JPEG_ENTRY_DC_BITS 12

/* The low bits give the MCU's first bit, counted from scan_begin with stuffed zeros and restart
 * markers left out. Above them are the three DC predictors that the MCU starts with. */
typedef uint64_t hr_jpeg_entry;

HR_INLINE int32_t hr_jpeg_mcus_across(const hr_jpeg_header *header) {
    return HR_DIVIDE_UP(header->width, 8 * header->luma_across);
}

HR_INLINE int32_t hr_jpeg_mcus_down(const hr_jpeg_header *header) {
    return HR_DIVIDE_UP(header->height, 8 * header->luma_down);
}

HR_INLINE int32_t hr_jpeg_entry_count(const hr_jpeg_header *header) {
    int32_t mcus = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    return HR_DIVIDE_UP(mcus, HR_JPEG_ENTRY_MCUS);
}

/* False where a value does not fit: such a file is left out of the index. */
HR_INLINE bool hr_jpeg_entry_pack(uint32_t position, const int32_t dc[HR_JPEG_MAX_COMPONENTS],
                                  hr_jpeg_entry *entry) {
    bool fits = position >> HR_JPEG_ENTRY_POSITION_BITS == 0;
    *entry = position;
    for (int component = 0; component < HR_JPEG_MAX_COMPONENTS; component++) {
        uint32_t biased = (uint32_t)dc[component] + (1U << (HR_JPEG_ENTRY_DC_BITS - 1));
        fits = fits && biased >> HR_JPEG_ENTRY_DC_BITS == 0;
        *entry |= (uint64_t)biased
                  << (HR_JPEG_ENTRY_POSITION_BITS + component * HR_JPEG_ENTRY_DC_BITS);
    }
    return fits;
}

HR_INLINE uint32_t hr_jpeg_entry_position(hr_jpeg_entry entry) {
    return (uint32_t)entry & ((1U << HR_JPEG_ENTRY_POSITION_BITS) - 1);
}

HR_INLINE int32_t hr_jpeg_entry_dc(hr_jpeg_entry entry, int component) {
    uint64_t field = entry >> (HR_JPEG_ENTRY_POSITION_BITS + component * HR_JPEG_ENTRY_DC_BITS);
    int32_t biased = (int32_t)(field & ((1U << HR_JPEG_ENTRY_DC_BITS) - 1));
    return biased - (1 << (HR_JPEG_ENTRY_DC_BITS - 1));
}

#endif
