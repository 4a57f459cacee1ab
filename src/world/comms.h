// Making communicators. Members that count a parent's children alike derive the new context from
// that count, so a duplicate needs no message. Where they share no count, a leader picks it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "group/comm.h"
#include "group/group.h"
#include "p2p/faults/standing.h"
#include "progress/engine.h"

namespace weft::world {

class Process;

inline constexpr int kNoColour = -1;

// This process is a member of `local`.
group::Comm make_comm(progress::Engine& engine, group::ContextId context, group::GroupRef local,
                      group::GroupRef remote = {});

group::Comm duplicate(group::Comm& parent);
// For a window or a file. It is revoked along with its parent.
group::Comm duplicate_for_object(group::Comm& parent, p2p::Fragility fragility);
// Before a blocking call that makes a communicator without messages. Where ranks may fail, programs
// count on it that none leaves such a call before all have entered.
void await_members_if_mortal(group::Comm& parent);

// Collective. Nothing for a rank that passes kNoColour, or a colour that the other side of an
// intercommunicator lacks.
std::optional<group::Comm> split(group::Comm& parent, int colour, int key);

// Collective. Ranks of an intracommunicator pass groups that are the same or disjoint, and each
// side of an intercommunicator passes one. Nothing for a rank that is not in its own.
std::optional<group::Comm> create(group::Comm& parent, const group::GroupRef& members);

// Collective over `members` alone, of which this process is one. Calls that differ in their parent,
// tag or members may run at the same time.
group::Comm create_among(Process& process, const group::Comm& parent,
                         const group::GroupRef& members, int tag);
group::Comm create_among(Process& process, const group::GroupRef& members, std::string_view tag);

}  // namespace weft::world
