#include "ops/detection/outline.h"

#define CORNER_INSET 1e-3 /* in pixels */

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

static hr_spot vertex_before(hr_outline outline, int64_t index) {
    return outline.vertices[index == 0 ? outline.count - 1 : index - 1];
}

double hr_outline_area(hr_outline outline) {
    double twice = 0;
    for (int64_t i = 0; i < outline.count; i++) {
        hr_spot from = vertex_before(outline, i);
        hr_spot to = outline.vertices[i];
        twice += (double)from.x * to.y - (double)to.x * from.y;
    }
    return fabs(twice) / 2;
}

static bool runs_along_border(hr_spot from, hr_spot to, hr_size picture) {
    return (from.x == to.x && (to.x == 0 || to.x == picture.width)) ||
           (from.y == to.y && (to.y == 0 || to.y == picture.height));
}

/* By the number of edges to the right of a point just inside that corner. */
static bool covers_corner(hr_outline outline, hr_spot corner) {
    double x = corner.x + (corner.x > 0 ? -CORNER_INSET : CORNER_INSET);
    double y = corner.y + (corner.y > 0 ? -CORNER_INSET : CORNER_INSET);
    bool is_inside = false;
    for (int64_t i = 0; i < outline.count; i++) {
        hr_spot from = vertex_before(outline, i);
        hr_spot to = outline.vertices[i];
        if ((from.y > y) != (to.y > y)) {
            is_inside ^= from.x + (y - from.y) / (to.y - from.y) * (to.x - from.x) > x;
        }
    }
    return is_inside;
}

void hr_outline_include(hr_outline outline, hr_size picture, hr_rectangle *bounds) {
    bool follows_border = false;
    for (int64_t i = 0; i < outline.count; i++) {
        hr_spot from = vertex_before(outline, i);
        if (runs_along_border(from, outline.vertices[i], picture)) {
            follows_border = true;
        } else {
            hr_rectangle_include(bounds, from);
            hr_rectangle_include(bounds, outline.vertices[i]);
        }
    }
    hr_spot corners[HR_CORNERS];
    hr_rectangle_corners((hr_rectangle){0, 0, picture.width, picture.height}, corners);
    for (int i = 0; follows_border && i < HR_CORNERS; i++) {
        if (covers_corner(outline, corners[i])) {
            hr_rectangle_include(bounds, corners[i]);
        }
    }
}
