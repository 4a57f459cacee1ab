// Making communicators from groups alone, with no parent.
#include <string_view>
#include <utility>

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/comm_hints.h"
#include "mpi/comm/join.h"
#include "mpi/objects/group_object.h"
#include "mpi/objects/info_object.h"
#include "world/comms.h"
#include "world/intercomms.h"

namespace weft::mpi {
namespace {

std::string_view checked_stringtag(const char* stringtag) {
  const std::string_view tag = checked_string(stringtag, "stringtag");
  if (tag.size() >= MPI_MAX_STRINGTAG_LEN) {
    fail(ErrorClass::kArg, "stringtag has {} characters, but may have at most {}", tag.size(),
         MPI_MAX_STRINGTAG_LEN - 1);
  }
  return tag;
}

void check_own_group(const GroupObject& group, const char* argument) {
  if (group.session && group.session->handles.load(std::memory_order_relaxed) == 0) {
    fail(ErrorClass::kGroup, "{} is from a session that has been finalised", argument);
  }
  if (group.members->rank_of(process().identity().rank) == group::kNotAMember) {
    fail(ErrorClass::kGroup,
         "this process is not in {}\nOnly members make this call; others may pass MPI_GROUP_EMPTY.",
         argument);
  }
}

int checked_leader(const GroupObject& group, int leader, const char* argument) {
  if (leader < 0 || leader >= group.members->size()) {
    fail(ErrorClass::kRank, "{} is {}, but its group has ranks 0 to {}", argument, leader,
         group.members->size() - 1);
  }
  return leader;
}

MPI_Comm handle_of_orphan(group::Comm comm, const GroupObject& origin, const Errhandler& errhandler,
                          const Hints& hints) {
  auto& object = create<CommObject>(std::move(comm));
  object.errhandler = errhandler;
  object.enter_session(origin.session);
  take_hints(object, hints);
  return object.handle();
}

}  // namespace

extern "C" int PMPI_Comm_create_from_group(MPI_Group group, const char* stringtag, MPI_Info info,
                                           MPI_Errhandler errhandler, MPI_Comm* newcomm) {
  const auto body = [&](const Errhandler& handler) {
    MPI_Comm& out = comm_result(newcomm);
    const GroupObject& origin = checked_group(group);
    const std::string_view tag = checked_stringtag(stringtag);
    const Hints hints = checked_hints(info);
    if (group == MPI_GROUP_EMPTY) return;
    check_own_group(origin, "group");
    out = handle_of_orphan(world::create_among(process(), origin.members, tag), origin, handler,
                           hints);
  };
  return guarded_by("MPI_Comm_create_from_group", errhandler, HandlerKind::kComm, MPI_COMM_NULL,
                    body);
}

extern "C" int PMPI_Intercomm_create_from_groups(MPI_Group local_group, int local_leader,
                                                 MPI_Group remote_group, int remote_leader,
                                                 const char* stringtag, MPI_Info info,
                                                 MPI_Errhandler errhandler,
                                                 MPI_Comm* newintercomm) {
  const auto body = [&](const Errhandler& handler) {
    MPI_Comm& out = comm_result(newintercomm, "newintercomm");
    const GroupObject& origin = checked_group(local_group, "local_group");
    const std::string_view tag = checked_stringtag(stringtag);
    const Hints hints = checked_hints(info);
    if (local_group == MPI_GROUP_EMPTY || remote_group == MPI_GROUP_EMPTY) return;
    check_own_group(origin, "local_group");
    checked_leader(origin, local_leader, "local_leader");

    const auto make_bridge = [&] {
      const GroupObject& remote = checked_group(remote_group, "remote_group");
      const int leader = checked_leader(remote, remote_leader, "remote_leader");
      return world::bridge_to(process(), remote.members->peer(leader), tag);
    };
    group::Comm local = [&] {
      try {
        return world::create_among(process(), origin.members, tag);
      } catch (const Error& error) {
        const bool leads = origin.members->peer(local_leader) == process().identity().rank;
        if (leads && p2p::is_fault(error)) world::call_off_meeting(make_bridge());
        throw;
      }
    }();
    group::Comm joined = join_groups(local, local_leader, handler, make_bridge);
    out = handle_of_orphan(std::move(joined), origin, handler, hints);
  };
  return guarded_by("MPI_Intercomm_create_from_groups", errhandler, HandlerKind::kComm,
                    MPI_COMM_NULL, body);
}

}  // namespace weft::mpi
