/* Turns the scan into a plain stream of bits, and finds where its restart intervals begin.
 * The survey counts what each tile keeps, which tells the later tiles where to write. */
#include "codecs/jpeg/cuda/verdict.cuh"
#include "codecs/jpeg/markers.h"
#include "device/scan.cuh"

#define WORD_BYTES 4
#define GROUP_WORDS (HR_JPEG_GROUP_BYTES / WORD_BYTES)
#define RESTART_NUMBERS 8

/* One thread's bytes. Bit i of a mask stands for byte i. */
struct byte_group {
    uint32_t offset; /* in the file */
    uint32_t words[GROUP_WORDS];
    uint32_t kept;
    uint32_t restarts; /* markers that begin there */
    uint32_t endings;  /* other markers */
    bool is_ambiguous; /* has fill bytes before data, which libjpeg-turbo reads in two ways */
};

/* Counts of bytes and of restart markers travel in one number, so that one sum serves both. */
HR_DEVICE uint64_t counts_of(const byte_group *group) {
    return (uint64_t)__popc(group->restarts) << 32 | (uint32_t)__popc(group->kept);
}

HR_DEVICE uint32_t bytes_in(uint64_t counts) {
    return (uint32_t)counts;
}

HR_DEVICE uint32_t restarts_in(uint64_t counts) {
    return (uint32_t)(counts >> 32);
}

HR_DEVICE uint32_t mask_below(uint32_t offset, uint32_t limit) {
    uint32_t bytes = limit > offset ? HR_MIN(limit - offset, HR_JPEG_GROUP_BYTES) : 0;
    return (1U << bytes) - 1;
}

HR_DEVICE uint32_t find_marks(const uint32_t words[GROUP_WORDS]) {
    const uint32_t bit_for_each_byte = 0x08040201;
    const uint32_t sum_of_bytes = 0x01010101;
    uint32_t marks = 0;
#pragma unroll
    for (int i = 0; i < GROUP_WORDS; i++) {
        uint32_t found = __vcmpeq4(words[i], UINT32_MAX) & bit_for_each_byte;
        marks |= found * sum_of_bytes >> 24 << (i * WORD_BYTES);
    }
    return marks;
}

/* A mark is data where a stuffed zero follows it. Whatever follows a mark is no data itself, but
 * for another mark. */
HR_DEVICE void classify_mark(byte_group *group, const uint8_t *mark, uint32_t bit) {
    uint8_t next = mark[1];
    if (next != HR_JPEG_MARK) {
        group->kept &= ~(bit << 1);
    }
    if (next == 0) {
        group->is_ambiguous |= mark[-1] == HR_JPEG_MARK;
        return;
    }
    group->kept &= ~bit;
    if (next >= HR_JPEG_RST0 && next <= HR_JPEG_RST7) {
        group->restarts |= bit;
    } else if (next != HR_JPEG_MARK) {
        group->endings |= bit;
    }
}

HR_DEVICE byte_group read_group(const hr_jpeg_gpu_job *job, uint32_t tile, uint32_t scan_end) {
    byte_group group = {};
    group.offset = hr_jpeg_unstuff_origin(job) + tile * HR_JPEG_UNSTUFF_TILE_BYTES +
                   threadIdx.x * HR_JPEG_GROUP_BYTES;
    if (group.offset >= scan_end) {
        return group;
    }
    const uint8_t *bytes = job->file + group.offset;
    uint4 loaded = *(const uint4 *)bytes;
    group.words[0] = loaded.x;
    group.words[1] = loaded.y;
    group.words[2] = loaded.z;
    group.words[3] = loaded.w;
    group.kept =
        mask_below(group.offset, scan_end) & ~mask_below(group.offset, job->header.scan_begin);

    uint32_t marks = find_marks(group.words) & group.kept;
    if (bytes[-1] == HR_JPEG_MARK && !(marks & 1)) {
        group.kept &= ~1U;
    }
    for (; marks != 0; marks &= marks - 1) {
        int index = __ffs(marks) - 1;
        classify_mark(&group, bytes + index, 1U << index);
    }
    return group;
}

HR_KERNEL(jpeg_survey, HR_JPEG_UNSTUFF_THREADS, hr_jpeg_params) {
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    byte_group group = read_group(job, tile.index, job->header.scan_end);
    if (group.endings != 0) {
        atomicMin(&job->progress->scan_end, group.offset + __ffs(group.endings) - 1);
    }
    uint64_t counts = hr_block_scan<HR_JPEG_UNSTUFF_THREADS>(counts_of(&group)).total;
    if (threadIdx.x == 0) {
        job->tile_counts[tile.index] = counts;
    }
}

HR_DEVICE uint64_t count_earlier_tiles(const hr_jpeg_gpu_job *job, uint32_t tile) {
    uint64_t counts = 0;
    for (uint32_t i = threadIdx.x; i < tile; i += HR_JPEG_UNSTUFF_THREADS) {
        counts += job->tile_counts[i];
    }
    return hr_block_scan<HR_JPEG_UNSTUFF_THREADS>(counts).total;
}

/* `before` counts all that precedes the group in the scan. */
HR_DEVICE void record_restarts(const hr_jpeg_gpu_job *job, const byte_group *group,
                               uint64_t before) {
    uint32_t number = restarts_in(before);
    for (uint32_t rest = group->restarts; rest != 0; rest &= rest - 1, number++) {
        int index = __ffs(rest) - 1;
        uint32_t marker = job->file[group->offset + index + 1];
        if (number + 1 >= job->interval_count ||
            marker != HR_JPEG_RST0 + number % RESTART_NUMBERS) {
            decline(job);
            return;
        }
        uint32_t bytes = bytes_in(before) + __popc(group->kept & ((1U << index) - 1));
        job->interval_starts[number + 1] = 8 * bytes;
    }
}

/* Words hold their first byte highest, so that readers shift and never swap. */
HR_DEVICE void put_byte(uint32_t *words, uint32_t index, uint8_t byte) {
    ((uint8_t *)words)[index ^ (WORD_BYTES - 1)] = byte;
}

HR_DEVICE uint8_t get_byte(const uint32_t *words, uint32_t index) {
    return ((const uint8_t *)words)[index ^ (WORD_BYTES - 1)];
}

HR_DEVICE void pack_group(const byte_group *group, uint32_t *packed, uint32_t index) {
#pragma unroll
    for (int i = 0; i < HR_JPEG_GROUP_BYTES; i++) {
        if (group->kept & 1U << i) {
            put_byte(packed, index++, group->words[i / WORD_BYTES] >> (i % WORD_BYTES * 8));
        }
    }
}

/* Copies the bytes from `begin` up to `end`. Neighbouring tiles own the rest of the outer words. */
HR_DEVICE void copy_out(uint32_t *to, const uint32_t *packed, uint32_t begin, uint32_t end) {
    for (uint32_t word = threadIdx.x; word * WORD_BYTES < end; word += HR_JPEG_UNSTUFF_THREADS) {
        uint32_t first = HR_MAX(word * WORD_BYTES, begin);
        uint32_t last = HR_MIN((word + 1) * WORD_BYTES, end);
        if (last - first == WORD_BYTES) {
            to[word] = packed[word];
            continue;
        }
        for (uint32_t index = first; index < last; index++) {
            put_byte(to, index, get_byte(packed, index));
        }
    }
}

HR_DEVICE void end_stream(const hr_jpeg_gpu_job *job, uint32_t scan_end, uint64_t counts) {
    static_assert(HR_JPEG_STREAM_PADDING <= HR_JPEG_UNSTUFF_THREADS, "a thread for each byte");
    if (threadIdx.x < HR_JPEG_STREAM_PADDING) {
        put_byte(job->stream, bytes_in(counts) + threadIdx.x, 0);
    }
    if (threadIdx.x != 0) {
        return;
    }
    job->progress->stream_bits = 8 * bytes_in(counts);
    job->interval_starts[0] = 0;
    job->interval_starts[job->interval_count] = 8 * bytes_in(counts);
    if (job->file[scan_end + 1] != HR_JPEG_EOI || restarts_in(counts) + 1 != job->interval_count) {
        decline(job);
    }
}

HR_KERNEL(jpeg_unstuff, HR_JPEG_UNSTUFF_THREADS, hr_jpeg_params) {
    __shared__ uint32_t packed[HR_JPEG_UNSTUFF_TILE_BYTES / WORD_BYTES + 1];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    uint32_t scan_end = job->progress->scan_end;
    uint32_t last_tile = (scan_end - hr_jpeg_unstuff_origin(job)) / HR_JPEG_UNSTUFF_TILE_BYTES;
    if (tile.index > last_tile) {
        return;
    }

    byte_group group = read_group(job, tile.index, scan_end);
    uint64_t earlier = count_earlier_tiles(job, tile.index);
    hr_scanned<uint64_t> counts = hr_block_scan<HR_JPEG_UNSTUFF_THREADS>(counts_of(&group));
    if (group.is_ambiguous) {
        decline(job);
    }
    record_restarts(job, &group, earlier + counts.before);

    uint32_t begin = bytes_in(earlier) % WORD_BYTES;
    pack_group(&group, packed, begin + bytes_in(counts.before));
    __syncthreads();
    copy_out(job->stream + bytes_in(earlier) / WORD_BYTES, packed, begin,
             begin + bytes_in(counts.total));
    if (tile.index == last_tile) {
        end_stream(job, scan_end, earlier + counts.total);
    }
}
