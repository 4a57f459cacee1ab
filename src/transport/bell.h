// How a process sleeps until another gives it work. Modelled in tests/models/bell.pml.
//
// A ringer publishes its work and then looks for sleepers, with no fence between the two: a fence
// would make every send wait for a cache miss. So a ringer may miss a sleeper that armed the bell
// while the work was still in the ringer's store buffer. The sleeper closes that gap: its first
// sleep after arming is a short nap, after which it looks for work again. Any ringer that comes
// later than that sees the bell armed.
#pragma once

#include <atomic>
#include <cstdint>

namespace weft::transport {

// Lives in shared memory; all zeros is a bell that is not armed.
class Bell {
 public:
  // Call after publishing the work.
  void ring() {
    if (may_have_sleeper()) [[unlikely]]
      wake();
  }
  [[nodiscard]] bool may_have_sleeper() const {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return (word_.load(std::memory_order_relaxed) & kArmed) != 0;
  }

  // Look for work after this and before `sleep`. Any number of threads may arm one bell.
  [[nodiscard]] std::uint32_t arm() {
    return word_.fetch_or(kArmed, std::memory_order_seq_cst) | kArmed;
  }

  [[nodiscard]] bool rang_since(std::uint32_t ticket) const {
    return word_.load(std::memory_order_acquire) != ticket;
  }

  // Returns once the bell has rung since `arm` gave the ticket, or after the whole time.
  void sleep(std::uint32_t ticket, std::int64_t limit_ns);

 private:
  static constexpr std::uint32_t kArmed = 1;  // the other bits count rings

  [[gnu::cold]] void wake();

  std::atomic<std::uint32_t> word_{0};
};

}  // namespace weft::transport
