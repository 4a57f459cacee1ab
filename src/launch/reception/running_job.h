// The command's side of `weft COMMAND [JOB]`.
#pragma once

#include <string>
#include <string_view>

#include "launch/clock.h"
#include "launch/reception/line.h"

namespace weft::launch {

// All calls throw a Failure with a text for the user.
class RunningJob {
 public:
  // `job` is what the user typed: the process id of an mpirun of theirs on this host, or nothing
  // if there is only one.
  static RunningJob find(std::string_view job);

  // Once only.
  void ask(const JobRequest& request);
  // Waits for as long as the job takes, but only a few seconds for its mpirun to show life.
  JobReply next_reply();

  // Asks, prints each reply as it comes, and returns the exit status.
  int run(const JobRequest& request);

 private:
  RunningJob(std::string name, control::Channel channel);

  std::string name_;
  Line line_;
  Milliseconds greeting_deadline_;
};

}  // namespace weft::launch
