// Who is told of waits that last. None of this is on the path of a wait that ends within a tick.
#pragma once

#include <cstdint>

#include "progress/reason.h"

namespace weft::progress {

// One thread's wait, from when nothing has moved for a tick until something does.
class Stall {
 public:
  // Called when `due_ns` has come, after a poll that moved nothing. If it returns true, the thread
  // must poll every lane and then look at its condition before it calls again.
  virtual bool tick(std::int64_t now_ns) noexcept = 0;
  // It is gone after this.
  virtual void end() noexcept = 0;

  std::int64_t due_ns = 0;

 protected:
  ~Stall() = default;
};

class StallWatch {
 public:
  // The caller is the waiting thread. Null if memory is short.
  virtual Stall* begin(const Reason& reason, std::int64_t since_ns) noexcept = 0;
  // From each call such as MPI_Test that has found nothing.
  virtual void note_polling(std::int64_t now_ns) noexcept = 0;

  [[nodiscard]] std::int64_t tick_ns() const { return tick_ns_; }

 protected:
  explicit StallWatch(std::int64_t tick_ns) : tick_ns_(tick_ns) {}
  ~StallWatch() = default;

 private:
  std::int64_t tick_ns_;
};

}  // namespace weft::progress
