// What all ranks of a job were doing when they were asked. It is plain data, for the wire.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "control/stall.h"
#include "diagnose/stack/place.h"

namespace weft::diagnose {

// A thread that waits looks for a question at least this often.
inline constexpr std::int64_t kLongestTickMs = 250;

enum class Standing : std::uint8_t {
  kUnknown,   // its host has not answered
  kStarting,  // it has not started MPI
  kRunning,   // it does not wait, or not for long
  kStopped,
  kFinalized,
  kEnded,
  kAnswered,
};

struct RankState {
  control::ProcessName name;
  Standing standing = Standing::kUnknown;
  std::string host;
  std::int32_t process = 0;      // its id there, if that is known
  control::Testimony testimony;  // if it has answered
  std::vector<CallSite> sites;   // for each of its waits
};

struct WorldFacts {
  std::int32_t number = 0;         // 0, or which spawn made it
  std::uint64_t first_job_id = 0;  // it rises by one with each MPI program that the ranks run
  bool has_ended = false;

  [[nodiscard]] bool has(std::uint64_t job_id) const { return job_id - first_job_id <= INT32_MAX; }
};

struct Snapshot {
  std::vector<WorldFacts> worlds;  // with those that have ended
  std::vector<RankState> ranks;    // but for those of the spawned worlds that have ended
  bool is_whole = true;            // false if another launcher has the other ranks
  bool survives_failures = false;
};

// Whether any rank that lives is known to have.
bool has_started_mpi(const Snapshot& snapshot);

class Symbolizer;

// On the rank's host. It takes the stacks out of the testimony.
void find_call_sites(RankState& rank, Symbolizer& symbolizer);

}  // namespace weft::diagnose
