// Where the ranks of the first world run, for a parallel debugger. The agent learns that, but a
// debugger looks at the guard, which is the process that it started or that the user named. So the
// table crosses in a file that the two share.
#pragma once

#include <string>
#include <vector>

#include "base/descriptor.h"
#include "launch/debugger/mpir.h"
#include "launch/tree/messages.h"

namespace weft::launch {

class ProcessTable {
 public:
  // Before the guard starts the agent.
  explicit ProcessTable(const JobMap& map);

  // Whether a debugger has started mpirun. The ranks must then wait in MPI_Init until it is ready.
  [[nodiscard]] static bool is_awaited() { return MPIR_being_debugged != 0; }

  // In the agent. `add` takes one host's part, and `hand_over` comes after the last.
  void add(const std::vector<news::RankProcess>& processes);
  void hand_over() const;

  // In the guard, after `hand_over`. Returns once the debugger, if there is one, lets mpirun go on.
  void publish();

 private:
  const JobMap& map_;
  Descriptor file_;
  std::vector<news::RankProcess> processes_;
  std::string own_host_;
  std::vector<MPIR_PROCDESC> entries_;  // they point into the members above
};

}  // namespace weft::launch
