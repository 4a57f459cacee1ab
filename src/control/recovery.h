// What the ranks of a job that survives failures and mpirun tell each other.
//
// mpirun alone says that a rank has failed, and only once its process or its host is gone. Its
// *bulletins* reach every rank that they concern, in one order. Ranks send it *motions*.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace weft::control {

// Consecutive ranks of one world.
struct RankRun {
  std::uint64_t job_id = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;
};

// An ordered list of processes.
using Roll = std::vector<RankRun>;

inline void append(Roll& roll, std::uint64_t job_id, std::int32_t rank) {
  if (roll.empty() || roll.back().job_id != job_id || roll.back().first + roll.back().count != rank)
    roll.push_back({job_id, rank, 0});
  ++roll.back().count;
}

inline std::optional<int> place_in(const Roll& roll, std::uint64_t job_id, std::int32_t rank) {
  int before = 0;
  for (const RankRun& run : roll) {
    if (run.job_id == job_id && rank >= run.first && rank - run.first < run.count)
      return before + rank - run.first;
    before += run.count;
  }
  return std::nullopt;
}

// For every rank of the job. They are all of one world.
struct Casualties {
  Roll ranks;
  std::string parent_port;  // on which that world's spawner waits, or has waited
};

// A motion, and then a bulletin for the members.
struct Revocation {
  Roll members;
  std::uint64_t context = 0;
};

// A member's part in an agreement that a failure has interrupted.
struct Ballot {
  Roll members;
  std::uint64_t context = 0;  // of this one agreement
  std::int32_t voter = 0;     // among the members
  std::uint64_t flags = 0;
  bool is_everyones = false;      // the flags are those of all members together
  std::int32_t acknowledged = 0;  // how many of the members' failures
};

struct Decision {
  Roll members;
  std::uint64_t context = 0;
  std::uint64_t flags = 0;
  std::vector<std::int32_t> failed;  // among the members, in rising order
  bool are_acknowledged = true;      // all of those, by all the others
  bool has_outsiders = false;        // some members are of another mpirun, so nothing was decided
};

struct Bulletin {
  std::variant<Casualties, Revocation, Decision> item;
};

// It gets no answer.
struct Motion {
  std::variant<Revocation, Ballot> item;
};

// The answer comes once there are bulletins that this rank has not had; its text is their vector.
struct BulletinQuestion {
  std::int32_t rank = 0;
};

}  // namespace weft::control
