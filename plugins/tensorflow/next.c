/* HeadraceNext: the op that runs a pipeline for one step.
 *
 * A resumable op takes the position before the step and gives the one after it. A dataset keeps
 * that, and the seed, as the state of a scan, which TensorFlow saves in its checkpoints like any
 * other. */
#include "feeding.h"
#include "host_outputs.h"
#include "loader.h"
#include "ops.h"

enum {
    POSITION,
    SEED,
    FIRST_FEED
};

enum {
    NEXT_POSITION,
    FIRST_TENSOR
};

static void *create(tf_construction *construction) {
    tf_status *status = tf.status_new();
    kernel_loader *loader = loader_create();
    bool ok =
        loader ? settings_read(construction, &loader->settings, status) : fail_no_memory(status);
    if (!ok) {
        tf.construction_fail(construction, status);
    }
    tf.status_delete(status);
    return loader;
}

static void destroy(void *kernel) {
    if (kernel) {
        loader_destroy(kernel);
    }
}

static bool feed(kernel_loader *loader, kernel_call *call) {
    if (feed_inputs(call, FIRST_FEED, loader->settings.feeds, loader->maker, loader->pipeline)) {
        return true;
    }
    /* Drops the inputs that were fed before the faulty one, and skips the step. */
    hr_run_progress progress;
    hr_pipeline_progress(loader->pipeline, &progress);
    hr_pipeline_seek(loader->pipeline, progress.step + 1);
    return false;
}

/* Takes the parcel over. */
static bool set_tensors(const kernel_loader *loader, kernel_call *call, parcel *goods) {
    if (loader->settings.by_ticket) {
        int64_t ticket = parcel_deposit(goods, loader);
        return call_copy_to_output(call, FIRST_TENSOR, HR_INT64, &(tensor_shape){0}, &ticket);
    }
    bool ok = set_host_outputs(call, FIRST_TENSOR, goods);
    parcel_free(goods);
    return ok;
}

static bool take_step(kernel_loader *loader, kernel_call *call) {
    tensor_view position;
    int64_t seed = 0;
    TRY(call_read_input(call, POSITION, &position));
    TRY(call_read_integer(call, SEED, &seed));
    TRY(loader_go_to(loader, (hr_bytes){position.data, position.bytes}, seed, call->status));
    TRY(feed(loader, call));
    parcel *goods = NULL;
    TRY(parcel_take(loader->pipeline, &loader->settings, &goods, call->status));
    loader_report_bad_samples(loader);
    TRY(set_tensors(loader, call, goods));
    if (loader->settings.resumable) {
        TRY(loader_note_position(loader, call->status));
    }
    tensor_shape vector = {1, {(int64_t)loader->position.size}};
    return call_copy_to_output(call, NEXT_POSITION, HR_UINT8, &vector, loader->position.data);
}

static bool take_step_alone(void *kernel, kernel_call *call) {
    kernel_loader *loader = kernel;
    pthread_mutex_lock(&loader->lock);
    bool ok = take_step(loader, call);
    pthread_mutex_unlock(&loader->lock);
    return ok;
}

static void compute(void *kernel, tf_context *context) {
    call_run(take_step_alone, kernel, context);
}

const op_definition next_op = {
    .name = "HeadraceNext",
    .inputs = {"position: uint8", "seed: int64", "feeds: feed_types"},
    .outputs = {"next_position: uint8", "outputs: output_types"},
    .attributes =
        {
            "pipeline: string",
            "batch_size: int",
            "threads: int",
            "gpu_id: int",
            "prefetch_depth: int",
            "start_step: int",
            "resumable: bool",
            "by_ticket: bool",
            "expectations: list(int)",
            "output_types: list(type)",
            "feed_names: string",
            "feed_types: list(type) >= 0",
            /* Eager calls with equal attributes share a kernel. This tells pipelines apart. */
            "identity: int",
        },
    .create = create,
    .compute = compute,
    .destroy = destroy,
};
