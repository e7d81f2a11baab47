/* The markers that divide a JPEG file. Each follows one or more bytes of HR_JPEG_MARK. */
#ifndef HR_CODECS_JPEG_MARKERS_H
#define HR_CODECS_JPEG_MARKERS_H

#include "base/common.h"

enum {
    HR_JPEG_SOF_BASELINE = 0xC0,
    HR_JPEG_SOF_EXTENDED = 0xC1,
    HR_JPEG_SOF_PROGRESSIVE = 0xC2,
    HR_JPEG_DHT = 0xC4,
    HR_JPEG_RST0 = 0xD0,
    HR_JPEG_RST7 = 0xD7,
    HR_JPEG_SOI = 0xD8,
    HR_JPEG_EOI = 0xD9,
    HR_JPEG_SOS = 0xDA,
    HR_JPEG_DQT = 0xDB,
    HR_JPEG_DRI = 0xDD,
    HR_JPEG_APP0 = 0xE0,
    HR_JPEG_APP14 = 0xEE,
    HR_JPEG_APP15 = 0xEF,
    HR_JPEG_COM = 0xFE,
    HR_JPEG_MARK = 0xFF,
};

/* The offset of the last end marker that lies at `begin` or later, or 0 where there is none. */
size_t hr_jpeg_find_end(const uint8_t *file, size_t begin, size_t size);

/* The offset of the code of the first marker from `begin` on that is no restart, or 0. */
size_t hr_jpeg_find_marker(const uint8_t *file, size_t begin, size_t size);

/* Whether the scan at `begin` runs up to an end marker, with no marker but restarts on the way.
 * If not, the end marker may belong to something else, such as a second image after a cut. */
bool hr_jpeg_scan_reaches_end(const uint8_t *file, size_t begin, size_t size);

#endif
