// Joining two groups into an intercommunicator, and merging one.
#pragma once

#include <optional>
#include <string_view>

#include "group/comm.h"
#include "group/group.h"
#include "transport/link.h"

namespace weft::world {

class Process;

// A leader's private line to the other group's leader.
struct Bridge {
  group::Comm comm;
  int remote_leader;  // among the peers of `comm`
};

// Bridges that differ in their tag or in `peer_comm` may be used at the same time.
Bridge bridge_over(const group::Comm& peer_comm, int remote_leader, int tag);
Bridge bridge_to(Process& process, PeerId remote_leader, std::string_view tag);

// Between two processes that need share no communicator, and have agreed on a context.
Bridge bridge_on(Process& process, PeerId remote_leader, group::ContextId context);

// Collective over both groups. Only the leaders have a bridge. Throws if the groups overlap.
group::Comm join(Process& process, group::Comm& local, int leader,
                 const std::optional<Bridge>& bridge);
// For a leader whose group has lost a member: makes `join` fail in the other group.
void call_off_meeting(const Bridge& bridge);
// For a leader that cannot join: makes `join` throw this in the rest of its group.
void call_off_join(group::Comm& local, const Error& error);

// Collective. The side that passes `high` comes last; if both or neither do, the side whose first
// process has the higher name.
group::Comm merge(group::Comm& intercomm, bool high);

}  // namespace weft::world
