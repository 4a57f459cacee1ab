// Starts the ranks' processes. Each gets what the launcher itself was given (signal mask, limits,
// other open descriptors), but for its standard streams, CPUs, directory and rank variables.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "launch/plan/plan.h"
#include "launch/process/guard.h"

namespace weft::launch {

class Cell;

class Spawner {
 public:
  static constexpr int kNoInput = -1;

  Spawner(const Plan& plan, const Inheritance& inheritance, std::string socket_name);

  // `local` counts in the plan's ranks. The streams are its input, output and error.
  pid_t start(int local, std::array<int, 3> streams, const Cell* cell = nullptr);
  // Once the rank's process has ended: why it never got to run its program, if so.
  [[nodiscard]] std::optional<Failure> start_failure(int local) const;

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(int* memory) const;
  };

  const Plan& plan_;
  Inheritance inheritance_;
  std::string socket_name_;
  Descriptor null_input_;
  // An errno for each rank, in memory that the child shares until it executes its program.
  std::unique_ptr<int[], Unmap> start_errors_;
};

}  // namespace weft::launch
