#include "script.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "plan.h"

enum {
    MOST_OUTPUTS = 32,
    /* Those that were under way when the failure was reported. */
    MOST_FAILED_BATCHES = 5,
    TRACE_EVENTS = 64
};

typedef struct run {
    const scenario *given;
    hr_graph *graph;
    hr_pipeline_options options;
    hr_pipeline *pipeline;
    hr_batch *outputs[MOST_OUTPUTS]; /* the latest */
    int output_count;
    int64_t step; /* of those outputs */
} run;

/* A failure must be the injected one, under a status that blames neither data nor caller. */
static bool succeeds(hr_status status, const char *action) {
    if (status == HR_OK) {
        return true;
    }
    bool blames_machine = status == HR_NO_MEMORY || status == HR_IO_ERROR ||
                          status == HR_GPU_ERROR || status == HR_UNAVAILABLE;
    if (!has_struck() || !blames_machine || !names_the_cause(hr_last_error())) {
        complain("%s gave %s: %s", action, hr_status_name(status), hr_last_error());
    }
    hr_clear_message();
    heal();
    return false;
}

#define SUCCEEDS(call) succeeds(call, #call)

/* What has failed must work once the machine does. */
#define WITH_RETRY(call)                                                                           \
    do {                                                                                           \
        if (!SUCCEEDS(call) && (call) != HR_OK) {                                                  \
            complain("%s failed again: %s", #call, hr_last_error());                               \
        }                                                                                          \
    } while (0)

static uint64_t digest_text(const char *text, uint64_t seed) {
    return hr_digest(text, strlen(text), seed);
}

static uint64_t digest_batch(const hr_batch *batch, uint64_t digest) {
    hr_batch *copy = NULL;
    WITH_RETRY(hr_batch_copy_to(batch, HR_CPU, -1, &copy));
    const hr_spec *spec = hr_batch_spec(copy);
    for (int i = 0; i < hr_batch_size(copy); i++) {
        const int64_t *shape = hr_batch_shape(copy, i);
        size_t size = hr_dtype_size(spec->dtype);
        for (int axis = 0; axis < spec->ndim; axis++) {
            size *= shape[axis];
        }
        digest = hr_digest(shape, spec->ndim * sizeof *shape, digest);
        digest = hr_digest(hr_batch_data(copy, i), size, digest);
        digest = digest_text(hr_batch_source(batch, i), digest);
    }
    hr_batch_release(copy);
    return digest;
}

static uint64_t digest_outputs(const run *self) {
    uint64_t digest = 0;
    for (int i = 0; i < self->output_count; i++) {
        digest = digest_batch(self->outputs[i], digest);
    }
    return digest;
}

static void release_outputs(run *self) {
    while (self->output_count > 0) {
        hr_batch_release(self->outputs[--self->output_count]);
    }
}

static hr_status feed(const run *self) {
    const scenario *given = self->given;
    const void *samples[MOST_FED_FILES];
    int64_t sizes[MOST_FED_FILES];
    for (int i = 0; i < given->fed_count; i++) {
        samples[i] = given->fed_files[i].data;
        sizes[i] = (int64_t)given->fed_files[i].size;
    }
    hr_graph_input input = {0};
    hr_graph_input_at(self->graph, 0, &input);
    hr_batch *batch = NULL;
    HR_TRY(hr_batch_create(&(hr_spec){HR_UINT8, 1, ""}, given->fed_count, samples, sizes,
                           (hr_place){.device = HR_CPU}, &batch));
    hr_status status = hr_pipeline_feed(self->pipeline, input.name, batch);
    hr_batch_release(batch);
    return status;
}

static void take_batch(run *self) {
    release_outputs(self);
    for (int failures = 0; failures <= MOST_FAILED_BATCHES; failures++) {
        if (self->given->fed_count > 0) {
            WITH_RETRY(feed(self));
        }
        hr_run_progress progress;
        hr_pipeline_progress(self->pipeline, &progress);
        self->step = progress.step;
        if (SUCCEEDS(hr_pipeline_next(self->pipeline, -1, self->outputs))) {
            self->output_count = hr_pipeline_output_count(self->pipeline);
            return;
        }
    }
    complain("the pipeline does not recover");
}

static void check_outputs(const run *self, const answers *right) {
    if (self->step >= RECORDED_STEPS || digest_outputs(self) != right->batches[self->step]) {
        complain("batch %" PRId64 " is wrong", self->step);
    }
}

static void check_next_batch(run *self, const answers *right) {
    take_batch(self);
    check_outputs(self, right);
}

static void check_bad_samples(const run *self, const answers *right) {
    hr_bad_sample bad;
    for (int i = 0; hr_pipeline_bad_sample(self->pipeline, i, &bad); i++) {
        uint64_t digest = digest_text(bad.reason, digest_text(bad.source, 0));
        if (!memmem(right->bad_samples, right->bad_count * sizeof digest, &digest, sizeof digest)) {
            complain("%s was taken for a bad sample: %s", bad.source, bad.reason);
        }
    }
}

static void check_serializing(const run *self) {
    static char bytes[1 << 20];
    size_t size = 0;
    WITH_RETRY(hr_graph_serialize(self->graph, &self->options, bytes, sizeof bytes, &size));
    hr_bytes expected = self->given->serialized;
    if (size != expected.size || memcmp(bytes, expected.data, size) != 0) {
        complain("the graph has changed");
    }
}

static void check_resuming(run *self, const answers *right) {
    hr_bytes checkpoint;
    int64_t step = self->step + 1;
    WITH_RETRY(hr_pipeline_checkpoint(self->pipeline, (hr_bytes){"notes", 5}, &checkpoint));
    check_next_batch(self, right);
    WITH_RETRY(hr_pipeline_restore(self->pipeline, checkpoint, 0));
    hr_run_progress progress;
    hr_pipeline_progress(self->pipeline, &progress);
    if (progress.step != step) {
        complain("restoring led to step %" PRId64 ", not %" PRId64, progress.step, step);
    }
    check_next_batch(self, right);
}

static void watch_running(const run *self) {
    hr_run_statistics whole = {.struct_size = sizeof whole};
    hr_operator_statistics first = {.struct_size = sizeof first};
    WITH_RETRY(hr_pipeline_statistics(self->pipeline, &whole));
    WITH_RETRY(hr_pipeline_operator_statistics(self->pipeline, 0, &first));
    hr_pipeline_trace(self->pipeline, TRACE_EVENTS);
}

static run begin(const scenario *given) {
    run self = {.given = given, .options = HR_PIPELINE_DEFAULTS};
    if (given->shard) {
        WITH_RETRY(hr_shard_write_index(given->shard, given->shard_index, &(int64_t){0}));
    }
    hr_bytes bytes = given->serialized;
    WITH_RETRY(hr_graph_deserialize(bytes.data, bytes.size, &self.graph, &self.options));
    WITH_RETRY(hr_pipeline_build(self.graph, &self.options, &self.pipeline));
    return self;
}

static void end(const run *self) {
    hr_pipeline_destroy(self->pipeline);
    hr_graph_destroy(self->graph);
}

void record_answers(const scenario *given, answers *right) {
    *right = (answers){0};
    run self = begin(given);
    for (int step = 0; step < (given->is_brief ? MOST_FAILED_BATCHES + 1 : RECORDED_STEPS);
         step++) {
        take_batch(&self);
        right->batches[step] = digest_outputs(&self);
    }
    hr_bad_sample bad;
    while (right->bad_count < MOST_BAD_SAMPLES &&
           hr_pipeline_bad_sample(self.pipeline, right->bad_count, &bad)) {
        right->bad_samples[right->bad_count++] =
            digest_text(bad.reason, digest_text(bad.source, 0));
    }
    release_outputs(&self);
    end(&self);
}

void run_script(const scenario *given, const answers *right) {
    run self = begin(given);
    check_next_batch(&self, right);
    if (!given->is_brief) {
        check_serializing(&self);
        watch_running(&self);
        check_next_batch(&self, right);
        check_resuming(&self, right);
        WITH_RETRY(hr_pipeline_save_index(self.pipeline));
    }
    check_bad_samples(&self, right);
    end(&self);
    check_outputs(&self, right); /* they outlast their pipeline */
    release_outputs(&self);
}
