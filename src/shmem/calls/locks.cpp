// Locks: the queue of Mellor-Crummey and Scott (1991), in the two halves of the program's `long`.
// One half, on the lock's home PE, names the last PE in the queue. The other is each PE's place in
// it. So PEs are served in order, and each waits on its own memory.
#include "shmem/calls/operations.h"
#include "shmem/calls/pe.h"
#include "shmem/calls/watching.h"

namespace weft::shmem {
namespace {

class QueueLock {
 public:
  QueueLock(Pe& self, Call call, long* lock)
      : self_(self),
        call_(call),
        last_(reinterpret_cast<std::uint32_t*>(lock)),
        place_(last_ + 1),
        me_(self.me() + 1) {
    // Spreads an array of locks over the PEs. The address on PE 0 is the same for all.
    const Location first = self.memory.locate("lock", lock, sizeof *lock, 0, Access::kWrite);
    home_ = static_cast<int>(first.there / sizeof *lock % self.world.comm.size());
  }

  void set() {
    // Beyond the specification, a PE's threads take turns.
    if (!try_claim_place()) {
      if (!self_.has_threads()) {
        fail(ErrorClass::kRmaSync,
             "this PE holds the lock already, so it would wait for ever\n"
             "Call shmem_clear_lock first. A lock must also be 0 on all PEs before its first use.");
      }
      await([&] { return try_claim_place(); });
    }
    const std::uint32_t before = fetch_update<Amo::kSet>(call_, last_, me_, home_);
    if (before == 0) return;
    update<Amo::kOr>(call_, place_, me_ << kNextShift, pe_of(before));
    await([&] { return (place().load(std::memory_order_acquire) & kGranted) != 0; });
  }

  bool try_set() {
    if (try_claim_place()) {
      if (compare_swap<std::uint32_t>(call_, last_, 0, me_, home_) == 0) return true;
      leave_place();
    }
    self_.engine().poll_politely(true);
    return false;
  }

  void clear() {
    if ((place().load(std::memory_order_relaxed) & kClaimed) == 0) {
      fail(ErrorClass::kRmaSync, "this PE does not hold the lock\nCall shmem_set_lock first.");
    }
    self_.quiet();
    if (next() == 0 && compare_swap<std::uint32_t>(call_, last_, me_, 0, home_) == me_) {
      return leave_place();
    }
    await([&] { return next() != 0; });
    const int successor = pe_of(next());
    leave_place();
    update<Amo::kOr>(call_, place_, kGranted, successor);
  }

 private:
  // A place is these two bits and the PE that comes next. PEs count from 1 here; 0 is none.
  static constexpr std::uint32_t kClaimed = 1;
  static constexpr std::uint32_t kGranted = 2;
  static constexpr int kNextShift = 2;

  [[nodiscard]] std::atomic_ref<std::uint32_t> place() const { return std::atomic_ref(*place_); }
  [[nodiscard]] std::uint32_t next() const {
    return place().load(std::memory_order_acquire) >> kNextShift;
  }

  [[nodiscard]] int pe_of(std::uint32_t number) const {
    if (number > shortcut.pes) {
      fail(ErrorClass::kRmaSync,
           "the lock has been overwritten\nSet it to 0 on all PEs before its first use, and then "
           "leave it to the lock calls.");
    }
    return static_cast<int>(number) - 1;
  }

  bool try_claim_place() {
    std::uint32_t free = 0;
    return place().compare_exchange_strong(free, kClaimed, std::memory_order_acq_rel);
  }

  void leave_place() { update<Amo::kSet>(call_, place_, std::uint32_t{0}, self_.me()); }

  template <typename Done>
  void await(Done done) {
    await_memory(self_, "a lock", place_, sizeof *place_, done);
  }

  Pe& self_;
  Call call_;
  std::uint32_t* last_;
  std::uint32_t* place_;
  std::uint32_t me_;
  int home_;
};

}  // namespace

void set_lock(Call call, long* lock) noexcept {
  guarded(call, [&](Pe& self) { QueueLock(self, call, lock).set(); });
}

int test_lock(Call call, long* lock) noexcept {
  return guarded(call, [&](Pe& self) { return QueueLock(self, call, lock).try_set() ? 0 : 1; });
}

void clear_lock(Call call, long* lock) noexcept {
  guarded(call, [&](Pe& self) { QueueLock(self, call, lock).clear(); });
}

}  // namespace weft::shmem
