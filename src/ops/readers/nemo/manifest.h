/* NeMo's manifests: a JSON object for each utterance, usually one on each line. */
#ifndef HR_OPS_READERS_NEMO_MANIFEST_H
#define HR_OPS_READERS_NEMO_MANIFEST_H

#include "base/vector.h"
#include "io/storage.h"

typedef struct hr_utterance {
    int64_t path; /* where it starts among the strings; the transcript follows its final zero */
    uint32_t text_size;
    bool is_segment;         /* it has an offset, so its file may be long */
    double offset, duration; /* in seconds; an unknown duration is negative */
} hr_utterance;

/* All zeros is the empty one. */
typedef struct hr_manifest {
    hr_vector utterances, strings;
    uint64_t fingerprint;
    int64_t pathless; /* entries that were skipped because they name no file */
} hr_manifest;

typedef struct hr_manifest_filter {
    double min_duration, max_duration; /* each applies if it is positive */
    bool keeps_text;
} hr_manifest_filter;

/* Appends a file's utterances. A failure's message names the file and the line. */
hr_status hr_manifest_read(hr_manifest *manifest, const char *path,
                           const hr_storage_options *storage, hr_manifest_filter filter);
void hr_manifest_free(hr_manifest *manifest);

static inline const hr_utterance *hr_utterance_at(const hr_manifest *manifest, int64_t index) {
    return (const hr_utterance *)manifest->utterances.items + index;
}

static inline const char *hr_utterance_path(const hr_manifest *manifest, int64_t index) {
    return (const char *)manifest->strings.items + hr_utterance_at(manifest, index)->path;
}

#endif
