#include "codecs/video/nvdec_decoder.h"

#include <stdlib.h>

#include "base/library.h"
#include "device/driver.h"

/* Beyond what the stream needs, so that the engine can work ahead. */
#define SPARE_SURFACES 3
#define MOST_SURFACES 32
#define MOST_IDLE_DECODERS 32
#define MACROBLOCK_PIXELS 256

hr_nvcuvid_functions hr_nvcuvid;

static hr_status open_library(void) {
    static const char *const names[] = {"libnvcuvid.so.1", NULL};
#define SYMBOL(name, symbol) {#symbol, (void **)&hr_nvcuvid.name},
    const hr_symbol symbols[] = {HR_NVCUVID_FUNCTIONS(SYMBOL)};
#undef SYMBOL
    return hr_library_load(names, symbols, HR_COUNT(symbols));
}

hr_status hr_nvcuvid_open(void) {
    static hr_loading loading = HR_NOT_LOADED;
    return hr_load_once(&loading, open_library) == HR_OK
               ? HR_OK
               : hr_fail(HR_UNAVAILABLE, "the driver's libnvcuvid.so.1 cannot be loaded; a "
                                         "container needs the driver capability \"video\"");
}

hr_status hr_nvcuvid_check(int result, const char *function) {
    return result == 0 ? HR_OK
                       : hr_fail(HR_UNAVAILABLE, "NVDEC's %s gave error %d", function, result);
}

/* The engine neither crops nor scales. */
static CUVIDDECODECREATEINFO settings_for(const CUVIDEOFORMAT *format) {
    bool is_deep = format->bit_depth_luma_minus8 > 0;
    return (CUVIDDECODECREATEINFO){
        .ulWidth = format->coded_width,
        .ulHeight = format->coded_height,
        .ulTargetWidth = format->coded_width,
        .ulTargetHeight = format->coded_height,
        .ulNumDecodeSurfaces =
            HR_MIN(format->min_num_decode_surfaces + SPARE_SURFACES, MOST_SURFACES),
        .ulNumOutputSurfaces = 1,
        .CodecType = format->codec,
        .ChromaFormat = format->chroma_format,
        .bitDepthMinus8 = format->bit_depth_luma_minus8,
        .OutputFormat = is_deep ? cudaVideoSurfaceFormat_P016 : cudaVideoSurfaceFormat_NV12,
        .DeinterlaceMode = cudaVideoDeinterlaceMode_Weave,
        .ulCreationFlags = cudaVideoCreate_PreferCUVID,
    };
}

bool hr_nvdec_suits(const hr_nvdec_decoder *decoder, const CUVIDEOFORMAT *format) {
    const CUVIDDECODECREATEINFO *has = &decoder->settings;
    return has->CodecType == format->codec && has->ChromaFormat == format->chroma_format &&
           has->ulWidth == format->coded_width && has->ulHeight == format->coded_height &&
           has->bitDepthMinus8 == format->bit_depth_luma_minus8 &&
           has->ulNumDecodeSurfaces >= format->min_num_decode_surfaces;
}

static hr_status check_capabilities(const CUVIDEOFORMAT *format) {
    CUVIDDECODECAPS can = {
        .eCodecType = format->codec,
        .eChromaFormat = format->chroma_format,
        .nBitDepthMinus8 = format->bit_depth_luma_minus8,
    };
    HR_TRY(HR_NVCUVID(capabilities, &can));
    if (!can.bIsSupported) {
        return hr_fail(HR_UNAVAILABLE, "this GPU's engine lacks the codec, at that depth");
    }
    if (format->coded_width < can.nMinWidth || format->coded_width > can.nMaxWidth ||
        format->coded_height < can.nMinHeight || format->coded_height > can.nMaxHeight ||
        format->coded_width * format->coded_height / MACROBLOCK_PIXELS > can.nMaxMBCount) {
        return hr_fail(HR_UNAVAILABLE, "this GPU's engine does not take frames of %u x %u",
                       format->coded_width, format->coded_height);
    }
    return HR_OK;
}

void hr_nvdec_destroy(hr_nvdec_decoder *decoder) {
    if (decoder && hr_gpu_enter_quietly(decoder->gpu)) {
        if (decoder->handle) {
            hr_nvcuvid.destroy_decoder(decoder->handle);
        }
        if (decoder->stream) {
            hr_cu.stream_destroy(decoder->stream);
        }
        hr_gpu_leave();
    }
    free(decoder);
}

static hr_status create(hr_gpu *gpu, const CUVIDEOFORMAT *format, hr_nvdec_decoder **decoder) {
    HR_TRY(check_capabilities(format));
    hr_nvdec_decoder *made = malloc(sizeof *made);
    if (!made) {
        return hr_fail_no_memory();
    }
    *made = (hr_nvdec_decoder){.gpu = gpu, .settings = settings_for(format)};
    hr_status status = HR_CU(stream_create, &made->stream, HR_CU_STREAM_NON_BLOCKING);
    if (status == HR_OK) {
        status = HR_NVCUVID(create_decoder, &made->handle, &made->settings);
    }
    if (status != HR_OK) {
        hr_nvdec_destroy(made);
        return status;
    }
    *decoder = made;
    return HR_OK;
}

hr_status hr_nvdec_acquire(hr_nvdec_pool *pool, hr_gpu *gpu, const CUVIDEOFORMAT *format,
                           hr_nvdec_decoder **decoder) {
    pthread_mutex_lock(&pool->lock);
    hr_nvdec_decoder **link = &pool->idle;
    while (*link && !hr_nvdec_suits(*link, format)) {
        link = &(*link)->next;
    }
    *decoder = *link;
    if (*link) {
        *link = (*link)->next;
    }
    pthread_mutex_unlock(&pool->lock);
    return *decoder ? HR_OK : create(gpu, format, decoder);
}

void hr_nvdec_release(hr_nvdec_pool *pool, hr_nvdec_decoder *decoder) {
    pthread_mutex_lock(&pool->lock);
    decoder->next = pool->idle;
    pool->idle = decoder;
    hr_nvdec_decoder **link = &pool->idle;
    for (int i = 0; i < MOST_IDLE_DECODERS && *link; i++) {
        link = &(*link)->next;
    }
    hr_nvdec_decoder *surplus = *link;
    *link = NULL;
    pthread_mutex_unlock(&pool->lock);
    hr_nvdec_destroy(surplus);
}

void hr_nvdec_pool_free(hr_nvdec_pool *pool) {
    while (pool->idle) {
        hr_nvdec_decoder *decoder = pool->idle;
        pool->idle = decoder->next;
        hr_nvdec_destroy(decoder);
    }
}
