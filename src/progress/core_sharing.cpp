#include "progress/core_sharing.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>

#include "base/clock.h"

namespace weft::progress {
namespace {

// An idle yield takes 0.3 us; two context switches take over 3.
constexpr std::int64_t kSwitchedNs = 2500;
// About the scheduler's shortest time slice.
constexpr std::int64_t kSliceNs = 1'000'000;
// So four slow yields in a row, or in the long run more than one in five, show a busy process.
constexpr int kSlowWeight = 4;
constexpr int kCertain = 4 * kSlowWeight;
// Finding out whether the busy process is still there costs a slice, so it is done this rarely.
constexpr std::int64_t kLongestPauseNs = 200'000'000;
// Longer than a poll of several sockets.
constexpr std::int64_t kLongTurnNs = 15'000;
// A rival gets the core once in a slice or two; daemons and the kernel's threads far less often.
constexpr std::int64_t kPeriodNs = 20'000'000;
constexpr int kContestedTurns = 4;
// About what a sleep and a wake-up cost.
constexpr std::int64_t kContestedPatienceUs = 20;

}  // namespace

std::int64_t CoreSharing::patience_us(std::int64_t now_ns, std::int64_t limit_us) const {
  const bool is_contested = now_ns < contested_until_ns_.load(std::memory_order_relaxed);
  return is_contested ? std::min(limit_us, kContestedPatienceUs) : limit_us;
}

void CoreSharing::note_turn(std::int64_t start_ns, std::int64_t end_ns) {
  // The ranks of a crowded host are one group, whose yields work, and rightly take long.
  if (end_ns - start_ns < kLongTurnNs || crowded_) return;
  // An interrupt or a hypervisor makes a turn long too, but sleeping would not help those.
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  if (switches_seen_.exchange(usage.ru_nivcsw, std::memory_order_relaxed) != usage.ru_nivcsw)
    note_lost_turn(end_ns);
}

void CoreSharing::note_lost_turn(std::int64_t now_ns) {
  int lost_turns = 1;
  if (now_ns < period_end_ns_.load(std::memory_order_relaxed)) {
    lost_turns += lost_turns_.load(std::memory_order_relaxed);
  } else {
    period_end_ns_.store(now_ns + kPeriodNs, std::memory_order_relaxed);
  }
  lost_turns_.store(lost_turns, std::memory_order_relaxed);
  if (lost_turns >= kContestedTurns)
    contested_until_ns_.store(now_ns + kLongestPauseNs, std::memory_order_relaxed);
}

void CoreSharing::yield(std::int64_t now_ns) {
  sched_yield();
  note_yield(now_ns, monotonic_ns());
}

void CoreSharing::note_yield(std::int64_t start_ns, std::int64_t end_ns) {
  const std::int64_t took_ns = end_ns - start_ns;
  const bool slow = took_ns >= kSliceNs;
  const bool spin = !crowded_ && (took_ns < kSwitchedNs || slow);
  if (spin != may_spin()) may_spin_.store(spin, std::memory_order_relaxed);

  // Slow yields among many quick ones only mean that the scheduler takes turns between whole jobs.
  // A job whose ranks slept would then lose the rest of each turn.
  const int before = suspicion_.load(std::memory_order_relaxed);
  const int suspicion = std::clamp(before + (slow ? kSlowWeight : -1), 0, kCertain);
  if (suspicion != before) suspicion_.store(suspicion, std::memory_order_relaxed);
  if (suspicion < kCertain) return;

  // The pause starts short, and grows while the busy process turns out to be still there.
  std::int64_t pause_ns = pause_ns_.load(std::memory_order_relaxed);
  const bool again =
      start_ns - next_yield_ns_.load(std::memory_order_relaxed) < pause_ns + 4 * took_ns;
  pause_ns = std::min(4 * (again ? pause_ns : took_ns), kLongestPauseNs);
  pause_ns_.store(pause_ns, std::memory_order_relaxed);
  next_yield_ns_.store(end_ns + pause_ns, std::memory_order_relaxed);
}

}  // namespace weft::progress
