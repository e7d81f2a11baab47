/* What a child may ask of a pipeline whose locks were held when it was forked. */
#include <sys/wait.h>
#include <unistd.h>

#include "api/pipeline.h"
#include "check.h"
#include "exec/scheduler_state.h"
#include "headrace/headrace.h"

enum {
    STEPS = 3,
    MOST_EVENTS = 100,
    DEADLOCK_SECONDS = 60
};

static hr_pipeline *build_and_run(void) {
    hr_graph *graph = NULL;
    hr_edge numbers;
    CHECK_OK(hr_graph_create(&graph));
    CHECK_OK(hr_graph_add(graph, &(hr_call){.op = "random.uniform"}, &numbers));
    CHECK_OK(hr_graph_add_output(graph, numbers, HR_CPU));
    hr_pipeline_options options = HR_PIPELINE_DEFAULTS;
    hr_pipeline *pipeline = NULL;
    CHECK_OK(hr_pipeline_build(graph, &options, &pipeline));
    hr_graph_destroy(graph);
    hr_pipeline_trace(pipeline, MOST_EVENTS);
    for (int i = 0; i < STEPS; i++) {
        hr_batch *batch = NULL;
        CHECK_OK(hr_pipeline_next(pipeline, -1, &batch));
        hr_batch_release(batch);
    }
    return pipeline;
}

static void ask_in_child(hr_pipeline *pipeline) {
    alarm(DEADLOCK_SECONDS);
    hr_run_progress progress;
    hr_pipeline_progress(pipeline, &progress);
    CHECK(progress.step == STEPS);
    CHECK(!hr_pipeline_bad_sample(pipeline, 0, &(hr_bad_sample){0}));
    hr_pipeline_trace(pipeline, 0);
    CHECK(hr_pipeline_trace_events(pipeline, 0, &(hr_trace_event){0}, 1) == 0);
    CHECK_FAILS(hr_pipeline_next(pipeline, -1, NULL), HR_INVALID, "before a fork");
    hr_pipeline_destroy(pipeline);
    _exit(0);
}

int main(void) {
    hr_pipeline *pipeline = build_and_run();
    pthread_mutex_t *trace_lock = &pipeline->resources.gauges->trace.lock;
    pthread_mutex_lock(&pipeline->scheduler->lock);
    pthread_mutex_lock(trace_lock);
    pid_t child = fork();
    if (child == 0) {
        ask_in_child(pipeline);
    }
    pthread_mutex_unlock(trace_lock);
    pthread_mutex_unlock(&pipeline->scheduler->lock);

    int ending = -1;
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
    CHECK(hr_pipeline_trace_events(pipeline, 0, &(hr_trace_event){0}, 1) == 1);
    hr_pipeline_destroy(pipeline);
    return 0;
}
