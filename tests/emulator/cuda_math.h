/* CUDA's arithmetic intrinsics. */
#ifndef HR_EMULATOR_CUDA_MATH_H
#define HR_EMULATOR_CUDA_MATH_H

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

namespace emulator {

/* Part `index` of a word, counting from its low end. */
template <typename Part> Part part(uint64_t word, unsigned index) {
    return (Part)(word >> (8 * sizeof(Part) * index));
}

inline uint64_t join(unsigned low, unsigned high) {
    return (uint64_t)high << 32 | low;
}

/* Adds the products of all of a's parts with b's bytes from `first_byte` on. */
template <typename APart, typename BPart>
unsigned dot(unsigned a, unsigned b, unsigned first_byte, unsigned sum) {
    for (unsigned index = 0; index < sizeof a / sizeof(APart); index++) {
        sum += part<APart>(a, index) * part<BPart>(b, first_byte + index);
    }
    return sum;
}

template <typename T> T saturate(double whole) {
    using Limits = std::numeric_limits<T>;
    return std::isnan(whole) ? 0 : (T)std::fmin(std::fmax(whole, Limits::min()), Limits::max());
}

template <typename To, typename From> To reinterpret(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

} // namespace emulator

template <typename A, typename B, typename T = decltype(A() + B())> T min(A a, B b) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::fmin((T)a, (T)b);
    }
    return (T)a < (T)b ? (T)a : (T)b;
}

template <typename A, typename B, typename T = decltype(A() + B())> T max(A a, B b) {
    if constexpr (std::is_floating_point_v<T>) {
        return std::fmax((T)a, (T)b);
    }
    return (T)a > (T)b ? (T)a : (T)b;
}

inline int __popc(unsigned value) {
    return __builtin_popcount(value);
}

inline int __popcll(unsigned long long value) {
    return __builtin_popcountll(value);
}

inline int __clz(unsigned value) {
    return value == 0 ? 32 : __builtin_clz(value);
}

inline int __clzll(unsigned long long value) {
    return value == 0 ? 64 : __builtin_clzll(value);
}

inline int __ffs(unsigned value) {
    return __builtin_ffs((int)value);
}

inline int __ffsll(unsigned long long value) {
    return __builtin_ffsll((long long)value);
}

inline unsigned __brev(unsigned value) {
    unsigned reversed = 0;
    for (unsigned bit = 0; bit < 32; bit++) {
        reversed = reversed << 1 | (value >> bit & 1);
    }
    return reversed;
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned result = 0;
    for (unsigned index = 0; index < 4; index++) {
        unsigned source = selector >> (4 * index) & 7;
        unsigned byte = emulator::part<uint8_t>(emulator::join(low, high), source);
        result |= byte << (8 * index);
    }
    return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(emulator::join(low, high) << min(shift, 32U) >> 32);
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return (unsigned)(emulator::join(low, high) >> min(shift, 32U));
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift % 32);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift % 32);
}

inline unsigned __umulhi(unsigned a, unsigned b) {
    return (unsigned)((uint64_t)a * b >> 32);
}

inline int __mulhi(int a, int b) {
    return (int)((int64_t)a * b >> 32);
}

inline unsigned __vcmpeq4(unsigned a, unsigned b) {
    unsigned result = 0;
    for (unsigned index = 0; index < 4; index++) {
        bool equal = emulator::part<uint8_t>(a ^ b, index) == 0;
        result |= equal ? 0xFFU << (8 * index) : 0;
    }
    return result;
}

inline int __dp4a(int a, int b, int sum) {
    return (int)emulator::dot<int8_t, int8_t>(a, b, 0, sum);
}

inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
    return emulator::dot<uint8_t, uint8_t>(a, b, 0, sum);
}

inline int __dp2a_lo(int a, int b, int sum) {
    return (int)emulator::dot<int16_t, int8_t>(a, b, 0, sum);
}

inline unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) {
    return emulator::dot<uint16_t, uint8_t>(a, b, 0, sum);
}

inline int __dp2a_hi(int a, int b, int sum) {
    return (int)emulator::dot<int16_t, int8_t>(a, b, 2, sum);
}

inline unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) {
    return emulator::dot<uint16_t, uint8_t>(a, b, 2, sum);
}

inline int __float2int_rn(float value) {
    return emulator::saturate<int>(std::nearbyint(value));
}

inline int __float2int_rd(float value) {
    return emulator::saturate<int>(std::floor(value));
}

inline int __float2int_rz(float value) {
    return emulator::saturate<int>(std::trunc(value));
}

inline unsigned __float2uint_rn(float value) {
    return emulator::saturate<unsigned>(std::nearbyint(value));
}

inline int __float_as_int(float value) {
    return emulator::reinterpret<int>(value);
}

inline unsigned __float_as_uint(float value) {
    return emulator::reinterpret<unsigned>(value);
}

inline float __int_as_float(int bits) {
    return emulator::reinterpret<float>(bits);
}

inline float __uint_as_float(unsigned bits) {
    return emulator::reinterpret<float>(bits);
}

inline float __fmaf_rn(float a, float b, float sum) {
    return std::fma(a, b, sum);
}

#endif
