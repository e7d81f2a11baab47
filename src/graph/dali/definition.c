/* The field numbers are those that DALI's bytes show. Other fields tune its executor. */
#include "graph/dali/definition.h"

#include <limits.h>

#include "graph/expectation.h"
#include "graph/graph.h"

enum {
    PIPELINE_THREADS = 1,
    PIPELINE_BATCH_SIZE = 2,
    PIPELINE_OPERATOR = 5,
    PIPELINE_OUTPUT = 7,
    PIPELINE_DEVICE_ID = 8,
    PIPELINE_SEED = 9,
    PIPELINE_CPU_DEPTH = 13,
    PIPELINE_GPU_DEPTH = 14,
};
enum {
    OPERATOR_SCHEMA = 1,
    OPERATOR_INPUT = 2,
    OPERATOR_OUTPUT = 3,
    OPERATOR_ARGUMENT = 4,
    OPERATOR_NAME = 5,
    OPERATOR_GROUP = 6,
};
enum {
    TENSOR_NAME = 1,
    TENSOR_DEVICE = 2,
    TENSOR_ARGUMENT = 4,
    TENSOR_DTYPE = 5,
    TENSOR_NDIM = 6,
};
enum {
    ARGUMENT_NAME = 1,
    ARGUMENT_FLOAT = 3,
    ARGUMENT_INT = 4,
    ARGUMENT_STRING = 5,
    ARGUMENT_BOOL = 6,
    ARGUMENT_PART = 7,
};

/* The deepest are the members of a list's structures. */
#define MAX_NESTING 2
#define ABSENT (-1)

hr_status hr_dali_text(hr_proto bytes, hr_arena *memory, const char **text) {
    size_t size = hr_proto_size(bytes);
    if (size > 0 && memchr(bytes.at, '\0', size)) {
        return hr_fail(HR_INVALID, "a text holds a null character");
    }
    char *copy = hr_arena_allocate(memory, size + 1);
    if (!copy) {
        return HR_NO_MEMORY;
    }
    memcpy(copy, bytes.at, size);
    copy[size] = '\0';
    *text = copy;
    return HR_OK;
}

const hr_dali_argument *hr_dali_find(const hr_dali_argument *arguments, int count,
                                     const char *name) {
    for (int i = 0; i < count; i++) {
        if (strcmp(arguments[i].name, name) == 0) {
            return &arguments[i];
        }
    }
    return NULL;
}

static hr_status get_text(const hr_proto_field *field, hr_arena *memory, const char **text) {
    HR_TRY(hr_proto_expect(field, HR_PROTO_BYTES));
    return hr_dali_text(field->bytes, memory, text);
}

static hr_status get_integer(const hr_proto_field *field, int64_t *value) {
    *value = (int64_t)field->value;
    return hr_proto_expect(field, HR_PROTO_VARINT);
}

static hr_status get_int(const hr_proto_field *field, int *value) {
    int64_t wide = 0;
    HR_TRY(get_integer(field, &wide));
    *value = (int)HR_CLAMP(wide, INT_MIN, INT_MAX);
    return HR_OK;
}

static hr_status require(const char *text, const char *what) {
    return text ? HR_OK : hr_fail(HR_INVALID, "%s has no name", what);
}

/* It checks nothing, as whoever reads the fields comes upon the same damage. */
static int64_t count_fields(hr_proto message, uint32_t number) {
    int64_t count = 0;
    hr_proto_field field;
    while (hr_proto_has_more(&message) && hr_proto_next(&message, &field) == HR_OK) {
        count += field.number == number;
    }
    return count;
}

/* Room for an item of `size` bytes for each field of that number, or NULL. */
static void *make_room(hr_proto message, uint32_t number, size_t size, hr_arena *memory) {
    return hr_arena_allocate(memory, count_fields(message, number) * size);
}

static hr_status get_tensor_field(const hr_proto_field *field, hr_arena *memory,
                                  hr_dali_tensor *tensor) {
    int dtype = 0;
    switch (field->number) {
    case TENSOR_NAME:
        return get_text(field, memory, &tensor->name);
    case TENSOR_DEVICE:
        tensor->device = hr_proto_is_text(field->bytes, "gpu") ? HR_GPU : HR_CPU;
        return HR_OK;
    case TENSOR_ARGUMENT:
        return get_text(field, memory, &tensor->argument);
    case TENSOR_DTYPE:
        HR_TRY(get_int(field, &dtype));
        tensor->expected.dtype = (hr_dtype)dtype;
        return HR_OK;
    case TENSOR_NDIM:
        return get_int(field, &tensor->expected.ndim);
    default:
        return HR_OK;
    }
}

static hr_status get_tensor(hr_proto_field message, hr_arena *memory, hr_dali_tensor *tensor) {
    HR_TRY(hr_proto_expect(&message, HR_PROTO_BYTES));
    *tensor = (hr_dali_tensor){.expected = HR_EXPECT_ANYTHING};
    while (hr_proto_has_more(&message.bytes)) {
        hr_proto_field field;
        HR_TRY(hr_proto_next(&message.bytes, &field));
        HR_TRY(get_tensor_field(&field, memory, tensor));
    }
    return require(tensor->name, "an input or an output");
}

static hr_status get_argument(hr_proto_field message, int nesting, hr_arena *memory,
                              hr_dali_argument *argument);

static hr_status get_argument_field(const hr_proto_field *field, int nesting, hr_arena *memory,
                                    hr_dali_argument *argument) {
    switch (field->number) {
    case ARGUMENT_NAME:
        return get_text(field, memory, &argument->name);
    case ARGUMENT_FLOAT:
        argument->floats[argument->float_count++] = hr_proto_float(field->value);
        return hr_proto_expect(field, HR_PROTO_FIXED32);
    case ARGUMENT_INT:
    case ARGUMENT_BOOL:
        return get_integer(field, &argument->ints[argument->int_count++]);
    case ARGUMENT_STRING:
        argument->strings[argument->string_count++] = field->bytes;
        return hr_proto_expect(field, HR_PROTO_BYTES);
    case ARGUMENT_PART:
        return get_argument(*field, nesting + 1, memory, &argument->parts[argument->part_count++]);
    default:
        return HR_OK;
    }
}

/* A list may have millions of items, so each takes only the room that its own kind needs. */
static hr_status make_argument_room(hr_proto message, hr_arena *memory,
                                    hr_dali_argument *argument) {
    size_t counts[ARGUMENT_PART + 1] = {0};
    while (hr_proto_has_more(&message)) {
        hr_proto_field field;
        HR_TRY(hr_proto_next(&message, &field));
        counts[field.number <= ARGUMENT_PART ? field.number : 0]++;
    }
    size_t ints = counts[ARGUMENT_INT] + counts[ARGUMENT_BOOL];
    size_t size = ints * sizeof(int64_t) + counts[ARGUMENT_FLOAT] * sizeof(double) +
                  counts[ARGUMENT_STRING] * sizeof(hr_proto) +
                  counts[ARGUMENT_PART] * sizeof(hr_dali_argument);
    *argument = (hr_dali_argument){.ints = hr_arena_allocate(memory, size)};
    if (!argument->ints) {
        return HR_NO_MEMORY;
    }
    argument->floats = (void *)(argument->ints + ints);
    argument->strings = (void *)(argument->floats + counts[ARGUMENT_FLOAT]);
    argument->parts = (void *)(argument->strings + counts[ARGUMENT_STRING]);
    return HR_OK;
}

static hr_status get_argument(hr_proto_field message, int nesting, hr_arena *memory,
                              hr_dali_argument *argument) {
    HR_TRY(hr_proto_expect(&message, HR_PROTO_BYTES));
    if (nesting > MAX_NESTING) {
        return hr_fail(HR_INVALID, "an argument is nested too deeply");
    }
    HR_TRY(make_argument_room(message.bytes, memory, argument));
    while (hr_proto_has_more(&message.bytes)) {
        hr_proto_field field;
        HR_TRY(hr_proto_next(&message.bytes, &field));
        HR_TRY(get_argument_field(&field, nesting, memory, argument));
    }
    return require(argument->name, "an argument");
}

static hr_status get_operator_field(const hr_proto_field *field, hr_arena *memory,
                                    hr_dali_operator *op) {
    switch (field->number) {
    case OPERATOR_SCHEMA:
        return get_text(field, memory, &op->schema);
    case OPERATOR_INPUT:
        return get_tensor(*field, memory, &op->inputs[op->input_count++]);
    case OPERATOR_OUTPUT:
        return get_tensor(*field, memory, &op->outputs[op->output_count++]);
    case OPERATOR_ARGUMENT:
        return get_argument(*field, 0, memory, &op->arguments[op->argument_count++]);
    case OPERATOR_NAME:
        return get_text(field, memory, &op->name);
    case OPERATOR_GROUP:
        return get_integer(field, &op->group);
    default:
        return HR_OK;
    }
}

static hr_status get_operator(hr_proto_field message, hr_arena *memory, hr_dali_operator *op) {
    HR_TRY(hr_proto_expect(&message, HR_PROTO_BYTES));
    *op = (hr_dali_operator){
        .group = ABSENT,
        .inputs = make_room(message.bytes, OPERATOR_INPUT, sizeof *op->inputs, memory),
        .outputs = make_room(message.bytes, OPERATOR_OUTPUT, sizeof *op->outputs, memory),
        .arguments = make_room(message.bytes, OPERATOR_ARGUMENT, sizeof *op->arguments, memory),
    };
    if (!op->inputs || !op->outputs || !op->arguments) {
        return HR_NO_MEMORY;
    }
    while (hr_proto_has_more(&message.bytes)) {
        hr_proto_field field;
        HR_TRY(hr_proto_next(&message.bytes, &field));
        HR_TRY(get_operator_field(&field, memory, op));
    }
    return require(op->schema, "an operator");
}

static hr_status get_pipeline_field(const hr_proto_field *field, hr_arena *memory,
                                    hr_dali_pipeline *pipeline) {
    int64_t depth = 0;
    switch (field->number) {
    case PIPELINE_THREADS:
        return get_integer(field, &pipeline->threads);
    case PIPELINE_BATCH_SIZE:
        return get_integer(field, &pipeline->batch_size);
    case PIPELINE_OPERATOR:
        return get_operator(*field, memory, &pipeline->operators[pipeline->operator_count++]);
    case PIPELINE_OUTPUT:
        return get_tensor(*field, memory, &pipeline->outputs[pipeline->output_count++]);
    case PIPELINE_DEVICE_ID:
        return get_integer(field, &pipeline->device_id);
    case PIPELINE_SEED:
        return get_integer(field, &pipeline->seed);
    case PIPELINE_CPU_DEPTH:
    case PIPELINE_GPU_DEPTH:
        HR_TRY(get_integer(field, &depth));
        pipeline->prefetch_depth = HR_MAX(pipeline->prefetch_depth, depth);
        return HR_OK;
    default:
        return HR_OK;
    }
}

hr_status hr_dali_parse(hr_proto bytes, hr_arena *memory, hr_dali_pipeline *pipeline) {
    if (hr_proto_size(bytes) > INT_MAX) {
        return hr_fail(HR_INVALID, "a protobuf message cannot take 2 GiB or more");
    }
    HR_TRY(hr_graph_check_size(count_fields(bytes, PIPELINE_OPERATOR)));
    *pipeline = (hr_dali_pipeline){
        .batch_size = ABSENT,
        .threads = ABSENT,
        .device_id = ABSENT,
        .seed = ABSENT,
        .prefetch_depth = ABSENT,
        .operators = make_room(bytes, PIPELINE_OPERATOR, sizeof *pipeline->operators, memory),
        .outputs = make_room(bytes, PIPELINE_OUTPUT, sizeof *pipeline->outputs, memory),
    };
    if (!pipeline->operators || !pipeline->outputs) {
        return HR_NO_MEMORY;
    }
    hr_proto_field field = {0};
    while (hr_proto_has_more(&bytes)) {
        HR_TRY(hr_proto_next(&bytes, &field));
        HR_TRY(get_pipeline_field(&field, memory, pipeline));
    }
    /* There is no checksum, but settings follow the outputs: without them, some may be cut off. */
    if (pipeline->output_count == 0 || field.number <= PIPELINE_OUTPUT) {
        return hr_fail(HR_INVALID, "it ends early");
    }
    return HR_OK;
}
