#include "io/remote/transfers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "io/remote/job.h"

enum {
    CHECK_INTERVAL_MS = 20,
    /* Reads that a worker waits for come on top of those made ahead. */
    SPARE_CONNECTIONS = 32,
    CLOSING_MS = 200,
};

struct hr_transfer {
    hr_job job; /* first, as libcurl hands it back */
    hr_transfers *owner;
    TAILQ_ENTRY(hr_transfer) link;
    atomic_int references; /* its users', and until it ends the thread's */
    atomic_bool has_ended, is_awaited;
    char strings[];
};

TAILQ_HEAD(transfer_list, hr_transfer);

struct hr_transfers {
    pthread_t thread;
    hr_client client;
    struct transfer_list running; /* the thread's */
    atomic_int in_flight;
    atomic_int_fast64_t held_bytes;
    atomic_bool has_s3;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t progress;
    struct transfer_list submitted;
    bool is_interrupted, is_closing;
};

hr_transfer *hr_transfer_retain(hr_transfer *transfer) {
    if (transfer) {
        transfer->references++;
    }
    return transfer;
}

void hr_transfer_release(hr_transfer *transfer) {
    if (transfer && --transfer->references == 0) {
        hr_answer_clear(&transfer->job.exchange.answer);
        free(transfer);
    }
}

static void end(hr_transfers *transfers, hr_transfer *transfer) {
    TAILQ_REMOVE(&transfers->running, transfer, link);
    transfers->in_flight--;
    transfer->has_ended = true;
    if (transfer->is_awaited) {
        pthread_mutex_lock(&transfers->lock);
        pthread_mutex_unlock(&transfers->lock); /* the waiter is now asleep, or has seen the end */
        pthread_cond_broadcast(&transfers->progress);
    }
    hr_transfer_release(transfer);
}

static bool is_abandoned(const hr_transfer *transfer) {
    return transfer->references == 1;
}

/* False when it is time to close. */
static bool begin_submitted(hr_transfers *transfers) {
    pthread_mutex_lock(&transfers->lock);
    bool is_closing = transfers->is_closing;
    hr_transfer *next = TAILQ_FIRST(&transfers->submitted);
    TAILQ_CONCAT(&transfers->running, &transfers->submitted, link);
    pthread_mutex_unlock(&transfers->lock);
    while (next) {
        hr_transfer *transfer = next;
        next = TAILQ_NEXT(transfer, link);
        if (is_abandoned(transfer) || hr_job_begin(&transfers->client, &transfer->job)) {
            end(transfers, transfer);
        }
    }
    return !is_closing;
}

static void conclude_finished(hr_transfers *transfers) {
    CURLM *multi = transfers->client.sockets.multi;
    int left = 0;
    for (const CURLMsg *note; (note = hr_curl.multi_info_read(multi, &left));) {
        char *job = NULL;
        hr_curl.easy_getinfo(note->easy_handle, CURLINFO_PRIVATE, &job);
        if (hr_job_conclude(&transfers->client, (hr_job *)job, note->data.result)) {
            end(transfers, (hr_transfer *)job);
        }
    }
}

static void check_running(hr_transfers *transfers, int64_t now_ms) {
    hr_transfer *next = TAILQ_FIRST(&transfers->running);
    while (next) {
        hr_transfer *transfer = next;
        next = TAILQ_NEXT(transfer, link);
        if (is_abandoned(transfer)) {
            hr_job_stop(&transfers->client, &transfer->job);
            end(transfers, transfer);
        } else if (hr_job_check(&transfers->client, &transfer->job, now_ms)) {
            end(transfers, transfer);
        }
    }
}

static void destroy(hr_transfers *transfers) {
    hr_sockets_close(&transfers->client.sockets);
    hr_s3_free(&transfers->client.s3);
    free(transfers->client.ca_bundle);
    free(transfers);
}

static void *serve(void *context) {
    hr_transfers *transfers = context;
    int64_t checked_ms = 0;
    while (begin_submitted(transfers)) {
        bool is_idle = TAILQ_EMPTY(&transfers->running);
        hr_sockets_serve(&transfers->client.sockets, is_idle ? -1 : CHECK_INTERVAL_MS);
        conclude_finished(transfers);
        int64_t now_ms = hr_milliseconds();
        if (now_ms - checked_ms >= CHECK_INTERVAL_MS) {
            check_running(transfers, now_ms);
            checked_ms = now_ms;
        }
    }
    check_running(transfers, checked_ms); /* all are abandoned */
    destroy(transfers);
    return NULL;
}

static hr_status start(hr_transfers *transfers, const hr_storage_options *options) {
    hr_client *client = &transfers->client;
    HR_TRY(hr_sockets_open(&client->sockets, (int)options->remote_connections + SPARE_CONNECTIONS));
    const char *bundle = HR_VARIABLE("CURL_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE");
    client->ca_bundle = bundle ? strdup(bundle) : NULL;
    if (bundle && !client->ca_bundle) {
        return hr_fail_no_memory();
    }
    client->timeout_ms = (int64_t)(options->remote_timeout * 1000);
    client->max_attempts = options->remote_attempts;
    client->jitter_seed = (unsigned)(getpid() + hr_milliseconds());
    return hr_thread_start(&transfers->thread, "hr-transfers", serve, transfers);
}

hr_status hr_transfers_open(const hr_storage_options *options, hr_transfers **transfers) {
    HR_TRY(hr_libcurl_load());
    hr_transfers *made = malloc(sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    *made = (hr_transfers){.lock = PTHREAD_MUTEX_INITIALIZER, .progress = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&made->running);
    TAILQ_INIT(&made->submitted);
    hr_status status = start(made, options);
    if (status != HR_OK) {
        destroy(made);
        return status;
    }
    *transfers = made;
    return HR_OK;
}

/* libcurl cannot cancel the look-up of a name. The thread frees everything, so that it can be left
 * to finish one alone. */
void hr_transfers_close(hr_transfers *transfers) {
    if (!transfers) {
        return;
    }
    pthread_t thread = transfers->thread;
    pthread_mutex_lock(&transfers->lock);
    transfers->is_closing = true;
    hr_sockets_wake(&transfers->client.sockets);
    pthread_mutex_unlock(&transfers->lock);

    struct timespec deadline = hr_deadline_after(CLOCK_REALTIME, CLOSING_MS);
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) {
        pthread_detach(thread);
    }
}

void hr_transfers_interrupt(hr_transfers *transfers) {
    pthread_mutex_lock(&transfers->lock);
    transfers->is_interrupted = true;
    pthread_cond_broadcast(&transfers->progress);
    pthread_mutex_unlock(&transfers->lock);
}

static hr_status load_aws(hr_transfers *transfers) {
    hr_aws *aws = &transfers->client.s3.aws;
    pthread_mutex_lock(&transfers->lock);
    hr_status status = transfers->has_s3 ? HR_OK : hr_aws_load(aws);
    if (status != HR_OK) {
        hr_aws_free(aws);
    }
    transfers->has_s3 = status == HR_OK;
    pthread_mutex_unlock(&transfers->lock);
    return status;
}

hr_status hr_transfers_use_s3(hr_transfers *transfers, const char **endpoint) {
    if (!transfers->has_s3) {
        HR_TRY(load_aws(transfers));
    }
    const char *custom = transfers->client.s3.aws.endpoint; /* which never changes */
    *endpoint = custom ? custom : "";
    return HR_OK;
}

int hr_transfers_in_flight(const hr_transfers *transfers) {
    return transfers->in_flight;
}

hr_status hr_transfer_start(hr_transfers *transfers, const hr_request *request,
                            hr_transfer **transfer) {
    hr_transfer *made = calloc(1, sizeof *made + hr_request_text_size(request));
    if (!made) {
        return hr_fail_no_memory();
    }
    hr_job *job = &made->job;
    job->request = hr_request_copy(request, made->strings);
    job->exchange.answer.request = &job->request;
    job->exchange.answer.held_bytes = &transfers->held_bytes;
    made->owner = transfers;
    made->references = 2;
    *transfer = made;

    transfers->in_flight++;
    pthread_mutex_lock(&transfers->lock);
    bool is_first = TAILQ_EMPTY(&transfers->submitted);
    TAILQ_INSERT_TAIL(&transfers->submitted, made, link);
    pthread_mutex_unlock(&transfers->lock);
    if (is_first) {
        hr_sockets_wake(&transfers->client.sockets);
    }
    return HR_OK;
}

bool hr_transfer_has_ended(const hr_transfer *transfer) {
    return transfer->has_ended;
}

hr_status hr_transfer_wait(hr_transfer *transfer, const hr_response **response) {
    hr_transfers *transfers = transfer->owner;
    transfer->is_awaited = true;
    if (!transfer->has_ended) {
        pthread_mutex_lock(&transfers->lock);
        while (!transfer->has_ended && !transfers->is_interrupted) {
            pthread_cond_wait(&transfers->progress, &transfers->lock);
        }
        pthread_mutex_unlock(&transfers->lock);
    }
    if (!transfer->has_ended) {
        return hr_fail(HR_IO_ERROR, "the transfer was interrupted");
    }
    *response = &transfer->job.response;
    hr_status status = (*response)->status;
    return status == HR_OK ? HR_OK : hr_fail(status, "%s", (*response)->cause);
}
