/* The life of one pipeline, with each result checked against a run in which nothing failed. */
#ifndef HR_TESTS_FAULTS_SCRIPT_H
#define HR_TESTS_FAULTS_SCRIPT_H

#include "headrace/headrace.h"

enum {
    RECORDED_STEPS = 16,
    MOST_BAD_SAMPLES = 16,
    MOST_FED_FILES = 8
};

typedef struct scenario {
    hr_bytes serialized;
    hr_bytes fed_files[MOST_FED_FILES]; /* each batch of its external source */
    int fed_count;
    const char *shard, *shard_index; /* to be written first; or NULL */
    bool is_brief;                   /* only the first batch is taken */
} scenario;

/* Digests of the right results. */
typedef struct answers {
    uint64_t batches[RECORDED_STEPS];
    uint64_t bad_samples[MOST_BAD_SAMPLES];
    int bad_count;
} answers;

/* Both complain of whatever is wrong. */
void record_answers(const scenario *given, answers *right);
void run_script(const scenario *given, const answers *right);

#endif
