// The contexts that are no communicator's child.
#pragma once

#include <cstdint>
#include <string_view>

#include "group/comm.h"
#include "group/group.h"
#include "progress/engine.h"

namespace weft::world {

inline constexpr group::ContextId kWorldContext = 0;
inline constexpr group::ContextId kSelfContext = 16;
// These carry no messages. They stand in for the parent of the contexts that leaders pick, of the
// meetings that are named by a string, and of the contexts on which ports take requests.
inline constexpr group::ContextId kPickedContexts = 32;
inline constexpr group::ContextId kNamedMeetings = 48;
inline constexpr group::ContextId kPorts = 64;
// Likewise the parent of OpenSHMEM's world team, which is made anew at each start.
inline constexpr group::ContextId kShmemStarts = 80;

// Who meets to make a communicator, or to agree.
enum class Meeting : std::uint8_t { kMembers, kLeaders, kAgreement };

// Where they meet: a context in the parent's lane that is neither the parent's nor any child's, so
// that their messages match no receive of the program's.
group::ContextId meeting_context(group::ContextId parent, Meeting meeting, std::uint64_t tag);

// Hashes that every process works out alike.
std::uint64_t fingerprint(std::string_view text);
std::uint64_t fingerprint(const transport::Directory& directory, PeerId peer);
std::uint64_t fingerprint(const transport::Directory& directory, const group::Group& members,
                          std::uint64_t tag);

}  // namespace weft::world
