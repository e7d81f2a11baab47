#include "graph/expectation.h"

#include "graph/graph.h"

hr_status hr_graph_expect_output(hr_graph *graph, int output, const hr_spec *expected) {
    if (output < 0 || output >= graph->output_count) {
        return hr_fail(HR_INVALID, "the graph has no output %d", output);
    }
    if (expected->dtype != HR_NO_TYPE && hr_dtype_size(expected->dtype) == 0) {
        return hr_fail(HR_INVALID, "output_dtype: %d is not a type", expected->dtype);
    }
    if (expected->ndim > HR_MAX_DIMS || !memchr(expected->layout, 0, sizeof expected->layout)) {
        return hr_fail(HR_INVALID, "output %d cannot have more than %d axes", output, HR_MAX_DIMS);
    }
    graph->outputs[output].expected = *expected;
    return HR_OK;
}

hr_status hr_expectation_check(const hr_spec *expected, const hr_spec *found, int output) {
    if (found->dtype == HR_NO_TYPE) {
        return HR_OK;
    }
    if (expected->dtype != HR_NO_TYPE && found->dtype != expected->dtype) {
        return hr_fail(HR_INVALID, "output %d is of type %s, but its output_dtype is %s", output,
                       hr_dtype_name(found->dtype), hr_dtype_name(expected->dtype));
    }
    if (found->ndim < 0) {
        return HR_OK;
    }
    if (expected->ndim >= 0 && found->ndim != expected->ndim) {
        return hr_fail(HR_INVALID, "output %d has %d axes, but its output_ndim is %d", output,
                       found->ndim, expected->ndim);
    }
    if (expected->layout[0] && strcmp(found->layout, expected->layout) != 0) {
        return hr_fail(HR_INVALID,
                       "output %d has the layout \"%s\", but its output_layout is \"%s\"", output,
                       found->layout, expected->layout);
    }
    return HR_OK;
}
