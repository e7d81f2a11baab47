#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#include "api/pipeline.h"
#include "base/allowance.h"
#include "graph/expectation.h"

#define MAX_BATCH_SIZE (1 << 20)
#define MAX_THREADS 4096
#define MAX_PREFETCH_DEPTH 1024
#define ALL_REWRITES (HR_REWRITE_REGIONS | HR_REWRITE_STORES | HR_REWRITE_EXPRESSIONS)

const char *hr_version(void) {
    return HR_VERSION;
}

int hr_default_threads(void) {
    int cores = hr_allowance_find().cores;
    return HR_MIN(cores, MAX_THREADS);
}

static hr_status check_range(const char *name, int value, int low, int high) {
    if (value < low || value > high) {
        return hr_fail(HR_INVALID, "the %s must be from %d to %d, but is %d", name, low, high,
                       value);
    }
    return HR_OK;
}

/* Checks the caller's options, and makes the choices that they leave open. */
static hr_status settle_options(const hr_pipeline_options *given, hr_pipeline_options *options) {
    if (given->struct_size < offsetof(hr_pipeline_options, threads) ||
        given->struct_size > sizeof *options) {
        return hr_fail(HR_INVALID, "the options do not start from this library's "
                                   "HR_PIPELINE_DEFAULTS, or from an earlier version's");
    }
    *options = (hr_pipeline_options)HR_PIPELINE_DEFAULTS;
    memcpy(options, given, given->struct_size);
    HR_TRY(check_range("batch size", options->batch_size, 1, MAX_BATCH_SIZE));
    HR_TRY(check_range("thread count", options->threads, 0, MAX_THREADS));
    HR_TRY(check_range("prefetch depth", options->prefetch_depth, 1, MAX_PREFETCH_DEPTH));
    if (options->disabled_rewrites & ~(unsigned)ALL_REWRITES) {
        return hr_fail(HR_INVALID, "disabled_rewrites has a flag that names no rewrite");
    }
    HR_TRY(check_range("value of on_error", options->on_error, 0, HR_ON_ERROR_REPLACE));
    if (options->max_bad_samples >= 0 && options->on_error != HR_ON_ERROR_REPLACE) {
        return hr_fail(HR_INVALID, "max_bad_samples needs on_error=\"replace\"");
    }
    if (options->threads == 0) {
        options->threads = hr_default_threads();
    }
    if (options->seed < 0 && getentropy(&options->seed, sizeof options->seed) != 0) {
        return hr_fail(HR_IO_ERROR, "the system gives no random seed");
    }
    return HR_OK;
}

static hr_status open_gpu(const hr_graph *graph, int gpu_id, hr_gpu **gpu) {
    const char *user = hr_graph_gpu_user(graph);
    if (!user) {
        return HR_OK;
    }
    gpu_id = gpu_id == HR_CURRENT_GPU ? hr_gpu_current() : gpu_id;
    hr_status status = gpu_id < 0 ? hr_fail(HR_INVALID, "the pipeline's device_id names none")
                                  : hr_gpu_open(gpu_id, gpu);
    if (status == HR_OK) {
        return HR_OK;
    }
    return hr_fail(status,
                   "%s needs a GPU, but %s. To run on the CPU, give each operator device=\"cpu\" "
                   "and call .gpu() nowhere",
                   user, hr_last_error());
}

static hr_status keep_expectations(const hr_graph *graph, hr_pipeline *pipeline) {
    pipeline->expected = calloc(graph->output_count, sizeof *pipeline->expected);
    if (!pipeline->expected) {
        return hr_fail_no_memory();
    }
    for (int i = 0; i < graph->output_count; i++) {
        const hr_spec *known = &pipeline->program.outputs[i].value->spec;
        pipeline->expected[i] = graph->outputs[i].expected;
        HR_TRY(hr_expectation_check(&pipeline->expected[i], known, i));
    }
    return HR_OK;
}

static hr_status build(const hr_graph *graph, const hr_pipeline_options *options,
                       hr_pipeline *pipeline) {
    hr_gpu *gpu = NULL;
    HR_TRY(open_gpu(graph, options->gpu_id, &gpu));
    HR_TRY(hr_program_compile(graph, options, &pipeline->program));
    HR_TRY(keep_expectations(graph, pipeline));
    HR_TRY(hr_resources_init(&pipeline->resources, &pipeline->program, gpu, options));
    return hr_scheduler_create(&pipeline->resources, options->threads, options->prefetch_depth,
                               &pipeline->scheduler);
}

static void free_pipeline(hr_pipeline *pipeline) {
    hr_scheduler_destroy(pipeline->scheduler);
    hr_resources_free(&pipeline->resources);
    hr_program_free(&pipeline->program);
    free(pipeline->expected);
    free(pipeline->checkpoint.items);
    free(pipeline);
}

hr_status hr_pipeline_build(const hr_graph *graph, const hr_pipeline_options *options,
                            hr_pipeline **pipeline) {
    hr_pipeline_options settled;
    HR_TRY(settle_options(options, &settled));
    hr_pipeline *built = calloc(1, sizeof *built);
    if (!built) {
        return hr_fail_no_memory();
    }
    built->owner = getpid();
    hr_status status = build(graph, &settled, built);
    if (status != HR_OK) {
        free_pipeline(built);
        return status;
    }
    *pipeline = built;
    return HR_OK;
}

bool hr_pipeline_is_inherited(const hr_pipeline *pipeline) {
    return pipeline->owner != getpid();
}

hr_scheduler *hr_pipeline_scheduler_to_ask(const hr_pipeline *pipeline) {
    if (hr_pipeline_is_inherited(pipeline)) {
        hr_scheduler_break_lock(pipeline->scheduler);
    }
    return pipeline->scheduler;
}

void hr_pipeline_destroy(hr_pipeline *pipeline) {
    if (pipeline && !hr_pipeline_is_inherited(pipeline)) {
        free_pipeline(pipeline);
    }
}

hr_status hr_pipeline_check_owner(const hr_pipeline *pipeline) {
    if (hr_pipeline_is_inherited(pipeline)) {
        return hr_fail(HR_INVALID,
                       "the pipeline was built before a fork: build one in this process");
    }
    return HR_OK;
}

int hr_pipeline_output_count(const hr_pipeline *pipeline) {
    return pipeline->program.output_count;
}

hr_status hr_pipeline_output_spec(const hr_pipeline *pipeline, int output, hr_spec *spec) {
    HR_TRY(check_range("output's index", output, 0, pipeline->program.output_count - 1));
    *spec = pipeline->program.outputs[output].value->spec;
    return HR_OK;
}

hr_status hr_pipeline_feed(hr_pipeline *pipeline, const char *name, hr_batch *batch) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    return hr_scheduler_feed(pipeline->scheduler, name, batch);
}

hr_status hr_pipeline_set_position(hr_pipeline *pipeline, int64_t position) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    if (position < 0 || position > HR_MAX_POSITION) {
        return hr_fail(HR_INVALID, "a position must be from 0 to 2^62");
    }
    if (hr_pipeline_reader_name(pipeline, 0)) {
        return hr_fail(HR_INVALID, "a pipeline that has a reader cannot change its position");
    }
    hr_scheduler_set_position(pipeline->scheduler, position);
    return HR_OK;
}

hr_status hr_pipeline_prefetch(hr_pipeline *pipeline) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    hr_scheduler_prefetch(pipeline->scheduler);
    return HR_OK;
}

hr_status hr_pipeline_next(hr_pipeline *pipeline, int timeout_ms, hr_batch **outputs) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    HR_TRY(hr_scheduler_next(pipeline->scheduler, timeout_ms, outputs));
    int count = outputs ? pipeline->program.output_count : 0;
    hr_status status = HR_OK;
    for (int i = 0; i < count && status == HR_OK; i++) {
        status = hr_expectation_check(&pipeline->expected[i], hr_batch_spec(outputs[i]), i);
    }
    for (int i = 0; i < count && status != HR_OK; i++) {
        hr_batch_release(outputs[i]);
    }
    return status;
}

bool hr_pipeline_bad_sample(const hr_pipeline *pipeline, int64_t index, hr_bad_sample *bad) {
    return hr_scheduler_bad_sample(hr_pipeline_scheduler_to_ask(pipeline), index, bad);
}

const char *hr_pipeline_reader_name(const hr_pipeline *pipeline, int index) {
    for (int i = 0; i < pipeline->program.step_count; i++) {
        const hr_step *step = &pipeline->program.steps[i];
        if (step->op->reader && !step->branch && index-- == 0) {
            return step->node->name;
        }
    }
    return NULL;
}

hr_status hr_pipeline_reader_meta(const hr_pipeline *pipeline, const char *name,
                                  hr_reader_meta *meta) {
    for (int i = 0; i < pipeline->program.step_count; i++) {
        const hr_step *step = &pipeline->program.steps[i];
        if (step->op->reader && strcmp(step->node->name, name) == 0) {
            step->op->reader->describe(step->state, meta);
            return HR_OK;
        }
    }
    return hr_fail(HR_UNKNOWN_NAME, "the pipeline has no reader named \"%s\"", name);
}

hr_status hr_pipeline_save_index(hr_pipeline *pipeline) {
    HR_TRY(hr_pipeline_check_owner(pipeline));
    for (int i = 0; i < pipeline->program.step_count; i++) {
        const hr_step *step = &pipeline->program.steps[i];
        hr_status status = step->op->save_index ? step->op->save_index(step->state) : HR_OK;
        if (status != HR_OK) {
            return hr_node_blame(step->node, status);
        }
    }
    return HR_OK;
}

const char *hr_pipeline_warning(const hr_pipeline *pipeline, int index) {
    const hr_vector *warnings = &pipeline->program.warnings.texts;
    return index >= 0 && index < warnings->count ? hr_texts_at(warnings, index) : NULL;
}
