// A window's active-target epochs. A fence is a barrier, and post and complete are empty messages,
// on every route.
#include <utility>

#include "coll/coll.h"
#include "p2p/p2p.h"
#include "rma/window.h"

namespace weft::rma {
namespace {

// Runs `first`, and then `second` even if that throws. So a rank that has an error to report still
// does its part in a synchronisation, and leaves no other waiting.
template <typename First, typename Second>
void do_both(First first, Second second) {
  try {
    first();
  } catch (const Error&) {
    second();
    throw;
  }
  second();
}

}  // namespace

void Window::check_no_epoch() const {
  constexpr const char* kCalls[][2] = {{},
                                       {"MPI_Win_start", "MPI_Win_complete"},
                                       {"MPI_Win_lock", "MPI_Win_unlock"},
                                       {"MPI_Win_fence", "another MPI_Win_fence"},
                                       {"MPI_Win_lock_all", "MPI_Win_unlock_all"}};
  if (epoch() == Epoch::kNone) return;
  p2p::check_whole(comm_);  // which would be why an epoch has stayed open
  const auto [opener, closer] = kCalls[static_cast<int>(epoch())];
  fail(ErrorClass::kRmaSync, "the epoch that {} opened is still open\nClose it first, with {}.",
       opener, closer);
}

void Window::check_not_exposed() const {
  if (!exposed_) return;
  p2p::check_whole(comm_);
  fail(ErrorClass::kRmaSync,
       "the epoch that MPI_Win_post opened is still open\nClose it first, with MPI_Win_wait.");
}

void Window::check_closable() {
  const std::lock_guard guard(mutex_);
  p2p::despite_faults([&] {
    check_no_epoch();
    check_not_exposed();
  });
}

void Window::fail_unlocked(int rank) {
  fail(ErrorClass::kRmaSync, "the window of rank {} is not locked by this rank", rank);
}

// A fence may be followed by an epoch of any kind, so only an operation shows that it opened one.
void Window::open_fenced_epoch(int rank) {
  const std::lock_guard guard(mutex_);
  if (epoch() == Epoch::kLocked) fail_unlocked(rank);
  if (epoch() == Epoch::kStarted) {
    fail(ErrorClass::kRmaSync, "rank {} is not in the group that MPI_Win_start was given", rank);
  }
  if (epoch() != Epoch::kNone) return;  // another thread has just opened one
  if (!after_fence_) {
    fail(ErrorClass::kRmaSync,
         "no access epoch is open on the window\n"
         "Open one with MPI_Win_fence, MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all.");
  }
  epoch_.store(Epoch::kFenced, std::memory_order_relaxed);
}

void Window::take_turns() {
  const std::uint32_t turn = turns_.load(std::memory_order_relaxed) + 1;
  turns_.store(turn, std::memory_order_relaxed);
  if (turn % kTurnsPerPoll == 0) comm_.engine().poll_politely();
}

// Completes the operations on one rank or on kEveryRank.
void Window::settle(int rank, Depth depth) {
  order_accesses(depth);
  if (messages_ && depth == Depth::kOrigin) messages_->origin.complete_here(rank);
  if (messages_ && depth == Depth::kTarget) messages_->origin.complete_there(rank);
  take_turns();
}

void Window::fence(bool opens) {
  {
    const std::lock_guard guard(mutex_);
    if (epoch() != Epoch::kFenced) check_no_epoch();
    check_not_exposed();
    epoch_.store(Epoch::kNone, std::memory_order_relaxed);
    after_fence_ = opens;
  }
  do_both([&] { settle(kEveryRank, Depth::kTarget); },
          [&] {
            coll::barrier(comm_);
            if (messages_) sync();
          });
}

std::vector<int> Window::ranks_of(const group::Group& members) const {
  std::vector<int> ranks(members.size());
  for (int index = 0; index < members.size(); ++index) {
    ranks[index] = comm_.peers().rank_of(members.peer(index));
    if (ranks[index] == group::kNotAMember) {
      fail(ErrorClass::kGroup, "rank {} of group is not in the window's group", index);
    }
  }
  return ranks;
}

void Window::post(const group::Group& origins) {
  const std::vector<int> ranks = ranks_of(origins);
  const std::lock_guard guard(mutex_);
  check_not_exposed();
  exposures_ = std::make_unique<Exposure[]>(ranks.size());
  exposures_pending_ = ranks.size();
  exposed_ = true;
  for (std::size_t index = 0; index < ranks.size(); ++index) {
    p2p::start_send(comm_, exposures_[index].posted, {ranks[index], kPostTag}, {});
    p2p::start_receive(comm_, exposures_[index].completed, {ranks[index], kCompleteTag}, {});
  }
}

void Window::start(const group::Group& targets, bool alone) {
  const std::vector<int> ranks = ranks_of(targets);
  {
    const std::lock_guard guard(mutex_);
    check_no_epoch();
    if (alone && !exposed_ && targets.rank_of(comm_.engine().host().me()) != group::kNotAMember) {
      fail(ErrorClass::kRmaSync,
           "group has this rank, which has not posted, so the call would wait for ever\n"
           "Call MPI_Win_post first.");
    }
    started_ = ranks;
    after_fence_ = false;
    epoch_.store(Epoch::kStarted, std::memory_order_relaxed);
  }
  for (const int rank : ranks) {
    p2p::Transfer posted;
    p2p::start_receive(comm_, posted, {rank, kPostTag}, {});
    comm_.engine().wait(comm_.lane(),
                        {.what = "MPI_Win_post",
                         .context = comm_.context(),
                         .rank = rank,
                         .kind = progress::Reason::Kind::kPeer},
                        [&] { return posted.done(); });
    posted.throw_if_failed();
    memory_.target(rank).hold.store(Hold::kStarted, std::memory_order_relaxed);
  }
}

void Window::complete() {
  std::vector<int> ranks;
  {
    const std::lock_guard guard(mutex_);
    if (epoch() != Epoch::kStarted) fail(ErrorClass::kRmaSync, "MPI_Win_start has not been called");
    ranks = std::move(started_);
    for (const int rank : ranks) {
      memory_.target(rank).hold.store(Hold::kNone, std::memory_order_relaxed);
    }
    epoch_.store(Epoch::kNone, std::memory_order_relaxed);
  }
  do_both([&] { settle(kEveryRank, Depth::kTarget); },
          [&] {
            for (const int rank : ranks) p2p::send(comm_, {rank, kCompleteTag}, {});
          });
}

// Closes the exposure epoch if all its origins have completed.
bool Window::exposure_is_over() {
  const std::lock_guard guard(mutex_);
  if (!exposed_) fail(ErrorClass::kRmaSync, "MPI_Win_post has not been called");
  for (; exposures_pending_ > 0; --exposures_pending_) {
    const Exposure& exposure = exposures_[exposures_pending_ - 1];
    if (!exposure.completed.done() || !exposure.posted.done()) return false;
  }
  exposed_ = false;
  p2p::check_whole(comm_);  // which it is not if any of those has failed
  return true;
}

void Window::wait() {
  struct Origins final : progress::Reason::Parts {
    explicit Origins(Window& window) : window(window) {}
    void list(std::vector<progress::Reason>& reasons) const override {
      const std::lock_guard guard(window.mutex_);
      for (std::size_t index = 0; index < window.exposures_pending_; ++index) {
        const p2p::Transfer& completed = window.exposures_[index].completed;
        if (completed.done()) continue;
        reasons.push_back(p2p::reason_of(window.comm_, completed));
        reasons.back().kind = progress::Reason::Kind::kPeer;
      }
    }
    Window& window;
  };
  const Origins origins(*this);
  comm_.engine().wait(comm_.lane(),
                      {.what = "MPI_Win_complete", .context = comm_.context(), .parts = &origins},
                      [this] { return exposure_is_over(); });
}

bool Window::test() {
  if (exposure_is_over()) return true;
  comm_.engine().poll_politely(true);
  return exposure_is_over();
}

void Window::sync() {
  // The lane's lock orders this thread after all that the service thread has confirmed.
  if (messages_) comm_.lane().poll(true);
  full_fence();
  take_turns();
}

}  // namespace weft::rma
