// A whole job's profile, made from its ranks'. The writers beside this file turn it into text.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "diagnose/profile/rank_profile.h"

namespace weft::diagnose {

struct RankTotals {
  [[nodiscard]] std::int64_t mpi_ns() const;
  // Several threads may spend more time in calls than has passed.
  [[nodiscard]] std::int64_t whole_ns() const;

  int rank = 0;
  std::string host;
  bool has_finished = true;
  int threads = 0;
  std::int64_t wall_ns = 0;
  std::array<std::int64_t, control::kCallKinds> kind_ns{};
  std::int64_t waiting_ns = 0;     // for ranks that are known
  std::int64_t waited_for_ns = 0;  // by all others together
};

// Of one call, or of one call from one line.
struct CallTotals {
  std::string call;
  control::CallKind kind{};
  Place place;
  std::int64_t calls = 0;
  std::int64_t total_ns = 0;
  std::int64_t longest_ns = 0;
  std::int64_t bytes = 0;
  std::map<int, std::int64_t> ns_by_rank;  // those that made it
};

// Of the communicators that have one name and size.
struct CommTotals {
  std::string name;
  int size = 0;
  std::int64_t calls = 0;
  std::int64_t total_ns = 0;
  std::int64_t bytes = 0;
};

struct Flow {
  int from = 0;
  int to = 0;
  std::int64_t messages = 0;
  std::int64_t bytes = 0;
  std::int64_t waited_ns = 0;  // by `to`, for `from`
};

struct Profile {
  [[nodiscard]] std::int64_t wall_ns() const;  // the longest
  [[nodiscard]] std::int64_t mpi_ns() const;   // this and the next are sums over the ranks
  [[nodiscard]] std::int64_t whole_ns() const;
  // Those that keep others waiting and wait less themselves, the worst first.
  [[nodiscard]] std::vector<const RankTotals*> late_ranks() const;

  std::string command;
  int size = 0;  // also counts the ranks that gave no figures
  bool is_complete = true;
  bool lacks_calls = false;
  std::uint64_t lost_events = 0;
  std::vector<RankTotals> ranks;  // in order
  std::vector<CallTotals> calls;  // in these three, the most time comes first
  std::vector<CallTotals> sites;
  std::vector<CommTotals> comms;
  std::array<std::array<std::int64_t, control::kSizeClasses>, control::kCallKinds> sizes{};
  std::vector<Flow> flows;  // in order of `from` and `to`
};

// Adds up the flows between groups of consecutive ranks, and numbers each by its first rank.
std::vector<Flow> grouped(std::vector<Flow> flows, int ranks_per_group);

class ProfileBuilder {
 public:
  // A rank that runs several MPI programs in turn comes once for each.
  void add(const RankProfile& rank);
  [[nodiscard]] bool empty() const { return ranks_.empty(); }
  // `size` is the number of ranks that mpirun started. Call it once.
  Profile finish(std::string command, int size, bool has_succeeded);

 private:
  void share_out_waits();

  Profile profile_;
  std::map<int, RankTotals> ranks_;
  std::map<std::string, CallTotals> calls_;
  std::map<std::tuple<std::string, std::string, std::uint64_t>, CallTotals> sites_;
  std::map<std::pair<std::string, int>, CommTotals> comms_;
  // Each rank's time in blocking collectives, by its world and the set of ranks that took part.
  std::map<std::pair<int, std::uint64_t>, std::map<int, std::int64_t>> collective_ns_;
};

}  // namespace weft::diagnose
