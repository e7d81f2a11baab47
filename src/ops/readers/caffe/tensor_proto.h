/* A record of Caffe2's is a list of tensors, which are taken from it one after another. */
#ifndef HR_OPS_READERS_CAFFE_TENSOR_PROTO_H
#define HR_OPS_READERS_CAFFE_TENSOR_PROTO_H

#include "io/protobuf.h"
#include "operator/operator.h"

/* Takes an image into output 0. */
hr_status hr_caffe2_take_image(hr_proto *record, hr_sample *sample);

/* Takes numbers, as a tensor of one axis in scratch memory: float32, int32 or int64. */
hr_status hr_caffe2_take_numbers(hr_proto *record, hr_arena *scratch, hr_tensor *numbers);

#endif
