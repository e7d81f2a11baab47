#include "kernels/store/store.h"

#include "base/cpu.h"
#include "kernels/store/store_simd.h"

typedef void vector_store(const hr_store *store, const hr_store_lanes *lanes, void *output,
                          const uint8_t *pixels);

static vector_store *choose_vector_store(const hr_store *store) {
    hr_dtype dtype = store->dtype;
    if (store->window.width < HR_STORE_RUN ||
        (dtype != HR_UINT8 && dtype != HR_FLOAT16 && dtype != HR_FLOAT32)) {
        return NULL;
    }
#if defined(__x86_64__)
    return hr_cpu_features() & HR_CPU_AVX2 ? hr_store_row_avx2 : NULL;
#elif defined(__aarch64__)
    return hr_cpu_features() & HR_CPU_NEON ? hr_store_row_neon : NULL;
#else
    return NULL;
#endif
}

static void assign_lanes(const hr_store *store, int32_t y, hr_store_lanes *lanes) {
    int64_t width = store->window.width;
    int pixel_stride = store->planar ? 1 : store->output_channels;
    lanes->row_start = y * width * pixel_stride;
    lanes->pixel_stride = pixel_stride;
    lanes->vector_stride = store->planar ? width * store->window.height : HR_STORE_RUN;
    for (int channel = 0; channel < store->output_channels; channel++) {
        bool padding = channel >= store->channels;
        int first_lane = store->planar ? channel * HR_STORE_RUN : channel;
        for (int x = 0; x < HR_STORE_RUN; x++) {
            int lane = first_lane + x * pixel_stride;
            int source_x = store->mirror ? HR_STORE_RUN - 1 - x : x;
            lanes->source[lane] = padding ? 0 : source_x * store->channels + channel;
            lanes->multiply[lane] = padding ? 0 : store->multiply[channel];
            lanes->add[lane] = padding ? 0 : store->add[channel];
        }
    }
}

hr_store hr_store_copy(int32_t height, int32_t width, int32_t channels) {
    return (hr_store){
        .window = {.height = height, .width = width},
        .channels = channels,
        .output_channels = channels,
        .dtype = HR_UINT8,
        .multiply = {1, 1, 1, 1},
    };
}

bool hr_store_only_copies(const hr_store *store) {
    return store->dtype == HR_UINT8 && !store->mirror && !store->planar &&
           store->output_channels == store->channels && hr_store_keeps_values(store);
}

void hr_store_row_reference(const hr_store *store, void *output, int32_t y, const uint8_t *pixels) {
    for (int32_t x = 0; x < store->window.width; x++) {
        const uint8_t *pixel = pixels + (int64_t)x * store->channels;
        for (int32_t channel = 0; channel < store->output_channels; channel++) {
            uint8_t value = channel < store->channels ? pixel[channel] : 0;
            hr_store_value(store, output, y, x, channel, value);
        }
    }
}

void hr_store_row(const hr_store *store, void *output, int32_t y, const uint8_t *pixels) {
    if (hr_store_only_copies(store)) {
        size_t row_size = (size_t)store->window.width * store->channels;
        memcpy((uint8_t *)output + y * row_size, pixels, row_size);
        return;
    }
    vector_store *store_vectors = choose_vector_store(store);
    if (!store_vectors) {
        hr_store_row_reference(store, output, y, pixels);
        return;
    }
    hr_store_lanes lanes;
    assign_lanes(store, y, &lanes);
    store_vectors(store, &lanes, output, pixels);
}
