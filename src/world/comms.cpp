#include "world/comms.h"

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "coll/coll.h"
#include "p2p/faults/standing.h"
#include "transport/directory.h"
#include "world/contexts.h"
#include "world/exchange.h"
#include "world/process.h"

namespace weft::world {

using group::Comm;
using group::GroupRef;

namespace {

// What a rank asks of a split.
struct Choice {
  int colour;
  int key;
  int rank;
};

// The members of `group` that chose `colour`, by key. Reorders `choices`.
GroupRef group_of_colour(const GroupRef& group, std::span<Choice> choices, int colour) {
  const auto end = std::remove_if(choices.begin(), choices.end(),
                                  [&](const Choice& choice) { return choice.colour != colour; });
  const std::span chosen(choices.begin(), end);
  const auto before = [](const Choice& one, const Choice& other) {
    return std::tie(one.key, one.rank) < std::tie(other.key, other.rank);
  };
  if (!std::is_sorted(chosen.begin(), chosen.end(), before)) {
    std::sort(chosen.begin(), chosen.end(), before);
  } else if (chosen.size() == choices.size()) {
    return group;
  }
  std::vector<PeerId> members;
  members.reserve(chosen.size());
  for (const Choice& choice : chosen) members.push_back(group->peer(choice.rank));
  return make_ref<group::Group>(std::move(members));
}

Comm meet_and_create(Process& process, group::ContextId parent, const GroupRef& members,
                     std::uint64_t tag) {
  Comm meeting = make_comm(
      process.engine(),
      meeting_context(parent, Meeting::kMembers, fingerprint(process.directory(), *members, tag)),
      members);
  p2p::Standing::give(meeting, parent, p2p::Fragility::kCollectives);
  group::ContextId context = meeting.rank() == 0 ? process.pick_context() : 0;
  tell_members(meeting, bytes_of_one(context), 0);
  return make_comm(process.engine(), context, members);
}

}  // namespace

Comm make_comm(progress::Engine& engine, group::ContextId context, GroupRef local,
               GroupRef remote) {
  const int rank = local->rank_of(engine.host().me());
  WEFT_ASSERT(rank != group::kNotAMember);
  Comm comm(engine.lane(group::lane_of(context)), context, std::move(local), rank,
            std::move(remote));
  if (engine.directory().survives_failures()) [[unlikely]]
    p2p::Standing::give(comm, context, p2p::Fragility::kCollectives);
  return comm;
}

Comm duplicate(Comm& parent) {
  p2p::check_whole(parent);  // after an error, the members may count its children differently
  return make_comm(parent.engine(), parent.next_child_context(), parent.local_group(),
                   parent.remote_group());
}

Comm duplicate_for_object(Comm& parent, p2p::Fragility fragility) {
  Comm comm = duplicate(parent);
  p2p::Standing::give(comm, p2p::Standing::owner_of(parent), fragility);
  return comm;
}

void await_members_if_mortal(Comm& parent) {
  if (parent.engine().directory().survives_failures()) coll::barrier(parent);
}

std::optional<Comm> split(Comm& parent, int colour, int key) {
  std::array<Choice, 64> few;
  std::vector<Choice> many;
  const std::size_t count = member_count(parent);
  if (count > few.size()) many.resize(count);
  const std::span all(many.empty() ? few.data() : many.data(), count);
  Choice mine{colour, key, parent.rank()};
  gather_members(parent, bytes_of_one(mine), bytes_of(all));
  const group::ContextId context = parent.next_child_context(colour);
  if (colour == kNoColour) return std::nullopt;

  GroupRef remote;
  if (parent.is_inter()) {
    remote = group_of_colour(parent.remote_group(), all.subspan(parent.size()), colour);
    if (remote->size() == 0) return std::nullopt;
  }
  return make_comm(parent.engine(), context,
                   group_of_colour(parent.local_group(), all.first(parent.size()), colour),
                   std::move(remote));
}

std::optional<Comm> create(Comm& parent, const GroupRef& members) {
  const int rank = members->rank_of(parent.engine().host().me());
  const bool member = rank != group::kNotAMember;
  if (parent.is_inter()) return split(parent, member ? 0 : kNoColour, rank);
  await_members_if_mortal(parent);
  p2p::check_whole(parent);
  // Disjoint groups get different contexts, so that a context names one communicator in the job.
  const group::ContextId context = parent.next_child_context(
      member ? fingerprint(parent.engine().directory(), members->peer(0)) : 0);
  if (!member) return std::nullopt;
  return make_comm(parent.engine(), context, members);
}

Comm create_among(Process& process, const Comm& parent, const GroupRef& members, int tag) {
  p2p::check_not_revoked(parent);
  return meet_and_create(process, parent.context(), members, tag);
}

Comm create_among(Process& process, const GroupRef& members, std::string_view tag) {
  return meet_and_create(process, kNamedMeetings, members, fingerprint(tag));
}

}  // namespace weft::world
