/* What the writer and the reader of serialized pipelines share. See docs/serialization.md. */
#ifndef HR_GRAPH_FORMAT_H
#define HR_GRAPH_FORMAT_H

#include "base/status.h"
#include "headrace/serialize.h"

#define HR_FORMAT_MAGIC "HEADRACE"
#define HR_FORMAT_MAGIC_BYTES (sizeof HR_FORMAT_MAGIC - 1)
#define HR_FORMAT_FIRST_VERSION 1
#define HR_FORMAT_ON_ERROR_VERSION 2 /* adds on_error and max_bad_samples */
#define HR_FORMAT_VERSION HR_FORMAT_ON_ERROR_VERSION
#define HR_FORMAT_WORD_BYTES sizeof(int64_t)
#define HR_FORMAT_NO_TEXT (-1) /* in place of a length */

typedef enum hr_format_values {
    HR_FORMAT_INTS = 0,
    HR_FORMAT_FLOATS = 1,
    HR_FORMAT_TEXTS = 2,
    HR_FORMAT_EDGE = 3,
} hr_format_values;

static inline hr_status hr_format_check_options(const hr_pipeline_options *options) {
    size_t stored = offsetof(hr_pipeline_options, disabled_rewrites) + sizeof(unsigned);
    return options->struct_size >= stored
               ? HR_OK
               : hr_fail(HR_INVALID, "the options do not start from HR_PIPELINE_DEFAULTS");
}

/* A program that was compiled against earlier headers has a shorter struct. */
static inline bool hr_format_has_on_error(const hr_pipeline_options *options) {
    return options->struct_size >= offsetof(hr_pipeline_options, on_error) + sizeof(hr_on_error);
}

#endif
