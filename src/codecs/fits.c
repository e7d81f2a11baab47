#include "codecs/fits.h"

#include <libdeflate.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/library.h"
#include "codecs/fits_header.h"

#define SIGNATURE "SIMPLE  ="
#define GZIP_SIGNATURE "\x1F\x8B"
#define GZIP_SMALLEST_FILE 18
#define DEFLATE_MAX_RATIO 1032

/* The part of CFITSIO's interface that we use, which all of its releases share. */
enum {
    READ_ONLY = 0,
    IMAGE_HDU = 0,
    TILE_COLUMN = 1,
    INT64_BITPIX = 64,
    UINT64_BITPIX = 80,
    DOUBLE_CODE = 82,
    END_OF_FILE = 107,
    MEMORY_ALLOCATION = 113,
    ERROR_TEXT_SIZE = 31,
};

typedef struct hr_fitsfile fitsfile;

static struct {
    int (*open_memory)(fitsfile **file, const char *name, int mode, void **bytes, size_t *size,
                       size_t growth, void *(*grow)(void *, size_t), int *status);
    int (*close)(fitsfile *file, int *status);
    int (*move_to_hdu)(fitsfile *file, int number, int *kind, int *status);
    int (*get_parameters)(fitsfile *file, int most_axes, int *bitpix, int *ndim, long long *extents,
                          int *status);
    int (*get_scaled_type)(fitsfile *file, int *bitpix, int *status);
    int (*get_offsets)(fitsfile *file, long long *header, long long *data, long long *end,
                       int *status);
    int (*get_key)(fitsfile *file, int type, const char *name, void *value, char *comment,
                   int *status);
    int (*count_rows)(fitsfile *file, long long *rows, int *status);
    int (*locate_cell)(fitsfile *file, int column, long long row, long long *length,
                       long long *offset, int *status);
    int (*verify_sums)(fitsfile *file, int *data_verdict, int *hdu_verdict, int *status);
    int (*is_compressed)(fitsfile *file, int *status);
    int (*read)(fitsfile *file, int type, long long first, long long count, void *blank,
                void *elements, int *has_blanks, int *status);
    void (*describe_error)(int status, char *text);
    int (*is_reentrant)(void);
} cfitsio;

static const struct {
    hr_dtype dtype;
    int bitpix, code;
} types[] = {
    {HR_UINT8, 8, 11},     {HR_INT8, 10, 12},     {HR_INT16, 16, 21}, {HR_UINT16, 20, 20},
    {HR_INT32, 32, 31},    {HR_UINT32, 40, 30},   {HR_INT64, 64, 81}, {HR_UINT64, 80, 80},
    {HR_FLOAT32, -32, 42}, {HR_FLOAT64, -64, 82},
};

static hr_status load(void) {
    static const char *const names[] = {"libcfitsio.so.10", "libcfitsio.so.9", "libcfitsio.so.8",
                                        "libcfitsio.so.7",  "libcfitsio.so",   NULL};
    const hr_symbol symbols[] = {
        {"ffomem", (void **)&cfitsio.open_memory},
        {"ffclos", (void **)&cfitsio.close},
        {"ffmahd", (void **)&cfitsio.move_to_hdu},
        {"ffgiprll", (void **)&cfitsio.get_parameters},
        {"ffgiet", (void **)&cfitsio.get_scaled_type},
        {"ffghadll", (void **)&cfitsio.get_offsets},
        {"fits_is_compressed_image", (void **)&cfitsio.is_compressed},
        {"ffgky", (void **)&cfitsio.get_key},
        {"ffgnrwll", (void **)&cfitsio.count_rows},
        {"ffgdesll", (void **)&cfitsio.locate_cell},
        {"ffvcks", (void **)&cfitsio.verify_sums},
        {"ffgpv", (void **)&cfitsio.read},
        {"ffgerr", (void **)&cfitsio.describe_error},
        {"fits_is_reentrant", (void **)&cfitsio.is_reentrant},
    };
    HR_TRY(hr_library_load(names, symbols, HR_COUNT(symbols)));
    return cfitsio.is_reentrant()
               ? HR_OK
               : hr_fail(HR_UNAVAILABLE, "the one found was built without threads");
}

hr_status hr_fits_load_library(void) {
    static hr_loading loading = HR_NOT_LOADED;
    if (hr_load_once(&loading, load) != HR_OK) {
        return hr_fail(HR_UNAVAILABLE,
                       "reading FITS needs CFITSIO: install libcfitsio-dev with apt, or cfitsio "
                       "with dnf or conda (%s)",
                       hr_last_error());
    }
    return HR_OK;
}

static hr_status check(int status) {
    if (status == 0) {
        return HR_OK;
    }
    if (status == MEMORY_ALLOCATION) {
        return hr_fail_no_memory();
    }
    char text[ERROR_TEXT_SIZE];
    cfitsio.describe_error(status, text);
    return hr_fail(HR_BAD_SAMPLE, "the file is damaged or cut short: %s (CFITSIO's error %d)", text,
                   status);
}

static bool starts_with(const hr_fits *fits, const char *signature) {
    return fits->size >= strlen(signature) &&
           memcmp(fits->bytes, signature, strlen(signature)) == 0;
}

/* The last four bytes give the size. */
static hr_status gunzip(hr_fits *fits, hr_arena *scratch) {
    uint32_t size = 0;
    memcpy(&size, (const char *)fits->bytes + fits->size - sizeof size, sizeof size);
    size = HR_MIN(size, fits->size * DEFLATE_MAX_RATIO);
    char *bytes = hr_arena_allocate(scratch, (size_t)size + HR_FITS_BLOCK_BYTES);
    struct libdeflate_decompressor *decompressor = bytes ? libdeflate_alloc_decompressor() : NULL;
    if (!decompressor) {
        return hr_fail_no_memory();
    }
    enum libdeflate_result result =
        libdeflate_gzip_decompress(decompressor, fits->bytes, fits->size, bytes, size, NULL);
    libdeflate_free_decompressor(decompressor);
    if (result != LIBDEFLATE_SUCCESS) {
        return hr_fail(HR_BAD_SAMPLE, "the file's gzip data is damaged or cut short");
    }
    memset(bytes + size, 0, HR_FITS_BLOCK_BYTES);
    fits->bytes = bytes;
    fits->size = size;
    return HR_OK;
}

hr_status hr_fits_open(hr_fits *fits, char *bytes, size_t size, hr_arena *scratch) {
    *fits = (hr_fits){.size = size};
    fits->bytes = bytes;
    if (size >= GZIP_SMALLEST_FILE && starts_with(fits, GZIP_SIGNATURE)) {
        HR_TRY(gunzip(fits, scratch));
    }
    if (!starts_with(fits, SIGNATURE)) {
        return hr_fail(HR_BAD_SAMPLE, "the file is not in the FITS format");
    }
    fits->padded_size = HR_ROUND_UP(fits->size, HR_FITS_BLOCK_BYTES);
    int status = 0;
    cfitsio.open_memory(&fits->handle, "memory", READ_ONLY, &fits->bytes, &fits->padded_size, 0,
                        NULL, &status);
    return check(status);
}

void hr_fits_close(hr_fits *fits) {
    int status = 0;
    cfitsio.close(fits->handle, &status);
}

/* One HDU at a time, so that each header is checked before the library sees it. */
static hr_status move_to_image(hr_fits *fits, int hdu) {
    int status = 0;
    int kind = 0;
    cfitsio.move_to_hdu(fits->handle, 1, &kind, &status);
    for (int number = 1; number < hdu && status == 0; number++) {
        long long end = 0;
        cfitsio.get_offsets(fits->handle, NULL, NULL, &end, &status);
        end = HR_CLAMP(end, 0, (long long)fits->size);
        HR_TRY(hr_fits_check_header((const char *)fits->bytes + end, (int64_t)fits->size - end));
        cfitsio.move_to_hdu(fits->handle, number + 1, &kind, &status);
    }
    if (status == END_OF_FILE) {
        return hr_fail(HR_BAD_SAMPLE, "the file ends before it; see hdu_indices");
    }
    HR_TRY(check(status));
    return kind == IMAGE_HDU ? HR_OK : hr_fail(HR_BAD_SAMPLE, "it is a table, not an image");
}

static hr_status describe(int bitpix, int ndim, const long long *extents, hr_tensor *image) {
    if (ndim < 1 || ndim > HR_MAX_DIMS) {
        return hr_fail(HR_BAD_SAMPLE, "it has %d axes, but an image has 1 to %d; see hdu_indices",
                       ndim, HR_MAX_DIMS);
    }
    image->spec = hr_spec_of(HR_NO_TYPE, ndim, "");
    for (int i = 0; i < HR_COUNT(types); i++) {
        image->spec.dtype = types[i].bitpix == bitpix ? types[i].dtype : image->spec.dtype;
    }
    for (int axis = 0; axis < ndim; axis++) {
        image->shape[axis] = extents[ndim - 1 - axis];
    }
    if (image->spec.dtype == HR_NO_TYPE) {
        return hr_fail(HR_BAD_SAMPLE, "its BITPIX of %d is not known", bitpix);
    }
    if (hr_tensor_check_shape(image) != HR_OK) {
        return HR_BAD_SAMPLE;
    }
    if ((int64_t)hr_tensor_bytes(image) > hr_limit(HR_LIMIT_FILE_BYTES)) {
        return hr_fail_limit(HR_BAD_SAMPLE, HR_LIMIT_FILE_BYTES, "its shape is %s",
                             hr_format_shape(image->shape, ndim).text);
    }
    return HR_OK;
}

/* The library would allocate and read whatever the tiles and their table say. */
static hr_status check_tiles(hr_fits *fits, long long data_size) {
    int status = 0;
    int data_verdict = 0;
    int hdu_verdict = 0;
    cfitsio.verify_sums(fits->handle, &data_verdict, &hdu_verdict, &status);
    if (status == 0 && data_verdict < 0) {
        return hr_fail(HR_BAD_SAMPLE, "the file is damaged: its tiles do not match DATASUM");
    }
    long long rows = 0;
    cfitsio.count_rows(fits->handle, &rows, &status);
    for (long long row = 1; row <= rows && status == 0; row++) {
        long long length = 0;
        long long offset = 0;
        cfitsio.locate_cell(fits->handle, TILE_COLUMN, row, &length, &offset, &status);
        if (length < 0 || offset < 0 || length > data_size - offset) {
            return hr_fail(HR_BAD_SAMPLE, "the file is damaged: tile %lld lies outside it", row);
        }
    }
    return check(status);
}

/* CFITSIO reads uint64, but calls it int64. */
static bool is_uint64(hr_fits *fits, int bitpix) {
    int status = 0;
    double zero = 0;
    return bitpix == INT64_BITPIX &&
           cfitsio.get_key(fits->handle, DOUBLE_CODE, "BZERO", &zero, NULL, &status) == 0 &&
           zero == -(double)INT64_MIN;
}

hr_status hr_fits_select(hr_fits *fits, int hdu, hr_tensor *image) {
    HR_TRY(move_to_image(fits, hdu));
    int status = 0;
    int stored_bitpix = 0;
    int bitpix = 0;
    int ndim = 0;
    long long extents[HR_MAX_DIMS] = {0};
    long long data = 0;
    long long end = 0;
    cfitsio.get_parameters(fits->handle, HR_MAX_DIMS, &stored_bitpix, &ndim, extents, &status);
    cfitsio.get_scaled_type(fits->handle, &bitpix, &status);
    cfitsio.get_offsets(fits->handle, NULL, &data, &end, &status);
    bool is_compressed = cfitsio.is_compressed(fits->handle, &status);
    HR_TRY(check(status));
    HR_TRY(describe(is_uint64(fits, bitpix) ? UINT64_BITPIX : bitpix, ndim, extents, image));

    /* Some writers leave out the padding after the last element. */
    end = is_compressed ? end : data + hr_tensor_elements(image) * (abs(stored_bitpix) / 8);
    if (end > (long long)fits->size) {
        return hr_fail(HR_BAD_SAMPLE, "the file is cut short: it has %zu bytes, but needs %lld",
                       fits->size, end);
    }
    /* Plain floats hold their own NaNs, and looking for blanks would lose their infinities. */
    fits->may_have_blanks = bitpix < 0 && (is_compressed || stored_bitpix > 0);
    return is_compressed ? check_tiles(fits, end - data) : HR_OK;
}

hr_status hr_fits_read(hr_fits *fits, const hr_tensor *image) {
    int code = 0;
    for (int i = 0; i < HR_COUNT(types); i++) {
        code = types[i].dtype == image->spec.dtype ? types[i].code : code;
    }
    void *blank = image->spec.dtype == HR_FLOAT32 ? (void *)&(float){NAN} : &(double){NAN};
    int has_blanks = 0;
    int status = 0;
    cfitsio.read(fits->handle, code, 1, hr_tensor_elements(image),
                 fits->may_have_blanks ? blank : NULL, image->data, &has_blanks, &status);
    return check(status);
}
