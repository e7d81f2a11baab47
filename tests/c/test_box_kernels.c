/* The loops for this processor give the bytes of the portable ones. */
#include "base/random.h"
#include "check.h"
#include "kernels/boxes/anchors.h"
#include "kernels/boxes/points.h"

enum {
    POINTS = 101,
    ANCHORS = 203,
    BOXES = 9,
    NUMBERS = POINTS * HR_MAX_COORDINATES
};

static float draw(hr_rng *rng, double limit) {
    return (float)(hr_rng_unit(rng) * limit);
}

static bool same_bytes(const void *first, const void *second, size_t size) {
    return memcmp(first, second, size) == 0;
}

static void check_points(hr_rng *rng, int size, hr_dtype from, hr_dtype to) {
    float in[NUMBERS];
    float out[2][NUMBERS] = {0};
    hr_points_job job = {in, out[0], POINTS, from, to, {.rows = size, .columns = size}};
    for (int i = 0; i < NUMBERS; i++) {
        hr_store_float(in, from, i, draw(rng, UINT8_MAX));
    }
    for (int row = 0; row < size; row++) {
        job.map.offset[row] = draw(rng, UINT8_MAX);
        for (int column = 0; column < size; column++) {
            job.map.matrix[row][column] = draw(rng, 2) - 1;
        }
    }
    hr_map_points(&job);
    job.out = out[1];
    hr_map_points_reference(&job);
    CHECK(same_bytes(out[0], out[1], sizeof out[0]));
}

static void check_anchors(hr_rng *rng) {
    /* Whole numbers, so that overlaps are often equal. */
    float edges[4 * ANCHORS];
    for (int i = 0; i < 2 * ANCHORS; i++) {
        edges[i] = floorf(draw(rng, 4));
        edges[i + 2 * ANCHORS] = edges[i] + 1 + floorf(draw(rng, 3));
    }
    hr_anchor_set anchors = {.edges = edges, .count = ANCHORS, .least_overlap = 0.4F};
    hr_edges boxes[BOXES];
    int32_t labels[BOXES];
    for (int i = 0; i < BOXES; i++) {
        boxes[i] = hr_anchor_at(&anchors, i);
        labels[i] = i + 1;
    }
    hr_centered_box out_boxes[2][ANCHORS];
    int32_t out_labels[2][ANCHORS];
    uint32_t scratch[2 * ANCHORS];
    for (int i = 0; i < 2; i++) {
        hr_anchor_job job = {anchors, boxes, labels, BOXES, out_boxes[i], out_labels[i], NULL};
        (i == 0 ? hr_match_anchors : hr_match_anchors_reference)(&job, scratch);
    }
    CHECK(out_labels[0][BOXES - 1] == BOXES);
    CHECK(same_bytes(out_boxes[0], out_boxes[1], sizeof out_boxes[0]));
    CHECK(same_bytes(out_labels[0], out_labels[1], sizeof out_labels[0]));
}

int main(void) {
    hr_rng rng = hr_rng_at(1, 0);
    for (int size = 1; size <= HR_MAX_COORDINATES; size++) {
        check_points(&rng, size, HR_FLOAT32, HR_FLOAT32);
        check_points(&rng, size, HR_UINT8, HR_FLOAT32);
        check_points(&rng, size, HR_UINT8, HR_UINT8);
        check_anchors(&rng);
    }
    return 0;
}
