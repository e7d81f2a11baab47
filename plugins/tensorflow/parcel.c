#include "parcel.h"

#include <pthread.h>
#include <stdlib.h>

/* A step that is aborted between two ops never claims its parcel. This bounds what those hold. */
#define MOST_UNCLAIMED_OF_A_SENDER 32

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static parcel *unclaimed; /* newest first */
static int64_t last_ticket;

static bool fill(parcel *goods, hr_pipeline *pipeline, const expectation *expected,
                 tf_status *status) {
    hr_batch **batches = (hr_batch **)calloc(goods->count, sizeof *batches);
    if (!batches) {
        return fail_no_memory(status);
    }
    bool ok = check(hr_pipeline_next(pipeline, -1, batches), status);
    for (int i = 0; ok && i < goods->count; i++) {
        goods->items[i] = (parcel_item){.batch = batches[i], .sparse = expected[i].sparse};
    }
    free((void *)batches);
    for (int i = 0; ok && i < goods->count; i++) {
        parcel_item *item = &goods->items[i];
        ok = expectation_apply(&expected[i], item->batch, i, &item->shape, status);
    }
    return ok;
}

bool parcel_take(hr_pipeline *pipeline, const loader_settings *settings, parcel **taken,
                 tf_status *status) {
    parcel *goods = calloc(1, sizeof *goods + settings->output_count * sizeof(parcel_item));
    if (!goods) {
        return fail_no_memory(status);
    }
    goods->count = settings->output_count;
    if (!fill(goods, pipeline, settings->outputs, status)) {
        parcel_free(goods);
        return false;
    }
    *taken = goods;
    return true;
}

void parcel_free(parcel *goods) {
    for (int i = 0; goods && i < goods->count; i++) {
        hr_batch_release(goods->items[i].batch);
    }
    free(goods);
}

static parcel *unlink_parcel(parcel **link) {
    parcel *goods = *link;
    if (goods) {
        *link = goods->next;
    }
    return goods;
}

static parcel *unlink_surplus(const void *sender) {
    int seen = 0;
    parcel **link = &unclaimed;
    while (*link && ((*link)->sender != sender || ++seen <= MOST_UNCLAIMED_OF_A_SENDER)) {
        link = &(*link)->next;
    }
    return unlink_parcel(link);
}

int64_t parcel_deposit(parcel *goods, const void *sender) {
    pthread_mutex_lock(&lock);
    int64_t ticket = ++last_ticket;
    goods->ticket = ticket;
    goods->sender = sender;
    goods->next = unclaimed;
    unclaimed = goods;
    parcel *surplus = unlink_surplus(sender);
    pthread_mutex_unlock(&lock);
    parcel_free(surplus);
    return ticket;
}

bool parcel_claim(int64_t ticket, parcel **claimed, tf_status *status) {
    pthread_mutex_lock(&lock);
    parcel **link = &unclaimed;
    while (*link && (*link)->ticket != ticket) {
        link = &(*link)->next;
    }
    *claimed = unlink_parcel(link);
    pthread_mutex_unlock(&lock);
    return *claimed || fail(status, TF_NOT_FOUND,
                            "this process holds no batch for the ticket: a GPU batch can be "
                            "delivered once, and only where its pipeline runs");
}
