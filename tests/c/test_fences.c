/* On which stream a released GPU batch is fenced. */
#include "check.h"
#include "device/driver.h"
#include "headrace/batch.h"

static int (*record_event)(void *event, void *stream);
static int fences;
static void *fenced_stream;

static int note_fence(void *event, void *stream) {
    fences++;
    fenced_stream = stream;
    return record_event(event, stream);
}

static hr_batch *new_batch(void) {
    const hr_spec spec = {.dtype = HR_UINT8, .ndim = 1};
    const void *sample = "abc";
    hr_batch *batch = NULL;
    CHECK_OK(
        hr_batch_create(&spec, 1, &sample, &(int64_t){3}, (hr_place){.device = HR_GPU}, &batch));
    return batch;
}

static bool is_fenced_on_the_legacy_stream(hr_batch *batch) {
    fences = 0;
    hr_batch_release(batch);
    return fences == 1 && !fenced_stream;
}

/* That handle names another stream on the thread that releases the batch. */
static void test_the_per_thread_stream_is_never_kept(void) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's own constant
    hr_stream per_thread = (hr_stream)HR_CU_PER_THREAD_STREAM;
    hr_batch *batch = new_batch();
    CHECK_OK(hr_batch_use_on_stream(batch, per_thread));
    CHECK(is_fenced_on_the_legacy_stream(batch));

    hr_batch *target = new_batch();
    batch = new_batch();
    CHECK_OK(hr_batch_copy_out(batch, 0, 1, hr_batch_data(target, 0), per_thread, false));
    CHECK(is_fenced_on_the_legacy_stream(batch));
    hr_batch_release(target);
}

int main(void) {
    if (hr_gpu_count() == 0) {
        return 77;
    }
    record_event = hr_cu.event_record;
    hr_cu.event_record = note_fence;
    test_the_per_thread_stream_is_never_kept();
    return 0;
}
