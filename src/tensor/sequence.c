#include "tensor/sequence.h"

#include <string.h>

hr_spec hr_frame_spec(const hr_spec *sequence) {
    const char *letters = sequence->layout + 1;
    bool is_unnamed = letters[strspn(letters, "*")] == '\0';
    return hr_spec_of(sequence->dtype, sequence->ndim - 1, is_unnamed ? "" : letters);
}

hr_status hr_sequence_spec(const hr_spec *frame, hr_spec *sequence) {
    if (frame->ndim >= HR_MAX_DIMS) {
        return hr_fail(HR_INVALID, "a sequence's frames have at most %d axes, not %d",
                       HR_MAX_DIMS - 1, frame->ndim);
    }
    hr_spec spec = {frame->dtype, frame->ndim < 0 ? frame->ndim : frame->ndim + 1, "F"};
    for (int axis = 0; axis < frame->ndim; axis++) {
        spec.layout[axis + 1] = (char)(frame->layout[0] ? frame->layout[axis] : '*');
    }
    *sequence = spec;
    return HR_OK;
}

hr_tensor hr_sequence_frame(const hr_tensor *sequence, int64_t index) {
    hr_tensor frame = {sequence->data, hr_frame_spec(&sequence->spec), {0}, sequence->origin};
    memcpy(frame.shape, sequence->shape + 1, frame.spec.ndim * sizeof *frame.shape);
    if (frame.data && sequence->shape[0] > 1) {
        frame.data = (char *)frame.data + index * hr_tensor_bytes(&frame);
    }
    return frame;
}
