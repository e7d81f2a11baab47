/* Stands in for nvdec*.c in a build that lacks nv-codec-headers. */
#include "codecs/video/nvdec.h"

hr_status hr_nvcuvid_open(void) {
    return hr_fail(HR_UNAVAILABLE, "Headrace was built without nv-codec-headers");
}

void hr_nvdec_pool_free(hr_nvdec_pool *pool) {
    (void)pool;
}

hr_status hr_nvdec_decode_frames(hr_nvdec_pool *pool, hr_nvdec_target target,
                                 const hr_frame_request *request) {
    (void)pool, (void)target, (void)request;
    return hr_nvcuvid_open();
}
