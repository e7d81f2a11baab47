#include "operator/adapter.h"

#include <string.h>

typedef struct adapter_state {
    const hr_adapter *adapter;
    const hr_plugin_field *args;
    int output_count;
} adapter_state;

static int count_outputs(const void *args) {
    return (int)((const hr_plugin_field *)args)->integer;
}

static hr_status setup(const hr_setup *context) {
    const hr_adapter *adapter = (const hr_adapter *)context->op;
    *(adapter_state *)context->state = (adapter_state){
        .adapter = adapter,
        .args = context->args,
        .output_count =
            adapter->counts_outputs ? count_outputs(context->args) : adapter->plugin.outputs,
    };
    return HR_OK;
}

static hr_status infer(hr_inference *inference) {
    const adapter_state *state = inference->state;
    const hr_plugin_operator *plugin = &state->adapter->plugin;
    for (int i = 0; i < state->output_count; i++) {
        inference->outputs[i] =
            plugin->plan || plugin->process ? (hr_spec){.dtype = HR_NO_TYPE} : inference->inputs[0];
    }
    return HR_OK;
}

static hr_task begin_task(const adapter_state *state, int count, int input_count) {
    return (hr_task){
        .op = &state->adapter->op,
        .args = state->args,
        .count = count,
        .input_count = input_count,
        .output_count = state->output_count,
        .place.gpu_id = -1,
    };
}

static hr_task sample_task(const hr_sample *sample) {
    hr_task task = begin_task(sample->state, 1, sample->input_count);
    task.plans = sample->plan;
    task.inputs = sample->inputs;
    task.outputs = (const hr_tensor *const *)sample->outputs;
    task.place.device = sample->device;
    return task;
}

static hr_status call(hr_task *task, hr_status (*function)(hr_task *)) {
    hr_clear_message();
    return hr_task_end(task, function(task));
}

static const void *keep(hr_sample *sample, const void *data, size_t size) {
    void *copy = hr_sample_keep(sample, size);
    return copy && size > 0 ? memcpy(copy, data, size) : copy;
}

/* A sample's own arguments are in its worker's scratch memory, which is gone before launch. */
static hr_status keep_arguments(hr_sample *sample, const hr_adapter *adapter) {
    hr_plugin_field *args = (hr_plugin_field *)keep(sample, sample->args, adapter->op.args_size);
    bool complete = args != NULL;
    for (const hr_arg_info *row = adapter->rows; complete && row->name; row++) {
        hr_plugin_field *field = &args[row->offset / sizeof *field];
        if (row->type == HR_ARG_INTS) {
            hr_ints *list = &field->ints;
            list->values = keep(sample, list->values, list->count * sizeof *list->values);
            complete = list->values != NULL;
        } else if (row->type == HR_ARG_FLOATS) {
            hr_floats *list = &field->floats;
            list->values = keep(sample, list->values, list->count * sizeof *list->values);
            complete = list->values != NULL;
        }
    }
    ((hr_plugin_plan *)sample->plan)->args = args;
    return complete ? HR_OK : HR_NO_MEMORY;
}

static hr_status plan(hr_sample *sample) {
    const adapter_state *state = sample->state;
    const hr_plugin_operator *plugin = &state->adapter->plugin;
    *(hr_plugin_plan *)sample->plan = (hr_plugin_plan){sample->args, hr_rng_u64(&sample->rng)};
    if (sample->device == HR_GPU && sample->args != state->args) {
        HR_TRY(keep_arguments(sample, state->adapter));
    }
    if (!plugin->plan) {
        for (int i = 0; i < state->output_count; i++) {
            memcpy(sample->outputs[i]->shape, sample->inputs[0]->shape,
                   sizeof(int64_t[HR_MAX_DIMS]));
        }
        return HR_OK;
    }
    hr_task task = sample_task(sample);
    task.planned = sample;
    HR_TRY(call(&task, plugin->plan));
    for (int i = 0; i < state->output_count; i++) {
        if (sample->outputs[i]->spec.dtype == HR_NO_TYPE) {
            return hr_fail(HR_INVALID, "its plan did not describe output %d", i);
        }
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    const adapter_state *state = sample->state;
    hr_task task = sample_task(sample);
    return call(&task, state->adapter->plugin.run);
}

static hr_status issue_launch(const void *context, hr_place place) {
    const hr_launch *batch = context;
    const adapter_state *state = batch->state;
    hr_task task = begin_task(state, batch->count, batch->input_count);
    task.plans = batch->plans;
    task.inputs = batch->inputs;
    task.outputs = batch->outputs;
    task.place = place;
    hr_status status = call(&task, state->adapter->plugin.launch);
    return status == HR_OK ? HR_OK : hr_annotate(status, "%s", task.op->info.name);
}

/* The kernels before this one are only collected so far, so the plugin's turn comes later too. */
static hr_status launch(hr_launch *batch) {
    hr_queue_call(batch->queue, issue_launch, batch, sizeof *batch);
    return HR_OK;
}

static hr_status process(hr_batch_call *batch) {
    const adapter_state *state = batch->state;
    hr_task task = begin_task(state, batch->count, batch->input_count);
    task.place = batch->place;
    hr_clear_message();
    return hr_task_end(&task, state->adapter->plugin.process(&task, batch->inputs, batch->outputs));
}

void hr_adapter_connect(hr_adapter *adapter) {
    hr_operator *op = &adapter->op;
    op->state_size = sizeof(adapter_state);
    op->count_outputs = adapter->counts_outputs ? count_outputs : NULL;
    op->setup = setup;
    op->infer = infer;
    if (adapter->plugin.process) {
        op->process = process;
        return;
    }
    op->plan_size = sizeof(hr_plugin_plan);
    op->plan = plan;
    op->run = run;
    op->launch = adapter->plugin.launch ? launch : NULL;
}
