// A window's passive-target epochs. The locks are in shared memory, or kept by the targets'
// Servers.
#include "p2p/p2p.h"
#include "rma/window.h"

namespace weft::rma {
namespace {

LockKind kind_of(Hold hold) {
  return hold == Hold::kExclusive ? LockKind::kExclusive : LockKind::kShared;
}

}  // namespace

void Window::acquire(int rank, LockKind kind) {
  if (messages_) return messages_->origin.lock(rank, kind);
  FairLock& lock = memory_.target(rank).control->lock;
  const FairLock::Ticket ticket = lock.ask(kind);
  progress::Engine& engine = comm_.engine();
  if (engine.glance([&] { return lock.admits(ticket); })) return;
  const std::uint64_t bit = std::uint64_t{1} << engine.host().me() % 64;
  const progress::Reason reason{.what = "a window's lock",
                                .context = comm_.context(),
                                .rank = rank,
                                .kind = progress::Reason::Kind::kLock};
  engine.wait(comm_.lane(), reason, [&] {
    lock.ask_to_be_woken(bit);
    return lock.admits(ticket);
  });
}

// The caller settles afterwards. Direct operations are over by now, and the lock publishes them.
void Window::release(int rank, LockKind kind) {
  if (messages_) return messages_->origin.start_unlock(rank, kind);
  const std::uint64_t sleepers = memory_.target(rank).control->lock.release(kind);
  if (sleepers != 0) comm_.engine().host().wake(sleepers);
}

void Window::lock(int rank, std::optional<LockKind> kind) {
  Target& target = memory_.target(rank);
  {
    const std::lock_guard guard(mutex_);
    if (epoch() != Epoch::kLocked) check_no_epoch();
    if (hold_on(target) != Hold::kNone) {
      p2p::check_whole(comm_);
      fail(ErrorClass::kRmaSync, "the window of rank {} is locked by this rank already", rank);
    }
    const Hold hold = !kind                          ? Hold::kUnchecked
                      : kind == LockKind::kExclusive ? Hold::kExclusive
                                                     : Hold::kShared;
    target.hold.store(hold, std::memory_order_relaxed);
    ++locks_;
    after_fence_ = false;
    epoch_.store(Epoch::kLocked, std::memory_order_relaxed);
  }
  if (kind) return acquire(rank, *kind);
  sync();
}

void Window::unlock(int rank) {
  Target& target = memory_.target(rank);
  Hold hold = Hold::kNone;
  {
    const std::lock_guard guard(mutex_);
    if (epoch() == Epoch::kLockedAll) {
      fail(ErrorClass::kRmaSync, "MPI_Win_lock_all took the locks\nUse MPI_Win_unlock_all.");
    }
    hold = hold_on(target);
    if (hold <= Hold::kStarted) fail_unlocked(rank);
    target.hold.store(Hold::kNone, std::memory_order_relaxed);
    if (--locks_ == 0) epoch_.store(Epoch::kNone, std::memory_order_relaxed);
  }
  if (hold != Hold::kUnchecked) release(rank, kind_of(hold));
  settle(rank, Depth::kTarget);
}

// One after the other and in one order, or two of these could deadlock behind waiting writers.
void Window::lock_all(bool unchecked) {
  {
    const std::lock_guard guard(mutex_);
    check_no_epoch();
    all_unchecked_ = unchecked;
    after_fence_ = false;
    epoch_.store(Epoch::kLockedAll, std::memory_order_relaxed);
  }
  if (unchecked) return sync();
  for (int rank = 0; rank < size_; ++rank) acquire(rank, LockKind::kShared);
}

void Window::unlock_all() {
  bool unchecked = false;
  {
    const std::lock_guard guard(mutex_);
    if (epoch() != Epoch::kLockedAll) {
      fail(ErrorClass::kRmaSync, "MPI_Win_lock_all has not been called");
    }
    unchecked = all_unchecked_;
    epoch_.store(Epoch::kNone, std::memory_order_relaxed);
  }
  for (int rank = 0; rank < size_ && !unchecked; ++rank) release(rank, LockKind::kShared);
  settle(kEveryRank, Depth::kTarget);
}

std::vector<int> Window::locked_ranks() {
  const std::lock_guard guard(mutex_);
  if (epoch() == Epoch::kLockedAll && !all_unchecked_) return {control::Circle::kEveryRank};
  std::vector<int> ranks;
  for (int rank = 0; rank < size_ && epoch() == Epoch::kLocked; ++rank) {
    if (hold_on(memory_.target(rank)) > Hold::kUnchecked) ranks.push_back(rank);
  }
  return ranks;
}

void Window::flush(int rank, Depth depth) {
  if (!is_locked(rank)) fail_unlocked(rank);
  settle(rank, depth);
}

void Window::flush_all(Depth depth) {
  if (epoch() != Epoch::kLockedAll && epoch() != Epoch::kLocked) {
    fail(ErrorClass::kRmaSync, "no rank's window is locked by this rank");
  }
  settle(kEveryRank, depth);
}

}  // namespace weft::rma
