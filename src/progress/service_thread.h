// The thread that polls while the program computes. It exists only while a window uses messages or
// WEFT_PROGRESS_THREAD is set, takes no signal, and sleeps when there is nothing to do. It moves
// all the process's messages, but resumes only the continuations that are allowed in the
// background, so it never runs a function of the program's.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

namespace weft::progress {

class Engine;

class ServiceThread {
 public:
  // The thread runs while one of these lives.
  class Use {
   public:
    explicit Use(ServiceThread& service) : service_(service) { service.add_user(); }
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use() { service_.drop_user(); }

   private:
    ServiceThread& service_;
  };

  explicit ServiceThread(Engine& engine) : engine_(engine) {}

  [[nodiscard]] bool is_running() const { return is_running_.load(std::memory_order_acquire); }

 private:
  void add_user();
  void drop_user();

  Engine& engine_;
  std::mutex mutex_;
  int users_ = 0;
  std::atomic<bool> stopping_{false};
  std::atomic<bool> is_running_{false};
  std::thread thread_;
};

}  // namespace weft::progress
