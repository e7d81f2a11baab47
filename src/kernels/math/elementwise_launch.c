/* Chooses between the kernels that keep an expression in registers and the one that takes any. */
#include "base/status.h"
#include "device/jobs.h"
#include "kernels/math/elementwise_run.h"
#include "kernels/math/math_lanes.h"

#define CASE(id) case HR_MATH_##id:

/* A lane holds a float's bits, or an integer that int32 can. */
static bool fits_lane(hr_dtype dtype) {
    return hr_dtype_size(dtype) <= sizeof(int32_t) && dtype != HR_UINT32;
}

static bool is_narrow_float(hr_dtype dtype) {
    return dtype == HR_FLOAT16 || dtype == HR_BFLOAT16;
}

static bool has_lane_function(const hr_instruction *call) {
    switch (call->function) { HR_LANE_COMPARISONS(CASE) return true; }
    if (call->from == HR_FLOAT32) {
        switch (call->function) { HR_LANE_FLOAT_FUNCTIONS(CASE) return true; }
    } else {
        switch (call->function) { HR_LANE_INTEGER_FUNCTIONS(CASE) return true; }
    }
    return false;
}

static bool suits_lanes(const hr_expression *expression) {
    int depth = 0;
    for (int i = 0; i < expression->count; i++) {
        const hr_instruction *step = &expression->instructions[i];
        depth += 1 - step->operand_count;
        bool casts = step->action == HR_ACTION_CAST;
        bool suits = depth <= HR_LANE_STACK && fits_lane(step->to) &&
                     !(casts && step->to == HR_BOOL) &&
                     !(casts && is_narrow_float(step->from) && step->to != HR_FLOAT32);
        if (!suits) {
            return false;
        }
    }
    return true;
}

static const hr_kernel *choose_kernel(const hr_expression *expression, int64_t largest_job) {
    static const hr_kernel common = {"elementwise", "elementwise_lanes", HR_ELEMENTWISE_THREADS};
    static const hr_kernel rare = {"elementwise", "elementwise_lanes_rare", HR_ELEMENTWISE_THREADS};
    static const hr_kernel any = {"elementwise", "elementwise_any", HR_ELEMENTWISE_THREADS};
    if (largest_job > INT32_MAX || !suits_lanes(expression)) {
        return &any;
    }
    for (int i = 0; i < expression->count; i++) {
        const hr_instruction *step = &expression->instructions[i];
        if (step->action == HR_ACTION_CALL && !has_lane_function(step)) {
            return &rare;
        }
    }
    return &common;
}

hr_status hr_elementwise_launch(const hr_expression *expression, const hr_elementwise_job *jobs,
                                int count, hr_queue *queue) {
    int64_t largest_job = 0;
    hr_job_list list = hr_job_list_of(queue, sizeof *jobs, count);
    for (int i = 0; i < count; i++) {
        largest_job = HR_MAX(largest_job, jobs[i].count);
        HR_TRY(hr_job_list_add(&list, &jobs[i], HR_DIVIDE_UP(jobs[i].count, HR_ELEMENTWISE_TILE)));
    }
    hr_elementwise_params params = {list.table.device, list.tiling.tiles, *expression};
    hr_queue_launch(queue, choose_kernel(expression, largest_job), list.tiling.total, &params,
                    sizeof params);
    return HR_OK;
}
