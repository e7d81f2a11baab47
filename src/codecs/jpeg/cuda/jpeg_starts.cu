/* Gives each block of the region its start: the position of its AC values, and its DC value. */
#include "codecs/jpeg/cuda/huffman.cuh"
#include "codecs/jpeg/cuda/verdict.cuh"
#include "device/scan.cuh"

#define SECTOR_BITS 256
#define PREFETCHED_SECTORS 8

struct mcu_place {
    int32_t y, x;
};

HR_DEVICE mcu_place place_of(const hr_jpeg_header *header, uint32_t mcu) {
    uint32_t across = hr_jpeg_mcus_across(header);
    return {(int32_t)(mcu / across), (int32_t)(mcu % across)};
}

HR_DEVICE int blocks_of(const hr_jpeg_header *header, int component) {
    if (component >= header->component_count) {
        return 0;
    }
    return component == 0 ? hr_jpeg_luma_blocks(header) : 1;
}

/* `index` counts the component's blocks within the MCU. */
HR_DEVICE void record_start(const hr_jpeg_gpu_job *job, mcu_place mcu, int component, int index,
                            hr_jpeg_block_start start) {
    const hr_jpeg_plane *plane = &job->planes[component];
    int32_t y = mcu.y;
    int32_t x = mcu.x;
    if (component == 0) {
        bool two_across = job->header.luma_across == 2;
        y = y * job->header.luma_down + (two_across ? index / 2 : index);
        x = two_across ? 2 * x + index % 2 : x;
    }
    uint32_t row = y - plane->blocks.y;
    uint32_t column = x - plane->blocks.x;
    if (row < (uint32_t)plane->blocks.height && column < (uint32_t)plane->blocks.width) {
        plane->starts[row * plane->blocks.width + column] = start;
    }
}

/* Calls on_block(component, index, position, difference) for the blocks of a located MCU. */
template <typename Callback>
HR_DEVICE void read_differences(const hr_jpeg_gpu_job *job, uint32_t mcu, Callback on_block) {
    uint32_t block = mcu * hr_jpeg_mcu_blocks(&job->header);
#pragma unroll
    for (int component = 0; component < HR_JPEG_MAX_COMPONENTS; component++) {
        for (int index = 0; index < blocks_of(&job->header, component); index++, block++) {
            bit_reader reader = reader_at(job->stream, block == 0 ? 0 : job->positions[block]);
            int32_t difference = read_dc_difference(&reader, &job->codes[component].dc);
            on_block(component, index, reader.position, difference);
        }
    }
}

/* `dc` holds the predictors that the MCU starts with. */
HR_DEVICE void record_mcu(const hr_jpeg_gpu_job *job, uint32_t mcu,
                          int32_t dc[HR_JPEG_MAX_COMPONENTS]) {
    if (job->found_entries && mcu % HR_JPEG_ENTRY_MCUS == 0) {
        uint32_t position = mcu == 0 ? 0 : job->positions[mcu * hr_jpeg_mcu_blocks(&job->header)];
        if (!hr_jpeg_entry_pack(position, dc, &job->found_entries[mcu / HR_JPEG_ENTRY_MCUS])) {
            atomicOr(&job->outcome->flags, (uint32_t)HR_JPEG_NO_ENTRIES);
        }
    }
    mcu_place place = place_of(&job->header, mcu);
    read_differences(job, mcu,
                     [&](int component, int index, uint32_t position, int32_t difference) {
                         dc[component] = (int32_t)((uint32_t)dc[component] + difference);
                         record_start(job, place, component, index, {position, dc[component]});
                     });
}

/* A block for each image, and a thread for each MCU. Sums wrap, as damaged data may overflow. */
HR_KERNEL(jpeg_sum_dc, HR_JPEG_SUM_DC_THREADS, hr_jpeg_params) {
    const hr_jpeg_gpu_job *job = &params.jobs[hr_find_tile(params.tiles, blockIdx.x).job];
    uint32_t block_count = job->located_mcus * hr_jpeg_mcu_blocks(&job->header);
    if (job->progress->blocks_found < block_count ||
        job->positions[block_count] > job->progress->stream_bits) {
        decline(job);
        return;
    }

    uint32_t earlier[HR_JPEG_MAX_COMPONENTS] = {};
    for (uint32_t first = 0; first < job->located_mcus; first += HR_JPEG_SUM_DC_THREADS) {
        uint32_t mcu = first + threadIdx.x;
        uint32_t sums[HR_JPEG_MAX_COMPONENTS] = {};
        if (mcu < job->located_mcus) {
            read_differences(job, mcu, [&sums](int component, int, uint32_t, int32_t difference) {
                sums[component] += difference;
            });
        }
        int32_t dc[HR_JPEG_MAX_COMPONENTS];
#pragma unroll
        for (int component = 0; component < HR_JPEG_MAX_COMPONENTS; component++) {
            hr_scanned<uint32_t> scanned = hr_block_scan<HR_JPEG_SUM_DC_THREADS>(sums[component]);
            dc[component] = (int32_t)(earlier[component] + scanned.before);
            earlier[component] += scanned.total;
        }
        if (mcu < job->located_mcus) {
            record_mcu(job, mcu, dc);
        }
    }
}

/* Threads are dealt out by rows of the region. A segment that meets several goes to the first. */
HR_DEVICE bool choose_segment(const hr_jpeg_gpu_job *job, uint32_t thread, uint32_t *segment) {
    uint32_t row = thread / job->segments_across;
    uint32_t across = hr_jpeg_mcus_across(&job->header);
    uint32_t first_mcu = (job->mcus.y + row) * across + job->mcus.x;
    uint32_t last_mcu = first_mcu + job->mcus.width - 1;
    *segment = first_mcu / job->segment_mcus + thread % job->segments_across;
    bool is_taken = row > 0 && *segment <= (last_mcu - across) / job->segment_mcus;
    return row < (uint32_t)job->mcus.height && *segment <= last_mcu / job->segment_mcus &&
           !is_taken;
}

struct walker {
    uint32_t position;
    uint32_t limit; /* that no block of the segment may pass */
    int32_t dc[HR_JPEG_MAX_COMPONENTS];
};

HR_DEVICE walker start_of(const hr_jpeg_gpu_job *job, uint32_t segment) {
    if (!job->entries) {
        return {job->interval_starts[segment], job->interval_starts[segment + 1], {}};
    }
    hr_jpeg_entry entry = job->entries[segment - job->first_entry];
    return {hr_jpeg_entry_position(entry),
            job->progress->stream_bits,
            {hr_jpeg_entry_dc(entry, 0), hr_jpeg_entry_dc(entry, 1), hr_jpeg_entry_dc(entry, 2)}};
}

HR_DEVICE void skip_ac_values(bit_reader *reader, const hr_jpeg_codes *codes) {
    for (uint32_t coefficient = 1; coefficient < HR_JPEG_BLOCK_VALUES;) {
        uint32_t window = peek(reader);
        uint32_t move = look_up(ac_moves(codes, coefficient), window);
        if (move == 0) {
            move = find_long_step(&codes->ac, window);
        }
        skip(reader, step_bits(move));
        coefficient += step_advance(move);
    }
}

/* The threads of a warp read far apart, and would all wait whenever one reached a new sector. */
HR_DEVICE void prefetch_mcu(const uint32_t *stream, const walker *state) {
#pragma unroll
    for (uint32_t sector = 0; sector < PREFETCHED_SECTORS; sector++) {
        uint32_t position = HR_MIN(state->position + sector * SECTOR_BITS, state->limit);
        [[maybe_unused]] const uint32_t *word = stream + position / WORD_BITS;
#ifdef __CUDA_ARCH__
        asm volatile("prefetch.global.L1 [%0];" : : "l"(word));
#endif
    }
}

/* False where the data ends before the MCU does. */
HR_DEVICE bool walk_mcu(const hr_jpeg_gpu_job *job, const hr_jpeg_codes *codes, mcu_place place,
                        walker *state) {
    prefetch_mcu(job->stream, state);
    bit_reader reader = reader_at(job->stream, state->position);
#pragma unroll
    for (int component = 0; component < HR_JPEG_MAX_COMPONENTS; component++) {
        for (int index = 0; index < blocks_of(&job->header, component); index++) {
            state->dc[component] += read_dc_difference(&reader, &codes[component].dc);
            record_start(job, place, component, index, {reader.position, state->dc[component]});
            skip_ac_values(&reader, &codes[component]);
            if (reader.position > state->limit) {
                return false;
            }
        }
    }
    state->position = reader.position;
    return true;
}

/* False for damage, and for an entry point that does not lead to the next. */
HR_DEVICE bool walk_segment(const hr_jpeg_gpu_job *job, const hr_jpeg_codes *codes,
                            uint32_t segment) {
    int32_t across = hr_jpeg_mcus_across(&job->header);
    uint32_t mcu_count = across * hr_jpeg_mcus_down(&job->header);
    uint32_t first = segment * job->segment_mcus;
    uint32_t end = HR_MIN(first + job->segment_mcus, mcu_count);
    walker state = start_of(job, segment);
    if (state.position > state.limit) {
        return false;
    }
    mcu_place place = place_of(&job->header, first);
    for (uint32_t mcu = first; mcu < end; mcu++) {
        if (!walk_mcu(job, codes, place, &state)) {
            return false;
        }
        if (++place.x == across) {
            place = {place.y + 1, 0};
        }
    }
    if (!job->entries || end == mcu_count) {
        return true;
    }
    hr_jpeg_entry reached = 0;
    return hr_jpeg_entry_pack(state.position, state.dc, &reached) &&
           reached == job->entries[segment + 1 - job->first_entry];
}

HR_KERNEL(jpeg_walk, HR_JPEG_WALK_THREADS, hr_jpeg_params) {
    __shared__ hr_jpeg_codes codes[HR_JPEG_MAX_COMPONENTS];
    hr_tile tile = hr_find_tile(params.tiles, blockIdx.x);
    const hr_jpeg_gpu_job *job = &params.jobs[tile.job];
    stage_tables(codes, job->codes, job->header.component_count);
    __syncthreads();

    uint32_t segment = 0;
    bool has_work = choose_segment(job, tile.index * HR_JPEG_WALK_THREADS + threadIdx.x, &segment);
    if (has_work && !is_declined(job) && !walk_segment(job, codes, segment)) {
        decline(job);
    }
}
