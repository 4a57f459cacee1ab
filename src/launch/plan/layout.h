// How a job's ranks lie on the CPUs of each host, and how their output is shown. Plain data.
#pragma once

#include <string>
#include <vector>

#include "base/settings.h"
#include "machine/resources.h"

namespace weft::launch {

struct Layout {
  Binding binding = Binding::kAuto;
  // With Binding::kCore, each rank gets the whole of those of these that its cores lie in.
  machine::Resource bind_to = machine::Resource::kCore;
  // The ranks are divided evenly among these: one to each in turn, or else in runs.
  machine::Resource spread_over = machine::Resource::kMachine;
  bool spread_in_turn = false;
  int run_length = 0;      // 0: equal runs
  int cores_per_rank = 0;  // 0: one, or with Binding::kAuto an equal share
  bool threads_are_cores = false;
  std::string core_list;    // the only cores to use, as "0-3,8"; empty for all
  std::string near_device;  // the cores nearest to it are used first; empty for none
  // In the form that `chosen_cores` reads. They override all the above.
  std::vector<std::string> cpus_of_rank;        // for every rank of the job, or none
  std::vector<std::string> cpus_of_local_rank;  // for each host's ranks, round and round
  int gpus_per_rank = 0;                        // 0: every rank sees all
  bool is_reported = false;
};

// In each pattern %r stands for the rank, %R for the rank with zeros to the width of the highest,
// %h for its host, and %% for a percent sign. A file's folders are made if they are missing.
struct OutputStyle {
  std::string tag;              // the pattern that starts each line; empty for none
  std::string out_file;         // the pattern of the file for a rank's stdout; empty for none
  std::string error_file;       // likewise
  bool copies_files = false;    // what goes to a file is shown as well
  bool merges_streams = false;  // a rank's stderr goes where its stdout does
};

}  // namespace weft::launch
