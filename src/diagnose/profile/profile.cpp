#include "diagnose/profile/profile.h"

#include <algorithm>
#include <numeric>

namespace weft::diagnose {
namespace {

// A difference of less than this part of the run is not worth a word.
constexpr int kNotableFraction = 50;

void add_site(CallTotals& totals, const SiteProfile& site, int rank) {
  totals.call = site.call;
  totals.kind = site.kind;
  totals.calls += site.calls;
  totals.total_ns += site.total_ns;
  totals.longest_ns = std::max(totals.longest_ns, site.longest_ns);
  totals.bytes += site.bytes;
  totals.ns_by_rank[rank] += site.total_ns;
}

template <typename Key, typename Totals>
std::vector<Totals> longest_first(std::map<Key, Totals>& all) {
  std::multimap<std::int64_t, Totals*> by_time;
  for (auto& [key, totals] : all) by_time.emplace(-totals.total_ns, &totals);
  std::vector<Totals> result;
  result.reserve(all.size());
  for (const auto& [time, totals] : by_time) result.push_back(std::move(*totals));
  return result;
}

}  // namespace

std::int64_t RankTotals::mpi_ns() const {
  return std::accumulate(kind_ns.begin(), kind_ns.end(), std::int64_t{0});
}

std::int64_t RankTotals::whole_ns() const { return std::max(wall_ns, mpi_ns()); }

std::int64_t Profile::wall_ns() const {
  std::int64_t longest_ns = 0;
  for (const RankTotals& rank : ranks) longest_ns = std::max(longest_ns, rank.wall_ns);
  return longest_ns;
}

std::int64_t Profile::mpi_ns() const {
  std::int64_t sum_ns = 0;
  for (const RankTotals& rank : ranks) sum_ns += rank.mpi_ns();
  return sum_ns;
}

std::int64_t Profile::whole_ns() const {
  std::int64_t sum_ns = 0;
  for (const RankTotals& rank : ranks) sum_ns += rank.whole_ns();
  return sum_ns;
}

// A rank that is late only because it has waited itself spends no less time in MPI than others.
std::vector<const RankTotals*> Profile::late_ranks() const {
  if (ranks.empty()) return {};
  const std::int64_t mean_ns = mpi_ns() / std::ssize(ranks);
  const std::int64_t longest_ns = wall_ns();
  const std::int64_t notable_ns = longest_ns / kNotableFraction;
  std::multimap<std::int64_t, const RankTotals*> by_wait;
  for (const RankTotals& rank : ranks) {
    // It may have spent in MPI the time for which its profile was paused.
    const std::int64_t unseen_ns = longest_ns - rank.wall_ns;
    if (mean_ns - rank.mpi_ns() - unseen_ns > notable_ns && rank.waited_for_ns > notable_ns)
      by_wait.emplace(-rank.waited_for_ns, &rank);
  }
  std::vector<const RankTotals*> late;
  late.reserve(by_wait.size());
  for (const auto& [wait, rank] : by_wait) late.push_back(rank);
  return late;
}

std::vector<Flow> grouped(std::vector<Flow> flows, int ranks_per_group) {
  for (Flow& flow : flows) {
    flow.from -= flow.from % ranks_per_group;
    flow.to -= flow.to % ranks_per_group;
  }
  std::sort(flows.begin(), flows.end(), [](const Flow& one, const Flow& other) {
    return std::pair(one.from, one.to) < std::pair(other.from, other.to);
  });
  std::vector<Flow> sums;
  for (const Flow& flow : flows) {
    if (sums.empty() || sums.back().from != flow.from || sums.back().to != flow.to)
      sums.push_back({flow.from, flow.to});
    sums.back().messages += flow.messages;
    sums.back().bytes += flow.bytes;
    sums.back().waited_ns += flow.waited_ns;
  }
  return sums;
}

void ProfileBuilder::add(const RankProfile& rank) {
  RankTotals& totals = ranks_[rank.rank];
  totals.rank = rank.rank;
  totals.host = rank.host;
  totals.has_finished = totals.has_finished && rank.has_finished;
  totals.threads = std::max(totals.threads, rank.threads);
  totals.wall_ns += rank.wall_ns;
  profile_.lacks_calls = profile_.lacks_calls || rank.is_full;
  profile_.lost_events += rank.lost_events;

  for (const SiteProfile& site : rank.sites) {
    const std::size_t kind = static_cast<std::size_t>(site.kind) % control::kCallKinds;
    totals.kind_ns[kind] += site.total_ns;
    for (std::size_t size = 0; size < site.sizes.size() && size < control::kSizeClasses; ++size) {
      profile_.sizes[kind][size] += site.sizes[size];
    }
    add_site(calls_[site.call], site, rank.rank);
    // A compiler may copy a line's call, as it does in unrolling and inlining.
    const Place& place = site.place;
    CallTotals& line = place.line > 0 ? sites_[{site.call, place.file, place.line}]
                                      : sites_[{site.call, place.module, place.offset}];
    line.place = place;
    add_site(line, site, rank.rank);
  }
  for (const control::PeerRecord& peer : rank.peers) {
    if (peer.sent_messages > 0)
      profile_.flows.push_back({rank.rank, peer.peer, peer.sent_messages, peer.sent_bytes});
    if (peer.fetched_messages > 0 || peer.waited_ns > 0) {
      profile_.flows.push_back(
          {peer.peer, rank.rank, peer.fetched_messages, peer.fetched_bytes, peer.waited_ns});
    }
  }
  for (const auto& [name, record] : rank.comms) {
    CommTotals& comm = comms_[{name, record.size}];
    comm = {name, record.size, comm.calls + record.calls, comm.total_ns + record.total_ns,
            comm.bytes + record.bytes};
    collective_ns_[{rank.first_rank, record.members}][rank.rank] += record.collective_ns;
  }
}

// Whoever comes last to a collective spends the least time in it. With the ranks in order of that
// time, each step from one to the next is a wait of all that follow, for all that came before.
void ProfileBuilder::share_out_waits() {
  for (const Flow& flow : profile_.flows) {
    if (flow.from == flow.to || !ranks_.contains(flow.from) || !ranks_.contains(flow.to)) continue;
    ranks_[flow.from].waited_for_ns += flow.waited_ns;
    ranks_[flow.to].waiting_ns += flow.waited_ns;
  }
  for (const auto& [members, ns_by_rank] : collective_ns_) {
    std::vector<std::pair<std::int64_t, int>> times;
    times.reserve(ns_by_rank.size());
    for (const auto& [rank, time_ns] : ns_by_rank) times.emplace_back(time_ns, rank);
    std::sort(times.begin(), times.end());
    double share_ns = 0;
    for (std::size_t late = times.size() - 1; late > 0; --late) {
      const auto step_ns = static_cast<double>(times[late].first - times[late - 1].first);
      share_ns += step_ns * static_cast<double>(times.size() - late) / static_cast<double>(late);
      ranks_[times[late - 1].second].waited_for_ns += static_cast<std::int64_t>(share_ns);
      ranks_[times[late].second].waiting_ns += times[late].first - times[0].first;
    }
  }
}

Profile ProfileBuilder::finish(std::string command, int size, bool has_succeeded) {
  profile_.flows = grouped(std::move(profile_.flows), 1);
  share_out_waits();
  profile_.command = std::move(command);
  profile_.size = ranks_.empty() ? size : std::max(size, ranks_.rbegin()->first + 1);
  for (auto& [number, rank] : ranks_) profile_.ranks.push_back(std::move(rank));
  profile_.is_complete = has_succeeded && std::ssize(ranks_) == profile_.size &&
                         std::all_of(profile_.ranks.begin(), profile_.ranks.end(),
                                     [](const RankTotals& rank) { return rank.has_finished; });
  profile_.calls = longest_first(calls_);
  profile_.sites = longest_first(sites_);
  profile_.comms = longest_first(comms_);
  return std::move(profile_);
}

}  // namespace weft::diagnose
