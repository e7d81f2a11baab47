#include <pthread.h>

#include "codecs/audio/flac_subframes.h"
#include "codecs/audio/plain_flac.h"
#include "device/arena.h"

#define SAMPLE_BITS 16
#define STREAM_INFO_BYTES 34
#define FRAME_SYNC 0x7FFC /* in 15 bits */
#define CRC_POLYNOMIAL 0x8005
#define CRC_SLICES 8

/* A frame's code for its channels. Lower ones are their number, less one. */
enum {
    LEFT_AND_SIDE = 8,
    SIDE_AND_RIGHT,
    MID_AND_SIDE
};

typedef struct flac_frame {
    int length;
    unsigned assignment;
} flac_frame;

typedef struct flac_stream {
    flac_bits bits;
    int channels, longest_block;
    int64_t total;
    int64_t frames_read, samples_read;
} flac_stream;

/* crc_tables[k][byte] is the CRC of that byte and k zeros. */
static uint16_t crc_tables[CRC_SLICES][256];

static void make_crc_tables(void) {
    for (unsigned byte = 0; byte < 256; byte++) {
        uint16_t crc = (uint16_t)(byte << 8);
        for (int slice = 0; slice < CRC_SLICES; slice++) {
            for (int bit = 0; bit < 8; bit++) {
                crc = (uint16_t)(crc << 1 ^ (crc >> 15 ? CRC_POLYNOMIAL : 0));
            }
            crc_tables[slice][byte] = crc;
        }
    }
}

static unsigned crc_of(const uint8_t *data, int64_t size) {
    unsigned crc = 0;
    for (; size >= CRC_SLICES; size -= CRC_SLICES, data += CRC_SLICES) {
        unsigned rest = 0;
        for (int i = 2; i < CRC_SLICES; i++) {
            rest ^= crc_tables[CRC_SLICES - 1 - i][data[i]];
        }
        crc = rest ^ crc_tables[CRC_SLICES - 1][data[0] ^ crc >> 8] ^
              crc_tables[CRC_SLICES - 2][data[1] ^ (crc & 0xFF)];
    }
    for (int64_t i = 0; i < size; i++) {
        crc = (crc << 8 & 0xFFFF) ^ crc_tables[0][data[i] ^ crc >> 8];
    }
    return crc;
}

static void skip_bytes(flac_bits *bits, int64_t count) {
    int64_t next = align_bits(bits) + count;
    *bits = (flac_bits){.data = bits->data, .size = bits->size, .next = next};
}

static bool take_metadata(flac_stream *stream, hr_sound *sound) {
    const int frame_size_bytes = 6;
    const int checksum_bytes = 16;
    flac_bits *bits = &stream->bits;
    skip_bytes(bits, strlen("fLaC"));
    bool is_last = take_bits(bits, 1);
    if (take_bits(bits, 31) != STREAM_INFO_BYTES) { /* with the type, which is 0 */
        return false;
    }
    take_bits(bits, 16); /* the shortest block */
    stream->longest_block = (int)take_bits(bits, 16);
    skip_bytes(bits, frame_size_bytes);
    sound->rate = (int32_t)take_bits(bits, 20);
    sound->channels = stream->channels = (int)take_bits(bits, 3) + 1;
    sound->dtype = HR_INT16;
    unsigned sample_bits = take_bits(bits, 5) + 1;
    stream->total = (int64_t)take_bits(bits, 4) << 32;
    stream->total |= take_bits(bits, 32);
    skip_bytes(bits, checksum_bytes);
    while (!is_last) {
        is_last = take_bits(bits, 1);
        take_bits(bits, 7); /* the type */
        skip_bytes(bits, take_bits(bits, 24));
    }
    return sample_bits == SAMPLE_BITS && stream->channels <= 2 && sound->rate > 0 &&
           stream->total > 0 && stream->total <= bits->size * HR_LIKELY_VALUES_PER_BYTE;
}

/* Coded as UTF-8 codes a character. */
static int64_t take_frame_number(flac_bits *bits) {
    const int most_bytes = 7;
    int bytes = 0;
    while (bytes < most_bytes && take_bits(bits, 1)) {
        bytes++;
    }
    int64_t number = take_bits(bits, bytes == most_bytes ? 1 : 7 - bytes);
    for (int i = 1; i < bytes; i++) {
        number = number << 6 | (take_bits(bits, 8) & 0x3F);
    }
    return number;
}

static int take_block_length(flac_bits *bits, unsigned code) {
    enum {
        IN_8_BITS = 6,
        IN_16_BITS = 7
    };
    static const int lengths[] = {0,   192, 576,  1152, 2304, 4608, 0,     0,
                                  256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    if (code == IN_8_BITS || code == IN_16_BITS) {
        return (int)take_bits(bits, code == IN_8_BITS ? 8 : 16) + 1;
    }
    return lengths[code];
}

static bool take_frame_header(flac_stream *stream, flac_frame *frame) {
    enum {
        SIZE_OF_STREAM = 0,
        SIZE_16_BITS = 8
    }; /* with the reserved bit after them */
    static const uint8_t rate_bits[16] = {[12] = 8, [13] = 16, [14] = 16};
    flac_bits *bits = &stream->bits;
    bool is_in_step = take_bits(bits, 15) == FRAME_SYNC;
    int64_t expected = take_bits(bits, 1) ? stream->samples_read : stream->frames_read;
    unsigned length_code = take_bits(bits, 4);
    unsigned rate_code = take_bits(bits, 4);
    frame->assignment = take_bits(bits, 4);
    unsigned size_code = take_bits(bits, 4);
    is_in_step &= take_frame_number(bits) == expected;
    frame->length = take_block_length(bits, length_code);
    take_bits(bits, rate_bits[rate_code] + 8); /* with the header's CRC, which the frame's covers */
    int channels = frame->assignment < LEFT_AND_SIDE ? (int)frame->assignment + 1 : 2;
    return is_in_step && (size_code == SIZE_OF_STREAM || size_code == SIZE_16_BITS) &&
           frame->assignment <= MID_AND_SIDE && channels == stream->channels && frame->length > 0 &&
           frame->length <= stream->longest_block;
}

static bool take_frame(flac_stream *stream, flac_frame *frame, flac_subframes *group, int lane) {
    flac_bits *bits = &stream->bits;
    int64_t start = align_bits(bits);
    if (!take_frame_header(stream, frame)) {
        return false;
    }
    int side = frame->assignment == SIDE_AND_RIGHT ? 0 : 1;
    for (int channel = 0; channel < stream->channels; channel++) {
        bool is_side = frame->assignment >= LEFT_AND_SIDE && channel == side;
        if (!take_subframe(bits, SAMPLE_BITS + is_side, frame->length, group, lane + channel)) {
            return false;
        }
    }
    stream->frames_read++;
    stream->samples_read += frame->length;
    int64_t end = align_bits(bits);
    return end + 2 <= bits->size && take_bits(bits, 16) == crc_of(bits->data + start, end - start);
}

/* Each of these writes whole rows, and so perhaps a little more than `count` frames. */
static void put_mono(const flac_row *rows, int count, int16_t *out) {
    typedef int16_t narrow_row __attribute__((vector_size(FLAC_LANES * sizeof(int16_t))));
    for (int first = 0; first < count; first += FLAC_LANES) {
        narrow_row samples = __builtin_convertvector(rows[first], narrow_row);
        memcpy(out + first, &samples, sizeof samples);
    }
}

static void put_stereo(const flac_row *rows, unsigned assignment, int count, int16_t *out) {
    for (int first = 0; first < count; first += FLAC_LANES) {
        flac_wrapping_row left = (flac_wrapping_row)rows[first];
        flac_wrapping_row right = (flac_wrapping_row)rows[first + 1];
        if (assignment == MID_AND_SIDE) {
            left += (right + 1) >> 1;
        } else if (assignment == SIDE_AND_RIGHT) {
            left += right;
        }
        if (assignment == LEFT_AND_SIDE || assignment == MID_AND_SIDE) {
            right = left - right;
        }
        flac_wrapping_row pairs = (left & UINT16_MAX) | right << SAMPLE_BITS;
        memcpy(out + 2 * first, &pairs, sizeof pairs);
    }
}

/* Adds as many frames as fill the lanes. */
static bool decode_group(flac_stream *stream, flac_row *rows, int64_t wanted, hr_sound *sound) {
    flac_subframes group = {.rows = rows};
    flac_frame frames[FLAC_LANES];
    int count = 0;
    for (; count < FLAC_LANES / stream->channels && stream->samples_read < wanted; count++) {
        if (!take_frame(stream, &frames[count], &group, count * stream->channels)) {
            return false;
        }
    }
    restore_samples(&group);
    transpose_squares(&group);
    for (int i = 0; i < count; i++) {
        int length = (int)HR_MIN(frames[i].length, wanted - sound->frames);
        int16_t *out = (int16_t *)sound->data + sound->frames * stream->channels;
        if (stream->channels == 1) {
            put_mono(rows + i, length, out);
        } else {
            put_stereo(rows + 2 * i, frames[i].assignment, length, out);
        }
        sound->frames += length;
    }
    return true;
}

bool hr_plain_flac_decode_avx2(const uint8_t *data, int64_t size, double duration,
                               hr_sound *sound) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    flac_stream stream = {.bits = {.data = data, .size = size}};
    if (size < STREAM_INFO_BYTES || memcmp(data, "fLaC", strlen("fLaC")) != 0 ||
        !take_metadata(&stream, sound)) {
        return false;
    }
    pthread_once(&once, make_crc_tables);
    int64_t wanted = HR_MIN(stream.total, hr_frames_in(duration, sound->rate));
    size_t rows_size = (FLAC_MAX_ORDER + stream.longest_block + FLAC_LANES) * sizeof(flac_row);
    flac_row *rows = hr_arena_allocate(sound->memory, rows_size);
    if (!rows || sound->reserve(sound, wanted + FLAC_LANES) != HR_OK) {
        return false;
    }
    memset(rows, 0, rows_size);
    while (sound->frames < wanted) {
        if (!decode_group(&stream, rows + FLAC_MAX_ORDER, wanted, sound)) {
            return false;
        }
    }
    return true;
}
