// Making a communicator from another: duplicates, splits and subgroups.
#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/comm_hints.h"
#include "mpi/objects/group_object.h"
#include "mpi/objects/info_object.h"
#include "mpi/objects/request_object.h"
#include "world/comms.h"

namespace weft::mpi {
namespace {

// A duplicate has its parent's topology and attributes, but neither its name nor its hints.
MPI_Comm duplicate_with(CommObject& parent, MPI_Info info) {
  const Hints hints = checked_hints(info);
  CommObject& child = make_child(parent, world::duplicate(parent));
  child.topology = parent.topology;
  try {
    take_hints(child, hints);
    parent.attributes.copy_to(parent.handle(), child.attributes);
  } catch (...) {
    child.attributes.clear(child.handle());
    free_handle(child);
    throw;
  }
  return child.handle();
}

int dup_body(const char* call, MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm) {
  return guarded(call, comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    world::await_members_if_mortal(parent);
    out = duplicate_with(parent, info);
  });
}

// Duplicating waits for nobody, so the request is complete from the start.
int idup_body(const char* call, MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm,
              MPI_Request* request) {
  return guarded(call, comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    result(request, "request") = MPI_REQUEST_NULL;
    out = duplicate_with(parent, info);
    *request = sent_request();
  });
}

const group::GroupRef& checked_subgroup(const CommObject& parent, MPI_Group group) {
  const group::GroupRef& members = checked_group(group).members;
  for (int rank = 0; rank < members->size(); ++rank) {
    if (parent.local_group()->rank_of(members->peer(rank)) == group::kNotAMember) {
      fail(ErrorClass::kGroup, "rank {} of group is not in {}{}", rank,
           parent.is_inter() ? "the local group of " : "", parent.title());
    }
  }
  return members;
}

}  // namespace

extern "C" int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm* newcomm) {
  return dup_body("MPI_Comm_dup", comm, MPI_INFO_NULL, newcomm);
}

extern "C" int PMPI_Comm_dup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm) {
  return dup_body("MPI_Comm_dup_with_info", comm, info, newcomm);
}

extern "C" int PMPI_Comm_idup(MPI_Comm comm, MPI_Comm* newcomm, MPI_Request* request) {
  return idup_body("MPI_Comm_idup", comm, MPI_INFO_NULL, newcomm, request);
}

extern "C" int PMPI_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm* newcomm,
                                        MPI_Request* request) {
  return idup_body("MPI_Comm_idup_with_info", comm, info, newcomm, request);
}

extern "C" int PMPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm* newcomm) {
  return guarded("MPI_Comm_split", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    if (color < 0 && color != MPI_UNDEFINED) {
      fail(ErrorClass::kArg, "color is {}, but must be MPI_UNDEFINED or not negative", color);
    }
    out = handle_of_child(parent, world::split(parent, color < 0 ? world::kNoColour : color, key));
  });
}

extern "C" int PMPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* newcomm) {
  return guarded("MPI_Comm_create", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    out = handle_of_child(parent, world::create(parent, checked_subgroup(parent, group)));
  });
}

extern "C" int PMPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* newcomm) {
  return guarded("MPI_Comm_create_group", comm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newcomm);
    check_intracomm(parent);
    const group::GroupRef& members = checked_subgroup(parent, group);
    checked_tag(tag);
    if (members->rank_of(process().identity().rank) == group::kNotAMember) return;
    out = handle_of_child(parent, world::create_among(process(), parent, members, tag));
  });
}

}  // namespace weft::mpi
