/* CUDA's atomics and fences. Fibers switch only where they wait, so plain accesses serve. */
#ifndef HR_EMULATOR_CUDA_ATOMICS_H
#define HR_EMULATOR_CUDA_ATOMICS_H

#include <type_traits>

namespace emulator {
/* Takes no part in template deduction, so that the address alone decides the type. */
template <typename T> using Operand = std::common_type_t<T>;
} // namespace emulator

template <typename T> T atomicExch(T *address, emulator::Operand<T> value) {
    T old = *address;
    *address = value;
    return old;
}

template <typename T>
T atomicCAS(T *address, emulator::Operand<T> expected, emulator::Operand<T> value) {
    return atomicExch(address, *address == expected ? value : *address);
}

template <typename T> T atomicAdd(T *address, emulator::Operand<T> value) {
    return atomicExch(address, *address + value);
}

template <typename T> T atomicSub(T *address, emulator::Operand<T> value) {
    return atomicExch(address, *address - value);
}

template <typename T> T atomicAnd(T *address, emulator::Operand<T> value) {
    return atomicExch(address, *address & value);
}

template <typename T> T atomicOr(T *address, emulator::Operand<T> value) {
    return atomicExch(address, *address | value);
}

template <typename T> T atomicXor(T *address, emulator::Operand<T> value) {
    return atomicExch(address, *address ^ value);
}

template <typename T> T atomicMin(T *address, emulator::Operand<T> value) {
    return atomicExch(address, value < *address ? value : *address);
}

template <typename T> T atomicMax(T *address, emulator::Operand<T> value) {
    return atomicExch(address, value > *address ? value : *address);
}

inline void __threadfence() {
}

inline void __threadfence_block() {
}

#endif
