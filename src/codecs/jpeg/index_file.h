/* The stored form of the index, which docs/jpeg-index.md describes. */
#ifndef HR_CODECS_JPEG_INDEX_FILE_H
#define HR_CODECS_JPEG_INDEX_FILE_H

#include "codecs/jpeg/index.h"

/* Adds the file's records, as far as there is room. A missing file has none. After a failure the
 * index is sound, and has the records that came before the fault. */
hr_status hr_jpeg_index_load(hr_jpeg_index *index, const char *path);

/* Replaces the file in one step, keeping its sound records of other files. */
hr_status hr_jpeg_index_save(hr_jpeg_index *index, const char *path);

#endif
