#pragma once

#include "group/comm.h"

namespace weft::coll {

// A barrier that no other collective can match, for the end of an intracommunicator. A rank that
// has skipped a collective then waits here, and does not help the others out of that one.
void last_barrier(group::Comm& comm);

}  // namespace weft::coll
