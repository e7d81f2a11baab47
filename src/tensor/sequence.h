/* Sequences and their frames. In a sequence's layout, * stands for an axis with no name. */
#ifndef HR_TENSOR_SEQUENCE_H
#define HR_TENSOR_SEQUENCE_H

#include "tensor/tensor.h"

hr_spec hr_frame_spec(const hr_spec *sequence);

/* A negative rank, which stands for an unknown one, stays as it is. */
hr_status hr_sequence_spec(const hr_spec *frame, hr_spec *sequence);

/* A view of one frame. A sequence of one frame gives that for any index. */
hr_tensor hr_sequence_frame(const hr_tensor *sequence, int64_t index);

#endif
