// mpirun's standard input, when the rank that reads it is on another host.
#pragma once

#include <poll.h>

#include <optional>
#include <vector>

#include "launch/tree/messages.h"

namespace weft::launch {

class Input {
 public:
  // That agent is ready for one more piece.
  void want(int agent) { wanted_by_ = agent; }
  // The rank that reads is there now.
  void forget_all_but(int agent) {
    if (wanted_by_ != agent) wanted_by_.reset();
  }
  void add_waits(std::vector<pollfd>& waits, Milliseconds& deadline) const;
  std::optional<Downward> serve();

 private:
  std::optional<int> wanted_by_;
};

}  // namespace weft::launch
