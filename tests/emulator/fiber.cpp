#include "fiber.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/mman.h>

/* These are present only under AddressSanitizer, which must be told of each change of stack. */
extern "C" {
[[gnu::weak]] void __sanitizer_start_switch_fiber(void **state, const void *stack, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void *state, const void **stack, size_t *size);
}

/* Pushes the registers that a call must keep, stores the stack pointer in `save`, then pops the
 * same registers from `restore` and returns on that stack. */
extern "C" [[gnu::visibility("hidden")]] void emulator_swap_stacks(void **save, void *restore);

#if defined(__x86_64__)
constexpr size_t FRAME_WORDS = 8;
constexpr size_t RETURN_ADDRESS_WORD = 6;
asm(R"(
    .pushsection .text
emulator_swap_stacks:
    .irp name, rbx, rbp, r12, r13, r14, r15
    push %\name
    .endr
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .irp name, r15, r14, r13, r12, rbp, rbx
    pop %\name
    .endr
    ret
    .popsection
)");
#elif defined(__aarch64__)
constexpr size_t FRAME_WORDS = 20;
constexpr size_t RETURN_ADDRESS_WORD = 0;
asm(R"(
    .pushsection .text
    .macro each_pair instruction
    \instruction x30, x29, [sp, 0]
    \instruction x28, x27, [sp, 16]
    \instruction x26, x25, [sp, 32]
    \instruction x24, x23, [sp, 48]
    \instruction x22, x21, [sp, 64]
    \instruction x20, x19, [sp, 80]
    \instruction d15, d14, [sp, 96]
    \instruction d13, d12, [sp, 112]
    \instruction d11, d10, [sp, 128]
    \instruction d9, d8, [sp, 144]
    .endm
    .balign 4
emulator_swap_stacks:
    sub sp, sp, 160
    each_pair stp
    mov x2, sp
    str x2, [x0]
    mov sp, x1
    each_pair ldp
    add sp, sp, 160
    ret
    .popsection
)");
#else
#error "The emulator runs on x86-64 and AArch64"
#endif

namespace emulator {
namespace {

constexpr size_t STACK_BYTES = 256 << 10;
constexpr size_t GUARD_BYTES = 64 << 10;

Fiber *leaving;
Fiber *entering;

void *map_stack() {
    void *memory = mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED || mprotect(memory, GUARD_BYTES, PROT_NONE) != 0) {
        perror("GPU emulator: no memory for a thread's stack");
        abort();
    }
    return static_cast<char *>(memory) + GUARD_BYTES;
}

/* Stacks of one size would all have their tops in the same few cache sets. */
size_t next_stack_size() {
    constexpr size_t STEP = 320;
    constexpr size_t STEPS = 64;
    static size_t count;
    return STACK_BYTES - STEP * (count++ % STEPS);
}

} // namespace

void Fiber::reset(void (*function)()) {
    if (!stack) {
        stack = map_stack();
        stack_size = next_stack_size();
    }
    void **frame = (void **)stack + stack_size / sizeof(void *) - FRAME_WORDS;
    memset((void *)frame, 0, FRAME_WORDS * sizeof(void *));
    frame[RETURN_ADDRESS_WORD] = (void *)start;
    saved_registers = (void *)frame;
    entry = function;
}

void Fiber::switch_to(Fiber &next) {
    void *sanitizer_state = nullptr;
    jump(next, &sanitizer_state);
    land(sanitizer_state);
}

void Fiber::exit_to(Fiber &next) {
    jump(next, nullptr);
    abort();
}

void Fiber::start() {
    land(nullptr);
    entering->entry();
    abort();
}

void Fiber::jump(Fiber &next, void **sanitizer_state) {
    leaving = this;
    entering = &next;
    if (__sanitizer_start_switch_fiber) {
        __sanitizer_start_switch_fiber(sanitizer_state, next.stack, next.stack_size);
    }
    emulator_swap_stacks(&saved_registers, next.saved_registers);
}

void Fiber::land(void *sanitizer_state) {
    if (__sanitizer_finish_switch_fiber) {
        __sanitizer_finish_switch_fiber(sanitizer_state, &leaving->stack, &leaving->stack_size);
    }
}

} // namespace emulator
