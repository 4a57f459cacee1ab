// Gathers to one rank.
#include "mpi/coll/checks.h"
#include "mpi/coll/manners.h"

namespace weft::mpi {
namespace {

// `blocks()` checks the receive buffer.
template <typename MakeBlocks>
coll::Gatherv describe_gather(const CommObject& comm, Holdings& holdings, const void* sendbuf,
                              MPI_Count sendcount, MPI_Datatype sendtype, int root,
                              MakeBlocks blocks) {
  const Role role = checked_role(comm, root);
  const coll::Blocks all = role.is_root ? blocks() : coll::Blocks();
  if (!role.is_member) return {{}, all, role.root};
  if (role.is_root && sendbuf == MPI_IN_PLACE) return {all[root], all, root};
  const datatype::Buffer mine = holdings.buffer(sendbuf, sendcount, sendtype, kSendNames);
  if (role.is_root) check_apart(comm, mine, all);
  return {mine, all, root};
}

template <typename... Tail>
int gather_body(const char* call, const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    return coll::Gather{describe_gather(comm, holdings, sendbuf, sendcount, sendtype, root, [&] {
      return holdings.blocks(recvbuf, recvcount, recvtype, kRecvNames);
    })};
  };
  return collective(call, handle, describe, tail...);
}

template <typename... Tail>
int gatherv_body(const char* call, const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                 void* recvbuf, Integers recvcounts, Integers displs, MPI_Datatype recvtype,
                 int root, MPI_Comm handle, Tail... tail) {
  const auto describe = [&](CommObject& comm, Holdings& holdings) {
    return describe_gather(comm, holdings, sendbuf, sendcount, sendtype, root, [&] {
      return holdings.blocks(recvbuf, recvcounts, displs, recvtype, comm.peer_count(),
                             {"recvbuf", "recvcounts", "displs", "recvtype"});
    });
  };
  return collective(call, handle, describe, tail...);
}

}  // namespace

extern "C" int PMPI_Gather(const void* sendbuf, int sendcount, MPI_Datatype sendtype, void* recvbuf,
                           int recvcount, MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return gather_body("MPI_Gather", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype, root,
                     comm);
}

extern "C" int PMPI_Gather_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                             void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                             MPI_Comm comm) {
  return gather_body("MPI_Gather_c", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                     root, comm);
}

extern "C" int PMPI_Igather(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                            void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                            MPI_Comm comm, MPI_Request* request) {
  return gather_body("MPI_Igather", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                     root, comm, request);
}

extern "C" int PMPI_Igather_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                              void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
                              MPI_Comm comm, MPI_Request* request) {
  return gather_body("MPI_Igather_c", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                     root, comm, request);
}

extern "C" int PMPI_Gather_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                void* recvbuf, int recvcount, MPI_Datatype recvtype, int root,
                                MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return gather_body("MPI_Gather_init", sendbuf, sendcount, sendtype, recvbuf, recvcount, recvtype,
                     root, comm, info, request);
}

extern "C" int PMPI_Gather_init_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                  void* recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                                  int root, MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return gather_body("MPI_Gather_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcount,
                     recvtype, root, comm, info, request);
}

extern "C" int PMPI_Gatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                            void* recvbuf, const int recvcounts[], const int displs[],
                            MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return gatherv_body("MPI_Gatherv", sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                      recvtype, root, comm);
}

extern "C" int PMPI_Gatherv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                              void* recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
                              MPI_Datatype recvtype, int root, MPI_Comm comm) {
  return gatherv_body("MPI_Gatherv_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                      recvtype, root, comm);
}

extern "C" int PMPI_Igatherv(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                             void* recvbuf, const int recvcounts[], const int displs[],
                             MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Request* request) {
  return gatherv_body("MPI_Igatherv", sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                      recvtype, root, comm, request);
}

extern "C" int PMPI_Igatherv_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                               void* recvbuf, const MPI_Count recvcounts[], const MPI_Aint displs[],
                               MPI_Datatype recvtype, int root, MPI_Comm comm,
                               MPI_Request* request) {
  return gatherv_body("MPI_Igatherv_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                      recvtype, root, comm, request);
}

extern "C" int PMPI_Gatherv_init(const void* sendbuf, int sendcount, MPI_Datatype sendtype,
                                 void* recvbuf, const int recvcounts[], const int displs[],
                                 MPI_Datatype recvtype, int root, MPI_Comm comm, MPI_Info info,
                                 MPI_Request* request) {
  return gatherv_body("MPI_Gatherv_init", sendbuf, sendcount, sendtype, recvbuf, recvcounts, displs,
                      recvtype, root, comm, info, request);
}

extern "C" int PMPI_Gatherv_init_c(const void* sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                                   void* recvbuf, const MPI_Count recvcounts[],
                                   const MPI_Aint displs[], MPI_Datatype recvtype, int root,
                                   MPI_Comm comm, MPI_Info info, MPI_Request* request) {
  return gatherv_body("MPI_Gatherv_init_c", sendbuf, sendcount, sendtype, recvbuf, recvcounts,
                      displs, recvtype, root, comm, info, request);
}

}  // namespace weft::mpi
