#include "exec/turn.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "exec/host_memory.h"
#include "graph/inference.h"
#include "tensor/sequence.h"

#define SCRATCH_BLOCK_BYTES ((size_t)2 << 20)

hr_status hr_workspace_init(hr_workspace *workspace, const hr_resources *resources, int worker) {
    int step_count = resources->program->step_count;
    *workspace = (hr_workspace){
        .scratch = {.pool = resources->pageable_pool, .block_size = SCRATCH_BLOCK_BYTES},
        .samples = calloc(step_count, sizeof(hr_sample)),
        .progress = calloc(step_count, sizeof(hr_progress)),
    };
    HR_TRY(hr_meter_init(&workspace->meter, step_count, worker, &resources->gauges->trace));
    return workspace->samples && workspace->progress ? HR_OK : hr_fail_no_memory();
}

void hr_workspace_free(hr_workspace *workspace) {
    hr_arena_release(&workspace->scratch);
    free(workspace->samples);
    free(workspace->progress);
    hr_meter_free(&workspace->meter);
}

hr_status hr_turn_place(const hr_turn *turn, const hr_value *value) {
    hr_tensor *tensor = hr_turn_tensor(turn, value);
    tensor->data = hr_place_on_host(turn->iteration, value, turn->index, hr_tensor_bytes(tensor),
                                    &turn->workspace->scratch);
    return tensor->data ? HR_OK : HR_NO_MEMORY;
}

static const hr_step *step_of(const hr_sample *sample) {
    const hr_turn *turn = sample->memory;
    return &turn->iteration->resources->program->steps[sample - turn->workspace->samples];
}

hr_status hr_sample_allocate(hr_sample *sample, int output) {
    HR_TRY(hr_tensor_check_shape(sample->outputs[output]));
    return hr_turn_place(sample->memory, &step_of(sample)->outputs[output]);
}

bool hr_sample_adopt(hr_sample *sample, int output, void *scratch_data) {
    const hr_value *value = &step_of(sample)->outputs[output];
    if (value->is_uploaded || value->owner || value->outlives_stage) {
        return false;
    }
    sample->outputs[output]->data = scratch_data;
    return true;
}

void *hr_sample_keep(hr_sample *sample, size_t size) {
    hr_iteration *iteration = sample->memory->iteration;
    return hr_iteration_allocate(iteration, &iteration->kept, size);
}

hr_gpu *hr_sample_gpu(const hr_sample *sample) {
    return sample->memory->iteration->resources->gpu;
}

void *hr_sample_keep_on_gpu(hr_sample *sample, size_t size) {
    hr_iteration *iteration = sample->memory->iteration;
    return hr_iteration_allocate(iteration, &iteration->kept_on_gpu, size);
}

hr_status hr_sample_reject(hr_sample *sample) {
    const hr_turn *turn = sample->memory;
    turn->iteration->slots[turn->index].is_rejected = true;
    return hr_fail(HR_BAD_SAMPLE, "it was rejected");
}

hr_rng hr_sample_shared_rng(const hr_sample *sample) {
    return hr_rng_at(step_of(sample)->key, sample->position);
}

static void write_source(const hr_turn *turn, hr_origin origin) {
    char *source = turn->workspace->source;
    size_t size = sizeof turn->workspace->source;
    if (!origin.name) {
        int place = turn->iteration->slots[turn->index].source;
        snprintf(source, size, "sample %d of batch %" PRId64, place,
                 hr_iteration_step(turn->iteration));
    } else if (!origin.folder || !origin.folder[0] || origin.name[0] == '/') {
        snprintf(source, size, "%s", origin.name);
    } else {
        const char *separator = origin.folder[strlen(origin.folder) - 1] == '/' ? "" : "/";
        snprintf(source, size, "%s%s%s", origin.folder, separator, origin.name);
    }
}

hr_status hr_turn_blame(const hr_turn *turn, const hr_step *step, hr_status status) {
    if (status == HR_OK) {
        return HR_OK;
    }
    /* An operator that reads from storage names its own samples. */
    bool inherits_name = step->node->input_count > 0 && !step->op->interrupt;
    const hr_value *value = inherits_name ? step->operands[0].value : step->outputs;
    hr_origin origin = hr_turn_tensor(turn, value)->origin;
    hr_workspace *workspace = turn->workspace;
    write_source(turn, origin);
    snprintf(workspace->reason, sizeof workspace->reason, "%s: %s", step->op->info.name,
             hr_last_error());
    if (origin.name) {
        hr_prefix_message("%s", workspace->source);
    } else {
        hr_prefix_message("sample %d", turn->index);
    }
    return hr_node_blame(step->node, status);
}

hr_sample *hr_turn_open(const hr_turn *turn, const hr_step *step) {
    const hr_iteration *iteration = turn->iteration;
    const hr_step_work *work = &iteration->works[step->index];
    const hr_node *node = step->node;
    hr_sample *sample = hr_turn_sample(turn, step);
    sample->args = node->arguments.values;
    sample->state = step->state;
    sample->plan = work->plans + turn->index * step->op->plan_size;
    sample->input_count = node->input_count;
    sample->output_count = node->output_count;
    sample->device = step->device;
    sample->batch = work->whole_batch;
    sample->index = work->whole_batch ? work->ranks[turn->index] : turn->index;
    sample->count = work->whole_batch ? work->whole_batch->count : iteration->count;
    sample->position = hr_iteration_position(iteration, turn->index);
    sample->attempt = iteration->slots[turn->index].attempt;
    if (step->op->reader) {
        hr_iteration_read_position(iteration, step, turn->index, &sample->position);
    }
    sample->rng = hr_rng_at(step->key, sample->position);
    sample->scratch = &turn->workspace->scratch;
    sample->memory = turn;
    for (int i = 0; i < node->input_count; i++) {
        sample->inputs[i] = hr_turn_operand(turn, &step->operands[i]);
    }
    for (int i = 0; i < node->output_count; i++) {
        sample->outputs[i] = hr_turn_tensor(turn, &step->outputs[i]);
    }
    return sample;
}

static hr_status bind_arguments(const hr_turn *turn, const hr_step *step, int64_t frame) {
    if (step->operand_count == step->node->input_count) {
        return HR_OK;
    }
    hr_sample *sample = hr_turn_sample(turn, step);
    void *values = hr_arena_allocate(sample->scratch, step->op->args_size);
    if (!values) {
        return HR_NO_MEMORY;
    }
    sample->args = memcpy(values, step->node->arguments.values, step->op->args_size);
    for (int i = step->node->input_count; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        const hr_tensor *value = hr_turn_operand(turn, operand);
        hr_tensor one_frame;
        if (frame != HR_WHOLE_SAMPLE && hr_operand_has_frames(operand, &value->spec)) {
            one_frame = hr_sequence_frame(value, frame);
            value = &one_frame;
        }
        HR_TRY(hr_arguments_bind(operand->argument, value, sample->scratch, values));
    }
    return HR_OK;
}

static hr_status infer_late(const hr_step *step, hr_sample *sample) {
    /* Most of it stays unused, so only the rest is set. */
    hr_inference inference;
    for (int i = 0; i < sample->input_count; i++) {
        inference.inputs[i] = sample->inputs[i]->spec;
    }
    memset(inference.outputs, 0, step->node->output_count * sizeof(hr_spec));
    HR_TRY(hr_step_infer(step, false, &inference));
    for (int i = 0; i < step->node->output_count; i++) {
        sample->outputs[i]->spec = inference.outputs[i];
    }
    return HR_OK;
}

hr_status hr_turn_plan(const hr_turn *turn, const hr_step *step, int64_t frame) {
    hr_sample *sample = hr_turn_sample(turn, step);
    hr_origin origin = sample->input_count > 0 ? sample->inputs[0]->origin : (hr_origin){0};
    for (int i = 0; i < step->node->output_count; i++) {
        *sample->outputs[i] = (hr_tensor){.spec = step->outputs[i].spec, .origin = origin};
    }
    if (step->infers_late || frame != HR_WHOLE_SAMPLE) {
        HR_TRY(infer_late(step, sample));
    }
    HR_TRY(bind_arguments(turn, step, frame));
    memset(sample->plan, 0, step->op->plan_size);
    if (!step->op->plan) {
        return HR_OK;
    }
    HR_TRY(step->op->plan(sample));
    /* A split's outputs are its input, or absent. */
    for (int i = 0; i < step->node->output_count && step->op->branching != HR_SPLITS; i++) {
        HR_TRY(hr_spec_check(&sample->outputs[i]->spec));
        HR_TRY(hr_tensor_check_shape(sample->outputs[i]));
    }
    return HR_OK;
}
