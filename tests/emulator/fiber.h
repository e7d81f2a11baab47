/* Cooperative threads that switch without a system call. */
#ifndef HR_EMULATOR_FIBER_H
#define HR_EMULATOR_FIBER_H

#include <cstddef>

namespace emulator {

/* One that was never reset stands for the caller's own stack. */
class Fiber {
  public:
    /* The next switch to this fiber calls `function`, which must never return. */
    void reset(void (*function)());

    /* Suspends this fiber, which must be the running one. */
    void switch_to(Fiber &next);

    /* The same, for a fiber that will not run again until it is reset. */
    [[noreturn]] void exit_to(Fiber &next);

  private:
    [[noreturn]] static void start();
    void jump(Fiber &next, void **sanitizer_state);
    static void land(void *sanitizer_state);

    void (*entry)() = nullptr;
    void *saved_registers = nullptr;
    const void *stack = nullptr;
    size_t stack_size = 0;
};

} // namespace emulator

#endif
