// mpirun's part in recovery: it keeps the list of failed ranks, passes on revocations, and settles
// the agreements that a failure has interrupted. world/recovery/agreement.h has the whole protocol.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include "control/recovery.h"

namespace weft::launch {

class Arbiter {
 public:
  using Publisher = std::function<void(const control::Bulletin&)>;

  explicit Arbiter(Publisher publish) : publish_(std::move(publish)) {}

  // Before any rank of that world runs.
  void add_world(std::uint64_t first_job_id) { first_job_ids_.insert(first_job_id); }

  [[nodiscard]] bool has_failed(std::uint64_t job_id, int rank) const {
    return failed_.contains({job_id, rank});
  }
  // None of them has failed before.
  void announce(const control::Casualties& casualties);
  void hear(const control::Motion& motion);

 private:
  // A context is unique only among processes that share a communicator.
  using Key = std::tuple<std::uint64_t, std::uint64_t, int>;

  struct Vote {
    control::Decision decision;
    std::int64_t size = 0;
    std::map<int, int> acknowledged;  // by the members that have voted
    std::set<int> failed;
    std::set<int> heard;  // those that have voted or failed
    bool is_decided = false;
  };

  static Key key_of(const control::Roll& members, std::uint64_t context);
  void count(const control::Ballot& ballot);
  void open(Vote& vote, const control::Ballot& first) const;
  static void note_failure(Vote& vote, std::uint64_t job_id, int rank);
  void decide(Vote& vote);
  // Decides if every member has voted or failed, and says so.
  bool try_close(Vote& vote);

  Publisher publish_;
  std::set<std::uint64_t> first_job_ids_;
  std::set<std::pair<std::uint64_t, int>> failed_;
  std::set<Key> revoked_;
  std::map<Key, Vote> votes_;
};

}  // namespace weft::launch
