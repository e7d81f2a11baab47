#include "graph/program.h"

#include <stdlib.h>

#include "base/vector.h"
#include "graph/branches.h"
#include "graph/facts.h"
#include "graph/fusion.h"
#include "graph/inference.h"
#include "graph/pacing.h"
#include "graph/placement.h"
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
    program->branches = calloc(HR_MAX(value_count, 1), sizeof *program->branches);
    program->outputs = calloc(graph->output_count, sizeof *program->outputs);
    bool complete = program->steps && program->values && program->branches && program->outputs;
    return complete ? HR_OK : hr_fail_no_memory();
}

static hr_value *value_at(const hr_program *program, hr_edge edge) {
    return &program->steps[edge.node].outputs[edge.output];
}

static void add_step(hr_program *program, hr_node *node) {
    const hr_operator *op = node->op;
    hr_step *step = &program->steps[program->step_count];
    *step = (hr_step){
        .index = program->step_count++,
        .node = hr_node_retain(node),
        .op = op,
        .outputs = &program->values[program->value_count],
        .takes_whole_batch =
            op->process || (op->takes_whole_batch && op->takes_whole_batch(node->arguments.values)),
    };
    for (int i = 0; i < node->output_count; i++) {
        step->outputs[i] = (hr_value){
            .index = program->value_count++,
            .producer = step,
            .spec.dtype = HR_NO_TYPE,
            .outline.dtype = HR_NO_TYPE,
        };
    }
}

static bool can_use_gpu(const hr_step *step) {
    const hr_operator *op = step->op;
    hr_setup call = {
        .args = step->node->arguments.values,
        .input_count = step->node->input_count,
        .arguments = &step->node->arguments,
    };
    return hr_step_is_given(step) ||
           (op->launch && !(op->stays_on_host && op->stays_on_host(&call)));
}

static hr_device choose_device(const hr_program *program, const hr_step *step) {
    if (!hr_step_has(step, HR_OP_VIEW)) {
        return can_use_gpu(step) ? step->node->device : HR_CPU;
    }
    for (int i = 0; i < hr_step_viewed_count(step); i++) {
        if (value_at(program, step->node->inputs[i])->producer->device == HR_GPU) {
            return HR_GPU;
        }
    }
    return HR_CPU;
}

static hr_step_operand input_operand(const hr_program *program, const hr_step *step, int input) {
    bool is_parameter = step->op->parameter_inputs >> input & 1;
    hr_step_operand operand = {
        .value = value_at(program, step->node->inputs[input]),
        .may_have_frames = hr_step_has(step, HR_OP_FRAMES),
    };
    operand.leads_frames = operand.may_have_frames && (input == 0 || !is_parameter);
    if (is_parameter) {
        operand.read_on[HR_CPU] = true;
    } else if (hr_step_has(step, HR_OP_VIEW)) {
        operand.read_on[step->device] = input < hr_step_viewed_count(step);
    } else if (!hr_step_has(step, HR_OP_SHAPE_INPUT) && !step->op->process) {
        operand.read_on[HR_CPU] = hr_step_has(step, HR_OP_HOST_INPUT);
        operand.read_on[step->device] = true;
    }
    return operand;
}

static hr_step_operand argument_operand(const hr_program *program, const hr_step *step,
                                        const hr_given_arg *given) {
    bool has_frames = hr_step_has(step, HR_OP_FRAMES) && given->slot.row->flags & HR_ARG_PER_FRAME;
    return (hr_step_operand){
        .value = value_at(program, given->edge),
        .argument = &given->slot,
        .read_on[HR_CPU] = true,
        .may_have_frames = has_frames,
        .leads_frames = has_frames && step->op->info.min_inputs == 0,
    };
}

static hr_status list_operands(const hr_program *program, hr_step *step) {
    const hr_node *node = step->node;
    int most = node->input_count + node->arguments.given_count;
    step->operands = calloc(HR_MAX(most, 1), sizeof *step->operands);
    if (!step->operands) {
        return hr_fail_no_memory();
    }
    for (int i = 0; i < node->input_count; i++) {
        step->operands[step->operand_count++] = input_operand(program, step, i);
    }
    for (int i = 0; i < node->arguments.given_count; i++) {
        const hr_given_arg *given = &node->arguments.given[i];
        if (given->per_sample) {
            step->operands[step->operand_count++] = argument_operand(program, step, given);
        }
    }
    return HR_OK;
}

/* `process` takes batches, which are made as the pipeline's outputs are. In a branch, they are made
 * later, of the samples that have taken it. */
static void ask_for_batches(hr_step *step) {
    for (int i = 0; step->op->process && i < step->operand_count; i++) {
        hr_step_operand *operand = &step->operands[i];
        if (step->branch) {
            operand->read_on[operand->value->producer->device] = true;
        } else {
            operand->value->output_on[step->device] = true;
        }
    }
}

static void choose_stage(hr_program *program, hr_step *step) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        const hr_step *producer = operand->value->producer;
        bool needs_download = producer->device == HR_GPU && operand->read_on[HR_CPU];
        bool waits = needs_download || step->takes_whole_batch;
        step->stage = HR_MAX(step->stage, producer->stage + (waits ? 1 : 0));
    }
    program->stage_count = HR_MAX(program->stage_count, step->stage + 1);
}

static void note_reads(const hr_step *step) {
    for (int i = 0; i < step->operand_count; i++) {
        const hr_step_operand *operand = &step->operands[i];
        hr_value *value = operand->value;
        if (operand->read_on[HR_CPU] || operand->read_on[HR_GPU]) {
            value->reader_count++;
            value->read_on[HR_CPU] |= operand->read_on[HR_CPU];
            value->read_on[HR_GPU] |= operand->read_on[HR_GPU];
            value->outlives_stage |= value->producer->stage < step->stage;
        }
        if (operand->read_on[HR_GPU]) {
            value->last_gpu_stage = HR_MAX(value->last_gpu_stage, step->stage);
        }
    }
}

static hr_status list_members(const hr_program *program, const hr_step *mixer, hr_vector *members) {
    for (int i = 0; i < mixer->index; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->reader && step->branch && step->branch->mixer == mixer) {
            hr_member member = {step->branch->member, step->op->reader, step->state};
            HR_TRY(hr_vector_append(members, &member, 1, sizeof member));
        }
    }
    return HR_OK;
}

static hr_status set_up(hr_program *program, hr_step *step, const hr_pipeline_options *options) {
    step->state = calloc(1, HR_MAX(step->op->state_size, 1));
    if (!step->state) {
        return hr_fail_no_memory();
    }
    hr_vector members = {0};
    hr_status status =
        step->op->branching == HR_MIXES ? list_members(program, step, &members) : HR_OK;
    program->warnings.operator_name = step->op->info.name;
    hr_setup setup = {
        .op = step->op,
        .args = step->node->arguments.values,
        .state = step->state,
        .input_count = step->node->input_count,
        .batch_size = options->batch_size,
        .threads = options->threads,
        .arguments = &step->node->arguments,
        .warnings = &program->warnings,
        .members = members.items,
        .member_count = (int)members.count,
    };
    if (status == HR_OK && step->op->setup) {
        status = step->op->setup(&setup);
    }
    free(members.items);
    return status;
}

static hr_status compile_step(hr_program *program, hr_step *step,
                              const hr_pipeline_options *options) {
    step->device = choose_device(program, step);
    HR_TRY(list_operands(program, step));
    HR_TRY(hr_branches_assign(program, step));
    ask_for_batches(step);
    choose_stage(program, step);
    note_reads(step);
    HR_TRY(set_up(program, step, options));
    return hr_step_infer_early(step);
}

static hr_status add_output(hr_program *program, hr_graph_output output) {
    hr_value *value = value_at(program, output.edge);
    if (value->branch) {
        hr_set_message("its result exists only in one branch of a conditional or a mixture, so "
                       "it cannot be output %d of the pipeline",
                       program->output_count);
        return hr_node_blame(value->producer->node, HR_INVALID);
    }
    value->output_on[output.device] = true;
    program->outputs[program->output_count++] = (hr_program_output){value, output.device};
    return HR_OK;
}

static bool reads_from(const hr_step *step, const hr_step *producer) {
    for (int i = 0; i < step->operand_count; i++) {
        if (step->operands[i].value->producer == producer) {
            return true;
        }
    }
    return false;
}

/* Where it notes a fault, the sample has no other value in that stage. */
static hr_status check_note_taker(const hr_program *program, const hr_step *taker) {
    bool is_last = true;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        is_last &= step->stage <= taker->stage && !reads_from(step, taker);
    }
    for (int i = 0; i < program->output_count; i++) {
        is_last &= program->outputs[i].value->producer == taker;
    }
    return is_last ? HR_OK : hr_fail(HR_INVALID, "it must come last, and give all the outputs");
}

static uint64_t derive_key(int64_t own_seed, int64_t seed, uint64_t identity) {
    if (own_seed >= 0) {
        return hr_mix(own_seed, OWN_SEED_IDENTITY);
    }
    bool is_in_group = own_seed <= HR_GROUP_SEED(0) && own_seed > HR_GROUP_SEED(HR_SEED_GROUPS);
    return hr_mix(seed, is_in_group ? (uint64_t)own_seed : identity);
}

void hr_program_derive_keys(const hr_program *program, int64_t seed, uint64_t *keys) {
    uint64_t random_steps = 0;
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        bool draws = hr_step_has(step, HR_OP_RANDOM);
        keys[i] = draws ? derive_key(step->node->arguments.seed, seed, random_steps++) : 0;
    }
}

void hr_program_set_keys(hr_program *program, int64_t seed, const uint64_t *keys) {
    program->seed = seed;
    for (int i = 0; i < program->step_count; i++) {
        program->steps[i].key = keys[i];
    }
}

static hr_status sow(hr_program *program, int64_t seed) {
    uint64_t *keys = calloc(HR_MAX(program->step_count, 1), sizeof *keys);
    if (!keys) {
        return hr_fail_no_memory();
    }
    hr_program_derive_keys(program, seed, keys);
    hr_program_set_keys(program, seed, keys);
    free(keys);
    return HR_OK;
}

hr_status hr_program_compile(const hr_graph *graph, const hr_pipeline_options *options,
                             hr_program *program) {
    *program = (hr_program){0};
    HR_TRY(allocate(graph, program));
    for (int i = 0; i < graph->node_count; i++) {
        add_step(program, graph->nodes[i]);
    }
    HR_TRY(sow(program, options->seed));
    HR_TRY(hr_graph_facts(graph, &program->facts));
    HR_TRY(hr_pacing_find_members(program));
    for (int i = 0; i < program->step_count; i++) {
        hr_step *step = &program->steps[i];
        HR_TRY(hr_node_blame(step->node, compile_step(program, step, options)));
    }
    HR_TRY(hr_pacing_choose(program));
    for (int i = 0; i < graph->output_count; i++) {
        HR_TRY(add_output(program, graph->outputs[i]));
    }
    for (int i = 0; i < program->step_count; i++) {
        const hr_step *step = &program->steps[i];
        if (step->op->note_fault) {
            HR_TRY(hr_node_blame(step->node, check_note_taker(program, step)));
        }
    }
    if (!(options->disabled_rewrites & HR_REWRITE_EXPRESSIONS)) {
        HR_TRY(hr_fuse_expressions(program));
    }
    hr_rewrites_link(program, options->disabled_rewrites);
    hr_placement_decide(program);
    return HR_OK;
}

void hr_program_free(hr_program *program) {
    for (int i = 0; i < program->step_count; i++) {
        hr_step *step = &program->steps[i];
        if (step->state && step->op->teardown) {
            step->op->teardown(step->state);
        }
        free(step->state);
        free(step->operands);
        hr_node_release(step->node);
    }
    free(program->steps);
    free(program->values);
    free(program->branches);
    free(program->outputs);
    free(program->facts);
    hr_texts_free(&program->warnings.texts);
}
