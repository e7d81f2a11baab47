/* What the GPU reports of each JPEG file. */
#ifndef HR_CODECS_JPEG_OUTCOME_H
#define HR_CODECS_JPEG_OUTCOME_H

#include "codecs/jpeg/entry.h"

enum {
    /* The file has damage that our decoder does not reproduce, or its entries are wrong. The
     * pixels are undefined, and the file goes to libjpeg-turbo. */
    HR_JPEG_DECLINED = 1 << 0,
    HR_JPEG_NO_ENTRIES = 1 << 1, /* wanted, but they do not fit, or restart markers serve */
};

/* On the host, and valid once the queue's work has ended. */
typedef struct hr_jpeg_outcome {
    const hr_jpeg_entry *entries; /* where they were wanted and there are no flags */
    uint32_t flags;
} hr_jpeg_outcome;

#endif
