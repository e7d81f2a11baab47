/* Finds a file's entry points, by skipping through its stream without decoding AC values. */
#ifndef HR_CODECS_JPEG_CPU_SEARCH_H
#define HR_CODECS_JPEG_CPU_SEARCH_H

#include "codecs/jpeg/cpu/huffman.h"

/* Gives the entries among the first `mcu_count` MCUs. `found` is false where the data ends before
 * those MCUs do, a restart marker is out of place, or an entry does not fit. */
hr_status hr_jpeg_search_entries(const hr_jpeg_header *header, const hr_jpeg_tables *tables,
                                 const hr_jpeg_stream *stream, int32_t mcu_count, hr_arena *scratch,
                                 hr_jpeg_entry *entries, bool *found);

#endif
