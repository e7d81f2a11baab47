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
    hr_spec *expected;    /* of each output */
    hr_vector checkpoint; /* the latest one's bytes */
};

bool hr_pipeline_is_inherited(const hr_pipeline *pipeline);
hr_status hr_pipeline_check_owner(const hr_pipeline *pipeline);

/* For the questions that a forked child may still ask. */
hr_scheduler *hr_pipeline_scheduler_to_ask(const hr_pipeline *pipeline);

#endif
