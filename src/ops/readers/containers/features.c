#include "ops/readers/containers/features.h"

#include <inttypes.h>

#define ANY_EXTENT (-1)
#define MAX_ITEMS INT32_MAX
#define ROW(field, type) HR_FIELD(hr_features_args, field, type)

static const char hex_digits[] = "0123456789abcdef";

static const struct {
    const char *name;
    hr_dtype dtype;
} kinds[] = {
    [HR_BYTES_LIST] = {"string", HR_UINT8},
    [HR_FLOAT_LIST] = {"float32", HR_FLOAT32},
    [HR_INT64_LIST] = {"int64", HR_INT64},
};

const hr_arg_info hr_features_rows[] = {
    {ROW(feature_names, HR_ARG_STRINGS), .flags = HR_ARG_REQUIRED,
     .help = "For each output, its feature's key."},
    {ROW(feature_types, HR_ARG_STRINGS), .flags = HR_ARG_REQUIRED,
     .help = "For each feature, \"string\", \"float32\" or \"int64\"."},
    {ROW(feature_ranks, HR_ARG_INTS), HR_RANGE(0, HR_MAX_DIMS), .flags = HR_ARG_REQUIRED,
     .help = "For each feature, how many axes it has."},
    {ROW(feature_shapes, HR_ARG_INTS), HR_RANGE(ANY_EXTENT, MAX_ITEMS),
     .help = "The extents of one feature after another. A first extent of -1 may vary."},
    {ROW(feature_defaults, HR_ARG_STRINGS),
     .help = "For each feature, what stands in where it is absent and has a fixed shape: the bytes "
             "of one value or of all, little-endian and in lower-case hexadecimal, or nothing."},
    {0},
};

static hr_status init_shape(hr_feature_form *form, int ndim) {
    form->is_fixed = form->shape[0] != ANY_EXTENT;
    form->item_count = 1;
    for (int axis = form->is_fixed ? 0 : 1; axis < ndim; axis++) {
        form->item_count *= form->shape[axis];
        if (form->item_count < 1 || form->item_count > MAX_ITEMS) {
            return hr_fail(HR_INVALID, "its shape must hold 1 to %d values", MAX_ITEMS);
        }
    }
    if (form->kind == HR_BYTES_LIST && (!form->is_fixed || form->item_count > 1)) {
        return hr_fail(HR_INVALID, "a tensor cannot hold several strings: use a FixedLenFeature "
                                   "whose shape is ()");
    }
    form->spec = hr_spec_of(kinds[form->kind].dtype, form->kind == HR_BYTES_LIST ? 1 : ndim, "");
    return HR_OK;
}

static int64_t default_size(const hr_feature_form *form) {
    return (int64_t)strlen(form->default_digits) / 2;
}

static hr_status check_default(const hr_feature_form *form) {
    int64_t size = default_size(form);
    size_t digits = strspn(form->default_digits, hex_digits);
    if (form->default_digits[digits] != '\0' || digits % 2 != 0) {
        return hr_fail(HR_INVALID, "its default is not pairs of hexadecimal digits");
    }
    int64_t element = (int64_t)hr_dtype_size(form->spec.dtype);
    if (form->kind != HR_BYTES_LIST && size != 0 && size != element &&
        size != element * form->item_count) {
        return hr_fail(HR_INVALID, "its default must be one value, or as many as its shape holds");
    }
    return HR_OK;
}

static hr_status init_form(hr_feature_form *form, const hr_features_args *args, int k,
                           int64_t first_extent) {
    for (int kind = HR_BYTES_LIST; kind < HR_COUNT(kinds); kind++) {
        if (strcmp(kinds[kind].name, args->feature_types.values[k]) == 0) {
            form->kind = (hr_list_kind)kind;
        }
    }
    if (form->kind == HR_NO_LIST) {
        return hr_fail(HR_INVALID, "its type must be string, float32 or int64");
    }
    int ndim = (int)args->feature_ranks.values[k];
    if (first_extent + ndim > args->feature_shapes.count) {
        return hr_fail(HR_INVALID, "feature_shapes lacks its extents");
    }
    for (int axis = 0; axis < ndim; axis++) {
        form->shape[axis] = args->feature_shapes.values[first_extent + axis];
    }
    HR_TRY(init_shape(form, ndim));
    form->default_digits = args->feature_defaults.count ? args->feature_defaults.values[k] : "";
    return check_default(form);
}

hr_status hr_features_init(hr_features *features, const hr_features_args *args) {
    int64_t count = args->feature_names.count;
    if (count < 1 || count > HR_MAX_OUTPUTS) {
        return hr_fail(HR_INVALID, "there must be 1 to %d features, not %" PRId64, HR_MAX_OUTPUTS,
                       count);
    }
    if (args->feature_types.count != count || args->feature_ranks.count != count ||
        (args->feature_defaults.count != count && args->feature_defaults.count != 0)) {
        return hr_fail(HR_INVALID, "the features' names, types, ranks and defaults must be "
                                   "equally many");
    }
    *features = (hr_features){.names = args->feature_names.values, .count = (int)count};
    int64_t extents = 0;
    for (int k = 0; k < count; extents += args->feature_ranks.values[k++]) {
        hr_status status = init_form(&features->forms[k], args, k, extents);
        if (status != HR_OK) {
            return hr_annotate(status, "the feature \"%s\"", features->names[k]);
        }
    }
    return HR_OK;
}

static hr_status allocate(const hr_feature_form *form, int64_t count, hr_sample *sample, int k) {
    int64_t *shape = memcpy(sample->outputs[k]->shape, form->shape, sizeof form->shape);
    if (form->kind == HR_BYTES_LIST || !form->is_fixed) {
        if (count % form->item_count != 0) {
            return hr_fail(HR_BAD_SAMPLE,
                           "it has %" PRId64 " values, but its shape needs a multiple of %" PRId64,
                           count, form->item_count);
        }
        shape[0] = count / form->item_count;
    } else if (count != form->item_count) {
        return hr_fail(HR_BAD_SAMPLE, "it has %" PRId64 " values, but its shape holds %" PRId64,
                       count, form->item_count);
    }
    return hr_sample_allocate(sample, k);
}

static int digit_value(char digit) {
    return (int)(strchr(hex_digits, digit) - hex_digits);
}

static hr_status fill_default(const hr_feature_form *form, hr_sample *sample, int k) {
    int64_t size = default_size(form);
    bool is_string = form->kind == HR_BYTES_LIST;
    if (size == 0 && !is_string) {
        return hr_fail(HR_BAD_SAMPLE, "the record lacks it, and it has no default");
    }
    int64_t count = is_string ? size : form->item_count;
    HR_TRY(allocate(form, count, sample, k));
    uint8_t *bytes = sample->outputs[k]->data;
    for (int64_t i = 0; size > 0 && i < count * (int64_t)hr_dtype_size(form->spec.dtype); i++) {
        const char *pair = form->default_digits + 2 * (i % size);
        bytes[i] = (uint8_t)(digit_value(pair[0]) << 4 | digit_value(pair[1]));
    }
    return HR_OK;
}

static hr_status fail_malformed(void) {
    return hr_annotate(HR_BAD_SAMPLE, "the record is no valid tf.train.Example");
}

static hr_status fill_string(hr_feature feature, bool is_in_scratch, hr_sample *sample, int k) {
    hr_proto string;
    if (hr_feature_first_string(feature, &string) != HR_OK) {
        return fail_malformed();
    }
    sample->outputs[k]->shape[0] = (int64_t)hr_proto_size(string);
    if (!is_in_scratch || !hr_sample_adopt(sample, k, (void *)string.at)) {
        HR_TRY(hr_sample_allocate(sample, k));
        memcpy(sample->outputs[k]->data, string.at, hr_proto_size(string));
    }
    return HR_OK;
}

static hr_status fill_output(const hr_feature_form *form, hr_feature feature, bool is_in_scratch,
                             hr_sample *sample, int k) {
    bool is_absent = !hr_proto_has_more(&feature.list);
    if (is_absent) {
        return form->is_fixed ? fill_default(form, sample, k) : allocate(form, 0, sample, k);
    }
    if (feature.kind != form->kind) {
        return hr_fail(HR_BAD_SAMPLE, "its type is %s, not %s", kinds[feature.kind].name,
                       kinds[form->kind].name);
    }
    if (form->kind == HR_BYTES_LIST) {
        return fill_string(feature, is_in_scratch, sample, k);
    }
    int64_t count = 0;
    if (hr_feature_read(feature, NULL, &count) != HR_OK) {
        return fail_malformed();
    }
    HR_TRY(allocate(form, count, sample, k));
    return hr_feature_read(feature, sample->outputs[k]->data, &count);
}

hr_status hr_features_fill(const hr_features *features, hr_proto example, bool is_in_scratch,
                           hr_sample *sample) {
    hr_feature found[HR_MAX_OUTPUTS];
    if (hr_example_find(example, features->names, features->count, found) != HR_OK) {
        return fail_malformed();
    }
    for (int k = 0; k < features->count; k++) {
        hr_status status = fill_output(&features->forms[k], found[k], is_in_scratch, sample, k);
        if (status != HR_OK) {
            return hr_annotate(status, "the feature \"%s\"", features->names[k]);
        }
    }
    return HR_OK;
}
