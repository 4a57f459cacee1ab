// Coroutines that polls drive. A Routine is a request that runs one Task, which may await others.
//
//     Task relay(Team team, Buffer data) {
//       co_await team.receive(team.rank() - 1, data);
//       co_await another_task(team, data);
//     }
//
// A task's first parameter has a member `routine()`, which is where its frame comes from. An
// exception ends all the routine's tasks and becomes its failure; no task can catch another's.
#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

#include "progress/lane.h"
#include "progress/request.h"

// g++ 12 takes a frame's templated operator new for a mismatch with its operator delete.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmismatched-new-delete"
#endif

namespace weft::progress {

class Routine;

class [[nodiscard]] Task {
 public:
  struct promise_type;  // NOLINT(readability-identifier-naming)

  Task() = default;
  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Task& operator=(Task other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) frame_.destroy();
  }

  // An empty Task is one with nothing to do.
  [[nodiscard]] bool await_ready() const noexcept { return !frame_; }
  void await_suspend(std::coroutine_handle<> parent) noexcept;
  void await_resume() const noexcept {}

 private:
  friend class Routine;
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

// Tasks never resume each other: each names the next, and one loop runs them. So the stack stays
// flat without symmetric transfer, which g++ 12 does not give at -O0 or under sanitizers.
class Routine : public Request, private Continuation {
 public:
  explicit Routine(Lane& lane) : lane_(lane) {}
  virtual ~Routine() = default;

  [[nodiscard]] Lane& lane() const { return lane_; }
  Routine& routine() { return *this; }

  // Runs the task up to its first wait. A routine that is done may be started again.
  void start(Task task);

  // Before it is started: it calls no function of the program's.
  void allow_in_background() { allowed_in_background = true; }

  // Makes `settled` wait for a request, which the caller then starts.
  void expect(Request& request) {
    request.continuation = this;
    add_to_count(lane_.threaded(), pending, 1);
  }

  // To be awaited: goes on once every expected request is done.
  class [[nodiscard]] Settled {
   public:
    explicit Settled(Routine& routine) : routine_(routine) {}
    [[nodiscard]] bool await_ready() const noexcept {
      return routine_.pending.load(std::memory_order_acquire) == 1;
    }
    void await_suspend(std::coroutine_handle<> task) noexcept {
      routine_.next_ = task;
      routine_.settling_ = true;
    }
    void await_resume() const { routine_.on_settled(); }

   private:
    Routine& routine_;
  };
  Settled settled() { return Settled(*this); }

 protected:
  // Every expected request is done. Also called before the routine completes.
  virtual void on_settled() {}
  // Whether a task goes on after `on_settled`, which may then end them all by throwing.
  [[nodiscard]] bool has_tasks() const { return static_cast<bool>(next_); }

 private:
  friend class Task;
  friend struct Task::promise_type;

  // Holds the nested frames of most collectives, so that they need no allocation.
  static constexpr std::size_t kArenaBytes = 1536;

  void resume() final;
  void run();
  void abandon() noexcept;
  void* allocate_frame(std::size_t bytes);
  static void free_frame(void* frame, std::size_t bytes);

  Lane& lane_;
  std::coroutine_handle<> next_;  // null once the tasks have ended
  bool settling_ = false;
  std::size_t arena_used_bytes_ = 0;
  alignas(std::max_align_t) std::byte arena_[kArenaBytes];
  Task root_;
};

struct Task::promise_type {
  template <typename First, typename... Rest>
  explicit promise_type(First& first, Rest&... /*rest*/) : routine(first.routine()) {}

  template <typename First, typename... Rest>
  static void* operator new(std::size_t bytes, First& first, Rest&... /*rest*/) {
    return first.routine().allocate_frame(bytes);
  }
  static void operator delete(void* frame, std::size_t bytes) { Routine::free_frame(frame, bytes); }

  Task get_return_object() {
    return Task(std::coroutine_handle<promise_type>::from_promise(*this));
  }
  static std::suspend_always initial_suspend() noexcept { return {}; }
  static std::suspend_always final_suspend() noexcept { return {}; }
  void return_void() noexcept { routine.next_ = parent; }
  void unhandled_exception() noexcept { routine.abandon(); }

  Routine& routine;
  std::coroutine_handle<> parent;
};

inline void Task::await_suspend(std::coroutine_handle<> parent) noexcept {
  frame_.promise().parent = parent;
  frame_.promise().routine.next_ = frame_;
}

}  // namespace weft::progress
