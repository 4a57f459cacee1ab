#include "diagnose/stall/snapshot.h"

#include <algorithm>
#include <utility>

#include "diagnose/stack/symbolizer.h"

namespace weft::diagnose {

bool has_started_mpi(const Snapshot& snapshot) {
  return std::any_of(snapshot.ranks.begin(), snapshot.ranks.end(), [](const RankState& rank) {
    return rank.standing != Standing::kStarting && rank.standing != Standing::kEnded;
  });
}

void find_call_sites(RankState& rank, Symbolizer& symbolizer) {
  for (control::Wait& wait : rank.testimony.waits) {
    rank.sites.push_back(symbolizer.call_site(std::exchange(wait.stack, {})));
  }
}

}  // namespace weft::diagnose
