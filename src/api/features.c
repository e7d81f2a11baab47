#include "headrace/features.h"

#include <stdarg.h>
#include <stdio.h> /* jpeglib.h needs FILE */
#include <string.h>

#include <gif_lib.h>
#include <jpeglib.h>
#include <openjpeg.h>
#include <png.h>
#include <sndfile.h>
#include <tiffio.h>
#include <webp/decode.h>

#include "base/common.h"
#include "base/cpu.h"
#include "codecs/ffmpeg/ffmpeg.h"
#include "codecs/fits.h"
#include "codecs/video/nvdec.h"
#include "device/flow_engine.h"
#include "io/remote/libcurl.h"

HR_PRINTF(2, 3) static hr_status found(char *text, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(text, HR_FEATURE_TEXT_SIZE, format, values);
    va_end(values);
    return HR_OK;
}

static hr_status check_cpu_paths(char *text) {
    unsigned features = hr_cpu_features();
    return found(text, "%s%s%splain C", features & HR_CPU_AVX512 ? "AVX-512, " : "",
                 features & HR_CPU_AVX2 ? "AVX2, " : "", features & HR_CPU_NEON ? "NEON, " : "");
}

static hr_status check_kernels(char *text) {
    if (!HR_GPU_ARCHITECTURES[0]) {
        return hr_fail(HR_UNAVAILABLE, "this build has none: install the wheel, or set CUDA_HOME "
                                       "to a CUDA toolkit and build again");
    }
    return found(text, "for compute capability %s, and as PTX for later GPUs",
                 HR_GPU_ARCHITECTURES);
}

static hr_status check_cuda(char *text) {
    int count = hr_gpu_count();
    if (count == 0) {
        return hr_fail(HR_UNAVAILABLE,
                       "%s. To use one, install NVIDIA's driver 525 or later, check "
                       "CUDA_VISIBLE_DEVICES, and start a container with its GPUs",
                       hr_last_error());
    }
    return found(text, "%d usable GPU%s", count, count == 1 ? "" : "s");
}

static hr_status check_video_engine(char *text) {
    HR_TRY(hr_nvcuvid_open());
    return found(text, "the driver's library");
}

static hr_status check_flow_engine(char *text) {
    HR_TRY(hr_flow_load());
    return found(text, "the driver's library");
}

static hr_status check_jpeg(char *text) {
    const int number = LIBJPEG_TURBO_VERSION_NUMBER, base = 1000;
    return found(text, "libjpeg-turbo %d.%d.%d", number / base / base, number / base % base,
                 number % base);
}

static hr_status check_png(char *text) {
    return found(text, "libpng %s", png_get_libpng_ver(NULL));
}

static hr_status check_webp(char *text) {
    const int number = WebPGetDecoderVersion(), base = 256;
    return found(text, "libwebp %d.%d.%d", number / base / base, number / base % base,
                 number % base);
}

static hr_status check_tiff(char *text) {
    const char *notice = TIFFGetVersion();
    return found(text, "%.*s", (int)strcspn(notice, "\n"), notice);
}

static hr_status check_jpeg_2000(char *text) {
    return found(text, "OpenJPEG %s", opj_version());
}

static hr_status check_gif(char *text) {
    return found(text, "giflib %d.%d.%d", GIFLIB_MAJOR, GIFLIB_MINOR, GIFLIB_RELEASE);
}

static hr_status check_audio(char *text) {
    return found(text, "%s", sf_version_string());
}

static hr_status check_ffmpeg(char *text) {
    const hr_ffmpeg *ffmpeg = NULL;
    HR_TRY(hr_ffmpeg_load(&ffmpeg));
    return found(text, "%s", ffmpeg->version());
}

static hr_status check_fits(char *text) {
    HR_TRY(hr_fits_load_library());
    return found(text, "CFITSIO");
}

static hr_status check_urls(char *text) {
    HR_TRY(hr_libcurl_load());
    return found(text, "libcurl");
}

static const struct {
    const char *name;
    hr_status (*check)(char *text);
} features[] = {
    {"CPU paths", check_cpu_paths},
    {"GPU kernels", check_kernels},
    {"CUDA", check_cuda},
    {"NVDEC", check_video_engine},
    {"Optical flow", check_flow_engine},
    {"JPEG", check_jpeg},
    {"PNG", check_png},
    {"WebP", check_webp},
    {"TIFF", check_tiff},
    {"JPEG 2000", check_jpeg_2000},
    {"GIF", check_gif},
    {"Audio", check_audio},
    {"FFmpeg", check_ffmpeg},
    {"FITS", check_fits},
    {"URLs", check_urls},
};

const char *hr_feature_name(int index) {
    return index >= 0 && index < HR_COUNT(features) ? features[index].name : NULL;
}

hr_status hr_feature_check(int index, char text[HR_FEATURE_TEXT_SIZE]) {
    if (!hr_feature_name(index) || !text) {
        return hr_fail(HR_INVALID, "there is no feature %d, or no room for its text", index);
    }
    text[0] = '\0';
    return features[index].check(text);
}
