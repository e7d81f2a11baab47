/* The plugin's use of a kernel's context, against stand-ins for TensorFlow's functions. */
#include "../../plugins/tensorflow/call.h"
#include "check.h"

#define INPUT_COUNT 3
#define OUT_OF_RANGE ((tf_code)11)

struct tf_status {
    tf_code code;
};

static void set_status(tf_status *status, tf_code code, const char *message) {
    (void)message;
    status->code = code;
}

static tf_code code_of(const tf_status *status) {
    return status->code;
}

static int count_inputs(tf_context *context) {
    (void)context;
    return INPUT_COUNT;
}

static void get_absent_input(tf_context *context, int input, tf_tensor **tensor,
                             tf_status *status) {
    (void)context, (void)input, (void)tensor;
    status->code = OUT_OF_RANGE;
}

/* A dataset would take TensorFlow's own code for this as its end, and stop in silence. */
static void test_an_absent_input_is_not_out_of_range(void) {
    tf_status status = {TF_OK};
    tensor_view view;
    CHECK(!call_read_input(&(kernel_call){.status = &status}, INPUT_COUNT, &view));
    CHECK(status.code == TF_INVALID_ARGUMENT);
}

int main(void) {
    tf = (tf_functions){.status_set = set_status,
                        .status_code = code_of,
                        .input_count = count_inputs,
                        .input_get = get_absent_input};
    test_an_absent_input_is_not_out_of_range();
    return 0;
}
