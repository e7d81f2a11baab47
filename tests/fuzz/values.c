#include "values.h"

#include <float.h>
#include <math.h>

#include "kernels/convert.h"
#include "tensor/tensor.h"

enum {
    LONGEST_LIST = HR_MAX_DIMS + 2,
    MOST_GROWTH = 64,
};

int64_t draw_integer(void) {
    static const int64_t edges[] = {
        INT8_MAX,      UINT8_MAX,        INT16_MAX,        INT32_MAX,     INT32_MIN + 1, UINT32_MAX,
        INT32_MAX / 2, (int64_t)1 << 35, (int64_t)1 << 62, INT64_MAX - 1, INT64_MIN + 1,
    };
    switch (draw(5)) {
    case 0:
    case 1:
        return DRAW_FROM(edges) + (draw(3) - 1);
    case 2:
        return draw(80) - 16;
    default:
        return draw(7) - 2;
    }
}

double draw_float(void) {
    static const double edges[] = {0,   FLT_TRUE_MIN, FLT_MIN, 1e-20,   1e-7,     1e5,
                                   3e9, 1e19,         1e30,    FLT_MAX, INFINITY, NAN};
    switch (draw(5)) {
    case 0:
    case 1:
        return draw(3) ? DRAW_FROM(edges) : -DRAW_FROM(edges);
    case 2:
        return (double)draw_integer();
    default:
        return draw(25) / 8.0 - 1;
    }
}

hr_dtype draw_dtype(void) {
    int number = draw(HR_BOOL + 2);
    return number <= HR_BOOL ? (hr_dtype)number : HR_BFLOAT16;
}

const char *draw_layout(void) {
    static const char *const layouts[] = {
        "",     "t",    "F",    "C",    "HW",   "WH",    "tC",    "ft",       "F*",
        "xy",   "HWC",  "CHW",  "FHW",  "DHW",  "HCW",   "FHWC",  "FCHW",     "DHWC",
        "CDHW", "CFHW", "xyXY", "xyWH", "HHHH", "FDHWC", "FCDHW", "ABCDEFGH",
    };
    return DRAW_FROM(layouts);
}

uint8_t *copy_into(hr_arena *memory, hr_bytes bytes, size_t extra) {
    uint8_t *copy = hr_arena_allocate(memory, bytes.size + extra);
    CHECK(copy != NULL);
    memset(copy + bytes.size, 0, extra);
    return bytes.size > 0 ? memcpy(copy, bytes.data, bytes.size) : copy;
}

hr_bytes with_other_bytes(hr_arena *memory, hr_bytes bytes) {
    uint8_t *copy = copy_into(memory, bytes, MOST_GROWTH + 1);
    size_t size = mutate_bytes(copy, bytes.size, bytes.size + MOST_GROWTH);
    copy[size] = '\0';
    return (hr_bytes){copy, size};
}

hr_bytes with_other_elements(hr_arena *memory, hr_bytes bytes, hr_dtype dtype) {
    size_t element = hr_dtype_size(dtype);
    if (bytes.size < element || draw(4) == 0) {
        bytes = (hr_bytes){copy_into(memory, (hr_bytes){0}, element), element};
    }
    uint8_t *copy = copy_into(memory, bytes, 0);
    int index = draw((int)(bytes.size / element));
    if (hr_dtype_is_float(dtype)) {
        hr_store_double(copy, dtype, index, draw_float());
    } else {
        memcpy(copy + index * element, &(int64_t){draw_integer()}, element);
    }
    return (hr_bytes){copy, bytes.size};
}

static int64_t draw_integer_for(const hr_arg_info *row) {
    switch (row->type) {
    case HR_ARG_BOOL:
        return draw(2);
    case HR_ARG_DTYPE:
        return draw_dtype();
    case HR_ARG_INTERP:
        return draw(HR_INTERP_GAUSSIAN + 1);
    case HR_ARG_COLOR:
        return draw(HR_COLOR_ANY + 1);
    default:
        break;
    }
    int64_t value = draw_integer();
    if (row->bounded && ((double)value < row->min || (double)value > row->max)) {
        return (int64_t)HR_CLAMP((double)value, row->min, row->max);
    }
    return value;
}

static double draw_float_for(const hr_arg_info *row) {
    double value = draw_float();
    return row->bounded ? HR_CLAMP(value, row->min, row->max) : value;
}

static const char *draw_text_for(hr_arena *memory, const hr_arg_info *row, const char *earlier) {
    int choice_count = 0;
    while (row->choices && row->choices[choice_count]) {
        choice_count++;
    }
    if (choice_count > 0) {
        return row->choices[draw(choice_count)];
    }
    earlier = earlier ? earlier : row->default_text;
    if (earlier && draw(3)) {
        return with_other_bytes(memory, (hr_bytes){earlier, strlen(earlier)}).data;
    }
    return draw_layout();
}

static size_t draw_count(const hr_arg_info *row, size_t earlier) {
    if (row->type != HR_ARG_INTS && row->type != HR_ARG_FLOATS && row->type != HR_ARG_STRINGS) {
        return 1;
    }
    size_t usual = earlier > 0 ? earlier : (size_t)row->default_count;
    if (usual > 0 && draw(4)) {
        return usual;
    }
    return draw(4) ? 1 + draw(4) : draw(LONGEST_LIST);
}

void draw_constant(hr_arena *memory, const hr_arg_info *row, hr_arg *arg) {
    bool takes_floats = row->type == HR_ARG_FLOAT || row->type == HR_ARG_FLOATS;
    bool takes_text =
        row->type == HR_ARG_STRING || row->type == HR_ARG_STRINGS || row->type == HR_ARG_CHOICE;
    const hr_arg earlier = *arg;
    size_t count = draw_count(row, earlier.count);
    void *values = copy_into(memory, (hr_bytes){0}, count * sizeof(int64_t));
    int64_t *ints = takes_floats || takes_text ? NULL : values;
    double *floats = takes_floats ? values : NULL;
    const char **texts = takes_text ? (const char **)values : NULL;
    size_t changed = draw((int)HR_MAX(count, 1));
    for (size_t i = 0; i < count; i++) {
        bool had_one = i < earlier.count;
        bool keeps = had_one && i != changed && draw(8);
        if (texts) {
            const char *text = had_one && earlier.strings ? earlier.strings[i] : NULL;
            texts[i] = keeps && text ? text : draw_text_for(memory, row, text);
        } else if (floats) {
            floats[i] = keeps && earlier.floats ? earlier.floats[i] : draw_float_for(row);
        } else {
            ints[i] = keeps && earlier.ints ? earlier.ints[i] : draw_integer_for(row);
        }
    }
    for (size_t i = draw(3) ? count : 1; i < count; i++) { /* one value for all axes */
        memcpy((int64_t *)values + i, values, sizeof(int64_t));
    }
    *arg = (hr_arg){row->name, count, ints, floats, texts, .per_sample = false};
}
