#include "graph/call_copy.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

/* A first pass has no memory, and only counts. */
typedef struct space {
    char *memory;
    size_t used;
} space;

static void *copy_bytes(space *to, const void *bytes, size_t size) {
    char *copy = to->memory ? to->memory + to->used : NULL;
    to->used += HR_ROUND_UP(size, alignof(int64_t));
    return copy && size > 0 ? memcpy(copy, bytes, size) : copy;
}

static const char *copy_text(space *to, const char *text) {
    return text ? copy_bytes(to, text, strlen(text) + 1) : NULL;
}

static const char *const *copy_texts(space *to, const char *const *texts, size_t count) {
    const char **copies = (const char **)copy_bytes(to, (const void *)texts, count * sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        const char *copy = copy_text(to, texts[i]);
        if (copies) {
            copies[i] = copy;
        }
    }
    return copies;
}

static hr_arg copy_argument(space *to, const hr_arg *arg) {
    hr_arg copy = {.name = copy_text(to, arg->name), .count = arg->count};
    if (arg->per_sample) {
        return (hr_arg){.name = copy.name, .per_sample = true, .edge = arg->edge};
    }
    if (arg->strings) {
        copy.strings = copy_texts(to, arg->strings, arg->count);
    } else if (arg->floats && !arg->ints) {
        copy.floats = copy_bytes(to, arg->floats, arg->count * sizeof *arg->floats);
    } else {
        copy.count = arg->ints ? arg->count : 0;
        copy.ints = copy_bytes(to, arg->ints, copy.count * sizeof *arg->ints);
    }
    return copy;
}

static hr_call copy_members(space *to, const hr_call *call) {
    hr_call copy = *call;
    copy.location = NULL;
    copy.op = copy_text(to, call->op);
    copy.name = copy_text(to, call->name);
    copy.inputs = copy_bytes(to, call->inputs, call->input_count * sizeof *call->inputs);
    hr_arg *args = copy_bytes(to, call->args, call->arg_count * sizeof *call->args);
    for (int i = 0; i < call->arg_count; i++) {
        hr_arg arg = copy_argument(to, &call->args[i]);
        if (args) {
            args[i] = arg;
        }
    }
    copy.args = args;
    return copy;
}

hr_call *hr_call_copy(const hr_call *call) {
    space counter = {.used = sizeof *call};
    copy_members(&counter, call);
    hr_call *copy = malloc(counter.used);
    if (copy) {
        *copy = copy_members(&(space){(char *)copy, sizeof *call}, call);
    }
    return copy;
}
