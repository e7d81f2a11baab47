/* Runs kernels: blocks in index order, one at a time, and the threads of a block as fibers. */
#ifndef HR_EMULATOR_GRID_H
#define HR_EMULATOR_GRID_H

#include <cstdint>

namespace emulator {

constexpr unsigned WARP_SIZE = 32;
constexpr unsigned MAX_THREADS = 1024;
constexpr uint8_t POISON = 0xA5;

struct Extent {
    unsigned x, y, z;
};

/* Where the running thread is. */
extern Extent thread_index, block_index, block_size, grid_size;

struct Kernel {
    /* Adds the kernel to those that find_kernel() knows. */
    Kernel(const char *name, unsigned threads, void (*body)(const void *params)) noexcept;

    const char *name;
    unsigned threads;
    void (*body)(const void *params);
    const Kernel *next;
};

/* Null unless exactly one kernel has the name. */
const Kernel *find_kernel(const char *name);

/* Gives the reason that the kernel could not finish, or null. Any thread may call it. */
const char *run_grid(const Kernel &kernel, unsigned blocks, const void *params);

/* The rest is for kernels. A thread that has exited is never waited for. */

struct BlockVotes {
    unsigned yes, voters;
};
BlockVotes block_barrier(bool vote);

struct WarpResult {
    uint64_t value;  /* of the source lane; poison if that lane took no part */
    unsigned yes;    /* the lanes that gave a value other than 0 */
    unsigned voters; /* the lanes that took part */
};
WarpResult warp_exchange(unsigned mask, uint64_t value, unsigned source_lane);

/* Lets the block's other threads run. */
void pause();

/* Fails the launch. */
[[noreturn]] void fault(const char *reason);

} // namespace emulator

#endif
