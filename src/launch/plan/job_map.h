// A JobSpec made definite for the whole job: which rank runs which program on which host. Making it
// starts no process and looks up no name.
//
// It is plain data, which is sent to each host. There, `make_plan` turns it into that host's part.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launch/plan/environment.h"
#include "launch/plan/job_spec.h"

namespace weft::launch {

struct MappedRank {
  int host = 0;  // in JobMap::hosts
  int app_number = 0;
};

struct MappedProgram {
  std::vector<std::string> arguments;
  std::string directory;               // as it was typed; empty for the job's
  std::string search_path;             // folders to look in before PATH
  std::vector<std::string> variables;  // "NAME=VALUE"; they override all others
  bool gets_forwarded = true;          // whether JobMap::forwarded reaches it
};

// How agents are started on other hosts.
struct Starter {
  Launcher kind = Launcher::kSsh;    // never kAuto
  std::vector<std::string> command;  // ssh or srun, and the user's arguments for it
  bool is_tree = true;               // for ssh: whether agents may start further agents
};

struct JobMap {
  // Those that have ranks, in the order of their lowest rank. At most one is local.
  std::vector<Host> hosts;
  std::vector<MappedRank> ranks;
  std::vector<MappedProgram> programs;
  // Every host that the job may use, with this job's ranks counted in `busy`.
  std::vector<Host> pool;
  int universe_size = 1;
  Starter starter;

  std::string directory;               // mpirun's own
  std::vector<std::string> forwarded;  // "NAME=VALUE"; empty if every host is local
  std::vector<std::string> variables;  // likewise: those named for the job, and the settings
  Layout layout;
  OutputStyle output;
  std::optional<int> stdin_rank;
  std::optional<int> gdb_rank;
  Milliseconds grace_ms = 0;
  Milliseconds timeout_ms = 0;     // 0: no limit
  std::vector<std::string> notes;  // to print once, before the ranks start

  // From options, variables and files.
  [[nodiscard]] Settings settings() const;
  [[nodiscard]] int size() const { return static_cast<int>(ranks.size()); }
  // In rising order.
  [[nodiscard]] std::vector<int> ranks_on(int host) const;
  [[nodiscard]] bool is_local() const { return hosts.size() == 1 && hosts[0].is_local; }
};

// Throws an Error for anything that can be known to be wrong without the other hosts. For a world
// that a running job spawns, `pool` is that of the map before it: ranks go first to free slots.
JobMap map_job(const JobSpec& spec, const std::vector<Host>& pool = {});
// With `own` in place of this process's environment.
JobMap map_job(const JobSpec& spec, const std::vector<Host>& pool, const Environment& own);

}  // namespace weft::launch
