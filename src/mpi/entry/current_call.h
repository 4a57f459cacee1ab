// Which call a thread is in, and where the program made it.
//
// Every call that can communicate has a generated entry point (api/generator/entries.py), which
// jumps to the call's body unless calls are observed. So such a body has no `#pragma weak`.
#pragma once

namespace weft::mpi {

struct CurrentCall {
  const char* name = nullptr;  // "MPI_Send"
  const void* site = nullptr;  // a return address in the program
};

// For the rest of the process's life. Call it while the job is being joined.
void observe_calls();

// Empty unless calls are observed and this thread is in one that has an entry point.
CurrentCall current_call();

}  // namespace weft::mpi
