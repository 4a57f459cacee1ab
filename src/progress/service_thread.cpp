#include "progress/service_thread.h"

#include "base/thread.h"
#include "progress/engine.h"

namespace weft::progress {

void ServiceThread::add_user() {
  const std::lock_guard guard(mutex_);
  if (users_ == 0) {
    engine_.enable_locks();
    stopping_.store(false, std::memory_order_relaxed);
    thread_ = start_thread("weft/service", "works while the program computes", [this] {
      engine_.wait(engine_.lane(0), {.what = "work in the background", .background = true},
                   [this] { return stopping_.load(std::memory_order_relaxed); });
    });
    is_running_.store(true, std::memory_order_release);
  }
  ++users_;
}

void ServiceThread::drop_user() {
  const std::lock_guard guard(mutex_);
  if (--users_ > 0) return;
  stopping_.store(true, std::memory_order_relaxed);
  engine_.bell().ring();
  thread_.join();
  is_running_.store(false, std::memory_order_release);
}

}  // namespace weft::progress
