/* The driver's functions, for one GPU whose memory is the host's. Work completes at once. */
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "device/driver.h"
#include "grid.h"

#pragma GCC visibility push(default)
extern "C" {
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DECLARE(name, symbol, parameters) int symbol parameters;
HR_DRIVER_FUNCTIONS(DECLARE)

/* For the tests that play a framework. */
int cuStreamBeginCapture_v2(void *stream, int mode);
int cuStreamEndCapture(void *stream, void **graph);

/* Lets a test tell this library from the real driver. */
extern const int headrace_emulator = 1;
}
#pragma GCC visibility pop

namespace {

/* The real driver's numbers. */
enum Result : uint16_t {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    INVALID_HANDLE = 400,
    NOT_FOUND = 500,
    LAUNCH_FAILED = 719,
    CAPTURE_UNSUPPORTED = 900,
    CAPTURE_INVALIDATED = 901,
};

constexpr size_t ALIGNMENT = 256;
constexpr size_t MAX_ALLOCATION = size_t{4} << 30;
constexpr uintptr_t LAST_BUILT_IN_STREAM = 2;
constexpr int CAPTURE_GLOBAL = 0;

enum class Kind : uint8_t {
    DEVICE_MEMORY,
    PINNED_MEMORY,
    STREAM,
    EVENT,
};

/* Everything that the driver has handed out and not taken back. */
class Resources {
  public:
    bool create(Kind kind, size_t size, void **resource) {
        if (size > MAX_ALLOCATION || posix_memalign(resource, ALIGNMENT, size) != 0) {
            return false;
        }
        memset(*resource, emulator::POISON, size);
        std::lock_guard<std::mutex> lock(mutex);
        entries[(uintptr_t)*resource] = {kind, size};
        return true;
    }

    bool has(Kind kind, const void *resource) {
        std::lock_guard<std::mutex> lock(mutex);
        auto found = entries.find((uintptr_t)resource);
        return found != entries.end() && found->second.kind == kind;
    }

    void destroy(void *resource) {
        std::lock_guard<std::mutex> lock(mutex);
        entries.erase((uintptr_t)resource);
        free(resource);
    }

    /* Whether the range starts inside an allocation and ends outside it. */
    bool overruns(const void *start, size_t size) {
        std::lock_guard<std::mutex> lock(mutex);
        auto found = entries.upper_bound((uintptr_t)start);
        if (found == entries.begin()) {
            return false;
        }
        --found;
        size_t offset = (uintptr_t)start - found->first;
        return offset < found->second.size && size > found->second.size - offset;
    }

  private:
    struct Entry {
        Kind kind;
        size_t size;
    };
    std::mutex mutex;
    std::map<uintptr_t, Entry> entries;
};

/* Never destroyed: other threads may still call the driver while the process exits. */
Resources &resources() {
    static auto *instance = new Resources;
    return *instance;
}

std::atomic<bool> initialized;
char primary_context;
thread_local int context_depth;

/* Of one stream at a time. It records nothing. */
std::atomic<bool> is_capturing_globally, is_capture_spoilt;
thread_local int capture_mode = CAPTURE_GLOBAL;

/* The cause of the thread's last failure, which says more than the real driver would. */
thread_local char failure_text[256];

int fail(Result result, const std::string &cause) {
    snprintf(failure_text, sizeof failure_text, "%s (GPU emulator)", cause.c_str());
    return result;
}

#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (int failure = (call)) {                                                                \
            return failure;                                                                        \
        }                                                                                          \
    } while (0)

int need_init() {
    return initialized ? SUCCESS : fail(NOT_INITIALIZED, "cuInit has not succeeded");
}

int need_device(int device) {
    TRY(need_init());
    return device == 0 ? SUCCESS : fail(INVALID_DEVICE, "invalid device ordinal");
}

int need_context() {
    return context_depth > 0 ? SUCCESS : fail(INVALID_CONTEXT, "no context is current");
}

int need_resource(Kind kind, const void *resource) {
    TRY(need_context());
    return resources().has(kind, resource) ? SUCCESS : fail(INVALID_HANDLE, "invalid handle");
}

int need_stream(const void *stream) {
    bool built_in = (uintptr_t)stream <= LAST_BUILT_IN_STREAM;
    return built_in ? need_context() : need_resource(Kind::STREAM, stream);
}

/* For the calls that allocate, free or wait. */
int need_no_capture() {
    if (is_capturing_globally && capture_mode == CAPTURE_GLOBAL) {
        is_capture_spoilt = true;
        return fail(CAPTURE_UNSUPPORTED, "not permitted while a stream is being captured");
    }
    return SUCCESS;
}

int create(Kind kind, size_t size, void **resource) {
    TRY(need_context());
    if (size == 0) {
        return fail(INVALID_VALUE, "an allocation of no bytes");
    }
    return resources().create(kind, size, resource) ? SUCCESS
                                                    : fail(OUT_OF_MEMORY, "out of memory");
}

int destroy(Kind kind, void *resource) {
    TRY(need_resource(kind, resource));
    resources().destroy(resource);
    return SUCCESS;
}

/* Shows which kernels the tests reach, and with which test. */
void note_launch(const char *kernel) {
    static const char *const path = getenv("HEADRACE_EMULATOR_LAUNCHES");
    if (path) {
        const char *test = getenv("PYTEST_CURRENT_TEST");
        std::ofstream(path, std::ios::app) << kernel << ' ' << (test ? test : "") << '\n';
    }
}

} // namespace

int cuInit(unsigned /*flags*/) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (visible && (visible[0] == '\0' || visible[0] == '-')) {
        return fail(NO_DEVICE, "no CUDA-capable device is detected");
    }
    initialized = true;
    return SUCCESS;
}

int cuGetErrorString(int result, const char **text) {
    *text = result == SUCCESS ? "no error" : failure_text;
    return SUCCESS;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return need_init();
}

int cuDeviceGet(int *device, int ordinal) {
    *device = ordinal;
    return need_device(ordinal);
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    *context = &primary_context;
    return need_device(device);
}

int cuCtxGetDevice(int *device) {
    *device = 0;
    return need_context();
}

int cuCtxPushCurrent_v2(void *context) {
    if (context != &primary_context) {
        return fail(INVALID_CONTEXT, "invalid context");
    }
    context_depth++;
    return SUCCESS;
}

int cuCtxPopCurrent_v2(void **context) {
    TRY(need_context());
    context_depth--;
    if (context) {
        *context = &primary_context;
    }
    return SUCCESS;
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
    TRY(need_init());
    std::swap(*mode, capture_mode);
    return SUCCESS;
}

int cuStreamBeginCapture_v2(void *stream, int mode) {
    TRY(need_resource(Kind::STREAM, stream));
    is_capture_spoilt = false;
    is_capturing_globally = mode == CAPTURE_GLOBAL;
    return SUCCESS;
}

int cuStreamEndCapture(void *stream, void **graph) {
    TRY(need_resource(Kind::STREAM, stream));
    is_capturing_globally = false;
    *graph = nullptr;
    return is_capture_spoilt ? fail(CAPTURE_INVALIDATED, "the capture was spoilt") : SUCCESS;
}

int cuModuleLoadData(void **module, const void *image) {
    *module = const_cast<void *>(image);
    return need_context();
}

int cuModuleGetFunction(void **function, void * /*module*/, const char *name) {
    TRY(need_context());
    *function = const_cast<emulator::Kernel *>(emulator::find_kernel(name));
    if (!*function) {
        return fail(NOT_FOUND, std::string("no kernel, or more than one, is called ") + name);
    }
    return SUCCESS;
}

int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                   unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                   void *stream, void **params, void **extra) {
    TRY(need_stream(stream));
    const auto &kernel = *static_cast<const emulator::Kernel *>(function);
    std::string prefix = std::string("kernel ") + kernel.name + ": ";
    if (grid_x == 0 || grid_x > INT32_MAX || grid_y != 1 || grid_z != 1) {
        return fail(INVALID_VALUE, prefix + "the grid must have 1 to 2^31-1 blocks in a row");
    }
    if (block_x != kernel.threads || block_y != 1 || block_z != 1) {
        return fail(INVALID_VALUE, prefix + "the block size differs from that in HR_KERNEL");
    }
    if (shared_bytes != 0 || !params || extra) {
        return fail(INVALID_VALUE, prefix + "it takes one argument and no dynamic shared memory");
    }
    note_launch(kernel.name);
    const char *failure = emulator::run_grid(kernel, grid_x, params[0]);
    return failure ? fail(LAUNCH_FAILED, prefix + failure) : SUCCESS;
}

int cuMemAlloc_v2(void **memory, size_t size) {
    TRY(need_no_capture());
    return create(Kind::DEVICE_MEMORY, size, memory);
}

int cuMemFree_v2(void *memory) {
    TRY(need_no_capture());
    return destroy(Kind::DEVICE_MEMORY, memory);
}

int cuMemHostAlloc(void **memory, size_t size, unsigned /*flags*/) {
    TRY(need_no_capture());
    return create(Kind::PINNED_MEMORY, size, memory);
}

int cuMemFreeHost(void *memory) {
    TRY(need_no_capture());
    return destroy(Kind::PINNED_MEMORY, memory);
}

int cuMemHostRegister_v2(void * /*memory*/, size_t /*size*/, unsigned /*flags*/) {
    TRY(need_no_capture());
    return need_context();
}

int cuMemHostUnregister(void * /*memory*/) {
    TRY(need_no_capture());
    return need_context();
}

int cuMemcpyAsync(void *to, const void *from, size_t size, void *stream) {
    TRY(need_stream(stream));
    if (size == 0) {
        return SUCCESS;
    }
    if (resources().overruns(to, size) || resources().overruns(from, size)) {
        return fail(INVALID_VALUE, "a copy runs past the end of an allocation");
    }
    memcpy(to, from, size);
    return SUCCESS;
}

int cuStreamCreate(void **stream, unsigned /*flags*/) {
    return create(Kind::STREAM, 1, stream);
}

int cuStreamDestroy_v2(void *stream) {
    return destroy(Kind::STREAM, stream);
}

int cuStreamSynchronize(void *stream) {
    TRY(need_no_capture());
    return need_stream(stream);
}

int cuStreamWaitEvent(void *stream, void *event, unsigned /*flags*/) {
    TRY(need_stream(stream));
    return need_resource(Kind::EVENT, event);
}

int cuEventCreate(void **event, unsigned /*flags*/) {
    return create(Kind::EVENT, 1, event);
}

int cuEventDestroy_v2(void *event) {
    return destroy(Kind::EVENT, event);
}

int cuEventRecord(void *event, void *stream) {
    TRY(need_stream(stream));
    return need_resource(Kind::EVENT, event);
}

// Work is done as it is queued, and is not timed.
int cuEventElapsedTime(float *milliseconds, void *begin, void *end) {
    TRY(need_resource(Kind::EVENT, begin));
    *milliseconds = 0;
    return need_resource(Kind::EVENT, end);
}

int cuEventSynchronize(void *event) {
    TRY(need_no_capture());
    return need_resource(Kind::EVENT, event);
}
