#include "exec/probe.h"

#include "base/clock.h"
#include "device/event.h"

#define INTERVAL 16
/* The first batches load kernels and fill pools. */
#define FIRST_TIMED_STEP 2

static int64_t count_bytes(const hr_iteration *iteration, const hr_value *value) {
    const hr_tensor *samples = hr_iteration_samples(iteration, value);
    int64_t bytes = 0;
    for (int i = 0; i < iteration->count; i++) {
        bytes += (int64_t)hr_tensor_bytes(&samples[i]);
    }
    return bytes;
}

static bool stays_on_host(const hr_value *value) {
    return value->output_on[HR_CPU] ||
           (value->producer->device == HR_CPU &&
            (value->outlives_stage || value->is_uploaded || value->owner));
}

int64_t hr_probe_sizes(const hr_iteration *iteration) {
    const hr_resources *resources = iteration->resources;
    if (hr_iteration_step(iteration) % INTERVAL != 0 && resources->gauges->has_sizes) {
        return -1;
    }
    int64_t held = 0;
    for (int i = 0; i < resources->program->step_count; i++) {
        const hr_step *step = &resources->program->steps[i];
        if (step->stage == HR_NO_STAGE || step->stage > iteration->stage) {
            continue;
        }
        int64_t bytes = 0;
        for (int k = 0; k < step->node->output_count; k++) {
            int64_t own = count_bytes(iteration, &step->outputs[k]);
            bytes += own;
            held += stays_on_host(&step->outputs[k]) ? own : 0;
        }
        resources->gauges->steps[i].output_bytes = bytes;
    }
    if (iteration->stage == resources->program->stage_count - 1) {
        resources->gauges->has_sizes = true;
    }
    return held;
}

static bool is_timed(const hr_iteration *iteration) {
    return hr_iteration_step(iteration) % INTERVAL == FIRST_TIMED_STEP && !iteration->repeating;
}

static hr_status record(const void *event, hr_place place) {
    return hr_timer_record(*(void **const *)event, place.stream);
}

void hr_probe_mark(hr_iteration *iteration, const hr_step *step, hr_queue *queue) {
    if (is_timed(iteration)) {
        void **event = step ? &iteration->works[step->index].timer : &iteration->gpu_begun;
        hr_queue_call(queue, record, (const void *)&event, sizeof event);
    }
}

/* The timer at which the step's kernels began. */
static void *timer_before(const hr_iteration *iteration, const hr_step *step) {
    const hr_step *steps = iteration->resources->program->steps;
    for (int i = step->index - 1; i >= 0; i--) {
        if (hr_step_is_launched_in(&steps[i], iteration->stage)) {
            return iteration->works[i].timer;
        }
    }
    return iteration->gpu_begun;
}

/* Takes the time at which the step's kernels ended, and gives that at which they began. */
static int64_t charge_step(const hr_iteration *iteration, const hr_step *step, int64_t end) {
    const hr_resources *resources = iteration->resources;
    float milliseconds = 0;
    if (hr_timer_between(resources->gpu, timer_before(iteration, step),
                         iteration->works[step->index].timer, &milliseconds) != HR_OK) {
        return end;
    }
    int64_t taken = (int64_t)((double)milliseconds * HR_NANOSECONDS_PER_MILLISECOND);
    hr_step_gauge *gauge = &resources->gauges->steps[step->index];
    gauge->gpu_nanoseconds += taken;
    gauge->timed_batches++;
    hr_trace_event event = {step->index, HR_TRACE_GPU, hr_iteration_step(iteration), end - taken,
                            end};
    hr_trace_add(&resources->gauges->trace, event);
    return event.begin_ns;
}

void hr_probe_times(hr_iteration *iteration) {
    if (!is_timed(iteration)) {
        return;
    }
    const hr_program *program = iteration->resources->program;
    int64_t end = hr_nanoseconds();
    /* From the last step back, as only the end is known on the host's clock. */
    for (int i = program->step_count - 1; i >= 0; i--) {
        if (hr_step_is_launched_in(&program->steps[i], iteration->stage)) {
            end = charge_step(iteration, &program->steps[i], end);
        }
    }
}
