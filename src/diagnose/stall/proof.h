// When two snapshots prove that no rank can ever go on. Modelled in tests/models/deadlock.pml.
//
// The second is asked for once the first is complete. If each rank that lives is in the same waits
// with the same counts in both, then at a moment between the two all of them waited. If the counts
// balance, nothing was in flight at that moment. And each thread has since polled and looked at its
// condition in vain, so nothing that was stored in shared memory before then ends a wait.
//
// A rank that has ended needs no counts: it left MPI only once all that it had sent had arrived.
#pragma once

#include <optional>
#include <string>

#include "diagnose/stall/snapshot.h"

namespace weft::diagnose {

// EDEADLK on Linux.
inline constexpr int kStatusDeadlock = 35;

// Why the job might go on, as a clause: "rank 2 has not called MPI_Init".
std::optional<std::string> obstacle_in(const Snapshot& snapshot);

bool prove_deadlock(const Snapshot& first, const Snapshot& second);

// False if a rank wants to be left alive.
bool may_end(const Snapshot& snapshot);

}  // namespace weft::diagnose
