// The checker, and the call that this thread is in, as the files of this folder need them.
#pragma once

#include "check/checker.h"
#include "mpi/entry/current_call.h"
#include "mpi/objects/comm_object.h"

namespace weft::mpi::checked {

inline check::Checker& checker() { return *library.checker; }

inline check::Call this_call() {
  const CurrentCall call = current_call();
  return {call.name != nullptr ? call.name : "MPI", call.site};
}

inline check::Scope scope_of(const CommObject& comm) { return comm.session.get(); }

}  // namespace weft::mpi::checked
