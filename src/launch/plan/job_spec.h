// What the user asked for, whichever spelling the command line used.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "launch/clock.h"
#include "launch/plan/hosts/host.h"
#include "launch/plan/layout.h"

namespace weft::launch {

struct Variable {
  std::string name;
  std::optional<std::string> value;  // nothing: pass on the launcher's own

  bool operator==(const Variable&) const = default;
};

// With both a list and a file, the list picks from the file.
struct HostChoice {
  std::vector<Host> list;
  std::string file;

  [[nodiscard]] bool empty() const { return list.empty() && file.empty(); }
};

struct ProgramSpec {
  std::vector<std::string> arguments;  // the first names the program
  std::optional<int> ranks;            // nothing: one for each slot
  std::string directory;               // empty: the launcher's own
  std::vector<Variable> variables;
  HostChoice hosts;                    // empty: the job's
  std::string search_path;             // folders to look in before PATH
  std::optional<bool> gets_forwarded;  // nothing: as the job says
};

// How ranks are dealt to hosts.
struct Mapping {
  enum class Order : std::uint8_t {
    kSlots,    // fill each host's slots, and spread any more ranks evenly
    kHosts,    // one to each host in turn
    kEntries,  // fill each entry of the list, repeated hosts too, and then start again
    kLines,    // one to each entry of the list
  };
  enum class Numbering : std::uint8_t { kAsDealt, kByHost, kAcrossHosts };

  std::optional<Order> order;
  Order default_order = Order::kSlots;  // that of the dialect in which hosts were named
  Numbering numbering = Numbering::kAsDealt;
  int ranks_per = 0;  // for each `per`, in place of the hosts' slots; 0 if not given
  machine::Resource per = machine::Resource::kMachine;
  bool may_oversubscribe = true;
  bool skips_this_host = false;
  bool stays_on_this_host = false;  // whichever hosts are named
  std::string rankfile;
};

struct Checkpoints {
  int signal = 0;  // the one on which the job is saved in `folder`; 0 for none
  std::string folder;
  std::string restart_from;  // empty for a job that starts anew
};

struct JobSpec {
  std::vector<ProgramSpec> programs;
  std::vector<Variable> variables;  // for every program; a program's own take precedence
  bool gets_forwarded = true;       // whether other hosts get mpirun's variables, unless named
  std::string directory;            // for the programs that have none
  HostChoice hosts;
  Mapping mapping;
  Layout layout;                // but for what the next two decide
  std::optional<bool> in_turn;  // nothing: ranks go in turn to the parts that they are spread over
  std::optional<Binding> binding;  // nothing: as the settings say
  bool packs_cores = false;        // even if ranks are bound to larger parts
  std::vector<std::string> ssh_arguments;
  std::vector<std::string> srun_arguments;
  std::optional<int> universe_size;
  std::optional<Milliseconds> grace_ms;
  std::optional<Milliseconds> timeout_ms;  // 0: no limit
  bool fails_with_any_rank = false;        // even with one that it survives, as under Hydra
  std::optional<int> stdin_rank = 0;
  std::optional<int> gdb_rank;  // it runs under gdb, which takes the standard input
  OutputStyle output;
  Checkpoints checkpoints;
  std::vector<std::string>
      ignored;  // other launchers' options and variables that mean nothing here
};

}  // namespace weft::launch
