/* A failure that is put up with must not replace the message of one that is being passed on. */
#include "check.h"
#include "exec/meter.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
hr_status __wrap_hr_vector_append(hr_vector *vector, const void *items, int64_t count,
                                  size_t size) {
    (void)vector, (void)items, (void)count, (void)size;
    return hr_fail_no_memory();
}

static hr_status fail_after_a_quiet_failure(void) {
    CHECK(!HR_SUCCEEDS_QUIETLY(hr_fail(HR_IO_ERROR, "the inner one")));
    hr_status status = hr_fail(HR_INVALID, "the outer one");
    return hr_annotate(status, "its place");
}

static void test_quiet_calls_nest_and_end(void) {
    hr_set_message("the first");
    CHECK(HR_SUCCEEDS_QUIETLY(HR_OK));
    CHECK(!HR_SUCCEEDS_QUIETLY(fail_after_a_quiet_failure()));
    CHECK(strcmp(hr_last_error(), "the first") == 0);
    CHECK_FAILS(fail_after_a_quiet_failure(), HR_INVALID, "its place: the outer one");
}

static void test_a_trace_that_cannot_grow_keeps_a_bad_samples_reason(void) {
    hr_trace trace = {.lock = PTHREAD_MUTEX_INITIALIZER};
    hr_trace_restart(&trace, 1);
    hr_set_message("the file is cut short");
    hr_trace_add(&trace, (hr_trace_event){0});
    CHECK(!trace.is_on);
    CHECK(strcmp(hr_last_error(), "the file is cut short") == 0);
}

int main(void) {
    test_quiet_calls_nest_and_end();
    test_a_trace_that_cannot_grow_keeps_a_bad_samples_reason();
    return 0;
}
