#include "loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "headrace/serialize.h"

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, kernel_loader) loaders;

kernel_loader *loader_create(void) {
    kernel_loader *loader = malloc(sizeof *loader);
    if (loader) {
        *loader = (kernel_loader){.lock = PTHREAD_MUTEX_INITIALIZER};
        pthread_mutex_lock(&list_lock);
        LIST_INSERT_HEAD(&loaders, loader, link);
        pthread_mutex_unlock(&list_lock);
    }
    return loader;
}

static void drop_pipeline(kernel_loader *loader) {
    hr_pipeline_destroy(loader->pipeline);
    loader->pipeline = NULL;
    loader->position.size = 0;
    loader->was_restored = false;
    loader->reported_samples = 0;
}

void loader_destroy(kernel_loader *loader) {
    pthread_mutex_lock(&list_lock);
    LIST_REMOVE(loader, link);
    pthread_mutex_unlock(&list_lock);
    drop_pipeline(loader);
    hr_batch_maker_destroy(loader->maker);
    settings_free(&loader->settings);
    free(loader->position.data);
    free(loader);
}

/* TensorFlow keeps some kernels for good, but their threads must end before the CUDA driver does.
 * Python calls this at exit. A loader that is waiting for a batch is left to it. */
HR_API void hr_tensorflow_shut_down(void) {
    pthread_mutex_lock(&list_lock);
    for (kernel_loader *loader = LIST_FIRST(&loaders); loader; loader = LIST_NEXT(loader, link)) {
        if (pthread_mutex_trylock(&loader->lock) == 0) {
            drop_pipeline(loader);
            loader->has_ended = true;
            pthread_mutex_unlock(&loader->lock);
        }
    }
    pthread_mutex_unlock(&list_lock);
}

static void override(int *option, int64_t value) {
    if (value >= 0) {
        *option = (int)value;
    }
}

static bool build_pipeline(const loader_settings *settings, int64_t seed, hr_pipeline **pipeline,
                           tf_status *status) {
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_graph *graph = NULL;
    byte_string stored = settings->pipeline;
    TRY(check(hr_graph_deserialize(stored.data, stored.size, &graph, &options), status));
    override(&options.batch_size, settings->batch_size);
    override(&options.threads, settings->threads);
    override(&options.gpu_id, settings->gpu_id);
    override(&options.prefetch_depth, settings->prefetch_depth);
    options.seed = options.seed < 0 ? seed : options.seed;
    bool built = check(hr_pipeline_build(graph, &options, pipeline), status);
    hr_graph_destroy(graph);
    return built;
}

static bool start(kernel_loader *loader, tf_status *status) {
    const loader_settings *settings = &loader->settings;
    if (!loader->maker) {
        TRY(check(hr_batch_maker_create(HR_CPU, 0, &loader->maker), status));
    }
    TRY(build_pipeline(settings, loader->seed, &loader->pipeline, status));
    int outputs = hr_pipeline_output_count(loader->pipeline);
    if (outputs != settings->output_count) {
        return refuse(status, "the pipeline has %d outputs, but %d were asked for", outputs,
                      settings->output_count);
    }
    for (int i = 0; hr_pipeline_warning(loader->pipeline, i); i++) {
        fprintf(stderr, "headrace: %s\n", hr_pipeline_warning(loader->pipeline, i));
    }
    return settings->start_step == 0 ||
           check(hr_pipeline_seek(loader->pipeline, settings->start_step), status);
}

static bool remember(kernel_loader *loader, hr_bytes position, tf_status *status) {
    char *copy = calloc(position.size + 1, 1);
    if (!copy) {
        return fail_no_memory(status);
    }
    if (position.size > 0) {
        memcpy(copy, position.data, position.size);
    }
    free(loader->position.data);
    loader->position = (byte_string){copy, position.size};
    return true;
}

static bool is_at(const kernel_loader *loader, hr_bytes position) {
    return position.size == loader->position.size &&
           (position.size == 0 || memcmp(position.data, loader->position.data, position.size) == 0);
}

bool loader_go_to(kernel_loader *loader, hr_bytes position, int64_t seed, tf_status *status) {
    if (loader->has_ended) {
        return fail(status, TF_FAILED_PRECONDITION, "the pipeline has been shut down");
    }
    if (position.size == 0 && (loader->was_restored || seed != loader->seed)) {
        drop_pipeline(loader);
        loader->seed = seed;
    }
    if (!loader->pipeline && !start(loader, status)) {
        drop_pipeline(loader);
        return false;
    }
    if (is_at(loader, position)) {
        return true;
    }
    loader->was_restored |= position.size > 0;
    hr_status moved = position.size > 0
                          ? hr_pipeline_restore(loader->pipeline, position, 0)
                          : hr_pipeline_seek(loader->pipeline, loader->settings.start_step);
    return check(moved, status) && remember(loader, position, status);
}

bool loader_note_position(kernel_loader *loader, tf_status *status) {
    hr_bytes checkpoint;
    TRY(check(hr_pipeline_checkpoint(loader->pipeline, (hr_bytes){0}, &checkpoint), status));
    return remember(loader, checkpoint, status);
}

void loader_report_bad_samples(kernel_loader *loader) {
    hr_bad_sample bad;
    while (hr_pipeline_bad_sample(loader->pipeline, loader->reported_samples, &bad)) {
        fprintf(stderr, "headrace: bad sample %s: %s\n", bad.source, bad.reason);
        loader->reported_samples++;
    }
}
