#include "graph/dali/arguments.h"

#include "graph/dali/features.h"

/* Notes of DALI's Python layer, beside those whose names begin with an underscore. */
static const char *const bookkeeping[] = {"device", "preserve", "preserve_name", NULL};
/* The rest of an external source's arguments say how DALI copies its data. */
static const char *const source_arguments[] = {"blocking", "dtype",       "layout",
                                               "ndim",     "repeat_last", NULL};

static bool is_among(const char *name, const char *const *names) {
    while (*names && strcmp(name, *names) != 0) {
        names++;
    }
    return *names != NULL;
}

static bool is_needed(const char *name, const hr_operator_info *ours) {
    if (strcmp(ours->name, "external_source") == 0) {
        return is_among(name, source_arguments);
    }
    return name[0] != '_' && !is_among(name, bookkeeping);
}

static bool is_one_like(const hr_dali_argument *item, const hr_dali_argument *first) {
    return item->int_count + item->float_count + item->string_count == 1 &&
           item->int_count == first->int_count && item->float_count == first->float_count;
}

/* Each item is one value, and all are of one type. */
static hr_status gather(const hr_dali_argument *items, int count, hr_arena *memory, hr_arg *arg) {
    void *values = hr_arena_allocate(memory, count * sizeof(int64_t));
    if (!values) {
        return HR_NO_MEMORY;
    }
    arg->count = (size_t)count;
    for (int i = 0; i < count; i++) {
        const hr_dali_argument *item = &items[i];
        if (!is_one_like(item, items)) {
            return hr_fail(HR_INVALID, "it is not a value, or a list of values of one type");
        }
        if (item->int_count) {
            ((int64_t *)values)[i] = *item->ints;
            arg->ints = values;
        } else if (item->float_count) {
            ((double *)values)[i] = *item->floats;
            arg->floats = values;
        } else {
            HR_TRY(hr_dali_text(*item->strings, memory, &((const char **)values)[i]));
            arg->strings = (const char **)values;
        }
    }
    return HR_OK;
}

static hr_status translate(const hr_dali_argument *argument, hr_arena *memory, hr_vector *args) {
    if (strcmp(argument->name, "features") == 0 && argument->part_count > 0 &&
        argument->parts->part_count > 0) {
        return hr_dali_translate_features(argument, memory, args);
    }
    hr_arg arg = {.name = argument->name};
    bool is_list = argument->int_count + argument->float_count + argument->string_count == 0;
    HR_TRY(is_list ? gather(argument->parts, argument->part_count, memory, &arg)
                   : gather(argument, 1, memory, &arg));
    return hr_vector_append(args, &arg, 1, sizeof arg);
}

hr_status hr_dali_translate_arguments(const hr_dali_operator *op, const hr_operator_info *ours,
                                      hr_arena *memory, hr_vector *args) {
    for (int i = 0; i < op->argument_count; i++) {
        const hr_dali_argument *argument = &op->arguments[i];
        hr_status status =
            is_needed(argument->name, ours) ? translate(argument, memory, args) : HR_OK;
        if (status != HR_OK) {
            return hr_annotate(status, "argument \"%s\"", argument->name);
        }
    }
    return HR_OK;
}
