#include "graph/facts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/digest.h"
#include "base/vector_stream.h"

/* Longer values are hashed, as is text that could be a URL, and so hold a secret. */
#define MOST_VALUES_SHOWN 8
#define LONGEST_TEXT_SHOWN 32

static double number_at(const hr_arg *arg, size_t index) {
    return arg->floats ? arg->floats[index] : (double)arg->ints[index];
}

static bool is_shown(const hr_arg *arg) {
    for (size_t i = 0; arg->strings && i < arg->count; i++) {
        if (strlen(arg->strings[i]) > LONGEST_TEXT_SHOWN || strpbrk(arg->strings[i], "/\n")) {
            return false;
        }
    }
    return arg->count <= MOST_VALUES_SHOWN;
}

static uint64_t hash_values(const hr_arg *arg) {
    uint64_t hash = 0;
    for (size_t i = 0; i < arg->count; i++) {
        if (arg->strings) {
            hash = hr_digest(arg->strings[i], strlen(arg->strings[i]), hash);
        } else {
            double number = number_at(arg, i);
            uint64_t bits = 0;
            memcpy(&bits, &number, sizeof bits);
            hash = hr_mix(hash, bits);
        }
    }
    return hash;
}

/* Nine digits tell floats apart. printf's decimal mark follows the locale. */
static void put_number(FILE *out, double number) {
    char text[32];
    snprintf(text, sizeof text, "%.9g", number);
    char *comma = strchr(text, ',');
    if (comma) {
        *comma = '.';
    }
    fprintf(out, " %s", text);
}

static void put_values(FILE *out, const hr_arg *arg) {
    if (arg->per_sample) {
        fprintf(out, " output %d of operator %d", arg->edge.output, arg->edge.node);
    } else if (!is_shown(arg)) {
        fprintf(out, " %zu values with the hash %016" PRIx64, arg->count, hash_values(arg));
    } else {
        for (size_t i = 0; i < arg->count; i++) {
            if (arg->strings) {
                fprintf(out, " \"%s\"", arg->strings[i]);
            } else {
                put_number(out, number_at(arg, i));
            }
        }
    }
}

static const hr_arg *find_given(const hr_call *call, const hr_arg_info *row) {
    for (int i = 0; i < call->arg_count; i++) {
        const char *name = call->args[i].name;
        if (strcmp(name, row->name) == 0 || (row->alias && strcmp(name, row->alias) == 0)) {
            return &call->args[i];
        }
    }
    return NULL;
}

/* The recorded argument whose name sorts next, so that neither a call's order nor a table's
 * matters. NULL past the last. */
static const hr_arg_info *next_row(const hr_node *node, const hr_call *call, const char *after) {
    const hr_arg_info *next = NULL;
    const hr_arg_info *row = NULL;
    for (int i = 0; (row = hr_operator_slot(node->op, i).row) != NULL; i++) {
        bool is_recorded = row != &hr_seed_row && !(row->flags & (HR_ARG_HINT | HR_ARG_UNRECORDED));
        if (is_recorded && find_given(call, row) && strcmp(row->name, after) > 0 &&
            (!next || strcmp(row->name, next->name) < 0)) {
            next = row;
        }
    }
    return next;
}

static void put_node(FILE *out, int index, const hr_node *node, const hr_call *call) {
    const char *name = node->op->info.name;
    fprintf(out, "%s as operator %d", name, index);
    for (int i = 0; i < node->input_count; i++) {
        fprintf(out, ", reading output %d of operator %d", node->inputs[i].output,
                node->inputs[i].node);
    }
    fputc('\n', out);
    for (const hr_arg_info *row = next_row(node, call, ""); row;
         row = next_row(node, call, row->name)) {
        fprintf(out, "%s with %s =", name, row->name);
        put_values(out, find_given(call, row));
        fputc('\n', out);
    }
}

static hr_status finish(FILE *out, const hr_vector *text, char **facts) {
    fputc('\0', out);
    hr_status status = hr_vector_stream_close(out);
    if (status != HR_OK) {
        free(text->items);
        return status;
    }
    *facts = text->items;
    return HR_OK;
}

hr_status hr_graph_facts(const hr_graph *graph, char **facts) {
    hr_vector text = {0};
    FILE *out = NULL;
    HR_TRY(hr_vector_stream_open(&text, &out));
    for (int i = 0; i < graph->node_count; i++) {
        put_node(out, i, graph->nodes[i], graph->calls[i]);
    }
    for (int i = 0; i < graph->output_count; i++) {
        hr_edge edge = graph->outputs[i].edge;
        fprintf(out, "a result from output %d of operator %d\n", edge.output, edge.node);
    }
    return finish(out, &text, facts);
}

hr_status hr_reader_facts(const hr_step *reader, char **facts) {
    hr_vector text = {0};
    FILE *out = NULL;
    HR_TRY(hr_vector_stream_open(&text, &out));
    fprintf(out, "%s\n", reader->op->info.name);
    reader->op->reader->identify(reader->state, out);
    return finish(out, &text, facts);
}

static int line_length(const char *line) {
    return (int)HR_MIN(strcspn(line, "\n"), HR_MESSAGE_SIZE);
}

hr_status hr_facts_compare(const char *stored, const char *present) {
    size_t line = 0;
    for (size_t i = 0; stored[i] == present[i]; i++) {
        if (stored[i] == '\0') {
            return HR_OK;
        }
        line = stored[i] == '\n' ? i + 1 : line;
    }
    stored = stored[line] ? stored + line : "nothing more";
    present = present[line] ? present + line : "nothing more";
    return hr_fail(HR_INVALID, "it has %.*s, where this pipeline has %.*s", line_length(stored),
                   stored, line_length(present), present);
}
