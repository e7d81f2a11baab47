/* One core fills pinned memory at a fraction of the speed of the bus, so several share a large
 * batch, piece by piece, and the first pieces go up while the others are being staged. */
#include "exec/staging.h"

#include <stdatomic.h>
#include <string.h>

#include "base/cpu.h"
#include "base/thread.h"
#include "kernels/move/pack.h"
#include "tensor/batch.h"

#define PIECE_BYTES ((size_t)512 << 10)
#define SMALLEST_UPLOAD_BYTES ((size_t)2 << 20)
/* Enough to repay the start of a thread several times. So none need be kept between batches. */
#define BYTES_PER_COPIER ((size_t)4 << 20)
#define MAX_COPIERS 8

/* Offsets count bytes of the samples laid end to end. */
typedef struct staging {
    const hr_tensor *samples;
    char *pinned;
    size_t size;
    atomic_size_t unclaimed;
} staging;

typedef struct copier {
    staging *shared;
    pthread_t thread;
    int sample; /* where the search for its next piece begins */
    size_t sample_offset;
    atomic_size_t piece_offset; /* it has staged all its pieces before this one */
} copier;

/* Returns false once no piece is left. */
static bool stage_next_piece(copier *self) {
    staging *shared = self->shared;
    size_t offset = atomic_fetch_add(&shared->unclaimed, PIECE_BYTES);
    size_t end = HR_MIN(offset + PIECE_BYTES, shared->size);
    atomic_store(&self->piece_offset, offset);
    if (offset >= end) {
        return false;
    }
    while (offset < end) {
        const hr_tensor *sample = &shared->samples[self->sample];
        size_t sample_end = self->sample_offset + hr_tensor_bytes(sample);
        if (offset < sample_end) {
            size_t size = HR_MIN(end, sample_end) - offset;
            const char *from = sample->data;
            memcpy(shared->pinned + offset, from + (offset - self->sample_offset), size);
            offset += size;
        } else {
            self->sample++;
            self->sample_offset = sample_end;
        }
    }
    return true;
}

static void *stage_pieces(void *self) {
    while (stage_next_piece(self)) {
    }
    return NULL;
}

/* Gives their number. The first is the calling thread, which can do without the others. */
static int start_copiers(staging *shared, copier *copiers) {
    int wanted = (int)HR_MIN(shared->size / BYTES_PER_COPIER, MAX_COPIERS);
    if (wanted > 1) {
        int cores = hr_cpu_count();
        wanted = HR_MIN(wanted, cores);
    }
    copiers[0] = (copier){.shared = shared};
    int count = 1;
    for (; count < wanted; count++) {
        copier *next = &copiers[count];
        *next = (copier){.shared = shared};
        if (hr_thread_start(&next->thread, "headrace-stage", stage_pieces, next) != HR_OK) {
            break;
        }
    }
    return count;
}

/* All before this offset is in pinned memory. */
static size_t staged_so_far(copier *copiers, int count) {
    size_t staged = copiers->shared->size;
    for (int i = 0; i < count; i++) {
        size_t offset = atomic_load(&copiers[i].piece_offset);
        staged = HR_MIN(staged, offset);
    }
    return staged;
}

/* Stages everything, and gives the number of bytes that it has sent meanwhile. */
static size_t stage_and_send(hr_queue *queue, staging *shared, char *target) {
    copier copiers[MAX_COPIERS];
    int count = start_copiers(shared, copiers);
    size_t sent = 0;
    while (stage_next_piece(&copiers[0])) {
        size_t staged = staged_so_far(copiers, count);
        if (staged - sent >= SMALLEST_UPLOAD_BYTES) {
            hr_queue_copy_now(queue, target + sent, shared->pinned + sent, staged - sent);
            sent = staged;
        }
    }
    for (int i = 1; i < count; i++) {
        pthread_join(copiers[i].thread, NULL);
    }
    return sent;
}

hr_status hr_stage_upload(hr_queue *queue, const hr_tensor *samples, int count,
                          const int64_t *strides, const hr_batch *batch) {
    size_t size = hr_batch_bytes(batch);
    char *pinned = hr_queue_host_scratch(queue, size);
    if (!pinned) {
        return HR_NO_MEMORY;
    }
    char *target = hr_batch_data(batch, 0);
    size_t sent = 0;
    if (strides) {
        HR_TRY(hr_pack_on_host(samples, count, strides, pinned));
    } else {
        staging shared = {.samples = samples, .pinned = pinned, .size = size};
        sent = stage_and_send(queue, &shared, target);
    }
    hr_queue_copy(queue, target + sent, pinned + sent, size - sent);
    return HR_OK;
}
