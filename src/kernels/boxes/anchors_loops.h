/* The loops of hr_match_anchors(), which are compiled once for each instruction set. Overlaps are
 * compared by their bits, which vectorises, and out_labels holds box numbers until the end. */
#ifndef HR_KERNELS_BOXES_ANCHORS_LOOPS_H
#define HR_KERNELS_BOXES_ANCHORS_LOOPS_H

#include "kernels/boxes/anchors.h"

HR_INLINE void offer_box(const hr_anchor_job *job, int32_t box, uint32_t *overlaps,
                         uint32_t *best_overlaps) {
    hr_anchor_set anchors = job->anchors;
    hr_edges edges = job->boxes[box];
    int32_t *best_boxes = job->out_labels;
    uint32_t greatest = 0;
    HR_INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < anchors.count; i++) {
        overlaps[i] = hr_float_bits(hr_edges_overlap(edges, hr_anchor_at(&anchors, i)));
        greatest = HR_MAX(greatest, overlaps[i]);
    }
    int32_t claim = 0;
    HR_INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < anchors.count; i++) {
        int32_t candidate = i & -(int32_t)(overlaps[i] == greatest);
        int32_t offered = box | -(int32_t)(overlaps[i] < best_overlaps[i]);
        claim = HR_MAX(claim, candidate);
        best_boxes[i] = HR_MAX(best_boxes[i], offered);
        best_overlaps[i] = HR_MAX(best_overlaps[i], overlaps[i]);
    }
    best_boxes[claim] = box;
    best_overlaps[claim] = hr_float_bits(HR_CLAIMED);
}

HR_INLINE void match_anchors(const hr_anchor_job *job, uint32_t *scratch) {
    hr_anchor_set anchors = job->anchors;
    hr_centered_box *out_boxes = job->out_boxes;
    int32_t *out_labels = job->out_labels;
    uint32_t *best_overlaps = scratch + anchors.count;
    HR_INDEPENDENT_ITERATIONS
    for (int32_t i = 0; i < anchors.count; i++) {
        best_overlaps[i] = 0;
        out_labels[i] = HR_NO_BOX;
        out_boxes[i] = hr_encode_background(&anchors, i);
    }
    for (int32_t box = 0; box < job->box_count; box++) {
        offer_box(job, box, scratch, best_overlaps);
    }
    for (int32_t i = 0; i < anchors.count; i++) {
        int32_t box = out_labels[i];
        out_labels[i] = 0;
        if (hr_float_from_bits(best_overlaps[i]) > anchors.least_overlap) {
            out_boxes[i] = hr_encode_match(&anchors, i, job->boxes[box]);
            out_labels[i] = job->labels[box];
        }
    }
}

#endif
