// The host's vector unit does the arithmetic.
//
// An operation is written once, as a kernel: a function from 256-bit vectors to one such vector.
// A narrower operand is repeated until it fills the vector, so that the spare lanes raise no
// exception that the real ones do not, and a narrower destination takes the low part of the result.
#pragma once

#include <bit>

#include "common/types.hpp"

namespace lbrsim::isa::simd {

using Vector [[gnu::vector_size(32)]] = u64;
using HalfVector [[gnu::vector_size(16)]] = u64;

template <typename T>
struct LanesOf {
  using Type [[gnu::vector_size(sizeof(Vector))]] = T;
};

template <typename T>
typename LanesOf<T>::Type lanes(Vector vector) {
  return std::bit_cast<typename LanesOf<T>::Type>(vector);
}

inline HalfVector low_half(Vector vector) { return __builtin_shufflevector(vector, vector, 0, 1); }

inline Vector zero_extended(HalfVector half) {
  return __builtin_shufflevector(half, HalfVector{}, 0, 1, 2, 3);
}

inline Vector repeated(Vector vector) { return vector; }
inline Vector repeated(HalfVector half) { return __builtin_shufflevector(half, half, 0, 1, 0, 1); }

template <typename T>
Vector repeated(T element) {
  return std::bit_cast<Vector>(typename LanesOf<T>::Type{} + element);
}

// What a vector of that many bytes or fewer takes from `vector`.
template <typename T>
T low_part(Vector vector) {
  if constexpr (sizeof(T) == sizeof(Vector)) {
    return vector;
  } else if constexpr (sizeof(T) == sizeof(HalfVector)) {
    return low_half(vector);
  } else {
    return static_cast<T>(vector[0]);
  }
}

}  // namespace lbrsim::isa::simd

// Kernels that are one instruction of the host, in AT&T syntax: %0 is the result, %1 the first
// source and %2 the second, or the only one; %x0 and so on are their low halves.
//
// Intrinsics would let the compiler swap operands, which decides between two NaNs, and move work
// across an access to MXCSR. And asm takes nothing but a literal, hence macros.
#define HOST(instruction)                                      \
  [](Vector a, Vector b) {                                     \
    Vector result;                                             \
    asm volatile(instruction : "=x"(result) : "x"(a), "x"(b)); \
    return result;                                             \
  }

// Here %0 starts out as a third source.
#define HOST_TERNARY(instruction)                         \
  [](Vector a, Vector b, Vector c) {                      \
    asm volatile(instruction : "+x"(c) : "x"(a), "x"(b)); \
    return c;                                             \
  }

// Here $imm is the guest's immediate byte.
#define HOST_IMMEDIATE(instruction)                                         \
  [](Vector a, Vector b, u8 immediate) {                                    \
    Vector result;                                                          \
    u64 scratch;                                                            \
    asm volatile(SELECT_BY_IMMEDIATE(instruction)                           \
                 : "=x"(result), "+x"(a), "+x"(b), [scratch] "=&r"(scratch) \
                 : [immediate] "r"(u64{immediate}));                        \
    return result;                                                          \
  }

// Assembles the instruction with each of the 256 values of imm, 16 bytes apart, and runs the one
// that %[immediate] names.
#define SELECT_BY_IMMEDIATE(instruction)            \
  "lea 1f(%%rip), %[scratch]\n"                     \
  "lea (%[scratch], %[immediate], 8), %[scratch]\n" \
  "lea (%[scratch], %[immediate], 8), %[scratch]\n" \
  "notrack jmp *%[scratch]\n"                       \
  ".balign 16\n"                                    \
  "1: .set imm, 0\n"                                \
  ".rept 256\n"                                     \
  ".balign 16\n" instruction                        \
  "\njmp 2f\n"                                      \
  ".set imm, imm + 1\n"                             \
  ".endr\n"                                         \
  "2:"
