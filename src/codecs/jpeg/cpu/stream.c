#include "codecs/jpeg/cpu/stream.h"

#include "codecs/jpeg/cpu/routines.h"
#include "codecs/jpeg/markers.h"

/* At a marker, passes it if it is the one that ends this interval. */
static bool take_restart_marker(hr_jpeg_copy *copy, int32_t interval) {
    const uint8_t *code = copy->from;
    while (*code == HR_JPEG_MARK) {
        code++;
    }
    copy->from = code + 1;
    return *code == HR_JPEG_RST0 + interval % (HR_JPEG_RST7 - HR_JPEG_RST0 + 1);
}

static int32_t count_intervals(const hr_jpeg_header *header) {
    int32_t mcus = hr_jpeg_mcus_across(header) * hr_jpeg_mcus_down(header);
    return header->restart_interval ? HR_DIVIDE_UP(mcus, header->restart_interval) : 1;
}

hr_status hr_jpeg_read_stream(const hr_jpeg_header *header, const uint8_t *file,
                              uint32_t wanted_bits, hr_arena *scratch, hr_jpeg_stream *stream) {
    const uint8_t *scan_end = file + header->scan_end;
    size_t wanted = HR_MIN(wanted_bits / 8 + 1, header->scan_end - header->scan_begin);
    int32_t intervals = count_intervals(header);
    uint8_t *bytes = hr_arena_allocate(scratch, wanted + HR_JPEG_STREAM_PADDING);
    uint32_t *ends = hr_arena_allocate(scratch, intervals * sizeof *ends);
    if (!bytes || !ends) {
        return HR_NO_MEMORY;
    }
    const hr_jpeg_routines *routines = hr_jpeg_best_routines();
    hr_jpeg_copy copy = {.from = file + header->scan_begin, .to = bytes};
    int32_t interval = 0;
    while (copy.from < scan_end && copy.to < bytes + wanted) {
        copy.end = copy.from + HR_MIN(scan_end - copy.from, bytes + wanted - copy.to);
        routines->unstuff(&copy);
        if (copy.from < copy.end) {
            if (interval + 1 == intervals || !take_restart_marker(&copy, interval)) {
                break;
            }
            ends[interval++] = (copy.to - bytes) * 8;
        }
    }
    memset(copy.to, 0, HR_JPEG_STREAM_PADDING);
    ends[interval] = (copy.to - bytes) * 8;
    *stream = (hr_jpeg_stream){bytes, ends[interval], ends, interval + 1};
    return HR_OK;
}
