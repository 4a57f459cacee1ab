// One host's part of a job, made definite there: the programs found, and the ranks bound.
#pragma once

#include <optional>
#include <vector>

#include "base/descriptor.h"
#include "launch/plan/job_map.h"
#include "launch/plan/program.h"

namespace weft::launch {

struct RankPlan {
  int rank = 0;  // in the job
  int app_number = 0;
  machine::CpuList cpus;  // empty if the rank is not bound
  std::string gpus;       // as CUDA_VISIBLE_DEVICES lists them; empty if the rank is given none
};

struct Plan {
  std::vector<Program> programs;  // by app number; empty for those that have no rank here
  std::vector<RankPlan> ranks;    // those of this host, in rising order
  std::vector<Descriptor> core_claims;
  std::vector<std::string> notes;  // to print before the ranks start
  int world_size = 1;
  int universe_size = 1;
  int usable_cpus = 1;
  Milliseconds grace_ms = 0;
  Milliseconds timeout_ms = 0;    // 0: no limit
  std::optional<int> stdin_rank;  // in the job
  std::optional<Program> gdb;     // what that rank runs in place of its program

  [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
  [[nodiscard]] const Program& program_of(int local) const;
  // The "NAME=VALUE" entries that tell `ranks[local]`, and the scripts around it, who it is.
  [[nodiscard]] std::vector<std::string> rank_variables(int local,
                                                        std::string_view socket_name) const;
};

// To be called on `map.hosts[host]`. Throws a Failure or an Error for anything that can be known to
// be wrong before a rank starts. The job may open `descriptor_limit` descriptors here. For ranks
// that `are_running` already, no program is looked for.
Plan make_plan(const JobMap& map, int host, std::int64_t descriptor_limit,
               bool are_running = false);

}  // namespace weft::launch
