/* What the host tells the JPEG kernels of each image, and what they hand on to each other.
 *
 *   jpeg_tables     Huffman look-up tables, from the file's own
 *   jpeg_survey     counts the data bytes and restart markers in each tile of the scan
 *   jpeg_unstuff    the stream: the scan without its stuffed zeros and markers
 *
 * Where the region's blocks start is then found in one of two ways:
 *
 *   jpeg_locate     every block's position, by threads that guess a start and fall into step
 *   jpeg_sum_dc     their DC values, and the file's entry points
 *   jpeg_walk       or both, from known starts: entry points or restart markers
 *
 *   jpeg_blocks     a thread for each block of the region: coefficients to samples, on the chip
 *   jpeg_color      planes of samples to pixels */
#ifndef HR_CODECS_JPEG_CUDA_JOB_H
#define HR_CODECS_JPEG_CUDA_JOB_H

#include "codecs/jpeg/arithmetic.h"
#include "codecs/jpeg/outcome.h"
#include "device/tiles.h"
#include "headrace/core.h"

#define HR_JPEG_TABLES_THREADS 256

#define HR_JPEG_UNSTUFF_THREADS 512
#define HR_JPEG_GROUP_BYTES 16 /* that a thread unstuffs */
#define HR_JPEG_UNSTUFF_TILE_BYTES (HR_JPEG_UNSTUFF_THREADS * HR_JPEG_GROUP_BYTES)

#define HR_JPEG_LOCATE_THREADS 256
#define HR_JPEG_CHUNK_WORDS 23    /* for each thread; odd, to spread them over the memory banks */
#define HR_JPEG_WARM_UP_CHUNKS 16 /* of the tile before, decoded only to fall into step */
#define HR_JPEG_LOCATE_TILE_WORDS                                                                  \
    ((HR_JPEG_LOCATE_THREADS - HR_JPEG_WARM_UP_CHUNKS) * HR_JPEG_CHUNK_WORDS)

#define HR_JPEG_SUM_DC_THREADS 1024
#define HR_JPEG_WALK_THREADS 128
#define HR_JPEG_BLOCKS_THREADS 128

#define HR_JPEG_COLOR_THREADS 256
#define HR_JPEG_QUAD_PIXELS 4 /* that a thread converts at a time */
#define HR_JPEG_COLOR_TILE_QUADS (HR_JPEG_COLOR_THREADS * 8)

/* Zeros after the stream: more than the longest block, and a reader's look-ahead, can take. */
#define HR_JPEG_STREAM_PADDING 288

#define HR_JPEG_MAX_SYMBOLS 256
#define HR_JPEG_SHORT_CODE_BITS 10
#define HR_JPEG_LONG_LENGTHS (HR_JPEG_MAX_CODE_BITS - HR_JPEG_SHORT_CODE_BITS)

/* Steps for bits that match no code. One is used; the others fill the table's last vector. */
#define HR_JPEG_NO_CODE_STEPS 8

/* huffman.cuh describes the steps and leaps, of which 0 is none. */
typedef struct __attribute__((aligned(16))) hr_jpeg_code_table {
    uint16_t short_steps[1 << HR_JPEG_SHORT_CODE_BITS]; /* by the next bits of the stream */
    uint16_t steps[HR_JPEG_MAX_SYMBOLS + HR_JPEG_NO_CODE_STEPS]; /* by symbol */
    /* For each longer length: the end of its codes, as 16 bits, and what turns one into a symbol.
     */
    uint32_t long_ends[HR_JPEG_LONG_LENGTHS];
    int32_t long_offsets[HR_JPEG_LONG_LENGTHS];
} hr_jpeg_code_table;

typedef struct hr_jpeg_codes {
    hr_jpeg_code_table dc, ac;
    uint16_t ac_leaps[1 << HR_JPEG_SHORT_CODE_BITS]; /* by the next bits of the stream */
} hr_jpeg_codes;

typedef struct __attribute__((aligned(8))) hr_jpeg_block_start {
    uint32_t position; /* in bits, of its first AC symbol */
    int32_t dc;
} hr_jpeg_block_start;

/* The blocks of one component that the region needs. */
typedef struct hr_jpeg_plane {
    hr_region blocks;
    hr_jpeg_block_start *starts; /* in raster order */
    uint8_t *samples;            /* rows of 8 * blocks.width */
} hr_jpeg_plane;

/* Written by the kernels. It starts as zeros, but for scan_end. */
typedef struct hr_jpeg_progress {
    uint32_t scan_end; /* the offset of the first marker that is no restart */
    uint32_t stream_bits;
    uint32_t codes_differ;    /* between components */
    uint32_t blocks_found;    /* by jpeg_locate */
    uint32_t catch_up_rounds; /* that its tiles have spent after waiting for each other */
} hr_jpeg_progress;

typedef struct hr_jpeg_gpu_job {
    hr_jpeg_header header;
    const uint8_t *file;
    hr_jpeg_progress *progress;
    hr_jpeg_outcome *outcome;

    hr_jpeg_codes *codes;  /* for each component */
    uint64_t *tile_counts; /* of jpeg_survey */
    uint32_t *stream;      /* each word has its first byte highest */
    uint32_t interval_count;
    uint32_t *interval_starts; /* in bits, and then the stream's end */

    hr_region mcus; /* that hold the planes' blocks */

    /* For jpeg_locate and jpeg_sum_dc. */
    uint32_t located_mcus;        /* how many are needed, from the image's first */
    uint32_t *positions;          /* of their blocks, and then the last one's end */
    uint64_t *handovers;          /* from each tile to the next; zeros at first */
    hr_jpeg_entry *found_entries; /* where they are wanted */

    /* For jpeg_walk. A segment is a restart interval, or runs from one entry point to the next. */
    uint32_t segment_mcus;
    uint32_t segments_across;     /* the most that a row of `mcus` meets */
    const hr_jpeg_entry *entries; /* from the first that is needed; NULL for intervals */
    uint32_t first_entry;

    int32_t plane_count;
    hr_jpeg_plane planes[HR_JPEG_MAX_COMPONENTS];

    hr_region region;
    uint8_t *pixels;
    int64_t row_stride;
} hr_jpeg_gpu_job;

typedef struct hr_jpeg_params {
    const hr_jpeg_gpu_job *jobs;
    hr_tiles tiles;
    /* For jpeg_locate, whose `tiles` name runs: each is a job, and the first tile of the run. */
    const hr_tile *runs;
    uint32_t *next_ticket; /* zero at first */
    hr_color color;
} hr_jpeg_params;

/* Unstuffing starts at the aligned address at or below the scan, so that its loads are whole. */
HR_INLINE uint32_t hr_jpeg_unstuff_origin(const hr_jpeg_gpu_job *job) {
    uint32_t begin = job->header.scan_begin;
    return begin - (uint32_t)(((uintptr_t)job->file + begin) % HR_JPEG_GROUP_BYTES);
}

HR_INLINE uint32_t hr_jpeg_plane_tiles(const hr_jpeg_plane *plane) {
    return HR_DIVIDE_UP((uint32_t)plane->blocks.height * plane->blocks.width,
                        HR_JPEG_BLOCKS_THREADS);
}

/* Quads start where the output is aligned, so a row may meet one more than it would fill. */
HR_INLINE uint32_t hr_jpeg_quads_across(const hr_jpeg_gpu_job *job) {
    return HR_DIVIDE_UP(job->region.width + HR_JPEG_QUAD_PIXELS - 1, HR_JPEG_QUAD_PIXELS);
}

#endif
