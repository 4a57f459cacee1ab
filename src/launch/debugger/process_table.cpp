#include "launch/debugger/process_table.h"

#include <unistd.h>

#include "control/shared_file.h"
#include "control/wire.h"
#include "machine/host.h"

namespace weft::launch {
namespace {

constexpr int kStateSpawned = 1;  // MPIR_DEBUG_SPAWNED

}  // namespace

ProcessTable::ProcessTable(const JobMap& map) : map_(map), file_(control::make_shared_file()) {}

void ProcessTable::add(const std::vector<news::RankProcess>& processes) {
  processes_.insert(processes_.end(), processes.begin(), processes.end());
}

// If it cannot be written, as under a small `ulimit -f`, the job runs with an empty table.
void ProcessTable::hand_over() const { write_all(file_.get(), control::to_wire(processes_)); }

void ProcessTable::publish() {
  std::string bytes(std::max<off_t>(lseek(file_.get(), 0, SEEK_END), 0), '\0');
  if (pread(file_.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes)) return;
  file_.reset();
  auto processes = control::from_wire<std::vector<news::RankProcess>>(bytes);
  if (!processes || std::ssize(*processes) != map_.size()) return;
  processes_ = std::move(*processes);
  own_host_ = machine::host_name();
  entries_.resize(processes_.size());
  for (const news::RankProcess& process : processes_) {
    if (process.rank < 0 || process.rank >= map_.size()) return;
    const Host& host = map_.hosts[map_.ranks[process.rank].host];
    entries_[process.rank] = {(host.is_local ? own_host_ : host.name).c_str(),
                              process.program.c_str(), process.pid};
  }
  MPIR_proctable = entries_.data();
  MPIR_proctable_size = map_.size();
  MPIR_debug_state = kStateSpawned;
  MPIR_Breakpoint();
}

}  // namespace weft::launch
