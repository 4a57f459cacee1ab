// Where requests to move or save a job come from: commands, a signal, and `weft restart`.
#pragma once

#include <functional>

#include "launch/move/director.h"
#include "launch/process/signals.h"
#include "launch/reception/reception.h"

namespace weft::launch {

// The job has been saved and then ended. It is EX_TEMPFAIL, which means "try again later".
inline constexpr int kStatusSaved = 75;

class MoveRequests {
 public:
  // What it needs of the job.
  struct Owner {
    std::function<void(const std::string&)> say;
    // At once: the ranks are stopped, and must not run again.
    std::function<void(const Verdict&)> kill;
    std::function<void(const Signal&)> end_on;
  };

  MoveRequests(Director& director, Reception& reception, Checkpoints wishes, Owner owner);

  // In place of launching it, if the job is one to restart. Throws if a folder will not do.
  bool try_restart(const JobMap& map);
  // True if it is the one that asks for a checkpoint.
  bool take(const Signal& signal);
  void serve();

 private:
  void hear(const MoveRequest& request, const Asker& asker);
  void end_as_saved(const std::string& folder) const;

  Director& director_;
  Checkpoints wishes_;
  Owner owner_;
  std::optional<Asker> asker_;    // of what is under way
  std::optional<Signal> signal_;  // until its checkpoint is over
};

}  // namespace weft::launch
