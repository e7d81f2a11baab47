/* A pipeline's statistics and trace, as tuples. */
#include "native.h"

#define EVENTS_AT_ONCE 256

static PyObject *describe_operators(const hr_pipeline *pipeline) {
    PyObject *list = PyList_New(0);
    hr_operator_statistics node = {.struct_size = sizeof node};
    for (int i = 0; list && hr_pipeline_operator_statistics(pipeline, i, &node) == HR_OK; i++) {
        PyObject *item = Py_BuildValue("(iiiiIddL)", node.kind, node.device, node.stage,
                                       node.partner, node.rewrites, node.host_seconds,
                                       node.gpu_seconds_per_batch, (long long)node.output_bytes);
        if (!native_append(list, item)) {
            Py_CLEAR(list);
        }
    }
    return list;
}

PyObject *native_statistics(const hr_pipeline *pipeline) {
    hr_run_statistics run = {.struct_size = sizeof run};
    hr_status status = hr_pipeline_statistics(pipeline, &run);
    if (status != HR_OK) {
        return native_raise(status);
    }
    return Py_BuildValue("((iiLLdddLLL)N)", run.threads, run.batches_under_way,
                         (long long)run.batches, (long long)run.samples, run.seconds,
                         run.waiting_seconds, run.batching_seconds, (long long)run.host_bytes,
                         (long long)run.pinned_bytes, (long long)run.gpu_bytes,
                         describe_operators(pipeline));
}

static PyObject *describe_event(hr_trace_event event) {
    return Py_BuildValue("(iiLLL)", event.node, event.thread, (long long)event.step,
                         (long long)event.begin_ns, (long long)event.end_ns);
}

PyObject *native_trace_events(const hr_pipeline *pipeline) {
    PyObject *list = PyList_New(0);
    hr_trace_event events[EVENTS_AT_ONCE];
    for (int64_t count = 1; list && count > 0;) {
        count = hr_pipeline_trace_events(pipeline, PyList_Size(list), events, EVENTS_AT_ONCE);
        for (int64_t i = 0; list && i < count; i++) {
            if (!native_append(list, describe_event(events[i]))) {
                Py_CLEAR(list);
            }
        }
    }
    return list;
}
