// A share of a process's traffic with its own lock. A communicator uses one lane for everything.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/list.h"
#include "base/lock.h"
#include "progress/event.h"
#include "progress/request.h"
#include "transport/bell.h"

namespace weft::progress {

class Engine;

class alignas(kApartBytes) Lane {
 public:
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] int index() const { return index_; }
  [[nodiscard]] bool threaded() const { return threaded_; }

  // Moves what can move, and says whether anything did. Unless `insist` is set, it leaves a lane
  // that another thread holds to that thread.
  bool poll(bool insist = false) {
    if (threaded_) [[unlikely]]
      return poll_locked(insist);
    const bool moved = advance();
    if (ready_.empty()) [[likely]]
      return moved;
    resume_ready();
    return true;
  }

  // Completes a request that no lane moves, such as a collective. The caller holds no lock.
  void finish(Request& request) {
    if (request.continuation == nullptr) return publish(request);
    const LockIf guard(threaded_, lock_);
    complete(request);
  }

  // Tells this process's other threads that something they may be waiting for has happened.
  void notify_threads() {
    if (threaded_) [[unlikely]]
      bell_.ring();
  }

  // True now and then. Calls that usually touch only their own lane, or none, poll all lanes when
  // it is, so that a loop of such calls cannot hold up the process's other work.
  bool others_are_due() {
    const std::uint32_t turn = turns_.load(std::memory_order_relaxed) + 1;
    turns_.store(turn, std::memory_order_relaxed);  // threads may lose a count; that is harmless
    return turn % kTurnsPerRound == 0;
  }
  // For such a call that leaves the poll to a wait which follows.
  void make_others_due() {
    turns_.store(turns_.load(std::memory_order_relaxed) | (kTurnsPerRound - 1),
                 std::memory_order_relaxed);
  }

  // Any thread may set it, or clear it with null. A listener outlives the lane.
  void listen(Listener* listener) { listener_.store(listener, std::memory_order_release); }

 protected:
  Lane(Engine& engine, int index);
  ~Lane() = default;

  // One pass over the lane's transports, under its lock.
  virtual bool advance() = 0;
  // For transports that do not ring the bell unasked. Called with no lock held, after it is armed.
  virtual void prepare_to_sleep() = 0;

  // Under the lock. The request may be gone as soon as this returns.
  void complete(Request& request) {
    Continuation* continuation = request.continuation;
    if (continuation == nullptr) return publish(request);
    request.done_.store(true, std::memory_order_release);
    if (add_to_count(threaded_, continuation->pending, -1) == 0) {
      ready_.push(*continuation);
      notify_threads();
    }
  }

  // The same for a request that nothing else knows of yet.
  static void finish_alone(Request& request) {
    request.done_.store(true, std::memory_order_relaxed);
  }

  // Under the lock.
  void note(EventKind kind, const EventFacts& facts) {
    Listener* listener = listener_.load(std::memory_order_acquire);  // pairs with `listen`
    if (listener != nullptr && listener->record(kind, facts)) [[unlikely]]
      ready_.push(*listener);
  }

  SpinLock& lock() { return lock_; }

 private:
  friend class Engine;

  static constexpr std::uint32_t kTurnsPerRound = 32;

  void publish(Request& request) {
    request.done_.store(true, std::memory_order_release);
    notify_threads();
  }
  bool poll_locked(bool insist);
  void resume_ready();
  // Leaves the continuations that are not allowed there to the program's threads.
  bool poll_in_background();

  bool threaded_ = false;
  SpinLock lock_;
  std::atomic<std::uint32_t> turns_{0};
  List<Continuation> ready_;
  Engine& engine_;
  transport::Bell& bell_;
  int index_;
  std::atomic<Listener*> listener_{nullptr};
};

}  // namespace weft::progress
