#include "tensor/batch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "device/driver.h"

typedef struct batch_sample {
    char *data;
    const char *source;
    int64_t shape[HR_MAX_DIMS];
} batch_sample;

typedef struct user_stream {
    hr_stream stream;
    struct user_stream *next;
} user_stream;

/* One allocation: this, the samples, then the text of their sources. */
struct hr_batch {
    atomic_int references;
    hr_spec spec;
    int count;
    bool uniform;
    bool borrowed;
    atomic_bool is_offered;
    hr_block *block; /* its `used` is the size of the data */
    pthread_mutex_t lock;
    user_stream *streams;
    batch_sample samples[];
};

static const char *source_of(const hr_tensor *sample) {
    return sample->origin.name ? sample->origin.name : "";
}

hr_status hr_batch_adopt(const hr_tensor *samples, int count, hr_block *block, hr_batch **batch) {
    size_t text_size = 0;
    for (int i = 0; i < count; i++) {
        text_size += strlen(source_of(&samples[i])) + 1;
    }
    hr_batch *made = malloc(sizeof *made + count * sizeof(batch_sample) + text_size);
    if (!made) {
        hr_block_release(block);
        return hr_fail_no_memory();
    }
    *made = (hr_batch){
        .references = 1,
        .spec = samples->spec,
        .count = count,
        .uniform = true,
        .block = block,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    char *text = (char *)&made->samples[count];
    size_t shape_size = made->spec.ndim * sizeof(int64_t);
    block->used = 0;
    for (int i = 0; i < count; i++) {
        made->samples[i] = (batch_sample){.data = block->data + block->used, .source = text};
        memcpy(made->samples[i].shape, samples[i].shape, shape_size);
        made->uniform = made->uniform && memcmp(samples[i].shape, samples->shape, shape_size) == 0;
        text = stpcpy(text, source_of(&samples[i])) + 1;
        block->used += hr_tensor_bytes(&samples[i]);
    }
    *batch = made;
    return HR_OK;
}

bool hr_block_holds(const hr_block *block, const hr_tensor *samples, int count) {
    for (int i = 0; i < count; i++) {
        if ((uintptr_t)samples[i].data - (uintptr_t)block->data > block->size) {
            return false;
        }
    }
    return true;
}

hr_status hr_batch_point_to(const hr_tensor *samples, int count, hr_block *block,
                            hr_batch **batch) {
    HR_TRY(hr_batch_adopt(samples, count, block, batch));
    (*batch)->uniform = false;
    (*batch)->borrowed = !hr_block_holds(block, samples, count);
    for (int i = 0; i < count; i++) {
        (*batch)->samples[i].data = samples[i].data;
    }
    return HR_OK;
}

bool hr_batch_is_borrowed(const hr_batch *batch) {
    return batch->borrowed;
}

void hr_batch_offer(hr_batch *batch) {
    batch->is_offered = true;
}

bool hr_batch_claim(hr_batch *batch) {
    return atomic_exchange(&batch->is_offered, false);
}

hr_status hr_batch_allocate(const hr_tensor *samples, int count, hr_pool *pool, hr_stream stream,
                            hr_batch **batch) {
    size_t size = 0;
    for (int i = 0; i < count; i++) {
        size += hr_tensor_bytes(&samples[i]);
    }
    hr_block *block = NULL;
    HR_TRY(hr_pool_acquire(pool, size, stream, &block));
    return hr_batch_adopt(samples, count, block, batch);
}

hr_batch *hr_batch_retain(hr_batch *batch) {
    atomic_fetch_add(&batch->references, 1);
    return batch;
}

void hr_batch_release(hr_batch *batch) {
    if (!batch || atomic_fetch_sub(&batch->references, 1) > 1) {
        return;
    }
    while (batch->streams) {
        user_stream *user = batch->streams;
        batch->streams = user->next;
        hr_block_fence(batch->block, user->stream);
        free(user);
    }
    hr_block_release(batch->block);
    free(batch);
}

static hr_status add_stream(hr_batch *batch, hr_stream stream) {
    for (const user_stream *user = batch->streams; user; user = user->next) {
        if (user->stream == stream) {
            return HR_OK;
        }
    }
    user_stream *user = malloc(sizeof *user);
    if (!user) {
        return hr_fail_no_memory();
    }
    *user = (user_stream){stream, batch->streams};
    batch->streams = user;
    return HR_OK;
}

hr_status hr_batch_use_on_stream(hr_batch *batch, hr_stream stream) {
    if (hr_batch_device(batch) != HR_GPU) {
        return hr_fail(HR_INVALID, "a batch in host memory has no stream");
    }
    /* Any thread may release the batch, and the legacy stream waits for every thread's own. */
    bool is_per_thread = (uintptr_t)stream == HR_CU_PER_THREAD_STREAM;
    pthread_mutex_lock(&batch->lock);
    hr_status status = add_stream(batch, is_per_thread ? NULL : stream);
    pthread_mutex_unlock(&batch->lock);
    return status;
}

const hr_spec *hr_batch_spec(const hr_batch *batch) {
    return &batch->spec;
}

int hr_batch_size(const hr_batch *batch) {
    return batch->count;
}

size_t hr_batch_bytes(const hr_batch *batch) {
    return batch->block->used;
}

hr_gpu *hr_batch_gpu(const hr_batch *batch) {
    const hr_pool *pool = batch->block->pool;
    return hr_pool_kind(pool) == HR_MEMORY_GPU ? hr_pool_gpu(pool) : NULL;
}

hr_device hr_batch_device(const hr_batch *batch) {
    return hr_batch_gpu(batch) ? HR_GPU : HR_CPU;
}

int hr_batch_gpu_id(const hr_batch *batch) {
    const hr_gpu *gpu = hr_batch_gpu(batch);
    return gpu ? hr_gpu_id(gpu) : -1;
}

const int64_t *hr_batch_shape(const hr_batch *batch, int sample) {
    return batch->samples[sample].shape;
}

void *hr_batch_data(const hr_batch *batch, int sample) {
    return batch->samples[sample].data;
}

const char *hr_batch_source(const hr_batch *batch, int sample) {
    return batch->samples[sample].source;
}

bool hr_batch_is_uniform(const hr_batch *batch) {
    return batch->uniform;
}

hr_tensor hr_batch_sample(const hr_batch *batch, int sample) {
    const batch_sample *stored = &batch->samples[sample];
    hr_tensor view = {.data = hr_batch_data(batch, sample), .spec = batch->spec};
    memcpy(view.shape, stored->shape, sizeof view.shape);
    view.origin.name = stored->source[0] ? stored->source : NULL;
    return view;
}
