#include "world/intercomms.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "control/wire.h"
#include "group/locality.h"
#include "p2p/p2p.h"
#include "transport/tcp/network.h"
#include "world/comms.h"
#include "world/contexts.h"
#include "world/exchange.h"
#include "world/process.h"

namespace weft::world {
namespace {

// A card, with a name and a key.
constexpr std::size_t kMaxContactBytes = 2048;

// What a leader says of its group.
struct Introduction {
  group::ContextId context = 0;
  std::uint64_t job_id = 0;
  std::vector<PeerId> members;  // empty unless they are all ranks of that job
};

// What a leader then tells its group.
struct Outcome {
  std::optional<ErrorClass> failure;
  std::string failure_text;
  group::ContextId context = 0;
  std::vector<PeerId> members;  // empty unless both groups are of one job
};

std::string swap_over(const Bridge& bridge, std::string ours) {
  const p2p::Address other{bridge.remote_leader, 0};
  p2p::Transfer send;
  p2p::start_send(bridge.comm, send, other, bytes_of(std::span(ours)));
  std::string theirs;
  try {
    theirs.resize(p2p::probe(bridge.comm, other).size_bytes);
    p2p::Status status{};
    p2p::receive(bridge.comm, other, bytes_of(std::span(theirs)), status);
  } catch (const Error&) {
    p2p::wait(bridge.comm, send);
    throw;
  }
  p2p::wait(bridge.comm, send);
  return theirs;
}

std::string unless_called_off(std::string theirs) {
  if (theirs.empty()) fail(ErrorClass::kProcFailed, "a process of the other group has failed");
  return theirs;
}

template <typename T>
T read_as(const std::string& bytes) {
  std::optional<T> value = control::from_wire<T>(bytes);
  if (!value) fail(ErrorClass::kIntern, "the other group's leader sent something unreadable");
  return std::move(*value);
}

Outcome meet_leader(Process& process, const Bridge& bridge, const group::Group& local) {
  Introduction ours{process.pick_context(), process.identity().job_id};
  if (group::is_of_one_job(local, process.directory())) {
    for (int rank = 0; rank < local.size(); ++rank) ours.members.push_back(local.peer(rank));
  }

  auto theirs = read_as<Introduction>(unless_called_off(swap_over(bridge, control::to_wire(ours))));
  if (ours.members.empty() || theirs.job_id != ours.job_id) theirs.members.clear();
  return {.context = std::min(ours.context, theirs.context), .members = std::move(theirs.members)};
}

// Between jobs numbers mean nothing, so every member starts to listen and says where. A leader that
// has lost a member, or the other leader, passes on nothing. `is_owed` is cleared once it has
// swapped.
std::vector<PeerId> swap_contacts(Process& process, group::Comm& local, int leader,
                                  const std::optional<Bridge>& bridge, bool& is_owed) {
  const std::vector<std::string> ours =
      gather_texts(local, control::to_wire(process.network().contact()), kMaxContactBytes, leader);
  std::string theirs;
  is_owed = false;
  if (bridge) p2p::despite_faults([&] { theirs = swap_over(*bridge, control::to_wire(ours)); });
  tell_members(local, theirs, leader);
  std::vector<PeerId> members;
  for (const std::string& contact : read_as<std::vector<std::string>>(unless_called_off(theirs))) {
    members.push_back(process.directory().enter(read_as<transport::Contact>(contact)));
  }
  return members;
}

}  // namespace

Bridge bridge_over(const group::Comm& peer_comm, int remote_leader, int tag) {
  Bridge bridge{
      make_comm(peer_comm.engine(), meeting_context(peer_comm.context(), Meeting::kLeaders, tag),
                peer_comm.local_group(), peer_comm.remote_group()),
      remote_leader};
  p2p::Standing::give(bridge.comm, peer_comm.context(), p2p::Fragility::kCollectives);
  return bridge;
}

Bridge bridge_to(Process& process, PeerId remote_leader, std::string_view tag) {
  const transport::Directory& directory = process.directory();
  const std::uint64_t pair =
      fingerprint(directory, directory.me()) + fingerprint(directory, remote_leader);
  return bridge_on(process, remote_leader,
                   meeting_context(kNamedMeetings, Meeting::kLeaders, fingerprint(tag) + pair));
}

Bridge bridge_on(Process& process, PeerId remote_leader, group::ContextId context) {
  return {
      make_comm(process.engine(), context, make_ref<group::Group>(process.identity().rank, 1, 1),
                make_ref<group::Group>(remote_leader, 1, 1)),
      0};
}

group::Comm join(Process& process, group::Comm& local, int leader,
                 const std::optional<Bridge>& bridge) {
  Outcome other;
  try {
    if (bridge) other = meet_leader(process, *bridge, *local.local_group());
  } catch (const Error& error) {
    if (p2p::is_fault(error)) call_off_join(local, error);
    throw;
  }
  bool owes_contacts = bridge && other.members.empty();
  try {
    std::string news = control::to_wire(other);
    tell_members(local, news, leader);
    other = read_as<Outcome>(news);
    if (other.failure) fail(*other.failure, "rank {} failed: {}", leader, other.failure_text);
    if (other.members.empty())
      other.members = swap_contacts(process, local, leader, bridge, owes_contacts);
  } catch (const Error& error) {
    if (owes_contacts && p2p::is_fault(error)) call_off_meeting(*bridge);
    throw;
  }

  group::GroupRef remote = make_ref<group::Group>(std::move(other.members));
  const group::GroupRef common = group::intersection_of(*local.local_group(), *remote);
  if (common->size() != 0) {
    fail(ErrorClass::kComm,
         "rank {} of the local group is in the remote group too\n"
         "The two groups of an intercommunicator must have no process in common.",
         local.local_group()->rank_of(common->peer(0)));
  }
  return make_comm(process.engine(), other.context, local.local_group(), std::move(remote));
}

void call_off_meeting(const Bridge& bridge) {
  p2p::despite_faults([&] { swap_over(bridge, ""); });
}

void call_off_join(group::Comm& local, const Error& error) {
  std::string news = control::to_wire(Outcome{error.error_class(), error.what()});
  tell_members(local, news, local.rank());
}

group::Comm merge(group::Comm& intercomm, bool high) {
  bool remote_high = false;
  swap_sides(intercomm, bytes_of_one(high), bytes_of_one(remote_high));
  const group::Group& local = *intercomm.local_group();
  const group::Group& remote = *intercomm.remote_group();
  const transport::Directory& directory = intercomm.engine().directory();
  const bool last = high != remote_high
                        ? high
                        : directory.name_of(remote.peer(0)) < directory.name_of(local.peer(0));
  return make_comm(intercomm.engine(), intercomm.next_child_context(),
                   last ? group::union_of(remote, local) : group::union_of(local, remote));
}

}  // namespace weft::world
