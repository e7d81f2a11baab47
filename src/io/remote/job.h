/* A request's course through its attempts: time-outs, back-off and redirects. */
#ifndef HR_IO_REMOTE_JOB_H
#define HR_IO_REMOTE_JOB_H

#include "io/remote/exchange.h"
#include "io/remote/s3.h"
#include "io/remote/sockets.h"

/* What jobs share. It belongs to the transfer thread. */
typedef struct hr_client {
    hr_sockets sockets;
    hr_s3 s3;
    char *ca_bundle;
    int64_t timeout_ms, max_attempts;
    unsigned jitter_seed;
} hr_client;

typedef struct hr_job {
    hr_request request;
    hr_response response;
    hr_exchange exchange;
    char *location; /* after a redirect */
    int failures, detours;
    int s3_revision;
    int64_t due_ms; /* when the attempt has stalled, or the next may begin */
} hr_job;

/* Each of these is true when the job has ended, and its response is set. */
bool hr_job_begin(hr_client *client, hr_job *job);
bool hr_job_conclude(hr_client *client, hr_job *job, CURLcode result);
bool hr_job_check(hr_client *client, hr_job *job, int64_t now_ms);

/* Ends the attempt, if one is under way. */
void hr_job_stop(hr_client *client, hr_job *job);

#endif
