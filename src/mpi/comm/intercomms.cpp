// Making an intercommunicator from two communicators, and merging one.
#include "world/intercomms.h"

#include "mpi/call.h"
#include "mpi/comm/checks.h"
#include "mpi/comm/join.h"

namespace weft::mpi {

extern "C" int PMPI_Intercomm_create(MPI_Comm local_comm, int local_leader, MPI_Comm peer_comm,
                                     int remote_leader, int tag, MPI_Comm* newintercomm) {
  return guarded("MPI_Intercomm_create", local_comm, [&](CommObject& local) {
    MPI_Comm& out = comm_result(newintercomm, "newintercomm");
    check_intracomm(local);
    checked_peer(local, local_leader, "local_leader");
    const auto make_bridge = [&] {
      const CommObject& peer = checked_comm(peer_comm, "peer_comm");
      checked_peer(peer, remote_leader, "remote_leader");
      const int own_rank = local.local_group()->rank_of(peer.peers().peer(remote_leader));
      if (own_rank != group::kNotAMember) {
        fail(ErrorClass::kRank, "remote_leader is {}, which is rank {} of the local group",
             remote_leader, own_rank);
      }
      return world::bridge_over(peer, remote_leader, checked_tag(tag));
    };
    out = handle_of_child(local, join_groups(local, local_leader, local.errhandler, make_bridge));
  });
}

extern "C" int PMPI_Intercomm_merge(MPI_Comm intercomm, int high, MPI_Comm* newintracomm) {
  return guarded("MPI_Intercomm_merge", intercomm, [&](CommObject& parent) {
    MPI_Comm& out = comm_result(newintracomm, "newintracomm");
    check_intercomm(parent);
    out = handle_of_child(parent, world::merge(parent, high != 0));
  });
}

}  // namespace weft::mpi
