#include "kernels/warp/canvas.h"

/* Inlined with constant types, this becomes a loop with no switch in it. */
HR_INLINE void convert_span(hr_canvas_span span, hr_dtype from, hr_dtype to) {
    for (int32_t index = 0; index < span.count; index++) {
        hr_cast_value(span.in, from, index, span.out, to, index);
    }
}

static void write_span(const hr_canvas *canvas, hr_canvas_span span) {
    if (canvas->from == canvas->to) {
        memcpy(span.out, span.in, (size_t)span.count * canvas->to_size);
    } else if (canvas->from == HR_UINT8 && canvas->to == HR_FLOAT32) {
        convert_span(span, HR_UINT8, HR_FLOAT32);
    } else {
        convert_span(span, canvas->from, canvas->to);
    }
}

void hr_canvas_run(const hr_canvas *canvas) {
    for (int32_t y = 0; y < canvas->height; y++) {
        for (int32_t x = 0; x < canvas->width;) {
            hr_canvas_span span = hr_canvas_span_at(canvas, y, x);
            write_span(canvas, span);
            x += span.count;
        }
    }
}
