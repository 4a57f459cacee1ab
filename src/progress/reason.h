// What a blocked thread is waiting for.
#pragma once

#include <cstdint>
#include <vector>

#include "control/stall.h"

namespace weft::progress {

struct Reason {
  using Kind = control::Need::Kind;
  static constexpr int kNone = -1;

  // For a wait that can only be explained at a cost. The waiting thread asks, if it has stalled.
  class Parts {
   public:
    virtual void list(std::vector<Reason>& reasons) const = 0;

   protected:
    ~Parts() = default;
  };

  const char* what;  // completes "waiting for ...": "a message", "a barrier"
  std::uint64_t context = control::kNoContext;
  int rank = kNone;  // in the communicator of that context
  int tag = kNone;
  // A wait that can end while all ranks wait and nothing is in flight must be kStore or kOutside,
  // or it would be taken for a deadlock.
  Kind kind = Kind::kOther;
  // The thread is the library's own. It must not run the program's functions, nor keep the core
  // from the program while it has nothing to do.
  bool background = false;
  // The news may be a plain store by a program, which rings no bell. The thread then only naps.
  bool may_come_unrung = false;
  const Parts* parts = nullptr;

  static Reason of_collective(const char* what, std::uint64_t context) {
    return {.what = what, .context = context, .kind = Kind::kCollective};
  }
};

}  // namespace weft::progress
