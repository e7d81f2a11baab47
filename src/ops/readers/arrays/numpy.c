#include <inttypes.h>

#include "ops/crop/slice_window.h"
#include "ops/readers/arrays/array_files.h"
#include "ops/readers/arrays/stored_array.h"
#include "ops/tensor/axes.h"
#include "ops/tensor/mover.h"

typedef struct numpy_args {
    hr_array_files_args files;
    hr_reader_args reader;
    hr_slice_args roi;
    int out_of_bounds_policy;
    float fill_value;
} numpy_args;

typedef struct numpy_state {
    hr_file_source source;
    bool has_region;
} numpy_state;

#define ROI_ROW(row_name, field, arg_type)                                                         \
    .name = (row_name), .type = (arg_type), .offset = offsetof(numpy_args, roi.field)

static const hr_arg_info numpy_rows[] = {
    HR_FILE_FILTER_ROW(numpy_args, "*.npy"),
    {ROI_ROW("roi_start", start, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The first index of the region to read, along each of roi_axes. By default, 0."},
    {ROI_ROW("rel_roi_start", rel_start, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "roi_start, as fractions of the array's extents."},
    {ROI_ROW("roi_end", end, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The index just past the region. By default, the array's extent."},
    {ROI_ROW("rel_roi_end", rel_end, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "roi_end, as fractions of the array's extents."},
    {ROI_ROW("roi_shape", shape, HR_ARG_INTS), .flags = HR_ARG_PER_SAMPLE,
     .help = "The region's extents, in place of roi_end."},
    {ROI_ROW("rel_roi_shape", rel_shape, HR_ARG_FLOATS), .flags = HR_ARG_PER_SAMPLE,
     .help = "roi_shape, as fractions of the array's extents."},
    {ROI_ROW("roi_axes", axes, HR_ARG_INTS),
     .help = "The axes that the region's coordinates refer to, in their order; the others stay "
             "whole. By default, all."},
    {HR_FIELD(numpy_args, out_of_bounds_policy, HR_ARG_CHOICE), HR_BOUNDS_CHOICES,
     .help = "For a region that leaves the array: fail, fill the rest with fill_value, or give "
             "only the part inside."},
    {HR_FIELD(numpy_args, fill_value, HR_ARG_FLOAT), HR_DEFAULT(0),
     .help = "What pads a region. An integer type takes the nearest value."},
    {HR_HINT("cache_header_information", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: a header costs one small read."},
    {HR_HINT("register_buffers", HR_ARG_BOOL), HR_DEFAULT(true),
     .help = "Has no effect: arrays reach the GPU through pinned memory."},
    {HR_HINT("use_o_direct", HR_ARG_BOOL), HR_DEFAULT(false),
     .help = "Has no effect: files are read through the page cache."},
    {0},
};

/* Each of the first two excludes the other, and so does each of the rest. */
static const char *const roi_names[] = {"roi_start",   "rel_roi_start", "roi_end",
                                        "rel_roi_end", "roi_shape",     "rel_roi_shape"};
#define FIRST_FAR_NAME 2

static hr_status check_region(const hr_setup *context, bool *has_region) {
    HR_TRY(hr_refuse_both(context, roi_names[0], roi_names[1]));
    for (int i = 0; i < HR_COUNT(roi_names); i++) {
        *has_region |= hr_setup_given(context, roi_names[i]);
        for (int earlier = FIRST_FAR_NAME; earlier < i; earlier++) {
            HR_TRY(hr_refuse_both(context, roi_names[earlier], roi_names[i]));
        }
    }
    return HR_OK;
}

static hr_status setup(const hr_setup *context) {
    const numpy_args *args = context->args;
    numpy_state *state = context->state;
    hr_dataset dataset;
    HR_TRY(check_region(context, &state->has_region));
    HR_TRY(hr_array_files_find(&args->files, &args->reader, context, &dataset));
    if (state->has_region) {
        dataset.locate = NULL; /* reading ahead would fetch whole files */
    }
    return hr_reader_start(&state->source.reader, &args->reader, dataset, context);
}

static hr_status infer(hr_inference *inference) {
    inference->outputs[0] = (hr_spec){.dtype = HR_NO_TYPE, .ndim = HR_RANK_FROM_PLAN};
    return HR_OK;
}

#define UNLESS_EMPTY(list) ((list).values = (list).count > 0 ? (list).values : NULL)

/* Unlike a slice, a region takes an empty list as none, and has all axes by default. */
static hr_status place_region(const hr_sample *sample, const hr_npy_header *header,
                              hr_crop_span *spans) {
    static const int64_t no_axes[1];
    hr_slice_args roi = ((const numpy_args *)sample->args)->roi;
    roi.axes.values = roi.axes.count > 0 ? roi.axes.values : no_axes;
    UNLESS_EMPTY(roi.start);
    UNLESS_EMPTY(roi.rel_start);
    UNLESS_EMPTY(roi.end);
    UNLESS_EMPTY(roi.rel_end);
    UNLESS_EMPTY(roi.shape);
    UNLESS_EMPTY(roi.rel_shape);
    hr_status status =
        hr_slice_place(sample, &roi, &sample->outputs[0]->spec, header->shape, spans);
    if (status != HR_OK) {
        return hr_annotate(HR_BAD_SAMPLE, "the region does not suit the shape %s",
                           hr_format_shape(header->shape, header->ndim).text);
    }
    return HR_OK;
}

static hr_crop_span part_inside(hr_crop_span span, int64_t extent) {
    int64_t start = HR_CLAMP(span.start, 0, extent);
    return (hr_crop_span){start, HR_CLAMP(span.start + span.extent, start, extent) - start};
}

static hr_status apply_policy(int policy, const hr_npy_header *header, hr_crop_span *spans) {
    for (int axis = 0; axis < header->ndim; axis++) {
        hr_crop_span inside = part_inside(spans[axis], header->shape[axis]);
        bool leaves = inside.start != spans[axis].start || inside.extent != spans[axis].extent;
        if (leaves && policy == HR_BOUNDS_ERROR) {
            return hr_fail(HR_BAD_SAMPLE,
                           "the region from %" PRId64 " to %" PRId64 " leaves axis %d of the shape "
                           "%s; see out_of_bounds_policy",
                           spans[axis].start, spans[axis].start + spans[axis].extent, axis,
                           hr_format_shape(header->shape, header->ndim).text);
        }
        spans[axis] = policy == HR_BOUNDS_TRIM ? inside : spans[axis];
    }
    return HR_OK;
}

static void pad(const hr_tensor *out, float value) {
    bool is_integer = !hr_dtype_is_float(out->spec.dtype) && out->spec.dtype != HR_BOOL;
    hr_fill fill = hr_fill_of(out->spec.dtype, is_integer ? roundf(value) : value);
    hr_fill_bytes(out->data, (int64_t)hr_tensor_bytes(out), fill.pattern);
}

static hr_status read_region(hr_sample *sample, const hr_stored_array *array,
                             const hr_crop_span *spans) {
    hr_tensor *out = sample->outputs[0];
    for (int axis = 0; axis < out->spec.ndim; axis++) {
        out->shape[axis] = spans[axis].extent;
    }
    HR_TRY(hr_sample_allocate(sample, 0));

    hr_strided to = hr_strided_of(out);
    int64_t start[HR_MAX_DIMS] = {0};
    for (int axis = 0; axis < to.ndim; axis++) {
        hr_crop_span inside = part_inside(spans[axis], array->header.shape[axis]);
        int64_t margin = inside.extent > 0 ? inside.start - spans[axis].start : 0;
        hr_strided_narrow(&to, axis, margin, inside.extent);
        start[axis] = inside.start;
    }
    if (hr_shape_volume(to.shape, 0, to.ndim) < hr_tensor_elements(out)) {
        pad(out, ((const numpy_args *)sample->args)->fill_value);
    }
    return hr_stored_array_copy(array, start, &to, sample->scratch);
}

static hr_status read_array(hr_sample *sample, hr_stored_array *array, int64_t file_size) {
    const numpy_args *args = sample->args;
    HR_TRY(hr_npy_parse(array->held, file_size, &array->header));
    sample->outputs[0]->spec = hr_spec_of(array->header.dtype, array->header.ndim, "");
    hr_crop_span spans[HR_MAX_DIMS] = {0};
    HR_TRY(place_region(sample, &array->header, spans));
    HR_TRY(apply_policy(args->out_of_bounds_policy, &array->header, spans));
    return read_region(sample, array, spans);
}

static hr_status read_local(hr_sample *sample, const hr_file *file) {
    char start[HR_NPY_MAX_HEADER_BYTES];
    int64_t size = HR_MIN(file->size, HR_NPY_MAX_HEADER_BYTES);
    HR_TRY(hr_file_read_range(file, 0, size, start));
    hr_stored_array array = {.held = start, .held_size = size, .file = file};
    return read_array(sample, &array, file->size);
}

static hr_status read_remote_region(hr_sample *sample, hr_storage *storage, const char *path) {
    char start[HR_NPY_MAX_HEADER_BYTES];
    int64_t file_size = 0;
    HR_TRY(hr_storage_measure(storage, path, &file_size));
    int64_t size = HR_MIN(file_size, HR_NPY_MAX_HEADER_BYTES);
    HR_TRY(hr_storage_read(storage, (hr_extent){path, 0, size}, start));
    hr_stored_array array = {.held = start, .held_size = size, .storage = storage, .path = path};
    return read_array(sample, &array, file_size);
}

static hr_status read_remote_whole(hr_sample *sample, const char *path) {
    hr_loaded_file file;
    HR_TRY(hr_reader_load(sample->state, path, 0, sample->scratch, &file));
    hr_stored_array array = {.held = file.bytes, .held_size = file.size};
    return read_array(sample, &array, file.size);
}

static hr_status run(hr_sample *sample) {
    const numpy_state *state = sample->state;
    const hr_file_source *source = &state->source;
    int64_t index = hr_file_source_pick(source, sample);
    const char *path = source->files.entries[index].name;
    if (hr_file_source_is_remote(source, index)) {
        return state->has_region ? read_remote_region(sample, source->reader.storage, path)
                                 : read_remote_whole(sample, path);
    }
    hr_file file;
    HR_TRY(hr_storage_open_local(source->reader.storage, path, &file));
    hr_status status = read_local(sample, &file);
    hr_file_close(&file);
    return status;
}

HR_OPERATOR(readers_numpy) = {
    .info =
        {
            .name = "readers.numpy",
            .help = "Reads the array in each .npy file, or a region of it.\n\n"
                    "Of a region, little more than its own bytes is read. The arrays of one batch "
                    "must have the same type and number of axes.",
            .outputs = 1,
            .flags = HR_OP_RANDOM,
        },
    .arg_groups =
        {
            {hr_array_files_rows, offsetof(numpy_args, files)},
            {numpy_rows, 0},
            HR_READER_ARG_GROUPS(numpy_args),
        },
    .args_size = sizeof(numpy_args),
    .state_size = sizeof(numpy_state),
    .setup = setup,
    .teardown = hr_file_source_close,
    .infer = infer,
    .run = run,
    HR_READER_MEMBERS,
};
