#include "datatype/move.h"

#include <algorithm>
#include <cstddef>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "datatype/x86_copies.h"

namespace weft::datatype {

#if defined(__x86_64__)
namespace {

// The second-level cache of Zen 4 and 5. Beyond it the library has better ways than vectors.
constexpr std::int64_t kMostByVectorsBytes = 1 << 20;

// The first and the last line overlap the others, which are aligned in the target.
[[gnu::target("avx")]] void copy_by_vectors(std::byte* to, const std::byte* from,
                                            std::int64_t length) {
  copy_line(to, from);
#pragma GCC unroll 2
  for (std::int64_t at = 64 - (reinterpret_cast<std::intptr_t>(to) & 63); at < length - 64;
       at += 64) {
    copy_line(to + at, from + at);
  }
  copy_line(to + length - 64, from + length - 64);
}

bool are_apart(const void* one, const void* other, std::uintptr_t length) {
  const auto distance =
      reinterpret_cast<std::uintptr_t>(one) - reinterpret_cast<std::uintptr_t>(other);
  return distance >= length && -distance >= length;
}

bool is_zen_5_or_later() {
  unsigned version = 0;
  unsigned unused = 0;
  __builtin_cpu_init();
  __get_cpuid(1, &version, &unused, &unused, &unused);
  return __builtin_cpu_is("amd") && (version >> 8 & 0xf) + (version >> 20 & 0xff) >= 0x1a;
}

}  // namespace

// A sanitizer does not see what assembly reads and writes.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kIsSanitized = true;
#else
constexpr bool kIsSanitized = false;
#endif

const bool kHasFastStrings = !kIsSanitized && is_zen_5_or_later();
#endif

void copy_past_caches(std::byte* to, const std::byte* from, std::int64_t length) {
#if defined(__x86_64__)
  const std::int64_t head = std::min(length, -reinterpret_cast<std::intptr_t>(to) & 63);
  std::memcpy(to, from, head);
  std::int64_t done = head;
  for (; done + 64 <= length; done += 64) {
    const auto* in = reinterpret_cast<const __m128i*>(from + done);
    auto* out = reinterpret_cast<__m128i*>(to + done);
#pragma GCC unroll 4
    for (int part = 0; part < 4; ++part) _mm_stream_si128(out + part, _mm_loadu_si128(in + part));
  }
  std::memcpy(to + done, from + done, length - done);
  _mm_sfence();  // a release store does not order these stores
#else
  std::memcpy(to, from, length);
#endif
}

void move_long(void* to, const void* from, std::int64_t length) {
#if defined(__x86_64__)
  if (__builtin_cpu_is("amd") && __builtin_cpu_supports("avx") && are_apart(to, from, length)) {
    auto* target = static_cast<std::byte*>(to);
    const auto* source = static_cast<const std::byte*>(from);
    if (try_copy_string(target, source, length)) return;
    if (length <= kMostByVectorsBytes) return copy_by_vectors(target, source, length);
  }
#endif
  std::memmove(to, from, length);
}

}  // namespace weft::datatype
