// Watches the buffers of operations that are under way, and knows which requests are.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <vector>

#include "base/list.h"
#include "check/footprint.h"
#include "check/reporter.h"

namespace weft::check {

// The session or window that an operation belongs to. Null for the world model.
using Scope = const void*;

// The program's memory that an operation uses. What works in place is only written.
struct Accesses {
  std::vector<datatype::ConstBuffer> reads;
  std::vector<datatype::ConstBuffer> writes;
};

// A process's watches. Any thread may call any member.
class Watches {
 public:
  explicit Watches(Reporter& reporter) : reporter_(reporter) {}

  // For a call that does not return before its operation is complete.
  void check_blocking(Call call, const Accesses& accesses);
  // `ending` ends the scope, so none of its requests may be active.
  void check_none_left(Call ending, Scope scope);

 private:
  friend class Watch;

  // Under the mutex.
  void check_apart(Call call, const Accesses& accesses, const Footprint& written);
  [[noreturn]] void report_clash(Call call, const char* verb, const Claims::Clash& clash);

  Reporter& reporter_;
  std::mutex mutex_;
  Claims claims_;  // what the active ones write
  List<Watch> active_;
  // A receive whose request was freed, if the process has not communicated since.
  std::optional<Call> unconfirmed_;
};

// One request's. The buffers' types outlive it.
class Watch : public ListNode {
 public:
  Watch(Watches& watches, Call call, Scope scope, Accesses accesses);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { release(); }

  // A persistent request's is started many times.
  void start();
  // The program learns that the operation is complete, in the call `completing`. Perhaps not for
  // the first time.
  void finish(Call completing);
  // The request has been freed, so only the program knows when the buffers are its own again.
  void abandon(bool awaits_data);

 private:
  friend class Watches;

  void release();

  Watches& watches_;
  Call call_;
  Scope scope_;
  Accesses accesses_;
  Footprint written_;
  std::uint64_t digest_ = 0;
  bool is_active_ = false;
};

}  // namespace weft::check
