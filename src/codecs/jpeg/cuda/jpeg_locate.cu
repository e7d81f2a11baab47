/* Finds where each block begins, in a stream that has no known start but its first bit.
 *
 * A Huffman decoder that starts at a wrong place soon falls into step with the true one. So each
 * thread decodes a chunk from a guess, and then again from where the chunk before it ended, until
 * no end moves. A tile first does this alone. It then waits for the true start of its first chunk,
 * and the number of blocks before it, which the tile before hands over. That start is nearly
 * always the one it had reached already, as it also decodes the last chunks of that tile. */
#include "codecs/jpeg/cuda/huffman.cuh"
#include "codecs/jpeg/cuda/verdict.cuh"
#include "device/scan.cuh"

#define CHUNKS HR_JPEG_LOCATE_THREADS
#define CHUNK_BITS (HR_JPEG_CHUNK_WORDS * WORD_BITS)
#define STAGED_WORDS (CHUNKS * HR_JPEG_CHUNK_WORDS + READER_WORDS)

/* A stream that never falls into step is decoded one chunk at a time. Past this many rounds, or
 * about a tenth of a second, the CPU is quicker. */
#define MAX_CATCH_UP_ROUNDS 8192

#define POLL_NANOSECONDS 200

/* The decoder's state at the border of two chunks. */
union border {
    struct {
        uint8_t overhang;    /* bits of the last step that lie past the border */
        uint8_t coefficient; /* the next in its block */
        int8_t slot;         /* of that block in its MCU; see mcu_cycle */
        uint8_t is_set;
    } at;
    uint32_t word;
};

/* Slots count up to 0 through an MCU's luma blocks, so that the later ones are its components.
 * Where all components have the same codes, nothing would bring a wrong slot into step, and the
 * slot makes no difference: the cycle then has only one. */
struct mcu_cycle {
    int first, last;
};

struct tile_memory {
    hr_jpeg_codes codes[HR_JPEG_MAX_COMPONENTS];
    uint32_t words[STAGED_WORDS];
    border starts[CHUNKS];   /* from which each chunk was last decoded */
    border ends[CHUNKS];     /* and the result */
    uint16_t blocks[CHUNKS]; /* that end in it */
    uint8_t unsettled[CHUNKS];
    uint32_t unsettled_count;
    uint32_t ticket;
    uint64_t handover;
    bool may_catch_up;
};

struct tile_view {
    tile_memory *memory;
    mcu_cycle cycle;
    uint32_t first_bit; /* of the staged words, in the stream */
    uint32_t bits;      /* of the stream, among them */
    uint32_t own_chunk; /* the first after the warm-up */
    uint32_t end_chunk;
};

HR_DEVICE border make_border(uint32_t overhang, uint32_t coefficient, int slot) {
    border made;
    made.at = {(uint8_t)overhang, (uint8_t)coefficient, (int8_t)slot, 1};
    return made;
}

/* Calls on_block with the position at which each block ends, and gives the chunk's end. */
template <typename Callback>
HR_DEVICE border decode_chunk(const tile_view *tile, uint32_t chunk, border start,
                              Callback on_block) {
    uint32_t end = HR_MIN((chunk + 1) * CHUNK_BITS, tile->bits);
    bit_reader reader = reader_at(tile->memory->words, chunk * CHUNK_BITS + start.at.overhang);
    uint32_t coefficient = start.at.coefficient;
    int slot = start.at.slot;
    const hr_jpeg_codes *codes = &tile->memory->codes[HR_MAX(slot, 0)];
    const uint16_t *moves = coefficient == 0 ? codes->dc.short_steps : ac_moves(codes, coefficient);

    while (reader.position < end) {
        uint32_t window = peek(&reader);
        uint32_t move = look_up(moves, window);
        if (move == 0) {
            move = find_long_step(coefficient == 0 ? &codes->dc : &codes->ac, window);
        }
        skip(&reader, step_bits(move));
        coefficient += step_advance(move);
        moves = ac_moves(codes, coefficient);
        if (coefficient >= HR_JPEG_BLOCK_VALUES) {
            on_block(reader.position);
            coefficient = 0;
            slot = slot == tile->cycle.last ? tile->cycle.first : slot + 1;
            codes = &tile->memory->codes[HR_MAX(slot, 0)];
            moves = codes->dc.short_steps;
        }
    }
    return make_border(reader.position - end, coefficient, slot);
}

HR_DEVICE void count_blocks(const tile_view *tile, uint32_t chunk) {
    tile_memory *memory = tile->memory;
    uint32_t blocks = 0;
    memory->ends[chunk] =
        decode_chunk(tile, chunk, memory->starts[chunk], [&blocks](uint32_t) { blocks++; });
    memory->blocks[chunk] = blocks;
}

/* Decodes the chunks after `settled` until each starts where the one before it ends. Those that
 * need it go to the first threads, so that few warps stay busy. Gives the number of rounds. */
HR_DEVICE uint32_t settle(const tile_view *tile, uint32_t settled) {
    tile_memory *memory = tile->memory;
    uint32_t chunk = threadIdx.x;
    for (uint32_t rounds = 0;; rounds++) {
        if (threadIdx.x == 0) {
            memory->unsettled_count = 0;
        }
        __syncthreads();
        bool moved = chunk > settled && chunk < tile->end_chunk &&
                     memory->starts[chunk].word != memory->ends[chunk - 1].word;
        if (moved) {
            memory->starts[chunk] = memory->ends[chunk - 1];
            memory->unsettled[atomicAdd(&memory->unsettled_count, 1U)] = chunk;
        }
        uint32_t count = __syncthreads_count(moved);
        if (count == 0) {
            return rounds;
        }
        if (threadIdx.x < count) {
            count_blocks(tile, memory->unsettled[threadIdx.x]);
        }
    }
}

HR_DEVICE tile_view stage_tile(const hr_jpeg_gpu_job *job, uint32_t index, tile_memory *memory) {
    tile_view tile = {};
    tile.memory = memory;
    if (job->progress->codes_differ) {
        tile.cycle = {1 - hr_jpeg_luma_blocks(&job->header), job->header.component_count - 1};
    }
    tile.own_chunk = index == 0 ? 0 : HR_JPEG_WARM_UP_CHUNKS;
    tile.first_bit = index * HR_JPEG_LOCATE_TILE_WORDS * WORD_BITS - tile.own_chunk * CHUNK_BITS;
    uint32_t most_chunks = tile.own_chunk + CHUNKS - HR_JPEG_WARM_UP_CHUNKS;
    tile.bits = HR_MIN(job->progress->stream_bits - tile.first_bit, most_chunks * CHUNK_BITS);
    tile.end_chunk = HR_DIVIDE_UP(tile.bits, CHUNK_BITS);

    stage_tables(memory->codes, job->codes, job->header.component_count);
    const uint32_t *words = job->stream + tile.first_bit / WORD_BITS;
    uint32_t word_count = HR_DIVIDE_UP(tile.bits, WORD_BITS) + READER_WORDS;
    for (uint32_t i = threadIdx.x; i < word_count; i += CHUNKS) {
        memory->words[i] = words[i];
    }
    __syncthreads();
    return tile;
}

/* A handover is a border, which is never zero, above the number of blocks before it. */
HR_DEVICE uint64_t receive_handover(const hr_jpeg_gpu_job *job, uint32_t from,
                                    tile_memory *memory) {
    if (threadIdx.x == 0) {
        auto *handover = (unsigned long long *)&job->handovers[from];
        while ((memory->handover = atomicOr(handover, 0ULL)) == 0) {
            __nanosleep(POLL_NANOSECONDS);
        }
        memory->may_catch_up = atomicOr(&job->progress->catch_up_rounds, 0U) < MAX_CATCH_UP_ROUNDS;
    }
    __syncthreads();
    return memory->handover;
}

HR_DEVICE void send_handover(const hr_jpeg_gpu_job *job, uint32_t from, border end,
                             uint32_t blocks) {
    __threadfence(); /* the next tile reads catch_up_rounds */
    atomicExch((unsigned long long *)&job->handovers[from], (uint64_t)end.word << 32 | blocks);
}

/* Makes the tile start from `start`, and gives the number of rounds that this took. */
HR_DEVICE uint32_t catch_up(const tile_view *tile, border start) {
    if (threadIdx.x == 0) {
        tile->memory->ends[tile->own_chunk - 1] = start;
    }
    return settle(tile, tile->own_chunk - 1);
}

HR_DEVICE void write_positions(const hr_jpeg_gpu_job *job, const tile_view *tile, uint32_t block) {
    uint32_t block_count = job->located_mcus * hr_jpeg_mcu_blocks(&job->header);
    if (block >= block_count) {
        return;
    }
    uint32_t *positions = job->positions;
    decode_chunk(tile, threadIdx.x, tile->memory->starts[threadIdx.x], [&](uint32_t end) {
        if (++block <= block_count) {
            positions[block] = tile->first_bit + end;
        }
    });
}

HR_KERNEL(jpeg_locate, HR_JPEG_LOCATE_THREADS, hr_jpeg_params) {
    __shared__ tile_memory memory;
    /* Tiles go to blocks in the order that these start, so none waits for one that is yet to. */
    if (threadIdx.x == 0) {
        memory.ticket = atomicAdd(params.next_ticket, 1U);
    }
    __syncthreads();
    hr_tile in_run = hr_find_tile(params.tiles, memory.ticket);
    hr_tile place = params.runs[in_run.job];
    place.index += in_run.index;
    const hr_jpeg_gpu_job *job = &params.jobs[place.job];
    uint32_t stream_bits = job->progress->stream_bits;
    if (is_declined(job) || place.index * HR_JPEG_LOCATE_TILE_WORDS * WORD_BITS >= stream_bits) {
        return;
    }

    tile_view tile = stage_tile(job, place.index, &memory);
    uint32_t chunk = threadIdx.x;
    if (chunk < tile.end_chunk) {
        memory.starts[chunk] = make_border(0, 0, tile.cycle.first);
        count_blocks(&tile, chunk);
    }
    settle(&tile, 0);

    uint64_t handover = place.index > 0 ? receive_handover(job, place.index - 1, &memory) : 0;
    bool in_step = place.index == 0 || memory.may_catch_up;
    if (place.index > 0 && in_step) {
        border start;
        start.word = (uint32_t)(handover >> 32);
        uint32_t rounds = catch_up(&tile, start);
        if (threadIdx.x == 0 && rounds > 0) {
            atomicAdd(&job->progress->catch_up_rounds, rounds);
        }
    }

    bool is_own = chunk >= tile.own_chunk && chunk < tile.end_chunk;
    hr_scanned<uint32_t> blocks =
        hr_block_scan<CHUNKS, uint32_t>(is_own ? memory.blocks[chunk] : 0);
    uint32_t earlier_blocks = (uint32_t)handover;
    if (threadIdx.x == 0) {
        send_handover(job, place.index, memory.ends[tile.end_chunk - 1],
                      earlier_blocks + blocks.total);
        if (in_step) {
            atomicMax(&job->progress->blocks_found, earlier_blocks + blocks.total);
        }
    }
    if (is_own && in_step) {
        write_positions(job, &tile, earlier_blocks + blocks.before);
    }
}
