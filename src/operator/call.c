#include "operator/call.h"

#include "operator/field.h"
#include "operator/spelling.h"

#define STORAGE_BLOCK_BYTES 4096

static hr_status annotate(hr_status status, const char *name) {
    return status == HR_OK ? HR_OK : hr_annotate(status, "argument \"%s\"", name);
}

static bool has_field(const hr_arg_info *row) {
    return !(row->flags & HR_ARG_HINT) && row != &hr_seed_row;
}

static hr_status find_slot(const hr_operator *op, const char *name, hr_arg_slot *slot) {
    for (int index = 0; (*slot = hr_operator_slot(op, index)).row; index++) {
        const hr_arg_info *row = slot->row;
        if (strcmp(row->name, name) == 0 || (row->alias && strcmp(row->alias, name) == 0)) {
            return HR_OK;
        }
    }
    hr_spelling spelling = hr_spelling_of(name);
    const hr_arg_info *row = NULL;
    for (int index = 0; (row = hr_operator_slot(op, index).row); index++) {
        hr_spelling_consider(&spelling, row->name);
    }
    hr_spelling_report(&spelling, "argument");
    return HR_UNKNOWN_NAME;
}

static const hr_given_arg *find_given(const hr_arguments *arguments, const char *name) {
    for (int i = 0; i < arguments->given_count; i++) {
        if (strcmp(arguments->given[i].slot.row->name, name) == 0) {
            return &arguments->given[i];
        }
    }
    return NULL;
}

bool hr_setup_given(const hr_setup *setup, const char *name) {
    return find_given(setup->arguments, name) != NULL;
}

bool hr_setup_per_sample(const hr_setup *setup, const char *name) {
    const hr_given_arg *given = find_given(setup->arguments, name);
    return given && given->per_sample;
}

static hr_status set_constant(const hr_arg_info *row, const hr_arg *arg, hr_arena *storage,
                              void *field) {
    int64_t count = (int64_t)arg->count;
    if (count > 0 && arg->strings) {
        return hr_field_set_strings(row, (hr_strings){arg->strings, count}, storage, field);
    }
    if (count > 0 && !arg->ints && !arg->floats) {
        return hr_fail(HR_INVALID, "has a count but no values");
    }
    hr_numbers numbers = arg->ints ? (hr_numbers){arg->ints, HR_INT64, count}
                                   : (hr_numbers){arg->floats, HR_FLOAT64, count};
    return hr_field_set_numbers(row, numbers, storage, field);
}

static hr_status take(hr_arguments *arguments, hr_arg_slot slot, const hr_arg *arg) {
    const hr_arg_info *row = slot.row;
    if (find_given(arguments, row->name)) {
        return hr_fail(HR_INVALID, "is given twice");
    }
    arguments->given[arguments->given_count++] = (hr_given_arg){slot, arg->per_sample, arg->edge};
    if (arg->per_sample) {
        return row->flags & HR_ARG_PER_SAMPLE
                   ? HR_OK
                   : hr_fail(HR_INVALID, "takes a constant, not another operator's output");
    }
    if (row->flags & HR_ARG_HINT) {
        return HR_OK;
    }
    void *field =
        has_field(row) ? (char *)arguments->values + slot.offset : (void *)&arguments->seed;
    return set_constant(row, arg, &arguments->storage, field);
}

static hr_status set_defaults(const hr_operator *op, hr_arguments *arguments) {
    memset(arguments->values, 0, op->args_size);
    hr_arg_slot slot;
    for (int index = 0; (slot = hr_operator_slot(op, index)).row; index++) {
        if (has_field(slot.row)) {
            void *field = (char *)arguments->values + slot.offset;
            HR_TRY(annotate(hr_field_set_default(slot.row, &arguments->storage, field),
                            slot.row->name));
        }
    }
    return HR_OK;
}

static hr_status check_required(const hr_operator *op, const hr_arguments *arguments) {
    const hr_arg_info *row = NULL;
    for (int index = 0; (row = hr_operator_slot(op, index).row); index++) {
        if (row->flags & HR_ARG_REQUIRED && !find_given(arguments, row->name)) {
            return hr_fail(HR_INVALID, "the argument \"%s\" is required", row->name);
        }
    }
    return HR_OK;
}

hr_status hr_arguments_parse(const hr_operator *op, const hr_arg *args, int count,
                             hr_arguments *arguments) {
    *arguments = (hr_arguments){.seed = -1, .storage.block_size = STORAGE_BLOCK_BYTES};
    HR_TRY(hr_pool_create(HR_MEMORY_HOST, NULL, &arguments->storage.pool));
    arguments->values = hr_arena_allocate(&arguments->storage, op->args_size);
    arguments->given = hr_arena_allocate(&arguments->storage, count * sizeof(hr_given_arg));
    if (!arguments->values || !arguments->given) {
        return HR_NO_MEMORY;
    }
    HR_TRY(set_defaults(op, arguments));
    for (int i = 0; i < count; i++) {
        hr_arg_slot slot;
        HR_TRY(find_slot(op, args[i].name, &slot));
        HR_TRY(annotate(take(arguments, slot, &args[i]), args[i].name));
    }
    return check_required(op, arguments);
}

void hr_arguments_free(hr_arguments *arguments) {
    hr_arena_release(&arguments->storage);
    hr_pool_close(arguments->storage.pool);
}

static hr_status check_not_per_frame(const hr_arg_slot *slot, const hr_spec *spec) {
    if (!hr_spec_is_sequence(spec) || slot->takes_all_frames) {
        return HR_OK;
    }
    return slot->row->flags & HR_ARG_PER_FRAME
               ? hr_fail(HR_INVALID, "has a value for each frame, but the input is no sequence")
               : hr_fail(HR_INVALID, "cannot have a value for each frame");
}

hr_status hr_arguments_check(const hr_arg_slot *slot, const hr_spec *spec) {
    const hr_arg_info *row = slot->row;
    if (!has_field(row)) {
        return HR_OK;
    }
    HR_TRY(annotate(check_not_per_frame(slot, spec), row->name));
    return annotate(hr_field_check_spec(row, spec), row->name);
}

hr_status hr_arguments_bind(const hr_arg_slot *slot, const hr_tensor *value, hr_arena *storage,
                            void *values) {
    if (!has_field(slot->row)) {
        return HR_OK;
    }
    HR_TRY(annotate(check_not_per_frame(slot, &value->spec), slot->row->name));
    hr_numbers numbers = {value->data, value->spec.dtype, hr_tensor_elements(value)};
    void *field = (char *)values + slot->offset;
    if (slot->row->flags & HR_ARG_SHAPED) {
        *(hr_shaped_floats *)field =
            (hr_shaped_floats){.shape = value->shape, .ndim = value->spec.ndim};
    }
    return annotate(hr_field_set_numbers(slot->row, numbers, storage, field), slot->row->name);
}
