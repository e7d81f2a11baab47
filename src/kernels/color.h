/* The colour spaces that decoders deliver, from 8-bit RGB, in integers that every device shares. */
#ifndef HR_KERNELS_COLOR_H
#define HR_KERNELS_COLOR_H

#include "base/common.h"
#include "headrace/core.h"

HR_INLINE int hr_color_channels(hr_color color) {
    return color == HR_COLOR_GRAY ? 1 : 3;
}

/* BT.601's weights. A JPEG's grey is its own luma instead. */
enum {
    HR_LUMA_BITS = 16,
    HR_LUMA_RED = 19595,
    HR_LUMA_GREEN = 38470,
    HR_LUMA_BLUE = 7471
};

HR_INLINE uint16_t hr_luma(uint32_t red, uint32_t green, uint32_t blue) {
    uint32_t sum = HR_LUMA_RED * red + HR_LUMA_GREEN * green + HR_LUMA_BLUE * blue;
    return (uint16_t)((sum + (1 << (HR_LUMA_BITS - 1))) >> HR_LUMA_BITS);
}

HR_INLINE uint8_t hr_rgb_to_gray(int red, int green, int blue) {
    return (uint8_t)hr_luma(red, green, blue);
}

/* Writes hr_color_channels() bytes. YCbCr has BT.601's limited range. */
HR_INLINE void hr_store_color(uint8_t *pixel, hr_color color, int red, int green, int blue) {
    if (color == HR_COLOR_GRAY) {
        pixel[0] = hr_rgb_to_gray(red, green, blue);
    } else if (color == HR_COLOR_YCBCR) {
        pixel[0] = (uint8_t)(16 + ((16829 * red + 33039 * green + 6416 * blue + 32768) >> 16));
        pixel[1] = (uint8_t)(128 + ((-9714 * red - 19070 * green + 28784 * blue + 32768) >> 16));
        pixel[2] = (uint8_t)(128 + ((28784 * red - 24103 * green - 4681 * blue + 32768) >> 16));
    } else {
        pixel[0] = (uint8_t)(color == HR_COLOR_BGR ? blue : red);
        pixel[1] = (uint8_t)green;
        pixel[2] = (uint8_t)(color == HR_COLOR_BGR ? red : blue);
    }
}

#endif
