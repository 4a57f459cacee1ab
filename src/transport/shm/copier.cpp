#include "transport/shm/copier.h"

#include <algorithm>
#include <bit>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include "base/clock.h"
#include "datatype/move.h"
#include "datatype/space.h"
#include "datatype/x86_copies.h"

namespace weft::transport::shm {

#if defined(__x86_64__)
namespace {

// Odd, so that the trials do not always fall on the same piece of a message. They are rare while
// they agree, since one of the two copies is the slow way.
constexpr int kCopiesPerTrial = 31;
constexpr int kCopiesPerSettledTrial = 251;
// One trial that a page fault or an interrupt spoils does not change the choice.
constexpr int kMostLead = 2;

// Each line must be taken from the reader before it is written, and asking ahead overlaps that.
// It asks past the end too, where the next piece is likely to go.
[[gnu::target("avx,prfchw")]] void copy_claiming(std::byte* to, const std::byte* from,
                                                 std::int64_t length) {
  constexpr std::int64_t kAheadBytes = 1 << 10;
  for (std::int64_t ahead = 0; ahead < kAheadBytes; ahead += 64) __builtin_prefetch(to + ahead, 1);
  std::int64_t done = 0;
  for (; done + 64 <= length; done += 64) {
    __builtin_prefetch(to + done + kAheadBytes, 1);
    datatype::copy_line(to + done, from + done);
  }
  std::memcpy(to + done, from + done, length - done);
}

void copy_cached(std::byte* to, const std::byte* from, std::int64_t length) {
  if (datatype::try_copy_string(to, from, length)) return;
  if (__builtin_cpu_supports("avx")) return copy_claiming(to, from, length);
  std::memcpy(to, from, length);
}

std::int64_t timed_ns_per_mib(bool bypassing, std::byte* to, const std::byte* from,
                              std::int64_t length) {
  const std::int64_t start_ns = monotonic_ns();
  bypassing ? datatype::copy_past_caches(to, from, length) : copy_cached(to, from, length);
  _mm_mfence();
  return ((monotonic_ns() - start_ns) << 20) / length;
}

}  // namespace

void Copier::copy_long(std::byte* to, const std::byte* from, std::int64_t length) {
  const std::size_t doublings =
      std::bit_width(static_cast<std::uint64_t>(length / kShortestBytes)) - 1;
  Record& record = records_[std::min(doublings, records_.size() - 1)];
  const int turn = record.copies_until_trial--;
  if (turn == 0) {
    record.cached_ns_per_mib = timed_ns_per_mib(false, to, from, length);
  } else if (turn < 0) {
    // It has to win clearly, since it also sends the reader to main memory.
    const bool won = 3 * timed_ns_per_mib(true, to, from, length) < 2 * record.cached_ns_per_mib;
    record.lead_of_bypassing =
        std::clamp(record.lead_of_bypassing + (won ? 1 : -1), -kMostLead, kMostLead + 1);
    const bool settled = record.lead_of_bypassing == (won ? kMostLead + 1 : -kMostLead);
    record.copies_until_trial = (settled ? kCopiesPerSettledTrial : kCopiesPerTrial) - 2;
  } else if (record.lead_of_bypassing > 0) {
    datatype::copy_past_caches(to, from, length);
  } else {
    copy_cached(to, from, length);
  }
}

#else

void Copier::copy_long(std::byte* to, const std::byte* from, std::int64_t length) {
  std::memcpy(to, from, length);
}

#endif

// By way of the first-level cache: small stores to lines that the reader holds stall one by one.
void Copier::pack_long(datatype::ConstBuffer from, std::int64_t offset, std::byte* to,
                       std::int64_t length) {
  if (datatype::space_of(from) != nullptr) return datatype::pack(from, offset, to, length);
  constexpr std::int64_t kStageBytes = 8 << 10;
  alignas(64) std::byte stage[kStageBytes];
  for (std::int64_t done = 0; done < length; done += kStageBytes) {
    const std::int64_t piece = std::min(kStageBytes, length - done);
    datatype::pack(from, offset + done, stage, piece);
    copy(to + done, stage, piece);
  }
}

}  // namespace weft::transport::shm
