#include "graph/program.h"

#include <stdlib.h>

#include "graph/rewrites.h"

/* Keeps an operator's own seed from repeating a stream that a pipeline's seed gives. */
#define OWN_SEED_IDENTITY UINT64_MAX

const char *hr_graph_gpu_user(const hr_graph *graph) {
    for (int i = 0; i < graph->node_count; i++) {
        if (graph->nodes[i]->device == HR_GPU) {
            return graph->nodes[i]->op->info.name;
        }
    }
    for (int i = 0; i < graph->output_count; i++) {
        if (graph->outputs[i].device == HR_GPU) {
            return "an output";
        }
    }
    return NULL;
}

static hr_status allocate(const hr_graph *graph, hr_program *program) {
    if (graph->output_count == 0) {
        return hr_fail(HR_INVALID, "a pipeline needs at least one output");
    }
    int value_count = 0;
    for (int i = 0; i < graph->node_count; i++) {
        value_count += graph->nodes[i]->output_count;
    }
    program->steps = calloc(HR_MAX(graph->node_count, 1), sizeof *program->steps);
    program->values = calloc(HR_MAX(value_count, 1), sizeof *program->values);
    program->outputs = calloc(graph->output_count, sizeof *program->outputs);
    return program->steps && program->values && program->outputs ? HR_OK : hr_fail_no_memory();
}

static hr_step *add_step(hr_program *program, hr_node *node) {
    const hr_operator *op = node->op;
    bool can_use_gpu = op->launch || op->info.flags & HR_OP_FED;
    hr_step *step = &program->steps[program->step_count];
    *step = (hr_step){
        .index = program->step_count++,
        .node = hr_node_retain(node),
        .op = op,
        .device = can_use_gpu ? node->device : HR_CPU,
        .outputs = &program->values[program->value_count],
    };
    for (int i = 0; i < node->input_count; i++) {
        step->inputs[i] = hr_program_value(program, node->inputs[i]);
    }
    for (int i = 0; i < node->output_count; i++) {
        step->outputs[i] = (hr_value){
            .index = program->value_count++,
            .producer = step,
            .spec.dtype = HR_NO_TYPE,
        };
    }
    return step;
}

static void read_value(hr_step *step, hr_value *value, hr_device device) {
    const hr_step *producer = value->producer;
    bool needs_download = producer->device == HR_GPU && device == HR_CPU;
    step->stage = HR_MAX(step->stage, producer->stage + (needs_download ? 1 : 0));
    value->read_on[device] = true;
}

static void choose_stage(hr_program *program, hr_step *step) {
    const hr_arguments *arguments = &step->node->arguments;
    for (int i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].per_sample) {
            hr_value *value = hr_program_value(program, arguments->given[i].edge);
            read_value(step, value, HR_CPU);
            value->reader_count++;
        }
    }
    for (int i = 0; i < step->node->input_count; i++) {
        hr_value *value = step->inputs[i];
        step->stage = HR_MAX(step->stage, value->producer->stage);
        if (hr_step_has(step, HR_OP_SHAPE_INPUT)) {
            continue;
        }
        read_value(step, value, step->device);
        if (hr_step_has(step, HR_OP_HOST_INPUT)) {
            read_value(step, value, HR_CPU);
        }
        value->reader_count++;
    }
    program->stage_count = HR_MAX(program->stage_count, step->stage + 1);
}

static void mark_lasting_values(const hr_program *program, const hr_step *step) {
    const hr_arguments *arguments = &step->node->arguments;
    for (int i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].per_sample) {
            hr_value *value = hr_program_value(program, arguments->given[i].edge);
            value->outlives_stage |= value->producer->stage < step->stage;
        }
    }
    for (int i = 0; i < step->node->input_count; i++) {
        step->inputs[i]->outlives_stage |= step->inputs[i]->producer->stage < step->stage;
    }
}

static hr_status set_up(hr_program *program, hr_step *step, const hr_pipeline_options *options) {
    step->state = calloc(1, HR_MAX(step->op->state_size, 1));
    if (!step->state) {
        return hr_fail_no_memory();
    }
    program->warnings.operator_name = step->op->info.name;
    hr_setup setup = {
        .args = step->node->arguments.values,
        .state = step->state,
        .input_count = step->node->input_count,
        .batch_size = options->batch_size,
        .threads = options->threads,
        .key = step->key,
        .arguments = &step->node->arguments,
        .warnings = &program->warnings,
    };
    return step->op->setup ? step->op->setup(&setup) : HR_OK;
}

hr_status hr_step_infer(const hr_step *step, hr_inference *inference) {
    inference->args = step->node->arguments.values;
    inference->state = step->state;
    inference->input_count = step->node->input_count;
    return step->op->infer(inference);
}

static hr_status infer_early(hr_step *step) {
    hr_inference inference = {.outputs[0].dtype = hr_step_has(step, HR_OP_FED) ? HR_NO_TYPE : 0};
    for (int i = 0; i < step->node->input_count; i++) {
        const hr_spec *spec = &step->inputs[i]->spec;
        step->infers_late |= spec->dtype == HR_NO_TYPE || spec->ndim == HR_RANK_FROM_PLAN;
        inference.inputs[i] = *spec;
    }
    if (step->infers_late) {
        return HR_OK;
    }
    HR_TRY(hr_step_infer(step, &inference));
    for (int i = 0; i < step->node->output_count; i++) {
        step->outputs[i].spec = inference.outputs[i];
    }
    return HR_OK;
}

hr_status hr_program_compile(const hr_graph *graph, const hr_pipeline_options *options,
                             hr_program *program) {
    *program = (hr_program){0};
    HR_TRY(allocate(graph, program));
    uint64_t random_steps = 0;
    for (int i = 0; i < graph->node_count; i++) {
        hr_step *step = add_step(program, graph->nodes[i]);
        if (hr_step_has(step, HR_OP_RANDOM)) {
            int64_t own_seed = step->node->arguments.seed;
            step->key = own_seed >= 0 ? hr_mix(own_seed, OWN_SEED_IDENTITY)
                                      : hr_mix(options->seed, random_steps);
            random_steps++;
        }
        choose_stage(program, step);
        mark_lasting_values(program, step);
        hr_status status = set_up(program, step, options);
        if (status == HR_OK) {
            status = infer_early(step);
        }
        if (status != HR_OK) {
            return hr_node_blame(step->node, status);
        }
    }
    for (int i = 0; i < graph->output_count; i++) {
        hr_value *value = hr_program_value(program, graph->outputs[i].edge);
        value->output_on[graph->outputs[i].device] = true;
        program->outputs[program->output_count++] =
            (hr_program_output){value, graph->outputs[i].device};
    }
    hr_rewrites_link(program, options->disabled_rewrites);
    return HR_OK;
}

void hr_program_free(hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        hr_step *step = &program->steps[i];
        if (step->state && step->op->teardown) {
            step->op->teardown(step->state);
        }
        free(step->state);
        hr_node_release(step->node);
    }
    free(program->steps);
    free(program->values);
    free(program->outputs);
    hr_warnings_free(&program->warnings);
}
