#include "ops/readers/coco/mask.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Outlines are traced on a grid that is this much finer than the pixels. */
#define FINENESS 5

/* Places count pixels down the columns, as COCO's run lengths do. */
typedef struct canvas {
    int32_t *labels;
    int64_t height, width;
    uint8_t *crossings; /* 1 at each place where an outline is entered or left; else all zeros */
    int64_t first_crossing, last_crossing;
} canvas;

typedef struct point {
    int32_t x, y;
} point;

static void paint(const canvas *target, int64_t begin, int64_t end, int32_t label) {
    int64_t x = begin / target->height;
    int64_t y = begin % target->height;
    for (int64_t place = begin; place < end; place++) {
        int32_t *pixel = &target->labels[y * target->width + x];
        *pixel = *pixel == 0 ? label : HR_MAX(*pixel, label);
        if (++y == target->height) {
            y = 0;
            x++;
        }
    }
}

static hr_status draw_runs(const canvas *target, const uint32_t *runs, int64_t count,
                           int32_t label) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; i++) {
        total += runs[i];
    }
    if (total != target->height * target->width) {
        return hr_fail(HR_BAD_SAMPLE,
                       "a mask's runs cover %" PRId64 " pixels, but the image has %" PRId64, total,
                       target->height * target->width);
    }
    int64_t place = 0;
    for (int64_t i = 0; i < count; place += runs[i++]) {
        if (i % 2 == 1) {
            paint(target, place, place + runs[i], label);
        }
    }
    return HR_OK;
}

/* Marks a step of the outline that passes the middle of a column. */
static void note_step(canvas *target, point from, point to) {
    int32_t fine_x = to.x < from.x ? to.x : to.x - 1;
    if (to.x == from.x || fine_x % FINENESS != FINENESS / 2 || fine_x / FINENESS >= target->width) {
        return;
    }
    double y = ceil((HR_MIN(from.y, to.y) + 0.5) / FINENESS - 0.5);
    int64_t place = fine_x / FINENESS * target->height + HR_CLAMP((int64_t)y, 0, target->height);
    target->crossings[place] ^= 1;
    target->first_crossing = HR_MIN(target->first_crossing, place);
    target->last_crossing = HR_MAX(target->last_crossing, place);
}

/* Truncates, as the COCO API does, so negative coordinates lean towards zero. */
static int32_t nearest(double coordinate) {
    return (int32_t)(coordinate + 0.5); /* NOLINT(bugprone-incorrect-roundings) */
}

static point refine(hr_coco_vertex vertex) {
    return (point){nearest((double)vertex.x * FINENESS), nearest((double)vertex.y * FINENESS)};
}

/* A point of an edge, measured from its lower end so that both directions give the same ones. */
static point point_on(point from, point to, int32_t step) {
    bool is_flat = abs(to.x - from.x) >= abs(to.y - from.y);
    int32_t length = is_flat ? to.x - from.x : to.y - from.y;
    point low = length < 0 ? to : from;
    int32_t along = length < 0 ? -length - step : step;
    double slope = length == 0 ? 0 : (double)(is_flat ? to.y - from.y : to.x - from.x) / length;
    return is_flat ? (point){low.x + along, nearest(low.y + slope * along)}
                   : (point){nearest(low.x + slope * along), low.y + along};
}

static void trace(canvas *target, const hr_coco_vertex *vertices, int64_t count) {
    point previous = {0};
    for (int64_t i = 0; i < count; i++) {
        point from = refine(vertices[i]);
        point to = refine(vertices[(i + 1) % count]);
        int32_t steps = HR_MAX(abs(to.x - from.x), abs(to.y - from.y));
        for (int32_t step = 0; step <= steps; step++) {
            point current = point_on(from, to, step);
            if (i > 0 || step > 0) {
                note_step(target, previous, current);
            }
            previous = current;
        }
    }
}

/* Clears the first crossing from `place` on and gives its place, or else the canvas's end. */
static int64_t take_crossing(const canvas *target, int64_t place) {
    size_t left = HR_MAX(target->last_crossing + 1 - place, 0);
    uint8_t *found = memchr(target->crossings + place, 1, left);
    if (!found) {
        return target->height * target->width;
    }
    *found = 0;
    return found - target->crossings;
}

static void draw_polygon(canvas *target, const hr_coco_vertex *vertices, int64_t count,
                         int32_t label) {
    int64_t size = target->height * target->width;
    target->first_crossing = size;
    target->last_crossing = 0;
    trace(target, vertices, count);
    for (int64_t place = target->first_crossing; place < size;) {
        int64_t begin = take_crossing(target, place);
        place = take_crossing(target, begin);
        paint(target, begin, place, label);
    }
}

hr_status hr_coco_draw(const hr_coco_dataset *set, const hr_coco_image *image, int32_t *labels,
                       hr_arena *scratch) {
    int64_t size = (int64_t)image->height * image->width;
    canvas target = {.labels = labels, .height = image->height, .width = image->width};
    target.crossings = hr_arena_allocate(scratch, size + 1);
    if (!target.crossings) {
        return HR_NO_MEMORY;
    }
    memset(target.crossings, 0, size + 1);
    memset(labels, 0, size * sizeof *labels);
    for (int64_t i = 0; i < image->objects.count; i++) {
        const hr_coco_object *object = hr_coco_item(set, HR_COCO_OBJECTS, image->objects.first + i);
        int32_t label = (int32_t)object->category;
        for (int64_t k = 0; k < object->polygons.count; k++) {
            const hr_coco_span *polygon =
                hr_coco_item(set, HR_COCO_POLYGONS, object->polygons.first + k);
            draw_polygon(&target, hr_coco_item(set, HR_COCO_VERTICES, polygon->first),
                         polygon->count, label);
        }
        if (object->runs.count > 0) {
            const uint32_t *runs = hr_coco_item(set, HR_COCO_RUNS, object->runs.first);
            HR_TRY(draw_runs(&target, runs, object->runs.count, label));
        }
    }
    return HR_OK;
}
