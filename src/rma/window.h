// A window: its operations (window.cpp) and its epochs (epochs.cpp). Any thread may use it.
// Ranks have been checked; epochs and ranges are checked here.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/fences.h"
#include "base/ref.h"
#include "datatype/datatype.h"
#include "group/comm.h"
#include "p2p/transfer.h"
#include "progress/engine.h"
#include "rma/heap.h"
#include "rma/memory.h"
#include "rma/messages/origin.h"
#include "rma/messages/server.h"
#include "rma/native.h"
#include "transport/directory.h"

namespace weft::rma {

// What a process's windows share. It outlives them.
struct Resources {
  explicit Resources(progress::Engine& engine)
      : heap(engine.host().segment(), !engine.directory().is_migratable()) {}

  Heap heap;
};

// The target's side of an operation.
struct Place {
  int rank;
  std::int64_t disp;
  Buffer layout;  // as if the displacement led to address 0
};

// What is left of an operation when its call returns. Null if the origin's buffers are free.
using Pending = Ref<messages::Flight>;

class Window {
 public:
  // Collective.
  Window(group::Comm& parent, Resources& resources, const WindowSpec& spec);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  // Throws if an epoch is open.
  void check_closable();
  // Collective. Afterwards no rank accesses this one's part, and the window may be destroyed.
  void close();

  [[nodiscard]] const group::Comm& comm() const { return comm_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool has_rank(int rank) const {
    return static_cast<unsigned>(rank) < static_cast<unsigned>(size_);
  }
  [[nodiscard]] Memory& memory() { return memory_; }

  // The short way: the address of `bytes` > 0 contiguous bytes, if the rank is valid, its epoch is
  // open, and they are mapped and in range. Otherwise null, and the general calls say what is
  // wrong.
  [[gnu::always_inline]] std::byte* try_reach(int rank, std::int64_t disp,
                                              std::int64_t bytes) const {
    if (!has_rank(rank)) [[unlikely]]
      return nullptr;
    const Target& target = memory_.target(rank);
    std::int64_t offset = 0;
    if (!is_open(target) || __builtin_mul_overflow(disp, target.disp_unit, &offset) || offset < 0 ||
        offset > target.mapped_bytes - bytes) [[unlikely]] {
      return nullptr;
    }
    return datatype::pointer_to(target.base + offset);
  }

  // After plain stores to what `try_reach` gave, so that the next flush fences.
  void note_stores() {
    if (!unfenced_.load(std::memory_order_relaxed))
      unfenced_.store(true, std::memory_order_relaxed);
  }

  // The sizes fit as `Direct` demands.
  Pending put(const Place& place, const ConstBuffer& data);
  Pending get(const Place& place, const Buffer& room);
  Pending accumulate(const Place& place, Accumulation how, const ConstBuffer& operand,
                     const Buffer& before);
  Pending compare_and_swap(const Place& place, const std::byte* expected, const std::byte* desired,
                           std::byte* before);

  // Active target. `opens` is false if no operation follows before the next synchronisation.
  void fence(bool opens);
  void post(const group::Group& origins);
  // Waits for the targets' posts. `alone` says that no other thread can post for this rank.
  void start(const group::Group& targets, bool alone);
  void complete();
  void wait();
  bool test();

  // Passive target. With no kind, the caller promises that no other lock conflicts.
  void lock(int rank, std::optional<LockKind> kind);
  void unlock(int rank);
  void lock_all(bool unchecked);
  void unlock_all();
  // As control::Circle::locked.
  std::vector<int> locked_ranks();

  enum class Depth : std::uint8_t { kOrigin, kTarget };  // where a flush completes operations
  void flush(int rank, Depth depth);
  // The short way, which makes no call. The rank has not been checked. If false, nothing was done.
  [[gnu::always_inline]] bool try_flush(int rank, Depth depth) {
    const std::uint32_t turn = turns_.load(std::memory_order_relaxed) + 1;
    if (!has_rank(rank) || !is_locked(rank) || messages_ || turn % kTurnsPerPoll == 0) [[unlikely]]
      return false;
    turns_.store(turn, std::memory_order_relaxed);
    order_accesses(depth);
    return true;
  }
  void flush_all(Depth depth);
  void sync();

  // For the calls that a program may loop on until another rank acts. Now and then it polls, and
  // gives the core away if others need it.
  void take_turns();

 private:
  // The access epoch. In the last two, every target may be accessed.
  enum class Epoch : std::uint8_t { kNone, kStarted, kLocked, kFenced, kLockedAll };

  // About 1 us of spinning, against 20 ns for a poll and 0.3 us for a yield.
  static constexpr std::uint32_t kTurnsPerPoll = 128;
  static constexpr int kEveryRank = messages::Origin::kEveryRank;

  struct MessageRoute {
    MessageRoute(const group::Comm& comm, Memory& memory, bool is_target)
        : use(is_target ? std::make_unique<Use>(comm.engine().service_thread()) : nullptr),
          origin(comm),
          server(comm, memory) {}

    using Use = progress::ServiceThread::Use;
    std::unique_ptr<Use> use;
    messages::Origin origin;
    messages::Server server;
    std::optional<Native> native;
  };

  // The empty messages of an exposure epoch, with one of its origins.
  struct Exposure {
    p2p::Transfer posted;
    p2p::Transfer completed;
  };

  [[nodiscard]] Epoch epoch() const { return epoch_.load(std::memory_order_relaxed); }
  static Hold hold_on(const Target& target) { return target.hold.load(std::memory_order_relaxed); }
  [[nodiscard]] bool is_open(const Target& target) const {
    return epoch() >= Epoch::kFenced || hold_on(target) != Hold::kNone;
  }

  [[nodiscard]] bool is_locked(int rank) const {
    return epoch() == Epoch::kLockedAll || hold_on(memory_.target(rank)) > Hold::kStarted;
  }

  // Completes the direct operations.
  [[gnu::always_inline]] void order_accesses(Depth depth) {
    if (depth == Depth::kTarget && unfenced_.load(std::memory_order_relaxed)) {
      // A fence serves only its own thread, so among threads the flag stays set.
      if (!comm_.lane().threaded()) unfenced_.store(false, std::memory_order_relaxed);
      full_fence();
    } else {
      load_fence();
    }
  }

  // window.cpp
  const Target& open_target(int rank);
  // `attempt(Native&)` gives a move or null, and so does this a flight.
  template <typename Attempt>
  Pending try_natively(int rank, Attempt attempt);
  Buffer locate(const Target& target, const Place& place);

  // epochs.cpp
  void settle(int rank, Depth depth);
  void open_fenced_epoch(int rank);
  void check_no_epoch() const;
  void check_not_exposed() const;
  [[noreturn, gnu::cold]] static void fail_unlocked(int rank);
  [[nodiscard]] std::vector<int> ranks_of(const group::Group& members) const;
  void acquire(int rank, LockKind kind);
  void release(int rank, LockKind kind);
  bool exposure_is_over();

  std::atomic<Epoch> epoch_{Epoch::kNone};
  std::atomic<bool> unfenced_{false};  // a plain store to a target may still be in a store buffer
  int size_;
  Memory memory_;
  group::Comm comm_;
  std::unique_ptr<MessageRoute> messages_;  // null if every target is reached directly
  std::atomic<std::uint32_t> turns_{0};     // threads may lose a count; that is harmless

  // Guards what follows and the changes of `epoch_`. Never held while waiting.
  std::mutex mutex_;
  bool after_fence_ = false;  // so the next operation opens a fenced epoch
  bool all_unchecked_ = false;
  int locks_ = 0;
  std::vector<int> started_;
  bool exposed_ = false;
  std::size_t exposures_pending_ = 0;  // the first so many may not be over yet
  std::unique_ptr<Exposure[]> exposures_;
};

}  // namespace weft::rma
