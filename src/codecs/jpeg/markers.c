#include "codecs/jpeg/markers.h"

#include <string.h>

size_t hr_jpeg_find_end(const uint8_t *file, size_t begin, size_t size) {
    while (size > begin + 1) {
        const uint8_t *code = memrchr(file + begin + 1, HR_JPEG_EOI, size - begin - 1);
        if (!code) {
            break;
        }
        size = code - file;
        if (code[-1] == HR_JPEG_MARK) {
            return size - 1;
        }
    }
    return 0;
}

size_t hr_jpeg_find_marker(const uint8_t *file, size_t begin, size_t size) {
    const uint8_t *next = file + begin;
    const uint8_t *last = file + size - 1;
    while (next < last) {
        const uint8_t *mark = memchr(next, HR_JPEG_MARK, last - next);
        if (!mark) {
            break;
        }
        next = mark + 1;
        bool is_restart = *next >= HR_JPEG_RST0 && *next <= HR_JPEG_RST7;
        if (*next != 0 && *next != HR_JPEG_MARK && !is_restart) {
            return next - file;
        }
    }
    return 0;
}

bool hr_jpeg_scan_reaches_end(const uint8_t *file, size_t begin, size_t size) {
    size_t code = hr_jpeg_find_marker(file, begin, size);
    return code != 0 && file[code] == HR_JPEG_EOI;
}
