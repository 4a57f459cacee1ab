// The thread that halts a rank of a migratable job, so that it can be moved or saved.
//
// Such a rank always locks its lanes, so the safe point is simply where the warden holds them all.
// The program is not asked: it computes on until it needs a lane. Meanwhile the warden moves frames
// until mpirun has seen that none is in flight, takes the transports down, and builds new ones.
#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "bootstrap/mooring.h"
#include "control/channel.h"

namespace weft::world {

class Process;

// It is never destroyed, as its thread runs until the process ends.
class Warden {
 public:
  Warden(Process& process, bootstrap::Mooring& mooring);

  // These wait until the rank is not halted. Any thread may call them.
  void set_in_use(bool in_use);
  // For good: its addresses are known outside the job.
  void pin();

 private:
  void enrol();
  void run() noexcept;
  // False once the agent has gone.
  bool obey_next();
  control::HaltReport count();
  void let_go();
  void travel(const Descriptor& wake, Descriptor parked);

  Process& process_;
  bootstrap::Mooring& mooring_;
  control::Channel line_;
  std::mutex mutex_;  // the warden's thread holds it while the rank is halted
  bool is_halted_ = false;
  bool is_muted_ = false;
  bool is_in_use_ = false;
  bool is_pinned_ = false;
};

}  // namespace weft::world
