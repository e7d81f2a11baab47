#include "ops/detection/outline.h"

typedef struct border {
    bool is_vertical;
    float position;
    float inwards; /* 1 or -1 */
} border;

hr_status hr_outline_move(hr_outline *outline, const hr_motion *motion, hr_arena *scratch) {
    hr_spot *moved = hr_arena_allocate(scratch, outline->count * sizeof *moved);
    if (!moved) {
        return HR_NO_MEMORY;
    }
    for (int64_t i = 0; i < outline->count; i++) {
        moved[i] = hr_motion_apply(motion, outline->vertices[i]);
        if (!isfinite(moved[i].x) || !isfinite(moved[i].y)) {
            return hr_fail(HR_BAD_SAMPLE, "a box or a polygon has a coordinate that is not finite");
        }
    }
    outline->vertices = moved;
    return HR_OK;
}

static double depth_inside(border edge, hr_spot spot) {
    return ((double)(edge.is_vertical ? spot.x : spot.y) - edge.position) * edge.inwards;
}

static hr_spot crossing(border edge, hr_spot from, hr_spot to) {
    double share = depth_inside(edge, from) / (depth_inside(edge, from) - depth_inside(edge, to));
    if (edge.is_vertical) {
        return (hr_spot){edge.position, (float)(from.y + share * ((double)to.y - from.y))};
    }
    return (hr_spot){(float)(from.x + share * ((double)to.x - from.x)), edge.position};
}

static bool crosses(border edge, hr_outline outline) {
    bool any_outside = false;
    for (int64_t i = 0; i < outline.count; i++) {
        any_outside |= depth_inside(edge, outline.vertices[i]) < 0;
    }
    return any_outside;
}

/* One step of Sutherland and Hodgman's method. */
static hr_status clip_at(border edge, hr_outline *outline, hr_arena *scratch) {
    hr_spot *kept = hr_arena_allocate(scratch, 2 * outline->count * sizeof *kept);
    if (!kept) {
        return HR_NO_MEMORY;
    }
    int64_t count = 0;
    hr_spot from = outline->vertices[outline->count - 1];
    for (int64_t i = 0; i < outline->count; i++) {
        hr_spot to = outline->vertices[i];
        if (depth_inside(edge, from) * depth_inside(edge, to) < 0) {
            kept[count++] = crossing(edge, from, to);
        }
        if (depth_inside(edge, to) >= 0) {
            kept[count++] = to;
        }
        from = to;
    }
    *outline = (hr_outline){kept, count};
    return HR_OK;
}

hr_status hr_outline_clip(hr_outline *outline, hr_size picture, hr_arena *scratch) {
    const border edges[] = {
        {true, 0, 1}, {true, picture.width, -1}, {false, 0, 1}, {false, picture.height, -1}};
    for (int i = 0; i < HR_COUNT(edges); i++) {
        if (crosses(edges[i], *outline)) {
            HR_TRY(clip_at(edges[i], outline, scratch));
        }
    }
    return HR_OK;
}

double hr_outline_area(hr_outline outline) {
    double twice = 0;
    for (int64_t i = 0; i < outline.count; i++) {
        hr_spot from = outline.vertices[i == 0 ? outline.count - 1 : i - 1];
        hr_spot to = outline.vertices[i];
        twice += (double)from.x * to.y - (double)to.x * from.y;
    }
    return fabs(twice) / 2;
}

static bool doubles_back(float before, float at, float after) {
    return (at - before) * (after - at) < 0;
}

/* Whether the vertex is the tip of two edges that lie on each other, along an axis. */
static bool is_spike(hr_spot before, hr_spot at, hr_spot after) {
    return (before.x == at.x && at.x == after.x && doubles_back(before.y, at.y, after.y)) ||
           (before.y == at.y && at.y == after.y && doubles_back(before.x, at.x, after.x));
}

void hr_outline_include(hr_outline outline, hr_rectangle *bounds) {
    const hr_spot *vertices = outline.vertices;
    for (int64_t i = 0; i < outline.count; i++) {
        hr_spot before = vertices[i == 0 ? outline.count - 1 : i - 1];
        hr_spot after = vertices[i + 1 == outline.count ? 0 : i + 1];
        if (!is_spike(before, vertices[i], after)) {
            hr_rectangle_include(bounds, vertices[i]);
        }
    }
}
