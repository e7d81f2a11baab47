/* Measures one thread's time, by what it was spent on, for one clock reading at each change. */
#ifndef HR_EXEC_METER_H
#define HR_EXEC_METER_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/vector.h"
#include "headrace/statistics.h"

typedef struct hr_trace {
    atomic_bool is_on;
    pthread_mutex_t lock;
    hr_vector events;
    int64_t most;
} hr_trace;

void hr_trace_restart(hr_trace *trace, int64_t most);
void hr_trace_add(hr_trace *trace, hr_trace_event event);
int64_t hr_trace_copy(hr_trace *trace, int64_t first, hr_trace_event *events, int64_t room);

/* One thread writes it, and any may read its totals. All zeros may be freed. */
typedef struct hr_meter {
    atomic_int_fast64_t *totals;
    int64_t since;
    int thread; /* as in an hr_trace_event */
    hr_trace *trace;
} hr_meter;

hr_status hr_meter_init(hr_meter *meter, int node_count, int thread, hr_trace *trace);
void hr_meter_free(hr_meter *meter);

void hr_meter_start(hr_meter *meter);

/* Gives `node`, as in an hr_trace_event, the time since the start or the latest charge. */
void hr_meter_charge(hr_meter *meter, int node, int64_t step);

double hr_meter_seconds(const hr_meter *meter, int node);

/* Ranges for Nsight, which nest. They do nothing where the build had no NVTX header. */
void hr_range_push(const char *name);
void hr_range_pop(void);

#endif
