/* Fills an image with rectangles of others, over a background. Each row is cut into runs that
 * have one source, so no pixel is written twice. Widths and columns count elements. */
#ifndef HR_KERNELS_WARP_CANVAS_H
#define HR_KERNELS_WARP_CANVAS_H

#include "device/tiles.h"
#include "kernels/math/cast.h"

/* A GPU warp takes a row at a time. */
#define HR_CANVAS_THREADS 256
#define HR_CANVAS_TILE_ROWS 16

typedef struct hr_patch {
    const void *in;  /* the rectangle's first element */
    int64_t pitch;   /* of the image that it lies in */
    hr_region place; /* inside the canvas */
} hr_patch;

typedef struct hr_canvas {
    void *out;
    hr_dtype from, to;
    int32_t from_size, to_size; /* of an element */
    int32_t height, width;
    const void *background;  /* one row, of the input's type */
    const hr_patch *patches; /* later ones lie on top */
    int32_t patch_count;
} hr_canvas;

typedef struct hr_canvas_params {
    const hr_canvas *jobs;
    hr_tiles tiles;
} hr_canvas_params;

typedef struct hr_canvas_span {
    const char *in;
    char *out;
    int32_t count;
} hr_canvas_span;

/* The longest run that starts at this element. */
HR_INLINE hr_canvas_span hr_canvas_span_at(const hr_canvas *canvas, int32_t y, int32_t x) {
    const char *in = (const char *)canvas->background + (int64_t)x * canvas->from_size;
    int32_t end = canvas->width;
    for (int32_t number = canvas->patch_count - 1; number >= 0; number--) {
        hr_patch patch = canvas->patches[number];
        hr_region place = patch.place;
        if (y < place.y || y >= place.y + place.height || x >= place.x + place.width) {
            continue;
        }
        if (x >= place.x) {
            int64_t first = (y - place.y) * patch.pitch + (x - place.x);
            in = (const char *)patch.in + first * canvas->from_size;
            end = HR_MIN(end, place.x + place.width);
            break;
        }
        end = HR_MIN(end, place.x);
    }
    char *out = (char *)canvas->out + ((int64_t)y * canvas->width + x) * canvas->to_size;
    hr_canvas_span span = {in, out, end - x};
    return span;
}

/* On the host. */
void hr_canvas_run(const hr_canvas *canvas);

#endif
