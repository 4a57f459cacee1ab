// One cache line, by two vectors. For x86-64 code that has checked for AVX.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>

#include <cstddef>

namespace weft::datatype {

[[gnu::target("avx"), gnu::always_inline]] inline void copy_line(std::byte* to,
                                                                 const std::byte* from) {
  const __m256i first = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  const __m256i second = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from) + 1);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), first);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to) + 1, second);
}

}  // namespace weft::datatype
#endif
