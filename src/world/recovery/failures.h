// Revoking a communicator, and what a process knows of its failed members. These wait for nobody.
#pragma once

#include "control/recovery.h"
#include "group/comm.h"
#include "transport/directory.h"

namespace weft::world {

class Process;

// Where failures are survived, mpirun tells the other members, so that all hear of it even if this
// process fails next. Elsewhere this process tells each itself.
void revoke(Process& process, const group::Comm& comm);
bool is_revoked(const group::Comm& comm);

// Of both groups, in the order of their failure.
std::vector<PeerId> failed_members(const group::Comm& comm);
// Acknowledges the first `count` of those, and returns how many are acknowledged now.
int acknowledge(const group::Comm& comm, int count);

// Both groups of an intercommunicator, in an order that they all work out alike.
group::GroupRef all_members(const group::Comm& comm);
control::Roll roll_of(const transport::Directory& directory, const group::Group& members);

}  // namespace weft::world
