#include "grid.h"

#include <cstring>
#include <mutex>

#include "fiber.h"

namespace emulator {

Extent thread_index, block_index, block_size, grid_size;

namespace {

constexpr uint64_t POISON_WORD = POISON * 0x0101010101010101ULL;
constexpr unsigned MAX_PAUSES = 1 << 24;

struct Thread {
    Fiber fiber;
    bool at_barrier;
    /* What it gave to warp_exchange(), and gets back. */
    unsigned mask;
    unsigned source_lane;
    uint64_t value;
    WarpResult result;
};

struct Warp {
    unsigned alive, waiting; /* one bit for each lane */
};

/* The threads that can run. Unlike std::deque, it needs no destructor at exit. */
class ReadyQueue {
  public:
    bool empty() const {
        return front == back;
    }
    void push_front(unsigned thread) {
        slots[--front % MAX_THREADS] = thread;
    }
    void push_back(unsigned thread) {
        slots[back++ % MAX_THREADS] = thread;
    }
    unsigned pop_front() {
        return slots[front++ % MAX_THREADS];
    }
    void clear() {
        front = back;
    }

  private:
    unsigned slots[MAX_THREADS] = {};
    unsigned front = 0;
    unsigned back = 0;
};

struct Block {
    const Kernel *kernel;
    const void *params;
    unsigned alive;
    unsigned pauses;
    BlockVotes arriving, released;
    Warp warps[MAX_THREADS / WARP_SIZE];
    const char *failure;
};

const Kernel *all_kernels;

std::mutex launch_mutex; /* guards the rest, and the kernels' shared memory */
Fiber host;
Thread threads[MAX_THREADS];
ReadyQueue ready;
Block block;

/* Odd blocks run their threads backwards, so that a missing barrier shows in either direction. */
unsigned thread_in_turn(unsigned turn) {
    return block_index.x % 2 == 0 ? turn : block_size.x - 1 - turn;
}

Fiber &take_next_fiber() {
    if (!ready.empty()) {
        thread_index.x = ready.pop_front();
        return threads[thread_index.x].fiber;
    }
    if (block.alive > 0) {
        block.failure = "deadlock: every thread waits at a barrier that the others do not reach";
    }
    return host;
}

void suspend() {
    Fiber &self = threads[thread_index.x].fiber;
    Fiber &next = take_next_fiber();
    if (&next != &self) {
        self.switch_to(next);
    }
}

void release_barrier_if_full() {
    if (block.arriving.voters == 0 || block.arriving.voters < block.alive) {
        return;
    }
    block.released = block.arriving;
    block.arriving = {};
    for (unsigned turn = 0; turn < block_size.x; turn++) {
        unsigned index = thread_in_turn(turn);
        if (threads[index].at_barrier) {
            threads[index].at_barrier = false;
            ready.push_back(index);
        }
    }
}

bool has_lane(unsigned mask, unsigned lane) {
    return (mask >> lane & 1) != 0;
}

void release_lanes_if_full(unsigned warp_index, unsigned mask) {
    Warp &warp = block.warps[warp_index];
    unsigned voters = mask & warp.alive;
    if ((warp.waiting & voters) != voters) {
        return;
    }
    unsigned first = warp_index * WARP_SIZE;
    unsigned yes = 0;
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) {
        if (!has_lane(voters, lane)) {
            continue;
        }
        if (threads[first + lane].mask != mask) {
            return;
        }
        yes |= threads[first + lane].value != 0 ? 1U << lane : 0;
    }
    warp.waiting &= ~voters;
    /* At the front of the queue, the warp runs as far ahead of the others as hardware could. */
    for (unsigned turn = 0; turn < WARP_SIZE; turn++) {
        unsigned lane = block_index.x % 2 == 0 ? WARP_SIZE - 1 - turn : turn;
        if (has_lane(voters, lane)) {
            Thread &thread = threads[first + lane];
            bool defined = has_lane(voters, thread.source_lane);
            uint64_t value = defined ? threads[first + thread.source_lane].value : POISON_WORD;
            thread.result = {value, yes, voters};
            ready.push_front(first + lane);
        }
    }
}

void retire(unsigned index) {
    unsigned warp_index = index / WARP_SIZE;
    Warp &warp = block.warps[warp_index];
    warp.alive &= ~(1U << index % WARP_SIZE);
    block.alive--;
    for (unsigned lane = 0; lane < WARP_SIZE && warp.waiting != 0; lane++) {
        if (has_lane(warp.waiting, lane)) {
            release_lanes_if_full(warp_index, threads[warp_index * WARP_SIZE + lane].mask);
        }
    }
    release_barrier_if_full();
}

void thread_main() {
    unsigned index = thread_index.x;
    block.kernel->body(block.params);
    retire(index);
    threads[index].fiber.exit_to(take_next_fiber());
}

void run_block(const Kernel &kernel, const void *params) {
    block = {};
    block.kernel = &kernel;
    block.params = params;
    block.alive = kernel.threads;
    ready.clear();
    for (unsigned turn = 0; turn < kernel.threads; turn++) {
        unsigned index = thread_in_turn(turn);
        threads[index].fiber.reset(thread_main);
        threads[index].at_barrier = false;
        block.warps[index / WARP_SIZE].alive |= 1U << index % WARP_SIZE;
        ready.push_back(index);
    }
    host.switch_to(take_next_fiber());
}

} // namespace

Kernel::Kernel(const char *kernel_name, unsigned kernel_threads,
               void (*kernel_body)(const void *params)) noexcept
    : name(kernel_name), threads(kernel_threads), body(kernel_body), next(all_kernels) {
    all_kernels = this;
}

const Kernel *find_kernel(const char *name) {
    const Kernel *found = nullptr;
    for (const Kernel *kernel = all_kernels; kernel; kernel = kernel->next) {
        if (strcmp(kernel->name, name) == 0) {
            if (found) {
                return nullptr;
            }
            found = kernel;
        }
    }
    return found;
}

const char *run_grid(const Kernel &kernel, unsigned blocks, const void *params) {
    std::lock_guard<std::mutex> lock(launch_mutex);
    grid_size = {blocks, 1, 1};
    block_size = {kernel.threads, 1, 1};
    for (block_index.x = 0; block_index.x < blocks; block_index.x++) {
        run_block(kernel, params);
        if (block.failure) {
            return block.failure;
        }
    }
    return nullptr;
}

BlockVotes block_barrier(bool vote) {
    threads[thread_index.x].at_barrier = true;
    block.arriving.voters++;
    block.arriving.yes += vote ? 1 : 0;
    release_barrier_if_full();
    suspend();
    return block.released;
}

WarpResult warp_exchange(unsigned mask, uint64_t value, unsigned source_lane) {
    unsigned warp_index = thread_index.x / WARP_SIZE;
    unsigned lane = thread_index.x % WARP_SIZE;
    if (!has_lane(mask, lane)) {
        fault("a warp function's mask leaves out the lane that calls it");
    }
    Thread &self = threads[thread_index.x];
    self.mask = mask;
    self.value = value;
    self.source_lane = source_lane;
    block.warps[warp_index].waiting |= 1U << lane;
    release_lanes_if_full(warp_index, mask);
    suspend();
    return self.result;
}

void pause() {
    if (++block.pauses > MAX_PAUSES) {
        fault("deadlock: a thread polls for something that never comes");
    }
    ready.push_back(thread_index.x);
    suspend();
}

void fault(const char *reason) {
    block.failure = reason;
    threads[thread_index.x].fiber.exit_to(host);
}

} // namespace emulator
