/* libnvcuvid's functions, and the making and keeping of decoders. */
#ifndef HR_CODECS_VIDEO_NVDEC_DECODER_H
#define HR_CODECS_VIDEO_NVDEC_DECODER_H

#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_nvcuvid.h>

#include "codecs/video/nvdec.h"

#define HR_NVCUVID_FUNCTIONS(X)                                                                    \
    X(create_parser, cuvidCreateVideoParser)                                                       \
    X(parse, cuvidParseVideoData)                                                                  \
    X(destroy_parser, cuvidDestroyVideoParser)                                                     \
    X(capabilities, cuvidGetDecoderCaps)                                                           \
    X(create_decoder, cuvidCreateDecoder)                                                          \
    X(destroy_decoder, cuvidDestroyDecoder)                                                        \
    X(decode, cuvidDecodePicture)                                                                  \
    X(decode_status, cuvidGetDecodeStatus)                                                         \
    X(map, cuvidMapVideoFrame64)                                                                   \
    X(unmap, cuvidUnmapVideoFrame64)

typedef struct hr_nvcuvid_functions {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define HR_NVCUVID_MEMBER(name, symbol) t##symbol *name;
    HR_NVCUVID_FUNCTIONS(HR_NVCUVID_MEMBER)
#undef HR_NVCUVID_MEMBER
} hr_nvcuvid_functions;

/* Usable once hr_nvcuvid_open() has succeeded. */
extern hr_nvcuvid_functions hr_nvcuvid;

hr_status hr_nvcuvid_check(int result, const char *function);

#define HR_NVCUVID(name, ...) hr_nvcuvid_check((int)hr_nvcuvid.name(__VA_ARGS__), #name)

typedef struct hr_nvdec_decoder {
    hr_gpu *gpu;
    CUVIDDECODECREATEINFO settings;
    CUvideodecoder handle;
    void *stream;
    struct hr_nvdec_decoder *next;
} hr_nvdec_decoder;

bool hr_nvdec_suits(const hr_nvdec_decoder *decoder, const CUVIDEOFORMAT *format);

/* The thread has entered the GPU. */
hr_status hr_nvdec_acquire(hr_nvdec_pool *pool, hr_gpu *gpu, const CUVIDEOFORMAT *format,
                           hr_nvdec_decoder **decoder);
void hr_nvdec_release(hr_nvdec_pool *pool, hr_nvdec_decoder *decoder);
void hr_nvdec_destroy(hr_nvdec_decoder *decoder);

#endif
