#include "launch/plan/gpus.h"

#include <algorithm>
#include <cstddef>

namespace weft::launch {

std::vector<std::string> deal_gpus(const std::vector<machine::Gpu>& gpus,
                                   const std::vector<machine::CpuList>& cpus_of_ranks,
                                   int per_rank) {
  const std::size_t ranks = cpus_of_ranks.size();
  const std::size_t fair_load = (ranks * per_rank + gpus.size() - 1) / gpus.size();
  std::vector<std::size_t> loads(gpus.size());
  std::vector<std::vector<std::size_t>> given(ranks);
  const auto give_least_loaded = [&](std::size_t rank, const auto& suits) {
    std::size_t best = gpus.size();
    for (std::size_t gpu = 0; gpu < gpus.size(); ++gpu) {
      if (std::ranges::count(given[rank], gpu) != 0 || !suits(gpu)) continue;
      if (best == gpus.size() || loads[gpu] < loads[best]) best = gpu;
    }
    if (best == gpus.size()) return false;
    given[rank].push_back(best);
    ++loads[best];
    return true;
  };

  // No rank takes a far GPU before each has had its chance of a near one.
  for (const bool only_near : {true, false}) {
    for (std::size_t rank = 0; rank < ranks; ++rank) {
      const machine::CpuList& cpus = cpus_of_ranks[rank];
      const auto suits = [&](std::size_t gpu) {
        return !only_near || (loads[gpu] < fair_load &&
                              std::ranges::find_first_of(cpus, gpus[gpu].near_cpus) != cpus.end());
      };
      while (std::ssize(given[rank]) < per_rank && give_least_loaded(rank, suits)) {
      }
    }
  }

  std::vector<std::string> lists(ranks);
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    for (const std::size_t gpu : given[rank])
      lists[rank].append(lists[rank].empty() ? "" : ",").append(gpus[gpu].uuid);
  }
  return lists;
}

}  // namespace weft::launch
