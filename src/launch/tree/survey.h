// What mpirun and its agents tell each other about ranks that wait. See control/stall.h.
#pragma once

#include <cstdint>
#include <vector>

#include "control/stall.h"
#include "diagnose/stall/snapshot.h"
#include "launch/clock.h"

namespace weft::launch {

namespace order {

// Put this to each of your ranks, and send their States. It replaces an earlier one.
struct Survey {
  control::Inquiry inquiry;
  Milliseconds patience_ms = 0;  // for ranks that do not answer
  bool is_for_proof = false;     // so give up once a rank goes on
};

}  // namespace order

namespace news {

// Whether each of this host's ranks of the world has stalled or ended, and one has stalled.
struct Quiet {
  int world = 0;
  bool is_quiet = false;
};

// A rank has earned the warning.
struct Overdue {};

// Of some of this host's ranks of the world.
struct States {
  int world = 0;
  std::uint64_t round = 0;
  std::vector<diagnose::RankState> ranks;
};

}  // namespace news
}  // namespace weft::launch
