#include "ops/readers/arrays/stored_array.h"

#include "ops/tensor/mover.h"

/* The bytes that could be read in the time of one more system call, or one more request. */
#define LOCAL_READ_COST ((int64_t)4 << 10)
#define REMOTE_READ_COST ((int64_t)4 << 20)

/* A box, with its axes in the file's order. */
typedef struct box {
    hr_strided to;
    int64_t offset; /* of its first element in the file */
    int64_t file_strides[HR_MAX_DIMS];
} box;

static box box_in_file(const hr_npy_header *header, const int64_t *start, const hr_strided *to) {
    box whole = {.to = *to, .offset = header->size};
    int64_t stride = (int64_t)hr_dtype_size(header->dtype);
    for (int place = header->ndim - 1; place >= 0; place--) {
        int axis = header->is_fortran ? header->ndim - 1 - place : place;
        whole.to.shape[place] = to->shape[axis];
        whole.to.strides[place] = to->strides[axis];
        whole.file_strides[place] = stride;
        whole.offset += start ? start[axis] * stride : 0;
        stride *= header->shape[axis];
    }
    return whole;
}

/* The bytes from the first element to the last, with one index of each of the outer axes. */
static int64_t span_of(const hr_stored_array *array, const box *part, int outer_axes) {
    int64_t span = (int64_t)hr_dtype_size(array->header.dtype);
    for (int axis = outer_axes; axis < part->to.ndim; axis++) {
        span += (part->to.shape[axis] - 1) * part->file_strides[axis];
    }
    return span;
}

/* Each index of the outer axes takes a read of its own, which leaves out the gaps between them. */
static int choose_outer_axes(const hr_stored_array *array, const box *whole) {
    int64_t read_cost = array->file ? LOCAL_READ_COST : REMOTE_READ_COST;
    int best = 0;
    double least_cost = INFINITY;
    for (int outer_axes = 0; outer_axes <= whole->to.ndim; outer_axes++) {
        double reads = (double)hr_shape_volume(whole->to.shape, 0, outer_axes);
        double cost = reads * (double)(read_cost + span_of(array, whole, outer_axes));
        if (cost < least_cost) {
            best = outer_axes;
            least_cost = cost;
        }
    }
    return best;
}

static box part_at(const box *whole, int outer_axes, int64_t number) {
    box part = *whole;
    for (int axis = outer_axes - 1; axis >= 0; axis--) {
        int64_t index = number % whole->to.shape[axis];
        number /= whole->to.shape[axis];
        hr_strided_narrow(&part.to, axis, index, 1);
        part.offset += index * part.file_strides[axis];
    }
    return part;
}

/* Whether the output is to have the very bytes that the span has. */
static bool is_plain(const hr_stored_array *array, const box *part) {
    int64_t bytes = (int64_t)hr_dtype_size(array->header.dtype);
    for (int axis = part->to.ndim - 1; axis >= 0; axis--) {
        bool is_dense = part->file_strides[axis] == bytes && part->to.strides[axis] == bytes;
        if (part->to.shape[axis] > 1 && !is_dense) {
            return false;
        }
        bytes *= part->to.shape[axis];
    }
    return part->to.dtype == array->header.dtype;
}

HR_INLINE void reverse_each(char *bytes, int64_t size, int width) {
    for (int64_t i = 0; i < size; i += width) {
        uint64_t element = 0;
        memcpy(&element, bytes + i, width);
        element = __builtin_bswap64(element) >> 8 * (sizeof element - width);
        memcpy(bytes + i, &element, width);
    }
}

static void swap_bytes(char *bytes, int64_t size, size_t width) {
    if (width == sizeof(uint16_t)) {
        reverse_each(bytes, size, sizeof(uint16_t));
    } else if (width == sizeof(uint32_t)) {
        reverse_each(bytes, size, sizeof(uint32_t));
    } else if (width == sizeof(uint64_t)) {
        reverse_each(bytes, size, sizeof(uint64_t));
    }
}

static hr_status fetch(const hr_stored_array *array, int64_t offset, int64_t size, char *bytes) {
    if (offset + size <= array->held_size) {
        memcpy(bytes, array->held + offset, size);
    } else if (array->file) {
        HR_TRY(hr_file_read_range(array->file, offset, size, bytes));
    } else {
        HR_TRY(hr_storage_read(array->storage, (hr_extent){array->path, offset, size}, bytes));
    }
    if (array->header.is_big_endian) {
        swap_bytes(bytes, size, hr_dtype_size(array->header.dtype));
    }
    return HR_OK;
}

static void spread(const hr_stored_array *array, const box *part, char *span) {
    hr_strided from = part->to;
    from.data = span;
    from.dtype = array->header.dtype;
    memcpy(from.strides, part->file_strides, sizeof from.strides);

    /* The mover wants the axes in the output's order. */
    hr_strided to = part->to;
    for (int axis = 0; array->header.is_fortran && axis < to.ndim; axis++) {
        int place = to.ndim - 1 - axis;
        from.shape[axis] = to.shape[axis] = part->to.shape[place];
        to.strides[axis] = part->to.strides[place];
        from.strides[axis] = part->file_strides[place];
    }
    hr_mover_copy(&(hr_mover){0}, &to, &from);
}

hr_status hr_stored_array_copy(const hr_stored_array *array, const int64_t *start,
                               const hr_strided *to, hr_arena *scratch) {
    if (hr_shape_volume(to->shape, 0, to->ndim) == 0) {
        return HR_OK;
    }
    box whole = box_in_file(&array->header, start, to);
    int outer_axes = choose_outer_axes(array, &whole);
    int64_t size = span_of(array, &whole, outer_axes);
    box first = part_at(&whole, outer_axes, 0);
    bool goes_straight = is_plain(array, &first);
    char *span = goes_straight ? NULL : hr_arena_allocate(scratch, size);
    if (!goes_straight && !span) {
        return HR_NO_MEMORY;
    }
    int64_t reads = hr_shape_volume(whole.to.shape, 0, outer_axes);
    for (int64_t number = 0; number < reads; number++) {
        box part = part_at(&whole, outer_axes, number);
        HR_TRY(fetch(array, part.offset, size, goes_straight ? part.to.data : span));
        if (!goes_straight) {
            spread(array, &part, span);
        }
    }
    return HR_OK;
}
