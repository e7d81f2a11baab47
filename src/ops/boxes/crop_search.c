#include "ops/boxes/crop_search.h"

#include <inttypes.h>
#include <math.h>

/* The default limit is the greater of these two. */
#define DEFAULT_ATTEMPTS 10000
#define DEFAULT_ROUNDS 100

/* Annotations often pass the image's edge by a pixel; boxes in pixels pass it by far more. */
#define EDGE_TOLERANCE 0.05F

/* Covers the rounding of a ratio that was set, not drawn. */
#define RATIO_TOLERANCE 1.00001F

typedef struct search {
    const hr_crop_rules *rules;
    hr_rng *rng;
    const hr_box_list *list;
    int64_t attempts_left;
    hr_box_window best;
    float best_score;
} search;

static float draw_between(hr_rng *rng, float from, float to) {
    return from + (to - from) * ((float)(hr_rng_u32(rng) >> 8) * 0x1p-24F);
}

static const float *ratio_range(const hr_crop_rules *rules, int first, int second) {
    int64_t pair = rules->aspect_ratio.count > 2 ? first + second - 1 : 0;
    return rules->aspect_ratio.values + 2 * pair;
}

static float longest_of(const float *shape, int axes) {
    float longest = 0;
    for (int axis = 0; axis < axes; axis++) {
        longest = HR_MAX(longest, shape[axis]);
    }
    return longest;
}

/* No draw would hit a range of one value, so such ratios are set. The longest side stays. */
static void set_exact_ratios(const hr_crop_rules *rules, hr_rng *rng, float *shape) {
    float longest = longest_of(shape, rules->axes);
    int start = rules->axes > 2 ? (int)hr_rng_below(rng, rules->axes) : 0;
    for (int i = 0; i < rules->axes; i++) {
        for (int k = i + 1; k < rules->axes; k++) {
            int from = (start + i) % rules->axes;
            int to = (start + k) % rules->axes;
            const float *range = ratio_range(rules, from, to);
            if (range[0] == range[1]) {
                shape[to] = from < to ? shape[from] / range[0] : shape[from] * range[0];
            }
        }
    }
    float scale = longest / longest_of(shape, rules->axes);
    for (int axis = 0; axis < rules->axes; axis++) {
        shape[axis] = HR_MIN(shape[axis] * scale, longest);
    }
}

static bool has_allowed_ratios(const hr_crop_rules *rules, const float *shape) {
    for (int first = 0; first < rules->axes; first++) {
        for (int second = first + 1; second < rules->axes; second++) {
            const float *range = ratio_range(rules, first, second);
            float ratio = shape[first] / shape[second];
            if (!(ratio * RATIO_TOLERANCE >= range[0] && ratio <= range[1] * RATIO_TOLERANCE)) {
                return false;
            }
        }
    }
    return true;
}

static hr_box_window whole_image(const hr_crop_rules *rules) {
    hr_box_window window = {.box = HR_UNIT_BOX};
    for (int axis = 0; axis < rules->axes; axis++) {
        window.shape[axis] = rules->fixed_shape ? rules->image[axis] : 1;
    }
    return window;
}

/* A window that is larger than the image holds it, as a smaller one lies within it. */
static void draw_fixed_window(const hr_crop_rules *rules, hr_rng *rng, hr_box_window *window) {
    for (int axis = 0; axis < rules->axes; axis++) {
        float room = rules->image[axis] - rules->fixed_shape[axis];
        float anchor = HR_MIN(room, 0) + (float)hr_rng_below(rng, (uint64_t)fabsf(room) + 1);
        window->anchor[axis] = anchor;
        window->shape[axis] = rules->fixed_shape[axis];
        window->box.low[axis] = anchor / rules->image[axis];
        window->box.high[axis] = (anchor + window->shape[axis]) / rules->image[axis];
    }
}

static bool draw_window(const hr_crop_rules *rules, hr_rng *rng, hr_box_window *window) {
    *window = (hr_box_window){.box = HR_UNIT_BOX};
    if (rules->fixed_shape) {
        draw_fixed_window(rules, rng, window);
        return true;
    }
    const float *scaling = rules->scaling.values;
    for (int axis = 0; axis < rules->axes; axis++) {
        window->shape[axis] = draw_between(rng, scaling[0], scaling[1]) * rules->image[axis];
    }
    set_exact_ratios(rules, rng, window->shape);
    if (!has_allowed_ratios(rules, window->shape)) {
        return false;
    }
    for (int axis = 0; axis < rules->axes; axis++) {
        window->shape[axis] /= rules->image[axis];
        window->anchor[axis] = draw_between(rng, 0, 1 - window->shape[axis]);
        window->box.low[axis] = window->anchor[axis];
        window->box.high[axis] = window->anchor[axis] + window->shape[axis];
    }
    return true;
}

static float measure(const hr_crop_rules *rules, const hr_box *box, const hr_box *window) {
    if (rules->measure == HR_SHARE_OF_BOX) {
        return hr_box_share_within(box, window);
    }
    float shared = hr_box_shared_volume(box, window);
    return shared > 0 ? shared / (hr_box_volume(box) + hr_box_volume(window) - shared) : 0;
}

/* The measure of the worst box, or of the best. */
static float score(const search *state, const hr_box *window) {
    bool needs_all = state->rules->needs_all_boxes;
    float result = needs_all ? 1 : 0;
    for (int64_t i = 0; i < state->list->count; i++) {
        float value = measure(state->rules, &state->list->boxes[i], window);
        result = needs_all ? HR_MIN(result, value) : HR_MAX(result, value);
    }
    return result;
}

static bool keeps(const hr_crop_rules *rules, const hr_box *window, const hr_box *box) {
    if (rules->least_share >= 0) {
        float share = hr_box_share_within(box, window);
        return share > 0 && share >= rules->least_share;
    }
    for (int axis = 0; axis < rules->axes; axis++) {
        float center = (box->low[axis] + box->high[axis]) / 2;
        if (center < window->low[axis] || center >= window->high[axis]) {
            return false;
        }
    }
    return true;
}

static bool keeps_any(const search *state, const hr_box *window) {
    for (int64_t i = 0; i < state->list->count; i++) {
        if (keeps(state->rules, window, &state->list->boxes[i])) {
            return true;
        }
    }
    return false;
}

/* One round. A window must reach the threshold, and keep a box. */
static bool try_threshold(search *state, float threshold) {
    const hr_crop_rules *rules = state->rules;
    for (int64_t i = 0; i < rules->attempts && state->attempts_left > 0; i++) {
        state->attempts_left--;
        hr_box_window window;
        if (!draw_window(rules, state->rng, &window)) {
            continue;
        }
        if (state->list->count == 0) {
            state->best = window;
            return !rules->allows_no_crop;
        }
        float value = score(state, &window.box);
        bool succeeds = value >= threshold && keeps_any(state, &window.box);
        if (succeeds || value > state->best_score) {
            state->best = window;
            state->best_score = value;
        }
        if (succeeds || (value >= threshold && !rules->retries_empty_windows)) {
            return succeeds;
        }
    }
    return false;
}

static void crop_boxes(const hr_crop_rules *rules, const hr_box *window, hr_box_list *list) {
    int64_t kept = 0;
    for (int64_t i = 0; i < list->count; i++) {
        if (!keeps(rules, window, &list->boxes[i])) {
            continue;
        }
        hr_box box = hr_box_clip(&list->boxes[i], window);
        for (int axis = 0; axis < rules->axes; axis++) {
            float extent = window->high[axis] - window->low[axis];
            box.low[axis] = (box.low[axis] - window->low[axis]) / extent;
            box.high[axis] = (box.high[axis] - window->low[axis]) / extent;
        }
        list->boxes[kept] = box;
        list->rows[kept++] = i;
    }
    list->count = kept;
}

static hr_status check_boxes(const hr_box_list *list) {
    for (int64_t i = 0; i < list->count; i++) {
        for (int axis = 0; axis < HR_BOX_AXES; axis++) {
            float low = list->boxes[i].low[axis];
            float high = list->boxes[i].high[axis];
            if (!(low >= -EDGE_TOLERANCE && low <= high && high <= 1 + EDGE_TOLERANCE)) {
                return hr_fail(HR_BAD_SAMPLE,
                               "box %" PRId64 " spans %g to %g in %c, but must ascend within 0 to "
                               "1; check its layout and units",
                               i, low, high, "xyz"[axis]);
            }
        }
    }
    return HR_OK;
}

hr_status hr_crop_search(const hr_crop_rules *rules, hr_rng *rng, hr_box_list *list,
                         hr_box_window *window) {
    HR_TRY(check_boxes(list));
    int64_t limit = rules->total_attempts >= 0
                        ? rules->total_attempts
                        : HR_MAX(DEFAULT_ATTEMPTS, DEFAULT_ROUNDS * rules->attempts);
    *window = whole_image(rules);
    search state = {rules, rng, list, HR_MIN(limit, HR_MAX_CROP_ATTEMPTS), *window, -1};
    for (bool found = false; !found && state.attempts_left > 0;) {
        int64_t option =
            (int64_t)hr_rng_below(rng, rules->thresholds.count + rules->allows_no_crop);
        if (option == rules->thresholds.count) {
            return HR_OK;
        }
        found = try_threshold(&state, rules->thresholds.values[option]);
    }
    *window = state.best;
    crop_boxes(rules, &window->box, list);
    return HR_OK;
}
