#include <inttypes.h>
#include <strings.h>

#include "io/containers/tar_samples.h"
#include "ops/readers/containers/source.h"

typedef enum missing_behavior {
    LEAVE_EMPTY,
    SKIP_SAMPLE,
    FAIL_SAMPLE,
} missing_behavior;

typedef struct reader_args {
    hr_shard_source_args source;
    hr_strings ext;
    hr_ints dtypes;
    bool case_sensitive_extensions;
    const char *missing_component_behavior;
} reader_args;

typedef struct reader_state {
    hr_shard_source source;
    hr_tar_options options;
    bool needs_all_components;
} reader_state;

static const hr_arg_info rows[] = {
    {HR_SHARD_PATHS_ROW("paths", paths), .flags = HR_ARG_REQUIRED | HR_ARG_UNRECORDED,
     .help = "The tar files, as paths or URLs. Braces, as in train-{000..127}.tar, are expanded."},
    {HR_SHARD_PATHS_ROW("index_paths", index_paths), .flags = HR_ARG_UNRECORDED,
     .help = "An index for each tar file, from `headrace index` or DALI's wds2idx. Without them, "
             "the files are scanned when the pipeline is built."},
    {HR_FIELD(reader_args, ext, HR_ARG_STRINGS), .flags = HR_ARG_REQUIRED,
     .help = "For each output, its member's extension: all after the first dot of the file's name. "
             "Semicolons separate alternatives, as in \"jpg;png\"."},
    {HR_FIELD(reader_args, dtypes, HR_ARG_INTS),
     .help = "For each output, the type that its bytes are taken as. By default, UINT8."},
    {HR_FIELD(reader_args, case_sensitive_extensions, HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Whether jpg and JPG differ."},
    {HR_FIELD(reader_args, missing_component_behavior, HR_ARG_STRING),
     .help = "For a sample that lacks an output's member. \"empty\", the default: that output has "
             "no elements. \"skip\": the sample is left out. \"error\": it is a bad sample."},
    {0},
};

static int count_outputs(const void *args) {
    return (int)HR_CLAMP(((const reader_args *)args)->ext.count, 1, HR_MAX_OUTPUTS);
}

static hr_status check_outputs(const reader_args *args) {
    if (args->ext.count < 1 || args->ext.count > HR_MAX_OUTPUTS) {
        return hr_fail(HR_INVALID, "ext must have 1 to %d items, not %" PRId64, HR_MAX_OUTPUTS,
                       args->ext.count);
    }
    if (args->dtypes.count > 0 && args->dtypes.count != args->ext.count) {
        return hr_fail(HR_INVALID, "dtypes has %" PRId64 " items, but ext has %" PRId64,
                       args->dtypes.count, args->ext.count);
    }
    for (int64_t k = 0; k < args->dtypes.count; k++) {
        int64_t type = args->dtypes.values[k];
        if (type < 0 || type > HR_BFLOAT16 || hr_dtype_size((hr_dtype)type) == 0) {
            return hr_fail(HR_INVALID, "item %" PRId64 " of dtypes is no type of number", k);
        }
    }
    for (int64_t k = 0; k < args->ext.count; k++) {
        if (args->ext.values[k][0] == '.') {
            return hr_fail(HR_INVALID, "write the extension \"%s\" without its first dot",
                           args->ext.values[k]);
        }
    }
    return HR_OK;
}

static hr_status parse_behavior(const char *text, missing_behavior *behavior) {
    if (!text || !text[0] || strcasecmp(text, "empty") == 0) {
        *behavior = LEAVE_EMPTY;
    } else if (strcasecmp(text, "skip") == 0) {
        *behavior = SKIP_SAMPLE;
    } else if (strcasecmp(text, "error") == 0) {
        *behavior = FAIL_SAMPLE;
    } else {
        return hr_fail(HR_INVALID,
                       "missing_component_behavior must be \"empty\", \"skip\" or \"error\", not "
                       "\"%s\"",
                       text);
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const reader_args *args = context->args;
    reader_state *state = context->state;
    HR_TRY(check_outputs(args));
    missing_behavior behavior = LEAVE_EMPTY;
    HR_TRY(parse_behavior(args->missing_component_behavior, &behavior));
    state->needs_all_components = behavior != LEAVE_EMPTY;
    state->options = (hr_tar_options){
        .components = args->ext.values,
        .component_count = (int)args->ext.count,
        .ignores_case = !args->case_sensitive_extensions,
        .skips_incomplete = behavior == SKIP_SAMPLE,
    };
    return hr_shard_source_open(context, &hr_tar_format, &state->options);
}

static hr_status infer(hr_inference *inference) {
    const reader_args *args = inference->args;
    for (int k = 0; k < count_outputs(args); k++) {
        hr_dtype dtype = args->dtypes.count > 0 ? (hr_dtype)args->dtypes.values[k] : HR_UINT8;
        inference->outputs[k] = hr_spec_of(dtype, 1, "");
    }
    return HR_OK;
}

typedef struct filling {
    hr_sample *sample;
    hr_picked_record *picked;
    uint32_t filled; /* a bit for each output */
    const char *key; /* the name of the latest member that was given one */
    int key_size;    /* without its extension */
} filling;

static hr_status fill_output(filling *self, const hr_tar_member *member, int k) {
    hr_tensor *output = self->sample->outputs[k];
    int64_t element = (int64_t)hr_dtype_size(output->spec.dtype);
    if (member->size % element != 0) {
        return hr_fail(HR_BAD_SAMPLE, "its %" PRId64 " bytes are no whole number of %s values",
                       member->size, hr_dtype_name(output->spec.dtype));
    }
    HR_TRY(hr_sample_allocate_rows(self->sample, k, member->size / element, 1));
    return hr_scanner_copy(&self->picked->scanner, member->offset, member->size, output->data);
}

/* DALI's name for a member. */
static const char *keep_name(const filling *self, const hr_tar_member *member) {
    char offset[sizeof ":9223372036854775807:"];
    size_t size = snprintf(offset, sizeof offset, ":%" PRId64 ":", member->offset);
    size += strlen(self->picked->shard_name) + strlen(member->name) + 1;
    char *name = hr_sample_keep(self->sample, size);
    if (name) {
        stpcpy(stpcpy(stpcpy(name, self->picked->shard_name), offset), member->name);
    }
    return name;
}

/* Of several members that suit an output, the first is taken. */
static hr_status take_member(void *context, const hr_tar_member *member, const char *extension) {
    filling *self = context;
    const reader_state *state = self->sample->state;
    uint32_t outputs = hr_tar_components(&state->options, extension) & ~self->filled;
    if (!outputs && self->key) {
        return HR_OK;
    }
    self->key = keep_name(self, member);
    if (!self->key) {
        return HR_NO_MEMORY;
    }
    self->key_size = (int)(strlen(self->key) - strlen(extension) - 1);
    self->filled |= outputs;
    for (; outputs; outputs &= outputs - 1) {
        int k = __builtin_ctz(outputs);
        self->sample->outputs[k]->origin.name = self->key;
        hr_status status = fill_output(self, member, k);
        if (status != HR_OK) {
            return hr_annotate(status, "the member %s", member->name);
        }
    }
    return HR_OK;
}

/* It is named all the same, for the message of a decoder that finds it empty. */
static hr_status leave_empty(const filling *self, int k) {
    const reader_state *state = self->sample->state;
    const char *extensions = state->options.components[k];
    if (state->needs_all_components) {
        return hr_fail(HR_BAD_SAMPLE, "the sample %.*s has no member with the extension %s",
                       self->key_size, self->key, extensions);
    }
    size_t size = self->key_size + strlen(extensions) + sizeof " (no )";
    char *name = hr_sample_keep(self->sample, size);
    if (!name) {
        return HR_NO_MEMORY;
    }
    snprintf(name, size, "%.*s (no %s)", self->key_size, self->key, extensions);
    self->sample->outputs[k]->origin.name = name;
    return hr_sample_allocate_rows(self->sample, k, 0, 1);
}

static hr_status read_members(hr_sample *sample, hr_picked_record *picked) {
    filling self = {.sample = sample, .picked = picked};
    HR_TRY(hr_tar_visit(&picked->scanner, picked->record, take_member, &self));
    for (int k = 0; k < sample->output_count; k++) {
        if (!(self.filled >> k & 1)) {
            HR_TRY(leave_empty(&self, k));
        }
    }
    return HR_OK;
}

static hr_status run(hr_sample *sample) {
    return hr_shard_source_run(sample, read_members, true);
}

HR_OPERATOR(readers_webdataset) = {
    .info =
        {
            .name = "readers.webdataset",
            .help = "Reads samples from tar files, and gives one output for each item of ext.\n\n"
                    "Neighbouring members whose names differ only in the extension are one sample. "
                    "Hidden files, files with no extension, and links are passed over.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups = {{rows, 0}, HR_SHARD_SOURCE_ARG_GROUPS},
    .args_size = sizeof(reader_args),
    .state_size = sizeof(reader_state),
    .count_outputs = count_outputs,
    .setup = setup,
    .infer = infer,
    .run = run,
    HR_SHARD_SOURCE_MEMBERS,
};
