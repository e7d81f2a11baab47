/* Values for mutations: mostly small ones, and otherwise those at which arithmetic goes wrong. */
#ifndef HR_TESTS_FUZZ_VALUES_H
#define HR_TESTS_FUZZ_VALUES_H

#include "scene.h"

int64_t draw_integer(void);
double draw_float(void);
hr_dtype draw_dtype(void);
const char *draw_layout(void);

/* Gives an argument values that its row describes. It may have some already, and keep most. */
void draw_constant(hr_arena *memory, const hr_arg_info *row, hr_arg *arg);

/* A copy of the bytes, with room for `extra` more. */
uint8_t *copy_into(hr_arena *memory, hr_bytes bytes, size_t extra);

/* Copies, with mutate_bytes() applied, or with one element or all of them drawn anew. */
hr_bytes with_other_bytes(hr_arena *memory, hr_bytes bytes);
hr_bytes with_other_elements(hr_arena *memory, hr_bytes bytes, hr_dtype dtype);

#endif
