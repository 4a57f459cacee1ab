// Runs a job from start to end, and decides how it ends.
#pragma once

#include "launch/plan/job_map.h"

namespace weft::launch {

// Returns the status that the launcher should exit with, having said why if it is not 0. When it
// returns, no process of the job is left. `map` is that of `spec`.
int run_job(const JobSpec& spec, const JobMap& map);

// The same for a job with no world of its own, which serves the process at the other end of
// control::kGuestDescriptor. It goes on in the background, so as not to be that process's child.
int run_job_for_guest();

}  // namespace weft::launch
