/* The batches that wait for a program's external sources. The caller provides the locking. */
#ifndef HR_EXEC_FEEDS_H
#define HR_EXEC_FEEDS_H

#include "exec/iteration.h"

typedef struct hr_fed_batch {
    hr_batch *batch;
    hr_spec spec; /* the batch's own, with the source's layout */
    struct hr_fed_batch *next;
} hr_fed_batch;

typedef struct hr_feed {
    const hr_step *step;
    hr_fed_batch *first, *last;
    bool has_been_fed;
    hr_spec spec; /* of the first batch ever, which later ones must match */
} hr_feed;

typedef struct hr_feeds {
    hr_feed *sources;
    int count;
} hr_feeds;

hr_status hr_feeds_init(hr_feeds *feeds, const hr_program *program);
void hr_feeds_clear(hr_feeds *feeds);
void hr_feeds_free(hr_feeds *feeds);

/* These two need no lock. The second checks a batch, and copies it if it is on another device. */
hr_status hr_feeds_find(const hr_feeds *feeds, const char *name, hr_feed **feed);
hr_status hr_feed_admit(const hr_feed *feed, const hr_resources *resources, hr_batch *batch,
                        hr_fed_batch **admitted);

/* Takes `admitted`, even on failure. */
hr_status hr_feed_push(hr_feed *feed, hr_fed_batch *admitted);

/* A source that has no batch waiting, or NULL. */
const hr_feed *hr_feeds_find_empty(const hr_feeds *feeds);

/* Begins an iteration with the first batch of each source. All must have the batch's size. */
void hr_feeds_begin(hr_feeds *feeds, hr_iteration *iteration, hr_mark mark);

#endif
