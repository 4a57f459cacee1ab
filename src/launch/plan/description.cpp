#include "launch/plan/description.h"

#include <algorithm>

#include "base/format.h"
#include "base/text.h"
#include "launch/plan/cpus/binding.h"

namespace weft::launch {
namespace {

std::string summary_of(const JobMap& map) {
  std::string counts = format("{} rank{} on {} host{}", map.size(), map.size() == 1 ? "" : "s",
                              map.hosts.size(), map.hosts.size() == 1 ? "" : "s");
  if (map.is_local()) return counts;
  const bool is_flat = map.starter.kind == Launcher::kSsh && !map.starter.is_tree;
  return format("{}, through `{}`{}", counts, joined(map.starter.command, " "),
                is_flat ? " from this host alone" : "");
}

}  // namespace

std::string describe(const JobMap& map) {
  std::vector<std::string> cpus(map.ranks.size(), "-");
  std::size_t host_width = 4;
  std::size_t cpus_width = 4;
  for (int host = 0; host < static_cast<int>(map.hosts.size()); ++host) {
    host_width = std::max(host_width, map.hosts[host].name.size());
    if (!map.hosts[host].is_local) continue;
    const std::vector<int> ranks = map.ranks_on(host);
    const std::vector<machine::CpuList> shares = bind_ranks(map.layout, ranks).placement.shares;
    for (std::size_t local = 0; local < ranks.size(); ++local) {
      cpus[ranks[local]] = shares[local].empty() ? "any" : machine::to_text(shares[local]);
      cpus_width = std::max(cpus_width, cpus[ranks[local]].size());
    }
  }

  std::string text = summary_of(map) + '\n';
  const auto add_row = [&](const auto& rank, std::string_view host, const auto& local,
                           std::string_view share, std::string_view program) {
    text += format("{:<6} {:<{}}  {:<5}  {:<{}}  {}\n", rank, host, host_width, local, share,
                   cpus_width, program);
  };
  add_row("RANK", "HOST", "LOCAL", "CPUS", "PROGRAM");
  std::vector<int> counts(map.hosts.size());
  for (int rank = 0; rank < map.size(); ++rank) {
    const MappedRank& mapped = map.ranks[rank];
    add_row(rank, map.hosts[mapped.host].name, counts[mapped.host]++, cpus[rank],
            joined(map.programs[mapped.app_number].arguments, " "));
  }
  return text;
}

}  // namespace weft::launch
