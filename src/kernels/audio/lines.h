/* A dense array, seen as the lines that run along one of its axes. */
#ifndef HR_KERNELS_AUDIO_LINES_H
#define HR_KERNELS_AUDIO_LINES_H

#include "base/common.h"

typedef struct hr_lines {
    int64_t count;
    int64_t length;
    int64_t stride; /* between a line's elements: the volume of the later axes */
} hr_lines;

HR_INLINE int64_t hr_line_start(hr_lines lines, int64_t line) {
    return line / lines.stride * lines.length * lines.stride + line % lines.stride;
}

#endif
