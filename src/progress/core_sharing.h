// Learns who else wants this rank's core from how long its yields take, and so how best to wait.
//
//   nobody            a yield returns at once     spin
//   other waiters     it takes microseconds       yield without spinning
//   a busy process    it takes a time slice       sleep without yielding: a sleeper gets the core
//                                                 back when it is woken, a yielder only much later
//
// Other jobs, or this rank's own threads, may share the core though the job looks uncrowded.
//
// A yield does not reach processes in another scheduling group, such as another container or login.
// Those show only by taking the core now and then. The rank then sleeps early, since it may be one
// of them that it waits for.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft::progress {

// Any thread may use it. All that it holds are hints, so threads may lose each other's updates.
class CoreSharing {
 public:
  // `crowded` says that the host has more ranks than usable CPUs. Such a rank never spins.
  explicit CoreSharing(bool crowded) : crowded_(crowded), may_spin_(!crowded) {}

  [[nodiscard]] bool crowded() const { return crowded_; }
  [[nodiscard]] bool may_spin() const { return may_spin_.load(std::memory_order_relaxed); }
  [[nodiscard]] bool worth_yielding(std::int64_t now_ns) const {
    return now_ns >= next_yield_ns_.load(std::memory_order_relaxed);
  }

  // How long to poll before sleeping, given the user's limit.
  [[nodiscard]] std::int64_t patience_us(std::int64_t now_ns, std::int64_t limit_us) const;

  void yield(std::int64_t now_ns);
  // A yield and a poll that found nothing took this long.
  void note_turn(std::int64_t start_ns, std::int64_t end_ns);
  void note_lost_turn(std::int64_t now_ns);
  void note_yield(std::int64_t start_ns, std::int64_t end_ns);

 private:
  bool crowded_;
  std::atomic<bool> may_spin_;
  std::atomic<int> suspicion_{0};
  std::atomic<std::int64_t> next_yield_ns_{0};
  std::atomic<std::int64_t> pause_ns_{0};
  std::atomic<std::int64_t> contested_until_ns_{0};
  std::atomic<long> switches_seen_{0};
  std::atomic<int> lost_turns_{0};  // in the period that ends next
  std::atomic<std::int64_t> period_end_ns_{0};
};

}  // namespace weft::progress
