/* Registers the ops while tf.load_op_library() loads this library. */
#include "ops.h"

#include <stdio.h>

#include "status.h"

static char obstacle[512];

/* Why the ops are absent, to follow "TensorFlow <version> "; or the empty text. */
HR_API const char *hr_tensorflow_obstacle(void) {
    return obstacle;
}

static bool register_kernel(const op_definition *op, const char *device, tf_status *status) {
    tf_kernel_builder *builder =
        tf.kernel_new(op->name, device, op->create, op->compute, op->destroy);
    for (const char *const *name = op->kept_on_host; *name; name++) {
        tf.kernel_keep_on_host(builder, *name);
    }
    tf.kernel_register(op->name, builder, status);
    return is_ok(status);
}

static bool register_op(const op_definition *op, tf_status *status) {
    tf_op_builder *builder = tf.op_new(op->name);
    for (const char *const *input = op->inputs; *input; input++) {
        tf.op_add_input(builder, *input);
    }
    for (const char *const *output = op->outputs; *output; output++) {
        tf.op_add_output(builder, *output);
    }
    for (const char *const *attribute = op->attributes; *attribute; attribute++) {
        tf.op_add_attribute(builder, *attribute);
    }
    /* Or TensorFlow would fold it into a constant, or run it out of order. */
    tf.op_set_stateful(builder, true);
    /* Python sets the static shapes. */
    tf.op_set_inference(builder, tf.infer_nothing);
    tf.op_register(builder, status);
    TRY(is_ok(status));
    TRY(register_kernel(op, "CPU", status));
    return !op->kept_on_host[0] || register_kernel(op, "GPU", status);
}

__attribute__((constructor)) static void register_ops(void) {
    const char *missing = tf_find_functions();
    if (missing) {
        snprintf(obstacle, sizeof obstacle, "lacks %s", missing);
        return;
    }
    tf_status *status = tf.status_new();
    if (!register_op(&next_op, status) || !register_op(&reserve_op, status) ||
        !register_op(&deliver_op, status)) {
        snprintf(obstacle, sizeof obstacle, "refuses an op: %s", tf.status_message(status));
    }
    tf.status_delete(status);
}
