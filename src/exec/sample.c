#include "exec/sample.h"

#include <stdlib.h>

#include "graph/rewrites.h"
#include "tensor/batch.h"

#define SCRATCH_BLOCK_BYTES ((size_t)2 << 20)

/* One sample's turn on a worker. Operators hold it by this name, and cannot see into it. */
typedef struct hr_sample_memory {
    hr_iteration *iteration;
    int index;
    hr_workspace *workspace;
} turn;

hr_status hr_workspace_init(hr_workspace *workspace, const hr_resources *resources) {
    int step_count = resources->program->step_count;
    *workspace = (hr_workspace){
        .scratch = {.pool = resources->pageable_pool, .block_size = SCRATCH_BLOCK_BYTES},
        .samples = calloc(step_count, sizeof(hr_sample)),
        .folded = calloc(step_count, sizeof(bool)),
    };
    return workspace->samples && workspace->folded ? HR_OK : hr_fail_no_memory();
}

void hr_workspace_free(hr_workspace *workspace) {
    hr_arena_release(&workspace->scratch);
    free(workspace->samples);
    free(workspace->folded);
}

static hr_sample *sample_of(const turn *current, const hr_step *step) {
    return &current->workspace->samples[step->index];
}

static hr_status place(const turn *current, const hr_value *value) {
    hr_tensor *tensor = &hr_iteration_samples(current->iteration, value)[current->index];
    tensor->data = hr_iteration_place(current->iteration, value, current->index,
                                      hr_tensor_bytes(tensor), &current->workspace->scratch);
    return tensor->data ? HR_OK : HR_NO_MEMORY;
}

hr_status hr_sample_allocate(hr_sample *sample, int output) {
    const turn *current = sample->memory;
    const hr_program *program = current->iteration->resources->program;
    const hr_step *step = &program->steps[sample - current->workspace->samples];
    HR_TRY(hr_tensor_check_shape(sample->outputs[output]));
    return place(current, &step->outputs[output]);
}

void *hr_sample_keep(hr_sample *sample, size_t size) {
    hr_iteration *iteration = sample->memory->iteration;
    return hr_iteration_allocate(iteration, &iteration->kept, size);
}

/* Puts the operator and the sample's file before the cause. */
static hr_status blame(const turn *current, const hr_step *step, hr_status status) {
    if (status == HR_OK) {
        return HR_OK;
    }
    const hr_sample *sample = sample_of(current, step);
    hr_origin origin = (sample->input_count > 0 ? sample->inputs[0] : sample->outputs[0])->origin;
    const char *op = step->op->info.name;
    if (!origin.name) {
        return hr_annotate(status, "%s: sample %d", op, current->index);
    }
    if (!origin.folder || !origin.folder[0] || origin.name[0] == '/') {
        return hr_annotate(status, "%s: %s", op, origin.name);
    }
    const char *separator = origin.folder[strlen(origin.folder) - 1] == '/' ? "" : "/";
    return hr_annotate(status, "%s: %s%s%s", op, origin.folder, separator, origin.name);
}

/* The host's copy where the step reads that, and otherwise the one that has the shape. */
static const hr_tensor *input_of(const turn *current, const hr_step *step, const hr_value *value) {
    const hr_column *column = &current->iteration->columns[value->index];
    bool reads_host = hr_step_has(step, HR_OP_HOST_INPUT) ||
                      (step->device == HR_CPU && !hr_step_has(step, HR_OP_SHAPE_INPUT));
    return &column->samples[reads_host ? HR_CPU : value->producer->device][current->index];
}

static hr_sample *open_sample(const turn *current, const hr_step *step) {
    const hr_iteration *iteration = current->iteration;
    const hr_node *node = step->node;
    hr_sample *sample = sample_of(current, step);
    sample->args = node->arguments.values;
    sample->state = step->state;
    sample->plan = iteration->works[step->index].plans + current->index * step->op->plan_size;
    sample->input_count = node->input_count;
    sample->device = step->device;
    sample->position = iteration->position + current->index;
    sample->rng = hr_rng_at(step->key, sample->position);
    sample->scratch = &current->workspace->scratch;
    sample->memory = current;
    for (int i = 0; i < node->input_count; i++) {
        sample->inputs[i] = input_of(current, step, step->inputs[i]);
    }
    for (int i = 0; i < node->output_count; i++) {
        sample->outputs[i] = &hr_iteration_samples(iteration, &step->outputs[i])[current->index];
    }
    return sample;
}

static hr_status bind_arguments(const turn *current, const hr_step *step, hr_sample *sample) {
    const hr_iteration *iteration = current->iteration;
    const hr_arguments *arguments = &step->node->arguments;
    void *values = NULL;
    for (int i = 0; i < arguments->given_count; i++) {
        const hr_given_arg *given = &arguments->given[i];
        if (!given->per_sample) {
            continue;
        }
        if (!values) {
            values = hr_arena_allocate(sample->scratch, step->op->args_size);
            if (!values) {
                return HR_NO_MEMORY;
            }
            sample->args = memcpy(values, arguments->values, step->op->args_size);
        }
        const hr_value *source = hr_program_value(iteration->resources->program, given->edge);
        const hr_tensor *value = &iteration->columns[source->index].samples[HR_CPU][current->index];
        HR_TRY(hr_arguments_bind(&given->slot, value, sample->scratch, values));
    }
    return HR_OK;
}

static hr_status describe_outputs(const hr_step *step, hr_sample *sample) {
    hr_origin origin = sample->input_count > 0 ? sample->inputs[0]->origin : (hr_origin){0};
    for (int i = 0; i < step->node->output_count; i++) {
        *sample->outputs[i] = (hr_tensor){.spec = step->outputs[i].spec, .origin = origin};
    }
    if (!step->infers_late) {
        return HR_OK;
    }
    hr_inference inference = {0};
    for (int i = 0; i < sample->input_count; i++) {
        inference.inputs[i] = sample->inputs[i]->spec;
    }
    HR_TRY(hr_step_infer(step, &inference));
    for (int i = 0; i < step->node->output_count; i++) {
        sample->outputs[i]->spec = inference.outputs[i];
    }
    return HR_OK;
}

static hr_status plan(const turn *current, const hr_step *step) {
    hr_sample *sample = open_sample(current, step);
    current->workspace->folded[step->index] = false;
    HR_TRY(describe_outputs(step, sample));
    HR_TRY(bind_arguments(current, step, sample));
    memset(sample->plan, 0, step->op->plan_size);
    if (!step->op->plan) {
        return HR_OK;
    }
    HR_TRY(step->op->plan(sample));
    for (int i = 0; i < step->node->output_count; i++) {
        HR_TRY(hr_spec_check(&sample->outputs[i]->spec));
        HR_TRY(hr_tensor_check_shape(sample->outputs[i]));
    }
    return HR_OK;
}

static hr_status place_outputs(const turn *current, const hr_step *step) {
    const hr_step *follower = step->follower;
    if (follower && current->workspace->folded[follower->index]) {
        HR_TRY(place(current, follower->outputs));
        sample_of(current, step)->outputs[0]->data = sample_of(current, follower)->outputs[0]->data;
        return HR_OK;
    }
    for (int i = 0; i < step->node->output_count; i++) {
        HR_TRY(place(current, &step->outputs[i]));
    }
    return HR_OK;
}

static hr_status run(const turn *current, const hr_step *step) {
    hr_sample *sample = sample_of(current, step);
    if (step->device == HR_GPU) {
        return step->op->prepare ? step->op->prepare(sample) : HR_OK;
    }
    if (!step->op->plan) {
        return step->op->run(sample);
    }
    HR_TRY(place_outputs(current, step));
    /* What one step uses as scratch, the next finds in the cache. */
    hr_arena_mark mark = hr_arena_tell(sample->scratch);
    hr_status status = step->op->run(sample);
    hr_arena_rewind(sample->scratch, mark);
    return status;
}

static hr_status run_chain(const turn *current, const hr_step *last) {
    hr_workspace *workspace = current->workspace;
    hr_rewrites_apply(last, workspace->samples, workspace->folded);
    const hr_step *step = last;
    while (step->leader) {
        step = step->leader;
    }
    for (; step; step = step->follower) {
        bool folded = workspace->folded[step->index];
        if (step->leader) {
            current->iteration->works[step->index].folded[current->index] = folded;
        }
        if (!folded) {
            HR_TRY(blame(current, step, run(current, step)));
        }
    }
    return HR_OK;
}

/* The fed batch outlasts the iteration, so it is copied only where the value must be elsewhere. */
static hr_status take_fed_sample(const turn *current, const hr_step *step) {
    const hr_step_work *work = &current->iteration->works[step->index];
    const hr_value *value = step->outputs;
    hr_tensor *tensor = open_sample(current, step)->outputs[0];
    *tensor = hr_batch_sample(work->fed, current->index);
    tensor->spec = work->fed_spec;
    bool moves = value->read_on[HR_GPU] || value->output_on[HR_CPU] || value->output_on[HR_GPU];
    if (step->device == HR_CPU && moves) {
        const void *fed = tensor->data;
        HR_TRY(place(current, value));
        memcpy(tensor->data, fed, hr_tensor_bytes(tensor));
    }
    return HR_OK;
}

static hr_status process_step(const turn *current, const hr_step *step) {
    if (current->iteration->repeating) {
        bool prepares = step->device == HR_GPU && step->op->prepare;
        return prepares ? blame(current, step, step->op->prepare(open_sample(current, step)))
                        : HR_OK;
    }
    if (hr_step_has(step, HR_OP_FED)) {
        return blame(current, step, take_fed_sample(current, step));
    }
    HR_TRY(blame(current, step, plan(current, step)));
    return step->follower ? HR_OK : run_chain(current, step);
}

void hr_process_sample(hr_iteration *iteration, int index, hr_workspace *workspace) {
    const hr_program *program = iteration->resources->program;
    turn current = {iteration, index, workspace};
    hr_status status = HR_OK;
    for (int i = 0; i < program->step_count && status == HR_OK; i++) {
        if (program->steps[i].stage == iteration->stage) {
            status = process_step(&current, &program->steps[i]);
        }
    }
    if (status != HR_OK) {
        hr_iteration_fail(iteration, index, status);
    }
    hr_arena_reset(&workspace->scratch);
}
