// All that a process keeps under `mpirun --check`. A finding ends the job.
#pragma once

#include "check/messages.h"
#include "check/one_sided.h"
#include "check/reporter.h"
#include "check/watch.h"
#include "progress/engine.h"

namespace weft::check {

struct Checker {
  Checker(progress::Engine& engine, int world_rank, Reporter::EndJob end_job)
      : reporter(world_rank, engine.settings().check_skip, end_job), messages(engine, reporter) {}

  Reporter reporter;
  Watches watches{reporter};
  OneSided one_sided{reporter, watches};
  Messages messages;
};

}  // namespace weft::check
