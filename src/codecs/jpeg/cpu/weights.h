/* The factors of arithmetic.h, multiplied out for vectors of 16-bit lanes. */
#ifndef HR_CODECS_JPEG_CPU_WEIGHTS_H
#define HR_CODECS_JPEG_CPU_WEIGHTS_H

#include "codecs/jpeg/arithmetic.h"

#define HR_JPEG_ONE (1 << HR_JPEG_IDCT_BITS)
#define HR_JPEG_SHARED_15 (HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_15)
#define HR_JPEG_SHARED_37 (HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_37)

/* hr_jpeg_idct_pass() as a matrix: the weight of each input in each of the first four outputs.
 * The other four mirror them, with the odd inputs negated. */
static const int16_t hr_jpeg_idct_weights[HR_JPEG_BLOCK_SIDE][4] = {
    {HR_JPEG_ONE, HR_JPEG_ONE, HR_JPEG_ONE, HR_JPEG_ONE},
    {HR_JPEG_SHARED_15 + HR_JPEG_IDCT_17 + HR_JPEG_IDCT_1, HR_JPEG_IDCT_1357, HR_JPEG_SHARED_15,
     HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_17},
    {HR_JPEG_IDCT_26 + HR_JPEG_IDCT_2, HR_JPEG_IDCT_26, -HR_JPEG_IDCT_26,
     -HR_JPEG_IDCT_26 - HR_JPEG_IDCT_2},
    {HR_JPEG_IDCT_1357, HR_JPEG_SHARED_37 + HR_JPEG_IDCT_35 + HR_JPEG_IDCT_3,
     HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_35, HR_JPEG_SHARED_37},
    {HR_JPEG_ONE, -HR_JPEG_ONE, -HR_JPEG_ONE, HR_JPEG_ONE},
    {HR_JPEG_SHARED_15, HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_35,
     HR_JPEG_SHARED_15 + HR_JPEG_IDCT_35 + HR_JPEG_IDCT_5, HR_JPEG_IDCT_1357},
    {HR_JPEG_IDCT_26, HR_JPEG_IDCT_26 + HR_JPEG_IDCT_6, -HR_JPEG_IDCT_26 - HR_JPEG_IDCT_6,
     -HR_JPEG_IDCT_26},
    {HR_JPEG_IDCT_1357 + HR_JPEG_IDCT_17, HR_JPEG_SHARED_37, HR_JPEG_IDCT_1357,
     HR_JPEG_SHARED_37 + HR_JPEG_IDCT_17 + HR_JPEG_IDCT_7},
};

/* With 15 fractional bits, and less one where they exceed it. Red's loses a bit, which changes
 * none of its 256 results. */
enum {
    HR_JPEG_SHORT_BITS = 15,
    HR_JPEG_SHORT_RED = HR_JPEG_RED_PER_CR / 2 - (1 << HR_JPEG_SHORT_BITS),
    HR_JPEG_SHORT_GREEN_CB = HR_JPEG_GREEN_PER_CB / 2,
    HR_JPEG_SHORT_GREEN_CR = HR_JPEG_GREEN_PER_CR / 2,
    HR_JPEG_SHORT_BLUE = HR_JPEG_BLUE_PER_CB / 2 - (1 << HR_JPEG_SHORT_BITS),
};

#endif
