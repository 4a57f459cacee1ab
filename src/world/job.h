// A process's place in the job that it was started in.
#pragma once

#include <memory>

#include "bootstrap/bootstrap.h"
#include "transport/shm/segment.h"
#include "world/process.h"

namespace weft::world {

class Witness;

// There is one for the life of the process: peers keep writing to its queues where they left off,
// even if MPI is ended and started again in between.
class Job {
 public:
  // Reads the settings, and sets up the rank that `launcher` has claimed.
  explicit Job(bootstrap::Bootstrap& launcher);
  ~Job();

  [[nodiscard]] Process& process() { return process_; }

 private:
  transport::shm::Segment segment_;
  Process process_;
  std::unique_ptr<Witness> witness_;
};

}  // namespace weft::world
