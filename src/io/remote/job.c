#include "io/remote/job.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

enum {
    MAX_DETOURS = 10,
    FIRST_BACK_OFF_MS = 100,
    MAX_BACK_OFF_MS = 20000,
    MAX_DOUBLINGS = 16,
    MS_PER_SECOND = 1000,
};

/* Nothing that was made for S3 follows a redirect. */
static bool is_at_s3(const hr_job *job) {
    return !job->location && hr_url_is_s3(job->request.extent.path);
}

static hr_status start_attempt(hr_client *client, hr_job *job) {
    const hr_aws *aws = &client->s3.aws;
    const char *address = job->location ? job->location : job->request.extent.path;
    hr_trust trust = {true, client->ca_bundle};
    hr_url s3_address;
    hr_url headers;
    hr_url_clear(&headers);
    if (hr_url_is_s3(job->request.extent.path)) {
        trust.verifies = aws->verifies_certificates;
        trust.bundle = aws->ca_bundle ? aws->ca_bundle : trust.bundle;
    }
    if (is_at_s3(job)) {
        HR_TRY(hr_s3_prepare(&client->s3, address, job->request.query, &s3_address, &headers));
        job->s3_revision = client->s3.revision;
        address = s3_address.text;
    }
    HR_TRY(hr_exchange_begin(&job->exchange, address, &headers, trust, job));
    if (hr_curl.multi_add_handle(client->sockets.multi, job->exchange.handle) != CURLM_OK) {
        return hr_fail_no_memory();
    }
    job->due_ms = hr_milliseconds() + client->timeout_ms;
    return HR_OK;
}

void hr_job_stop(hr_client *client, hr_job *job) {
    if (job->exchange.handle) {
        hr_curl.multi_remove_handle(client->sockets.multi, job->exchange.handle);
    }
    hr_exchange_end(&job->exchange);
    free(job->location);
    job->location = NULL;
}

bool hr_job_begin(hr_client *client, hr_job *job) {
    hr_status status = start_attempt(client, job);
    if (status != HR_OK) {
        hr_response_fail(&job->response, status, "%s", hr_last_error());
        hr_job_stop(client, job);
    }
    return status != HR_OK;
}

static void add_to_cause(hr_job *job, const char *remark) {
    hr_response earlier = job->response;
    hr_response_fail(&job->response, earlier.status, "%s%s", earlier.cause, remark);
}

/* The wait is random up to a limit that doubles, so that clients do not come back together. */
static bool back_off(hr_client *client, hr_job *job) {
    int64_t asked_seconds = HR_MIN(job->exchange.answer.head.retry_after, MAX_BACK_OFF_MS);
    int64_t limit = (int64_t)FIRST_BACK_OFF_MS << HR_MIN(job->failures, MAX_DOUBLINGS);
    int64_t wait = rand_r(&client->jitter_seed) % HR_MIN(limit, MAX_BACK_OFF_MS);
    wait += HR_CLAMP(asked_seconds * MS_PER_SECOND, 0, MAX_BACK_OFF_MS);
    hr_job_stop(client, job);
    hr_answer_clear(&job->exchange.answer);
    job->due_ms = hr_milliseconds() + wait;
    job->detours = 0;
    if (++job->failures < client->max_attempts) {
        return false;
    }
    hr_response last = job->response;
    hr_response_fail(&job->response, last.status, "%s (attempt %d of %d)", last.cause,
                     job->failures, job->failures);
    return true;
}

/* With no location, the job starts again from its own URL. */
static bool detour(hr_client *client, hr_job *job, const char *location) {
    char *copy = location ? strdup(location) : NULL;
    hr_job_stop(client, job);
    job->location = copy;
    if (++job->detours > MAX_DETOURS) {
        add_to_cause(job, ", after too many redirects");
        hr_job_stop(client, job);
        return true;
    }
    return hr_job_begin(client, job);
}

/* Other jobs may have learnt the region or the new keys since this attempt began. */
static bool knows_better(hr_client *client, const hr_job *job) {
    if (job->s3_revision == client->s3.revision) {
        hr_s3_learn(&client->s3, job->request.extent.path, job->exchange.answer.head.region);
    }
    return job->s3_revision != client->s3.revision;
}

bool hr_job_conclude(hr_client *client, hr_job *job, CURLcode result) {
    hr_verdict verdict = hr_exchange_judge(&job->exchange, result, is_at_s3(job), &job->response);
    if (verdict == HR_VERDICT_TRANSIENT) {
        return back_off(client, job);
    }
    if (verdict != HR_VERDICT_FINAL && is_at_s3(job) && knows_better(client, job)) {
        return detour(client, job, NULL);
    }
    if (verdict == HR_VERDICT_REDIRECTED) {
        const char *location = hr_exchange_location(&job->exchange);
        if (location) {
            return detour(client, job, location);
        }
        add_to_cause(job, ", a redirect to no address that is safe to follow");
    }
    if (verdict == HR_VERDICT_REFUSED && is_at_s3(job) && !client->s3.aws.key_id) {
        add_to_cause(job, " to an anonymous request: set AWS_ACCESS_KEY_ID and "
                          "AWS_SECRET_ACCESS_KEY, or AWS_PROFILE");
    }
    hr_job_stop(client, job);
    return true;
}

bool hr_job_check(hr_client *client, hr_job *job, int64_t now_ms) {
    if (job->exchange.handle && job->exchange.has_progressed) {
        job->exchange.has_progressed = false;
        job->due_ms = now_ms + client->timeout_ms;
    }
    if (now_ms < job->due_ms) {
        return false;
    }
    if (!job->exchange.handle) {
        return hr_job_begin(client, job);
    }
    hr_response_fail(&job->response, HR_IO_ERROR, "the server sent nothing for %g s",
                     (double)client->timeout_ms / MS_PER_SECOND);
    return back_off(client, job);
}
