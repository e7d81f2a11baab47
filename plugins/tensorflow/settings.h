/* The attributes of a HeadraceNext op. */
#ifndef HR_TF_SETTINGS_H
#define HR_TF_SETTINGS_H

#include "shapes.h"

typedef struct byte_string {
    char *data; /* ends with a null byte, which `size` does not count */
    size_t size;
} byte_string;

typedef struct loader_settings {
    byte_string pipeline;
    /* A negative number leaves the serialized pipeline's own. */
    int64_t batch_size;
    int64_t threads;
    int64_t gpu_id;
    int64_t prefetch_depth;

    int64_t start_step;
    bool resumable;
    bool by_ticket;
    byte_string feeds; /* the name and the layout of each input, each with a null byte after it */
    int output_count;
    expectation *outputs;
} loader_settings;

/* `settings` start as zeros, and are freed even after a failure. */
bool settings_read(tf_construction *construction, loader_settings *settings, tf_status *status);
void settings_free(loader_settings *settings);

#endif
