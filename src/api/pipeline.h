/* What the public functions of a pipeline share. */
#ifndef HR_API_PIPELINE_H
#define HR_API_PIPELINE_H

#include <sys/types.h>

#include "exec/scheduler.h"

struct hr_pipeline {
    pid_t owner; /* a forked child has none of the threads */
    hr_program program;
    hr_resources resources;
    hr_scheduler *scheduler;
    hr_spec *expected;   /* of each output */
    hr_array checkpoint; /* the latest one's bytes */
};

hr_status hr_pipeline_check_owner(const hr_pipeline *pipeline);

#endif
