/* The bad samples that a run has met, and the limits past which replacing them stops. They are
 * entered in the order of the stream, so the step at which a run stops does not depend on timing.
 * The caller provides the locking. */
#ifndef HR_EXEC_BAD_SAMPLES_H
#define HR_EXEC_BAD_SAMPLES_H

#include "base/vector.h"
#include "headrace/pipeline.h"

/* With no limit on their count, more than half of this many reads in a row may not be bad. */
#define HR_RECENT_READS 1000

/* One failed read. Both strings lie in one allocation, that of the source. */
typedef struct hr_finding {
    int sample, attempt;
    char *source;
    const char *reason;
} hr_finding;

/* `findings` is an array of hr_finding. */
hr_status hr_findings_add(hr_vector *findings, int sample, int attempt, hr_bad_sample bad);
void hr_findings_keep_sample(hr_vector *findings, int sample);
void hr_findings_clear(hr_vector *findings);

/* All zeros is the empty list. */
typedef struct hr_bad_samples {
    hr_vector distinct; /* of hr_finding */
    void *sources;      /* a search tree of the same */
    bool recent[HR_RECENT_READS];
    int next_recent, recent_bad;
    bool mostly_bad;
} hr_bad_samples;

void hr_bad_samples_free(hr_bad_samples *list);

/* Takes the findings of a batch of `count` samples. */
hr_status hr_bad_samples_enter(hr_bad_samples *list, hr_vector *findings, int count);

/* HR_BROKEN_DATA past the limit. It is `most` distinct samples, unless that is negative. */
hr_status hr_bad_samples_check(const hr_bad_samples *list, int64_t most);

void hr_bad_samples_forget_recent(hr_bad_samples *list);

#endif
