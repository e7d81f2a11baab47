/* The emulator must do what hardware does, and refuse what hardware would get wrong. */
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cuda.h"
#include "device/driver.h"

#define CHECK(claim)                                                                               \
    do {                                                                                           \
        if (!(claim)) {                                                                            \
            fprintf(stderr, "line %d: failed: %s\n", __LINE__, #claim);                            \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DECLARE(name, symbol, parameters) extern "C" int symbol parameters;
HR_DRIVER_FUNCTIONS(DECLARE)

constexpr unsigned THREADS = 96;
constexpr unsigned BLOCKS = 2;
constexpr unsigned ALL = ~0U;

struct Params {
    uint8_t *memory;
};

HR_KERNEL(barriers, THREADS, Params) {
    __shared__ unsigned values[THREADS];
    values[threadIdx.x] = threadIdx.x + blockIdx.x;
    __syncthreads();
    CHECK(values[THREADS - 1 - threadIdx.x] == THREADS - 1 - threadIdx.x + blockIdx.x);
    CHECK(__syncthreads_count(threadIdx.x % 3 == 0) == THREADS / 3);
    if (threadIdx.x >= 40) {
        return;
    }
    CHECK(__syncthreads_and(1) && !__syncthreads_and(threadIdx.x != 7));
    CHECK(__syncthreads_or(threadIdx.x == 7) && !__syncthreads_or(0));
}

HR_KERNEL(shuffles, THREADS, Params) {
    unsigned lane = threadIdx.x % 32;
    CHECK(__shfl_sync(ALL, threadIdx.x, 5) == threadIdx.x - lane + 5);
    CHECK(__shfl_sync(ALL, lane, 9, 8) == lane / 8 * 8 + 1);
    CHECK(__shfl_up_sync(ALL, lane, 3) == (lane < 3 ? lane : lane - 3));
    CHECK(__shfl_down_sync(ALL, lane, 1, 16) == (lane % 16 == 15 ? lane : lane + 1));
    CHECK(__shfl_xor_sync(ALL, (uint64_t)lane << 40, 2) == (uint64_t)(lane ^ 2) << 40);
    unsigned half = lane % 2 == 0 ? 0x55555555 : 0xAAAAAAAA;
    CHECK(__ballot_sync(half, lane < 8) == (half & 0xFF));
    if (lane >= 20) {
        return;
    }
    CHECK(__ballot_sync(ALL, 1) == 0xFFFFF && __all_sync(ALL, 1) && !__any_sync(ALL, 0));
    CHECK(__shfl_sync(ALL, lane, 25) == emulator::POISON * 0x01010101U);
}

HR_KERNEL(deadlock, THREADS, Params) {
    if (threadIdx.x == 0) {
        __syncwarp();
    }
    __syncthreads();
}

HR_KERNEL(copy_vector, THREADS, Params) {
    uint4 *vectors = (uint4 *)params.memory;
    vectors[0] = vectors[1];
}

static int launch(const char *name, Params params = {}, unsigned threads = THREADS) {
    void *function = nullptr;
    CHECK(cuModuleGetFunction(&function, nullptr, name) == 0);
    void *arguments[] = {&params};
    return cuLaunchKernel(function, BLOCKS, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
}

static bool fails_with(int result, const char *cause) {
    const char *text = nullptr;
    return result != 0 && cuGetErrorString(result, &text) == 0 && strstr(text, cause);
}

static bool traps(const char *name, Params params) {
    pid_t child = fork();
    if (child == 0) {
        rlimit no_core_file = {};
        setrlimit(RLIMIT_CORE, &no_core_file);
        _exit(launch(name, params));
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child);
    return WIFSIGNALED(status) && (WTERMSIG(status) == SIGILL || WTERMSIG(status) == SIGTRAP);
}

static void test_driver() {
    constexpr size_t SIZE = 64;
    void *context = nullptr;
    void *memory = nullptr;
    CHECK(cuInit(0) == 0 && cuDevicePrimaryCtxRetain(&context, 0) == 0);
    CHECK(fails_with(cuMemAlloc_v2(&memory, SIZE), "no context"));
    CHECK(cuCtxPushCurrent_v2(context) == 0 && cuMemAlloc_v2(&memory, SIZE) == 0);

    uint8_t copy[SIZE + 1] = {};
    CHECK(cuMemcpyAsync(copy, memory, SIZE, nullptr) == 0 && copy[SIZE - 1] == emulator::POISON);
    CHECK(fails_with(cuMemcpyAsync(copy, memory, SIZE + 1, nullptr), "past the end"));
    CHECK(launch("copy_vector", {(uint8_t *)memory}) == 0);
    CHECK(traps("copy_vector", {(uint8_t *)memory + 8}));
    CHECK(cuMemFree_v2(memory) == 0 && fails_with(cuMemFree_v2(memory), "invalid handle"));
}

static void test_kernels() {
    CHECK(fails_with(launch("barriers", {}, THREADS - 32), "block size"));
    CHECK(fails_with(launch("deadlock"), "deadlock"));
    CHECK(launch("barriers") == 0);
    CHECK(launch("shuffles") == 0);
}

static void test_intrinsics() {
    CHECK(__byte_perm(0x33221100, 0x77665544, 0x0527) == 0x00552277);
    CHECK(__funnelshift_l(0xAB000000, 0x12, 40) == 0x12AB);
    CHECK(__funnelshift_rc(1, 2, 40) == 2);
    CHECK(__vcmpeq4(0xFF00FF01, ALL) == 0xFF00FF00);
    CHECK(__dp4a(0x01FF0203, 0x04050607, 1) == 1 + 4 - 5 + 12 + 21);
    CHECK(__dp2a_hi(0x0100FFFF, 0x02030000, 0) == 256 * 2 - 3);
    CHECK(__clz(0) == 32 && __ffs(8) == 4 && __brev(6) == 0x60000000);
    CHECK(__float2int_rn(2.5F) == 2 && __float2int_rn(1e20F) == INT32_MAX);
}

int main() {
    unsetenv("CUDA_VISIBLE_DEVICES");
    test_driver();
    test_kernels();
    test_intrinsics();
    return 0;
}
