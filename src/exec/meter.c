#include "exec/meter.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

#ifdef HR_HAS_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

#define FIRST_NODE HR_TRACE_WAITING

void hr_trace_restart(hr_trace *trace, int64_t most) {
    pthread_mutex_lock(&trace->lock);
    if (most > 0) {
        free(trace->events.items);
        trace->events = (hr_vector){0};
    }
    trace->most = most;
    trace->is_on = most > 0;
    pthread_mutex_unlock(&trace->lock);
}

void hr_trace_add(hr_trace *trace, hr_trace_event event) {
    if (!atomic_load_explicit(&trace->is_on, memory_order_relaxed)) {
        return;
    }
    pthread_mutex_lock(&trace->lock);
    if (trace->events.count >= trace->most ||
        !HR_SUCCEEDS_QUIETLY(hr_vector_append(&trace->events, &event, 1, sizeof event))) {
        trace->is_on = false;
    }
    pthread_mutex_unlock(&trace->lock);
}

int64_t hr_trace_copy(hr_trace *trace, int64_t first, hr_trace_event *events, int64_t room) {
    pthread_mutex_lock(&trace->lock);
    int64_t count = first < 0 ? 0 : HR_MAX(HR_MIN(trace->events.count - first, room), 0);
    if (count > 0) {
        memcpy(events, (const hr_trace_event *)trace->events.items + first, count * sizeof *events);
    }
    pthread_mutex_unlock(&trace->lock);
    return count;
}

hr_status hr_meter_init(hr_meter *meter, int node_count, int thread, hr_trace *trace) {
    /* The spare entries keep two threads' totals out of one cache line. */
    const int spare = 8;
    *meter = (hr_meter){
        .totals = calloc(node_count - FIRST_NODE + spare, sizeof *meter->totals),
        .thread = thread,
        .trace = trace,
    };
    return meter->totals ? HR_OK : hr_fail_no_memory();
}

void hr_meter_free(hr_meter *meter) {
    free(meter->totals);
}

void hr_meter_start(hr_meter *meter) {
    meter->since = hr_nanoseconds();
}

void hr_meter_charge(hr_meter *meter, int node, int64_t step) {
    int64_t now = hr_nanoseconds();
    atomic_int_fast64_t *total = &meter->totals[node - FIRST_NODE];
    int64_t before = atomic_load_explicit(total, memory_order_relaxed);
    atomic_store_explicit(total, before + now - meter->since, memory_order_relaxed);
    hr_trace_add(meter->trace, (hr_trace_event){node, meter->thread, step, meter->since, now});
    meter->since = now;
}

double hr_meter_seconds(const hr_meter *meter, int node) {
    return meter->totals ? (double)meter->totals[node - FIRST_NODE] / HR_NANOSECONDS_PER_SECOND : 0;
}

#ifdef HR_HAS_NVTX

void hr_range_push(const char *name) {
    nvtxRangePushA(name);
}

void hr_range_pop(void) {
    nvtxRangePop();
}

#else

void hr_range_push(const char *name) {
    (void)name;
}

void hr_range_pop(void) {
}

#endif
