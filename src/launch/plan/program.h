// One program of a job, found on this host and ready to run.
#pragma once

#include <string>
#include <vector>

#include "launch/failure.h"
#include "launch/plan/job_map.h"

namespace weft::launch {

struct Program {
  std::string path;  // has a slash, and holds in `directory`
  std::string file;  // the same from the root
  std::vector<std::string> arguments;
  std::string directory;  // absolute, or empty for the launcher's own
  Environment environment;
  std::string where;  // as in Surroundings
};

struct Surroundings {
  std::string directory;  // the job's; empty for this process's own
  std::string where;      // for messages: " on HOST", or empty in a job of this host alone
};

// Looks for a name without a slash along the program's own PATH. Any name is then tried in the
// program's directory and in the launcher's. Throws a Failure if it finds nothing to run.
Program find_program(const MappedProgram& wanted, Environment job_environment,
                     const Surroundings& surroundings);

// gdb, ready to run the program. Throws a Failure if there is no gdb.
Program under_gdb(const Program& program);

// For a program that was found, but that the kernel refused with this errno.
Failure cannot_execute(const Program& program, int error);

}  // namespace weft::launch
