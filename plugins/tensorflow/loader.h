/* The pipeline of one kernel, and its position. */
#ifndef HR_TF_LOADER_H
#define HR_TF_LOADER_H

#include <pthread.h>
#include <sys/queue.h>

#include "headrace/checkpoint.h"
#include "settings.h"

typedef struct kernel_loader {
    loader_settings settings;
    LIST_ENTRY(kernel_loader) link;

    pthread_mutex_t lock; /* guards the rest, and is held for the calls that take a status */
    hr_pipeline *pipeline;
    hr_batch_maker *maker;
    byte_string position; /* the latest that TensorFlow has given or been given */
    int64_t seed;         /* that the pipeline was built with, unless it has its own */
    bool was_restored;    /* so it has a checkpoint's seed */
    int64_t reported_samples;
    bool has_ended; /* the process is exiting */
} kernel_loader;

/* Gives NULL without memory. */
kernel_loader *loader_create(void);
void loader_destroy(kernel_loader *loader);

/* Builds the pipeline on first use, and moves it unless it is at `position` already. A position is
 * a checkpoint; or empty for the start, where `seed` serves a pipeline that has none. After a
 * failed batch the pipeline counts as being where it was, so it carries on with the next one. */
bool loader_go_to(kernel_loader *loader, hr_bytes position, int64_t seed, tf_status *status);

/* Brings `loader->position` up to date, after a batch. */
bool loader_note_position(kernel_loader *loader, tf_status *status);

/* Writes to stderr the bad samples that have been replaced since the last call. */
void loader_report_bad_samples(kernel_loader *loader);

#endif
