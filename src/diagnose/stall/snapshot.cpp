#include "diagnose/stall/snapshot.h"

#include <utility>

#include "diagnose/stack/symbolizer.h"

namespace weft::diagnose {

void find_call_sites(RankState& rank, Symbolizer& symbolizer) {
  for (control::Wait& wait : rank.testimony.waits) {
    rank.sites.push_back(symbolizer.call_site(std::exchange(wait.stack, {})));
  }
}

}  // namespace weft::diagnose
