/* From CIE L*a*b*, with a D50 white, to sRGB. */
#ifndef HR_CODECS_LAB_H
#define HR_CODECS_LAB_H

#include "codecs/codec.h"

/* Levels from 0 to 1 span L* from 0 to 100, and a* and b* from -128 to 127. */
hr_pixel hr_pixel_of_lab(const float *levels);

#endif
