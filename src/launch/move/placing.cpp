#include "launch/move/placing.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "machine/cpus.h"

namespace weft::launch {
namespace {

Host one_host(std::string_view text) {
  std::vector<Host> hosts = parse_host_list(text);
  if (hosts.size() != 1) fail(ErrorClass::kArg, "\"{}\" is not one host", printable(text));
  hosts[0].is_local = hosts[0].user.empty() && is_this_host(hosts[0].name);
  return hosts[0];
}

bool is_one_host(const Host& one, const Host& other) {
  return is_same_host(one.name, other.name) || (one.is_local && other.is_local);
}

std::vector<bool> chosen_ranks(const JobMap& map, const MoveRequest& request) {
  std::vector<bool> is_chosen(map.size(), request.ranks.empty());
  for (const int rank : request.ranks) {
    if (rank < 0 || rank >= map.size()) {
      fail(ErrorClass::kArg, "the job has no rank {}; its last is {}", rank, map.size() - 1);
    }
    is_chosen[rank] = true;
  }
  if (request.from.empty()) return is_chosen;
  const Host source = one_host(request.from);
  for (int rank = 0; rank < map.size(); ++rank) {
    if (!is_one_host(map.hosts[map.ranks[rank].host], source)) is_chosen[rank] = false;
  }
  if (std::count(is_chosen.begin(), is_chosen.end(), true) > 0) return is_chosen;
  std::string where;
  for (int host = 0; host < std::ssize(map.hosts); ++host) {
    where += format("\n{}: {}", map.hosts[host].name, machine::ranks_text(map.ranks_on(host)));
  }
  fail(ErrorClass::kArg, "{} on {}{}",
       request.ranks.empty() ? "the job has no rank" : "none of those ranks is", source.name,
       where);
}

}  // namespace

Placing place_anew(const JobMap& map, const MoveRequest& request) {
  const std::vector<bool> is_chosen = chosen_ranks(map, request);
  std::vector<Host> hosts = map.hosts;
  hosts.push_back(one_host(request.to));
  const auto destination =
      std::find_if(hosts.begin(), hosts.end(),
                   [&](const Host& host) { return is_one_host(host, hosts.back()); }) -
      hosts.begin();

  Placing placing{map};
  placing.map.hosts.clear();
  std::vector<int> new_index(hosts.size(), -1);
  for (int rank = 0; rank < map.size(); ++rank) {
    const auto host = is_chosen[rank] ? destination : map.ranks[rank].host;
    if (host != map.ranks[rank].host) placing.ranks.push_back(rank);
    if (new_index[host] < 0) {
      new_index[host] = static_cast<int>(placing.map.hosts.size());
      placing.map.hosts.push_back(hosts[host]);
    }
    placing.map.ranks[rank].host = new_index[host];
  }
  if (placing.ranks.empty()) {
    fail(ErrorClass::kArg, "those ranks are on {} already", hosts[destination].name);
  }
  return placing;
}

}  // namespace weft::launch
