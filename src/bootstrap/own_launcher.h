// The mpirun that a process starts for itself when it spawns or publishes a name, and was not
// started by one. There is at most one for the process, from the installation of this library.
//
// The process waits for it at exit, as a shell waits for mpirun, and exits with its status if a
// spawned rank has failed. To exit while MPI is in use ends the spawned ranks.
#pragma once

#include <string>

#include "base/error.h"
#include "control/message.h"

namespace weft::bootstrap {

std::string mpirun_path();

// As `ask`. Threads take turns.
std::string ask_own_launcher(const control::Message& question, ErrorClass refusal);

void note_use_for_own_launcher(bool in_use);

}  // namespace weft::bootstrap
