// memmove, without a cliff that glibc's has on AMD's processors.
//
// Between about 2 KiB and the size of the second-level cache, glibc uses `rep movsb`. On Zen 3 that
// is eight times slower where the target starts 1 to 31 bytes further into its page than the
// source: as when a large block from malloc is filled from shared memory. So vectors do the work,
// but for the other cases on Zen 5 (see x86_copies.h).
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft::datatype {

inline constexpr std::int64_t kLongMoveBytes = 2 << 10;

void move_long(void* to, const void* from, std::int64_t length);

// Leaves the target in main memory, where the processor can. The two must not overlap.
void copy_past_caches(std::byte* to, const std::byte* from, std::int64_t length);

[[gnu::always_inline]] inline void move_bytes(void* to, const void* from, std::int64_t length) {
  if (length >= kLongMoveBytes) return move_long(to, from, length);
  std::memmove(to, from, length);
}

}  // namespace weft::datatype
