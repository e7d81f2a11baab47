/* The limits that users can adjust. docs/limits.md lists them, and the fixed ones too. */
#ifndef HR_BASE_LIMITS_H
#define HR_BASE_LIMITS_H

#include "base/status.h"

typedef enum hr_limit_id {
    HR_LIMIT_IMAGE_PIXELS,
    HR_LIMIT_AUDIO_SAMPLES,
    HR_LIMIT_VIDEO_FRAMES,
    HR_LIMIT_VIDEO_PIXELS,
    HR_LIMIT_SEQUENCE_FRAMES,
    HR_LIMIT_SAMPLE_BYTES,
    HR_LIMIT_FILE_BYTES,
    HR_LIMIT_LABEL_FILE_BYTES,
    HR_LIMIT_RECORD_BYTES,
    HR_LIMIT_CHECKPOINT_BYTES,
    HR_LIMIT_SET_SAMPLES,
    HR_LIMIT_PATTERN_NAMES,
    HR_LIMIT_JSON_DEPTH,
    HR_LIMIT_FOLDER_DEPTH,
    HR_LIMIT_GRAPH_NODES,
    HR_LIMIT_BUFFER_SAMPLES,
    HR_LIMIT_COUNT,
} hr_limit_id;

/* Ceilings that other code's arithmetic counts on. No sample is larger than the first, so sums of
 * sizes and products with small numbers cannot overflow. */
#define HR_MAX_SAMPLE_BYTES ((int64_t)1 << 36)
#define HR_MAX_SAMPLES ((int64_t)1 << 38)
#define HR_MAX_VIDEO_FRAMES (1 << 30)

int64_t hr_limit(hr_limit_id id);

/* Adds the limit's value and name to this thread's message, and how to raise it. */
void hr_explain_limit(hr_limit_id id);

/* The text says what was found, as in "the file has %d bytes". */
#define hr_fail_limit(status, id, ...) (hr_set_message(__VA_ARGS__), hr_explain_limit(id), (status))

#endif
