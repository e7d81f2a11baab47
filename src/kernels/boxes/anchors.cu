#include "device/kernel.cuh"

#include "kernels/boxes/anchors.h"

/* One block for each box. A bid has the overlap above the anchor, so the greatest is the claim. */
HR_KERNEL(claim_anchors, HR_ANCHOR_THREADS, hr_anchor_params) {
    __shared__ uint64_t bids[HR_ANCHOR_THREADS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_anchor_job job = params.jobs[tile.job];
    hr_edges box = job.boxes[tile.index];
    uint64_t best = 0;
    for (int32_t i = (int32_t)threadIdx.x; i < job.anchors.count; i += HR_ANCHOR_THREADS) {
        uint64_t overlap = hr_float_bits(hr_edges_overlap(box, hr_anchor_at(&job.anchors, i)));
        uint64_t bid = overlap << 32 | (uint32_t)i;
        best = HR_MAX(best, bid);
    }
    bids[threadIdx.x] = best;
    for (uint32_t half = HR_ANCHOR_THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            bids[threadIdx.x] = HR_MAX(bids[threadIdx.x], bids[threadIdx.x + half]);
        }
    }
    if (threadIdx.x == 0) {
        job.claims[tile.index] = (int32_t)(uint32_t)bids[0];
    }
}

/* One thread for each anchor. */
HR_KERNEL(encode_anchors, HR_ANCHOR_THREADS, hr_anchor_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    hr_anchor_job job = params.jobs[tile.job];
    int32_t index = (int32_t)(tile.index * HR_ANCHOR_THREADS + threadIdx.x);
    if (index >= job.anchors.count) {
        return;
    }
    hr_edges anchor = hr_anchor_at(&job.anchors, index);
    int32_t best_box = HR_NO_BOX;
    float best_overlap = 0;
    for (int32_t box = 0; box < job.box_count; box++) {
        float overlap =
            job.claims[box] == index ? HR_CLAIMED : hr_edges_overlap(job.boxes[box], anchor);
        if (overlap >= best_overlap) {
            best_overlap = overlap;
            best_box = box;
        }
    }
    bool is_match = best_overlap > job.anchors.least_overlap;
    job.out_labels[index] = is_match ? job.labels[best_box] : 0;
    job.out_boxes[index] = is_match ? hr_encode_match(&job.anchors, index, job.boxes[best_box])
                                    : hr_encode_background(&job.anchors, index);
}
