// The instructions that long copies are made of on x86-64.
#pragma once

#if defined(__x86_64__)
#include <immintrin.h>

#include <cstddef>
#include <cstdint>

namespace weft::datatype {

// For code that has checked for AVX.
[[gnu::target("avx"), gnu::always_inline]] inline void copy_line(std::byte* to,
                                                                 const std::byte* from) {
  const __m256i first = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from));
  const __m256i second = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(from) + 1);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), first);
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to) + 1, second);
}

// From Zen 5 on, `rep movsb` writes whole lines without first fetching them from another core. That
// is a third faster than vectors where the two share a cache, and three times as fast where not.
extern const bool kHasFastStrings;

// Copies with it, if that is fast: it is not where the target starts 1 to 31 bytes further into its
// page than the source. The two must not overlap.
[[gnu::always_inline]] inline bool try_copy_string(std::byte* to, const std::byte* from,
                                                   std::int64_t length) {
  const auto lead = reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  if (!kHasFastStrings || (lead - 1) % 4096 < 31) return false;
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(length) : : "memory");
  return true;
}

}  // namespace weft::datatype
#endif
