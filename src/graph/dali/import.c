#include "graph/dali/import.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>

#include "graph/dali/arguments.h"
#include "graph/dali/names.h"

#define MEMORY_BLOCK_BYTES ((size_t)1 << 16)

typedef struct named_edge {
    const char *name;
    hr_edge edge;
} named_edge;

typedef struct importer {
    hr_dali_pipeline pipeline;
    hr_graph *graph;
    hr_arena memory;
    void *tensors;    /* a search tree of named_edge */
    hr_vector groups; /* of each operator, as int64_t, sorted */
    /* The call that is being made. */
    hr_vector inputs; /* of hr_edge */
    hr_vector args;   /* of hr_arg */
} importer;

static int compare_names(const void *first, const void *second) {
    return strcmp(((const named_edge *)first)->name, ((const named_edge *)second)->name);
}

static hr_status find_edge(const importer *state, const char *name, hr_edge *edge) {
    named_edge **found = tfind(&(named_edge){.name = name}, &state->tensors, compare_names);
    if (!found) {
        return hr_fail(HR_INVALID, "no earlier operator gives \"%s\"", name);
    }
    *edge = (*found)->edge;
    return HR_OK;
}

/* A name that comes again stands for the later edge. */
static hr_status name_edge(importer *state, const char *name, hr_edge edge) {
    named_edge *made = malloc(sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    *made = (named_edge){name, edge};
    named_edge **kept = tsearch(made, &state->tensors, compare_names);
    if (!kept || *kept != made) {
        free(made);
    }
    if (!kept) {
        return hr_fail_no_memory();
    }
    (*kept)->edge = edge;
    return HR_OK;
}

static hr_status name_outputs(importer *state, const hr_dali_operator *op, hr_edge first) {
    for (int i = 0; i < op->output_count; i++) {
        HR_TRY(name_edge(state, op->outputs[i].name, (hr_edge){first.node, first.output + i}));
    }
    return HR_OK;
}

static bool has_schema(const hr_dali_operator *op, const char *schema) {
    return strcmp(op->schema, schema) == 0;
}

static hr_status add_arg(importer *state, hr_arg arg) {
    return hr_vector_append(&state->args, &arg, 1, sizeof arg);
}

/* Our split has its predicate as a second input, and our merge finds it from its inputs. */
static hr_status connect(importer *state, const hr_dali_operator *op) {
    for (int i = 0; i < op->input_count; i++) {
        const hr_dali_tensor *input = &op->inputs[i];
        hr_edge edge;
        HR_TRY(find_edge(state, input->name, &edge));
        if (!input->argument || has_schema(op, "_conditional__Split")) {
            HR_TRY(hr_vector_append(&state->inputs, &edge, 1, sizeof edge));
        } else if (!has_schema(op, "_conditional__Merge")) {
            HR_TRY(add_arg(state, (hr_arg)HR_PER_SAMPLE(input->argument, edge)));
        }
    }
    return HR_OK;
}

/* "mixed" counts as the GPU. */
static hr_device device_of(const hr_dali_operator *op) {
    const hr_dali_argument *device = hr_dali_find(op->arguments, op->argument_count, "device");
    if (!device || device->string_count == 0) {
        return HR_CPU;
    }
    hr_proto name = *device->strings;
    return hr_proto_is_text(name, "gpu") || hr_proto_is_text(name, "mixed") ? HR_GPU : HR_CPU;
}

static hr_status add_call(importer *state, const hr_dali_operator *op, const char *ours) {
    hr_call call = {
        .op = ours,
        .name = op->name,
        .device = device_of(op),
        .inputs = state->inputs.items,
        .input_count = (int)state->inputs.count,
        .args = state->args.items,
        .arg_count = (int)state->args.count,
    };
    hr_edge first;
    HR_TRY(hr_graph_add(state->graph, &call, &first));
    return name_outputs(state, op, first);
}

static hr_status add_negation(importer *state, const hr_dali_operator *op) {
    const hr_arg args[] = {HR_STRINGS("expression_desc", "eq(&0 $0:int32)"),
                           HR_INTS("integer_constants", 0)};
    HR_TRY(hr_vector_append(&state->args, args, HR_COUNT(args), sizeof *args));
    return add_call(state, op, "arithmetic_generic_op");
}

static hr_status pass_through(importer *state, const hr_dali_operator *op) {
    if (state->inputs.count != 1 || op->output_count != 1) {
        return hr_fail(HR_INVALID, "it must have one input and one output");
    }
    return name_outputs(state, op, *(const hr_edge *)state->inputs.items);
}

static int compare_groups(const void *first, const void *second) {
    return HR_COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

static hr_status list_groups(importer *state) {
    for (int i = 0; i < state->pipeline.operator_count; i++) {
        int64_t group = state->pipeline.operators[i].group;
        HR_TRY(hr_vector_append(&state->groups, &group, 1, sizeof group));
    }
    hr_vector_sort(&state->groups, sizeof(int64_t), compare_groups);
    return HR_OK;
}

static bool has_other_members(const importer *state, int64_t group) {
    const int64_t *first = state->groups.items;
    const int64_t *last = first + state->groups.count - 1;
    const int64_t *found = hr_vector_search(&state->groups, &group, sizeof group, compare_groups);
    return (found > first && found[-1] == group) || (found < last && found[1] == group);
}

static bool needs_group_seed(const importer *state, const hr_dali_operator *op) {
    return op->group >= 0 && has_other_members(state, op->group) &&
           !hr_dali_find(op->arguments, op->argument_count, "seed");
}

static hr_status add_operator(importer *state, const hr_dali_operator *op) {
    state->inputs.count = 0;
    state->args.count = 0;
    HR_TRY(connect(state, op));
    /* Our data moves to where it is used, and our split checks its own predicate. */
    if (has_schema(op, "MakeContiguous") || has_schema(op, "_conditional__ValidateLogical")) {
        return pass_through(state, op);
    }
    if (has_schema(op, "_conditional__Not_")) {
        return add_negation(state, op);
    }
    const hr_operator_info *ours = NULL;
    HR_TRY(hr_dali_find_operator(op->schema, &ours));
    HR_TRY(hr_dali_translate_arguments(op, ours, &state->memory, &state->args));
    int64_t seed = HR_GROUP_SEED(op->group % HR_SEED_GROUPS);
    if (ours->flags & HR_OP_RANDOM && needs_group_seed(state, op)) {
        HR_TRY(add_arg(state, (hr_arg){.name = "seed", .count = 1, .ints = &seed}));
    }
    return add_call(state, op, ours->name);
}

static hr_status fill_graph(importer *state) {
    const hr_dali_pipeline *pipeline = &state->pipeline;
    for (int i = 0; i < pipeline->operator_count; i++) {
        hr_status status = add_operator(state, &pipeline->operators[i]);
        if (status != HR_OK) {
            return hr_annotate(status, "DALI's operator %s", pipeline->operators[i].schema);
        }
    }
    for (int i = 0; i < pipeline->output_count; i++) {
        const hr_dali_tensor *output = &pipeline->outputs[i];
        hr_edge edge;
        HR_TRY(find_edge(state, output->name, &edge));
        HR_TRY(hr_graph_add_output(state->graph, edge, output->device));
        HR_TRY(hr_graph_expect_output(state->graph, i, &output->expected));
    }
    return HR_OK;
}

/* Building the pipeline checks the range. */
static int setting(int64_t stored, int least, int otherwise) {
    return stored >= least ? (int)HR_MIN(stored, INT_MAX) : otherwise;
}

static void fill_options(const hr_dali_pipeline *pipeline, hr_pipeline_options *options) {
    options->batch_size = setting(pipeline->batch_size, 1, options->batch_size);
    options->threads = setting(pipeline->threads, 1, options->threads);
    options->gpu_id = setting(pipeline->device_id, 0, HR_CURRENT_GPU);
    options->prefetch_depth = setting(pipeline->prefetch_depth, 1, options->prefetch_depth);
    options->seed = HR_MAX(pipeline->seed, -1);
}

static hr_status import(importer *state, hr_proto bytes, hr_pipeline_options *options) {
    hr_status status = hr_dali_parse(bytes, &state->memory, &state->pipeline);
    if (status == HR_INVALID) {
        return hr_annotate(status, "this is not a pipeline as Headrace or DALI serializes one");
    }
    HR_TRY(status);
    fill_options(&state->pipeline, options);
    HR_TRY(list_groups(state));
    return fill_graph(state);
}

hr_status hr_dali_import(const void *bytes, size_t size, hr_graph *graph,
                         hr_pipeline_options *options) {
    importer state = {.graph = graph, .memory.block_size = MEMORY_BLOCK_BYTES};
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &state.memory.pool));
    hr_status status = import(&state, hr_proto_over(bytes, size), options);
    tdestroy(state.tensors, free);
    free(state.groups.items);
    free(state.inputs.items);
    free(state.args.items);
    hr_arena_release(&state.memory);
    hr_pool_close(state.memory.pool);
    return status;
}
