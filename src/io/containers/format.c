#include "io/containers/format.h"

#include "io/containers/recordio.h"
#include "io/containers/tar_samples.h"
#include "io/containers/tfrecord.h"

#define TELLING_BYTES 512
#define COMPRESSED(how, command)                                                                   \
    "the shard is compressed with " how ", so it cannot be read in parts: unpack it, with "        \
    "`" command " < SHARD > UNPACKED`"

static const hr_format *const formats[] = {&hr_tar_format, &hr_tfrecord_format,
                                           &hr_recordio_format};

static const struct {
    const char *magic, *advice;
} strangers[] = {
    {"\x1F\x8B\x08", COMPRESSED("gzip", "gzip -d")},
    {"\x28\xB5\x2F\xFD", COMPRESSED("Zstandard", "zstd -d")},
    {"\xFD\x37zXZ", COMPRESSED("xz", "xz -d")},
    {"BZh", COMPRESSED("bzip2", "bzip2 -d")},
    {"\x04\x22\x4D\x18", COMPRESSED("LZ4", "lz4 -d")},
    {"\x78\x9C", COMPRESSED("zlib", "pigz -dz")},
    {"PK\x03\x04", "this is a zip file: unpack it, with `unzip`"},
    {"version https://git-lfs", "this is a Git LFS pointer: fetch the data, with `git lfs pull`"},
};

/* Leaves `format` NULL for a file of which nothing can be said. */
static hr_status identify(hr_scanner *shard, const hr_format **format) {
    int64_t size = HR_MIN(shard->size, TELLING_BYTES);
    const uint8_t *bytes = NULL;
    HR_TRY(hr_scanner_view(shard, 0, size, &bytes));
    for (int i = 0; i < HR_COUNT(formats); i++) {
        if (formats[i]->begins(bytes, size)) {
            *format = formats[i];
            return HR_OK;
        }
    }
    for (int i = 0; i < HR_COUNT(strangers); i++) {
        int64_t length = (int64_t)strlen(strangers[i].magic);
        if (size >= length && memcmp(bytes, strangers[i].magic, length) == 0) {
            return hr_fail(HR_BAD_SAMPLE, "%s", strangers[i].advice);
        }
    }
    return HR_OK;
}

hr_status hr_format_next(const hr_format *format, const void *options, hr_scanner *shard,
                         int64_t offset, hr_record *record) {
    hr_status status = format->next(options, shard, offset, record);
    if (status != HR_BAD_SAMPLE || offset > 0) {
        return status;
    }
    const hr_format *actual = NULL;
    HR_TRY(identify(shard, &actual));
    if (actual && actual != format) {
        return hr_fail(status, "this is a %s file, not a %s file", actual->name, format->name);
    }
    return actual ? status : hr_annotate(status, "this seems to be no %s file", format->name);
}

hr_status hr_format_detect(hr_scanner *shard, const hr_format **format) {
    /* An empty TFRecord file has no bytes at all. */
    *format = shard->size == 0 ? &hr_tfrecord_format : NULL;
    HR_TRY(identify(shard, format));
    return *format ? HR_OK : hr_fail(HR_BAD_SAMPLE, "this is no tar, TFRecord or RecordIO file");
}
