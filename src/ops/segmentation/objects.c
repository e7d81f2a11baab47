/* Rows along the last axis are cut into runs of one label. Runs that touch in neighbouring rows
 * are joined into trees, so that the work after one scan grows with the runs alone. */
#include "ops/segmentation/objects.h"

#include "kernels/convert.h"

#define FIRST_CAPACITY 1024
#define LONG_STRIDE 1024 /* bytes: worth a call of the C library's vector loop */

typedef struct run {
    int32_t start, end;
    int64_t label;
    int64_t parent; /* an earlier run of the same object, or itself */
} run;

typedef struct finder {
    const hr_tensor *map;
    hr_arena *scratch;
    int64_t row_count;
    int64_t *row_starts; /* each row's first run, and then the number of runs */
    run *runs;
    int64_t count, capacity;
} finder;

/* Passes over strides whose elements all equal the ones before them. Comparing the map with
 * itself, one element on, serves every type. */
HR_INLINE const uint8_t *skip_repeats(const uint8_t *next, const uint8_t *end, int64_t size,
                                      ptrdiff_t stride) {
    while (end - next >= stride && memcmp(next, next - size, stride) == 0) {
        next += stride;
    }
    return next;
}

/* The first element after `index` that differs from it, whatever its row; or the map's end. */
static int64_t next_change(const uint8_t *map, int64_t count, int64_t size, int64_t index) {
    const uint8_t *end = map + count * size;
    const uint8_t *next = map + (index + 1) * size;
    if (next < end && *next == next[-size]) {
        next = skip_repeats(next, end, size, LONG_STRIDE);
        next = skip_repeats(next, end, size, sizeof(uint64_t));
        next = skip_repeats(next, end, size, 1);
    }
    return (next - map) / size;
}

static hr_status add_run(finder *state, run added) {
    if (state->count == state->capacity) {
        state->capacity = HR_MAX(FIRST_CAPACITY, 2 * state->capacity);
        run *grown = hr_arena_allocate(state->scratch, state->capacity * sizeof *grown);
        if (!grown) {
            return HR_NO_MEMORY;
        }
        if (state->runs) {
            memcpy(grown, state->runs, state->count * sizeof *grown);
        }
        state->runs = grown;
    }
    state->runs[state->count++] = added;
    return HR_OK;
}

static int64_t label_at(const void *map, hr_dtype dtype, int64_t index) {
    return dtype == HR_INT64 || dtype == HR_UINT64 ? ((const int64_t *)map)[index]
                                                   : (int64_t)hr_load_double(map, dtype, index);
}

static hr_status find_runs(finder *state, int64_t background) {
    const hr_tensor *map = state->map;
    int64_t size = (int64_t)hr_dtype_size(map->spec.dtype);
    int64_t width = map->shape[map->spec.ndim - 1];
    int64_t change = 0;
    int64_t label = background;
    for (int64_t row = 0; row < state->row_count; row++) {
        state->row_starts[row] = state->count;
        int64_t first = row * width;
        for (int64_t start = 0, end = 0; start < width; start = end) {
            if (first + start == change) {
                label = label_at(map->data, map->spec.dtype, change);
                change = next_change(map->data, state->row_count * width, size, change);
            }
            end = HR_MIN(change - first, width);
            if (label != background) {
                HR_TRY(add_run(state, (run){(int32_t)start, (int32_t)end, label, state->count}));
            }
        }
    }
    state->row_starts[state->row_count] = state->count;
    return HR_OK;
}

static int64_t root_of(run *runs, int64_t index) {
    while (runs[index].parent != index) {
        runs[index].parent = runs[runs[index].parent].parent;
        index = runs[index].parent;
    }
    return index;
}

static void join_rows(const finder *state, int64_t first_row, int64_t second_row) {
    run *runs = state->runs;
    int64_t one = state->row_starts[first_row];
    int64_t other = state->row_starts[second_row];
    while (one < state->row_starts[first_row + 1] && other < state->row_starts[second_row + 1]) {
        if (runs[one].label == runs[other].label && runs[one].start < runs[other].end &&
            runs[other].start < runs[one].end) {
            int64_t first_root = root_of(runs, one);
            int64_t second_root = root_of(runs, other);
            runs[HR_MAX(first_root, second_root)].parent = HR_MIN(first_root, second_root);
        }
        if (runs[one].end < runs[other].end) {
            one++;
        } else {
            other++;
        }
    }
}

static void join_along(const finder *state, int axis) {
    const hr_tensor *map = state->map;
    int64_t step = hr_shape_volume(map->shape, axis + 1, map->spec.ndim - 1);
    int64_t block = step * map->shape[axis];
    for (int64_t first = 0; first < state->row_count; first += block) {
        for (int64_t row = first + step; row < first + block; row++) {
            join_rows(state, row - step, row);
        }
    }
}

/* `place` has the run's row on the axes before `last`. */
static void include_run(hr_object *object, bool is_first, const int32_t *place, int last,
                        const run *each) {
    object->label = each->label;
    for (int axis = 0; axis <= last; axis++) {
        int32_t start = axis == last ? each->start : place[axis];
        int32_t end = axis == last ? each->end : start + 1;
        object->start[axis] = is_first ? start : HR_MIN(object->start[axis], start);
        object->end[axis] = is_first ? end : HR_MAX(object->end[axis], end);
    }
}

/* Each run's parent is replaced by its object's number, which later runs then find there. */
static void measure_objects(const finder *state, hr_objects *objects) {
    const hr_tensor *map = state->map;
    int last = map->spec.ndim - 1;
    int32_t place[HR_MAX_DIMS] = {0};
    for (int64_t row = 0; row < state->row_count; row++) {
        for (int64_t i = state->row_starts[row]; i < state->row_starts[row + 1]; i++) {
            run *each = &state->runs[i];
            bool is_first = each->parent == i;
            each->parent = is_first ? objects->count++ : state->runs[each->parent].parent;
            include_run(&objects->items[each->parent], is_first, place, last, each);
        }
        for (int axis = last - 1; axis >= 0 && ++place[axis] == map->shape[axis]; axis--) {
            place[axis] = 0;
        }
    }
}

hr_status hr_find_objects(const hr_tensor *map, int64_t background, hr_arena *scratch,
                          hr_objects *objects) {
    *objects = (hr_objects){0};
    if (hr_tensor_elements(map) == 0) {
        return HR_OK;
    }
    int last = map->spec.ndim - 1;
    finder state = {.map = map, .scratch = scratch};
    state.row_count = hr_shape_volume(map->shape, 0, last);
    state.row_starts = hr_arena_allocate(scratch, (state.row_count + 1) * sizeof(int64_t));
    if (!state.row_starts) {
        return HR_NO_MEMORY;
    }
    HR_TRY(find_runs(&state, background));
    if (!state.runs) {
        return HR_OK;
    }
    for (int axis = 0; axis < last; axis++) {
        join_along(&state, axis);
    }
    int64_t roots = 0;
    for (int64_t i = 0; i < state.count; i++) {
        roots += state.runs[i].parent == i;
    }
    objects->items = hr_arena_allocate(scratch, roots * sizeof *objects->items);
    if (!objects->items) {
        return HR_NO_MEMORY;
    }
    measure_objects(&state, objects);
    return HR_OK;
}
