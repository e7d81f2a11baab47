#include "exec/hollow.h"

/* Below this the loops are quick, so an ordinary empty sample still reaches a plugin's run. */
#define LONG_VOLUME (1 << 16)

static bool is_long_and_empty(const hr_tensor *tensor) {
    int64_t volume = 1;
    for (int axis = 0; axis < tensor->spec.ndim; axis++) {
        volume *= HR_MAX(tensor->shape[axis], 1);
    }
    return volume > LONG_VOLUME && hr_tensor_elements(tensor) == 0;
}

bool hr_sample_is_hollow(const hr_sample *sample) {
    bool is_long = false;
    for (int i = 0; i < sample->output_count; i++) {
        if (hr_tensor_elements(sample->outputs[i]) > 0) {
            return false;
        }
        is_long |= is_long_and_empty(sample->outputs[i]);
    }
    for (int i = 0; i < sample->input_count; i++) {
        is_long |= is_long_and_empty(sample->inputs[i]);
    }
    return is_long;
}
