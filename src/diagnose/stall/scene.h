// A snapshot, indexed: who is who, and who waits for whom. It points into the snapshot.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "diagnose/stall/snapshot.h"

namespace weft::diagnose {

using Names = std::vector<control::ProcessName>;

// One need of one thread.
struct Waiting {
  const RankState* rank;
  const CallSite* site;
  const control::Need* need;
  const control::Circle* circle;  // null if the program does not know the context

  // Whether the call's name alone does not say what it waits for.
  [[nodiscard]] bool is_for_a_request() const;
  [[nodiscard]] bool is_finalizing() const { return site->call == "MPI_Finalize"; }
  // "MPI_Bcast", or for a request "a broadcast".
  [[nodiscard]] const std::string& operation() const {
    return is_for_a_request() ? need->what : site->call;
  }
  // The one process that can meet a need of point to point, if there is one.
  [[nodiscard]] std::optional<control::ProcessName> peer() const;
};

// The ranks that wait in the same collective, and the other members.
struct Gathering {
  const Waiting* first;
  Names present;
  Names absent;
};

class Scene {
 public:
  explicit Scene(const Snapshot& snapshot);

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  // Both are null for a process of another job.
  [[nodiscard]] const WorldFacts* world_of(std::uint64_t job_id) const;
  [[nodiscard]] const RankState* find(control::ProcessName name) const;
  [[nodiscard]] bool has_ended(control::ProcessName name) const;
  // The call that it waits or polls in, or nothing.
  [[nodiscard]] std::string_view call_of(control::ProcessName name) const;

  // "rank 3", "ranks 0 and 1", "ranks 0-6, 9 of spawned world 1".
  [[nodiscard]] std::string title(const Names& names) const;
  [[nodiscard]] std::string title(control::ProcessName name) const { return title(Names{name}); }

  [[nodiscard]] const std::vector<Waiting>& waitings() const { return waitings_; }
  [[nodiscard]] const std::vector<Gathering>& gatherings() const { return gatherings_; }
  // Those who have the lock that it waits for.
  [[nodiscard]] const Names& holders_for(const Waiting& waiting) const;
  // One that it waits for, and rather one that will never come. Nothing if any might help.
  [[nodiscard]] std::optional<control::ProcessName> awaited_by(const Waiting& waiting) const;

 private:
  using Key = std::pair<std::uint64_t, std::string_view>;

  void find_gatherings();
  void find_holders();

  const Snapshot& snapshot_;
  std::map<control::ProcessName, const RankState*> ranks_;
  std::vector<Waiting> waitings_;
  std::vector<Gathering> gatherings_;
  std::map<Key, std::size_t> gathering_numbers_;
  std::map<std::pair<std::uint64_t, int>, Names> holders_;  // by context and target
};

// Completes "rank 2 ...", for one that has not answered.
const char* text_of(Standing standing);

const control::Circle* circle_of(const RankState& rank, std::uint64_t context);
int size_of(const control::Circle& circle);
// Its name, or its kind and a few digits that are the same on all ranks.
std::string title_of(const control::Circle& circle);

// The one or the other, to go with a title.
inline const char* verb_for(const Names& names, const char* one, const char* several) {
  return names.size() == 1 ? one : several;
}

}  // namespace weft::diagnose
