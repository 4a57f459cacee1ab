// What one end of a channel has counted. Nothing is in flight on a channel whose one end has
// received all that the other has sent, and where neither has a backlog.
#pragma once

#include <cstdint>

#include "transport/link.h"

namespace weft::p2p {

// A sum of frames, and of the bytes of long frames, which arrive in pieces. It never falls.
using Volume = std::uint64_t;

struct Tally {
  PeerId peer;
  int lane;
  Volume sent;
  Volume received;
  bool has_backlog;  // of frames that have yet to find room
};

}  // namespace weft::p2p
