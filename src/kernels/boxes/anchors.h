/* Matches boxes with anchors, as in "SSD: Single Shot MultiBox Detector". Each box claims the
 * anchor that it overlaps most; any other anchor takes the box that overlaps it most, if that is
 * enough. Overlap is intersection over union, and the later of two equals wins. */
#ifndef HR_KERNELS_BOXES_ANCHORS_H
#define HR_KERNELS_BOXES_ANCHORS_H

#include <float.h>

#include "device/tiles.h"
#include "kernels/convert.h"

#define HR_ANCHOR_THREADS 256
#define HR_CLAIMED 2.0F /* above any overlap */
#define HR_NO_BOX (-1)

typedef struct hr_edges {
    float left, top, right, bottom;
} hr_edges;

typedef struct hr_centered_box {
    float x, y, width, height;
} hr_centered_box;

typedef struct hr_anchor_set {
    const float *edges; /* all left edges, then all top edges, and so on */
    int32_t count;
    float least_overlap;
    bool gives_offsets;
    float scale;
    hr_centered_box means, deviations;
} hr_anchor_set;

typedef struct hr_anchor_job {
    hr_anchor_set anchors;
    const hr_edges *boxes;
    const int32_t *labels;
    int32_t box_count;
    hr_centered_box *out_boxes;
    int32_t *out_labels;
    int32_t *claims; /* scratch on the GPU: the anchor that each box claims */
} hr_anchor_job;

typedef struct hr_anchor_params {
    const hr_anchor_job *jobs;
    hr_tiles tiles;
} hr_anchor_params;

HR_INLINE hr_edges hr_anchor_at(const hr_anchor_set *anchors, int64_t index) {
    const float *left = anchors->edges + index;
    int64_t count = anchors->count;
    hr_edges anchor = {left[0], left[count], left[2 * count], left[3 * count]};
    return anchor;
}

HR_INLINE float hr_edges_area(hr_edges box) {
    return (box.right - box.left) * (box.bottom - box.top);
}

/* With no branch, so that loops over it are vectorised. */
HR_INLINE float hr_edges_overlap(hr_edges box, hr_edges anchor) {
    float width = HR_MIN(box.right, anchor.right) - HR_MAX(box.left, anchor.left);
    float height = HR_MIN(box.bottom, anchor.bottom) - HR_MAX(box.top, anchor.top);
    /* (x + |x|) / 2 is x or 0, whichever is greater. */
    float shared = 0.25F * (width + fabsf(width)) * (height + fabsf(height));
    return shared / (fabsf(hr_edges_area(box) + hr_edges_area(anchor) - shared) + FLT_MIN);
}

HR_INLINE hr_centered_box hr_center_box(hr_edges box, float scale) {
    hr_centered_box centered = {0.5F * (box.left + box.right) * scale,
                                0.5F * (box.top + box.bottom) * scale,
                                (box.right - box.left) * scale, (box.bottom - box.top) * scale};
    return centered;
}

HR_INLINE hr_centered_box hr_encode_background(const hr_anchor_set *anchors, int32_t anchor) {
    hr_centered_box zeros = {0, 0, 0, 0};
    return anchors->gives_offsets ? zeros : hr_center_box(hr_anchor_at(anchors, anchor), 1);
}

HR_INLINE hr_centered_box hr_encode_match(const hr_anchor_set *anchors, int32_t anchor,
                                          hr_edges box) {
    if (!anchors->gives_offsets) {
        return hr_center_box(box, 1);
    }
    hr_centered_box to = hr_center_box(box, anchors->scale);
    hr_centered_box from = hr_center_box(hr_anchor_at(anchors, anchor), anchors->scale);
    hr_centered_box offsets = {
        ((to.x - from.x) / from.width - anchors->means.x) / anchors->deviations.x,
        ((to.y - from.y) / from.height - anchors->means.y) / anchors->deviations.y,
        (logf(to.width / from.width) - anchors->means.width) / anchors->deviations.width,
        (logf(to.height / from.height) - anchors->means.height) / anchors->deviations.height,
    };
    return offsets;
}

/* `scratch` has two words for each anchor. */
void hr_match_anchors(const hr_anchor_job *job, uint32_t *scratch);
void hr_match_anchors_reference(const hr_anchor_job *job, uint32_t *scratch);
void hr_match_anchors_avx2(const hr_anchor_job *job, uint32_t *scratch);

#endif
