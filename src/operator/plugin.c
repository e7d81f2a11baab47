/* Checks plugins' descriptors, and keeps the list of their operators. */
#include <ctype.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "operator/adapter.h"

/* The sizes in version 1, whatever members follow later. */
#define FIRST_OPERATOR_SIZE (offsetof(hr_plugin_operator, process) + sizeof(void (*)(void)))
#define FIRST_ARG_SIZE (offsetof(hr_plugin_arg, max) + sizeof(double))

#define OPERATOR_FLAGS (HR_OP_RANDOM | HR_OP_INTERNAL)
#define ARG_FLAGS (HR_ARG_REQUIRED | HR_ARG_UNRECORDED)

/* The list only grows, so readers need no lock. */
static hr_adapter *_Atomic added;
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

const hr_operator *hr_added_operator(int index) {
    for (const hr_adapter *adapter = added; adapter; adapter = adapter->next) {
        if (index-- == 0) {
            return &adapter->op;
        }
    }
    return NULL;
}

/* Lower-case words, with dots between them where `dotted`. */
static bool is_name(const char *name, bool dotted) {
    if (!name) {
        return false;
    }
    bool starts_word = true;
    for (; *name; name++) {
        bool is_letter = *name >= 'a' && *name <= 'z';
        bool may_follow = isdigit((unsigned char)*name) || *name == '_' || (dotted && *name == '.');
        if (!is_letter && (starts_word || !may_follow)) {
            return false;
        }
        starts_word = *name == '.';
    }
    return !starts_word;
}

static hr_status check_operator(const hr_plugin_operator *op) {
    if (op->min_inputs < 0 || op->max_inputs < op->min_inputs || op->max_inputs > HR_MAX_INPUTS) {
        return hr_fail(HR_INVALID, "min_inputs and max_inputs must be in order, from 0 to %d",
                       HR_MAX_INPUTS);
    }
    if (op->outputs < 0 || op->outputs > HR_MAX_OUTPUTS) {
        return hr_fail(HR_INVALID, "it may have at most %d outputs", HR_MAX_OUTPUTS);
    }
    if (op->flags & ~(unsigned)OPERATOR_FLAGS) {
        return hr_fail(HR_INVALID, "it has a flag that is not for plugins");
    }
    if (op->process ? op->plan || op->run || op->launch : !op->run) {
        return hr_fail(HR_INVALID, "it needs either run, or process alone");
    }
    if (op->run && op->min_inputs == 0 && (!op->plan || op->outputs == 0)) {
        return hr_fail(HR_INVALID, "with no input, it needs an output and a plan");
    }
    return HR_OK;
}

static bool is_reserved(const char *name) {
    static const char *const names[] = {"bytes_per_sample_hint", "device", "name", "preserve",
                                        "seed"};
    for (int i = 0; i < HR_COUNT(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static hr_status check_arg(const hr_plugin_arg *arg, const hr_plugin_operator *op) {
    if (!is_name(arg->name, false) || is_reserved(arg->name)) {
        return hr_fail(HR_INVALID, "an argument cannot be named \"%s\"", arg->name);
    }
    bool has_type = (unsigned)arg->type <= HR_ARG_COLOR && arg->type != HR_ARG_STRINGS &&
                    arg->type != HR_ARG_CHOICE;
    bool counts_outputs = strcmp(arg->name, HR_OUTPUT_COUNT_ARG) == 0;
    bool may_vary = op->run && arg->type != HR_ARG_STRING && !counts_outputs;
    if (!has_type || (counts_outputs && arg->type != HR_ARG_INT) ||
        arg->flags & ~(unsigned)(ARG_FLAGS | (may_vary ? HR_ARG_PER_SAMPLE : 0))) {
        return hr_fail(HR_INVALID, "the argument \"%s\" cannot have that type or those flags",
                       arg->name);
    }
    return HR_OK;
}

static hr_plugin_arg arg_at(const hr_plugin_operator *op, int index) {
    hr_plugin_arg arg = {0};
    if (op->args) {
        memcpy(&arg, (const char *)op->args + index * op->arg_size, op->arg_size);
    }
    return arg;
}

static void add_row(hr_adapter *adapter, const hr_plugin_arg *arg, int index) {
    bool is_one_number = arg->type == HR_ARG_BOOL || arg->type == HR_ARG_INT ||
                         arg->type == HR_ARG_FLOAT || arg->type == HR_ARG_INTERP ||
                         arg->type == HR_ARG_COLOR;
    hr_arg_info *row = &adapter->rows[index];
    *row = (hr_arg_info){
        .name = arg->name,
        .type = arg->type,
        .offset = (index + 1) * sizeof(hr_plugin_field),
        .flags = arg->flags,
        .help = arg->help,
        .default_count = is_one_number && !(arg->flags & HR_ARG_REQUIRED) ? 1 : 0,
        .default_values = {arg->default_value},
        .default_text = arg->default_text,
        .bounded = arg->min != arg->max,
        .min = arg->min,
        .max = arg->max,
    };
    if (strcmp(arg->name, HR_OUTPUT_COUNT_ARG) == 0) {
        adapter->counts_outputs = true;
        row->offset = 0;
        row->default_values[0] = adapter->plugin.outputs;
        row->bounded = true;
        row->min = adapter->plugin.process ? 0 : 1;
        row->max = HR_MAX_OUTPUTS;
    }
}

static hr_status adapt(const hr_plugin_operator *op, hr_adapter **made) {
    HR_TRY(check_operator(op));
    int count = 0;
    for (hr_plugin_arg arg; (arg = arg_at(op, count)).name; count++) {
        HR_TRY(check_arg(&arg, op));
    }
    hr_adapter *adapter = calloc(1, sizeof *adapter + (count + 1) * sizeof(hr_arg_info));
    if (!adapter) {
        return hr_fail_no_memory();
    }
    adapter->plugin = *op;
    for (int i = 0; i < count; i++) {
        hr_plugin_arg arg = arg_at(op, i);
        add_row(adapter, &arg, i);
    }
    adapter->op = (hr_operator){
        .info = {op->name, op->help, op->min_inputs, op->max_inputs, op->outputs, op->flags},
        .arg_groups = {{adapter->rows, 0}},
        .args_size = (count + 1) * sizeof(hr_plugin_field),
    };
    hr_adapter_connect(adapter);
    *made = adapter;
    return HR_OK;
}

/* A name cannot also be the module of another. */
static bool names_clash(const char *first, const char *second) {
    while (*first && *first == *second) {
        first++;
        second++;
    }
    return (!*first && (!*second || *second == '.')) || (!*second && *first == '.');
}

static hr_status check_name(const char *name, const hr_adapter *siblings) {
    if (!is_name(name, true)) {
        return hr_fail(HR_INVALID, "its name must be lower-case words, with dots between them");
    }
    bool clashes = false;
    for (int i = 0; !clashes && hr_operator_at(i); i++) {
        clashes = names_clash(name, hr_operator_at(i)->name);
    }
    for (; !clashes && siblings; siblings = siblings->next) {
        clashes = names_clash(name, siblings->op.info.name);
    }
    return clashes ? hr_fail(HR_INVALID, "that name is taken") : HR_OK;
}

static hr_status adapt_any_version(const hr_plugin_operator *original, const hr_adapter *siblings,
                                   hr_adapter **made) {
    if (original->struct_size < FIRST_OPERATOR_SIZE ||
        original->struct_size > sizeof(hr_plugin_operator) || original->arg_size < FIRST_ARG_SIZE ||
        original->arg_size > sizeof(hr_plugin_arg)) {
        return hr_fail(HR_INVALID, "an operator does not start with HR_PLUGIN_OPERATOR_SIZES of "
                                   "this version of Headrace, or of an earlier one");
    }
    hr_plugin_operator op = {0};
    memcpy(&op, original, original->struct_size);
    hr_status status = check_name(op.name, siblings);
    if (status == HR_OK) {
        status = adapt(&op, made);
    }
    if (status != HR_OK) {
        return hr_annotate(status, "operator \"%s\"", op.name ? op.name : "");
    }
    (*made)->original = original;
    return HR_OK;
}

/* The lock is held. */
static hr_status add_operators(const hr_plugin_operator *const *operators) {
    hr_adapter *_Atomic *end = &added;
    for (; *end; end = &(*end)->next) {
        if ((*end)->original == operators[0]) {
            return HR_OK;
        }
    }
    hr_adapter *made = NULL;
    for (; *operators; operators++) {
        hr_adapter *adapter = NULL;
        hr_status status = adapt_any_version(*operators, made, &adapter);
        if (status != HR_OK) {
            for (; made; made = adapter) {
                adapter = made->next;
                free(made);
            }
            return status;
        }
        adapter->next = made;
        made = adapter;
    }
    *end = made;
    return HR_OK;
}

hr_status hr_add_plugin(const hr_plugin *plugin) {
    if (plugin->version < 1 || plugin->version > HR_PLUGIN_VERSION) {
        return hr_fail(HR_INVALID,
                       "the plugin needs version %d of the interface, but Headrace %s has %d",
                       plugin->version, HR_VERSION, HR_PLUGIN_VERSION);
    }
    pthread_mutex_lock(&adding);
    hr_status status = add_operators(plugin->operators);
    pthread_mutex_unlock(&adding);
    return status;
}
